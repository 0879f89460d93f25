// The reader hosts its own copy of the model, so a visitor's browser asks nothing of any other site.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { defineConfig, type UserConfig } from "vite";
import { modelFiles, modelFolder } from "../scripts/model.ts";
import { FOLDERS } from "./model/folders.ts";
import { multilingual } from "./model/plugin.ts";
import { offline } from "./offline/plugin.ts";

export default defineConfig(async (): Promise<UserConfig> => {
  const source = await modelFolder();
  const publicDir = join(import.meta.dirname, "../node_modules/.cache/purrsist-www");
  for (const file of modelFiles) cpSync(join(source, file), join(publicDir, FOLDERS.english, file));
  return {
    base: "./",
    publicDir,
    // Routes are in the hash, so a missing file is a 404 and not the page.
    appType: "mpa",
    plugins: [offline(), multilingual()],
    // The Content-Security-Policy would refuse a script or a font that became a data: address.
    build: { assetsInlineLimit: 0 },
    // The library belongs to the origin, so the port must not drift. It is not Vite's usual one, where the
    // service worker would go on answering for other projects.
    preview: { port: 4653, strictPort: true },
  };
});
