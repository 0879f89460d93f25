// The part of the build that makes the app installable: its manifest, its icons and its service worker.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Resvg } from "@resvg/resvg-js";
import { type Plugin, transformWithOxc } from "vite";
import { ENGLISH, LANGUAGES } from "../languages/languages.ts";

const PAPER = "#f8f3e8";
/** A launcher may cut a maskable icon down to a circle of four fifths of its width. */
const MASKABLE_SCALE = 0.8;

const sha256 = (content: string | Uint8Array) => createHash("sha256").update(content).digest("base64");

const png = (svg: string, size: number) =>
  new Resvg(svg, { fitTo: { mode: "width", value: size }, font: { loadSystemFonts: false } }).render().asPng();

/** The icon on a full square of its own ground, for systems that cut their own shape. */
function unrounded(svg: string, scale: number): string {
  const ground = /<rect[^>]* fill="([^"]+)"/.exec(svg)?.[1] ?? PAPER;
  const inner = svg.replace(
    "<svg",
    `<svg x="${(1 - scale) * 50}" y="${(1 - scale) * 50}" width="${scale * 100}" height="${scale * 100}"`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100"><rect width="100" height="100" fill="${ground}"/>${inner}</svg>`;
}

function installFiles(): Record<string, string | Uint8Array> {
  const svg = readFileSync(join(import.meta.dirname, "../cat/icon.svg"), "utf8");
  const { name, description } = ENGLISH.words.app;
  const manifest = {
    lang: ENGLISH.tag,
    name,
    short_name: name,
    description,
    description_localized: Object.fromEntries(LANGUAGES.map(({ tag, words }) => [tag, words.app.description])),
    start_url: "./",
    scope: "./",
    display: "standalone",
    background_color: PAPER,
    theme_color: PAPER,
    icons: [
      { src: "icons/192.png", sizes: "192x192", type: "image/png" },
      { src: "icons/512.png", sizes: "512x512", type: "image/png" },
      { src: "icons/maskable.png", sizes: "512x512", type: "image/png", purpose: "maskable" },
    ],
  };
  return {
    "manifest.webmanifest": JSON.stringify(manifest),
    "icons/192.png": png(svg, 192),
    "icons/512.png": png(svg, 512),
    "icons/maskable.png": png(unrounded(svg, MASKABLE_SCALE), 512),
    "icons/apple.png": png(unrounded(svg, 1), 180),
  };
}

export function offline(): Plugin {
  return {
    name: "offline",
    apply: "build",
    transformIndexHtml: () => [
      { tag: "link", attrs: { rel: "manifest", href: "./manifest.webmanifest" }, injectTo: "head" },
      { tag: "link", attrs: { rel: "apple-touch-icon", href: "./icons/apple.png" }, injectTo: "head" },
    ],
    generateBundle() {
      for (const [fileName, source] of Object.entries(installFiles()))
        this.emitFile({ type: "asset", fileName, source });
    },
    // The hashes are of the files as written, because Vite changes chunks until then.
    async writeBundle({ dir = "" }, bundle) {
      const hashOf = (path: string) => `sha256-${sha256(readFileSync(join(dir, path)))}`;
      const paths = Object.keys(bundle).filter((path) => path !== "index.html");
      const files = Object.fromEntries(paths.toSorted().map((path) => [path, hashOf(path)]));
      const entry = Object.values(bundle).find((file) => file.type === "chunk" && file.isEntry)?.fileName;
      if (!entry) this.error("The build has no entry script for the service worker to know its page by.");

      const source = join(import.meta.dirname, "service-worker.ts");
      const { code } = await transformWithOxc(readFileSync(source, "utf8"), source);
      const version = sha256(JSON.stringify([files, hashOf("index.html"), code])).slice(0, 12);
      const build = `const BUILD = ${JSON.stringify({ version, entry, files })};\n`;
      writeFileSync(join(dir, "service-worker.js"), build + code);
    },
  };
}
