// The models that search by meaning, and which of them the reader chose.
import { kept } from "../app/kept.ts";
import { FOLDERS } from "./folders.ts";

export const chosenModel = kept("inglenook.model", Object.keys(FOLDERS) as (keyof typeof FOLDERS)[], "english");
