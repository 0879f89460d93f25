// The page hosts its own copy of the model, so a visitor's browser asks nothing of any other site.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vite";
import { modelFiles, modelFolder } from "../scripts/model.ts";

export default defineConfig(async () => {
  const source = await modelFolder();
  const publicDir = join(import.meta.dirname, "../node_modules/.cache/purrsist-www");
  for (const file of modelFiles) cpSync(join(source, file), join(publicDir, "model", file));
  return { base: "./", publicDir };
});
