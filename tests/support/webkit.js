// Stock WebKitGTK as a Playwright browser. Playwright can drive one tab of it through Web Inspector's socket.
// This adds what the tests need around that: profiles, tabs, a window's size and real keys and clicks.
import { execFile, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { webkit } from "playwright-core";
import { WebSocket } from "ws";
import { listen } from "./server.js";
import { script, temporaryFolder } from "./setup.js";

/** X's names for the keys that Playwright names otherwise. */
const KEYS = { Enter: "Return", Space: "space", PageUp: "Prior", PageDown: "Next", Control: "ctrl", Shift: "shift" };

/** The inspector's socket takes a long message only in frames of less than 128 KiB. */
const FRAME = 100_000;

async function until(what, look) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(50)) {
    const seen = await look();
    if (seen) return seen;
  }
  throw new Error(`WebKit never showed ${what}`);
}

// A signal would end this process without the "exit" that stops the browser.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

/** Starts a program, and gives it a `stop` that ends it with all that it started. */
function start(program, args, options) {
  const child = spawn(program, args, { stdio: "ignore", detached: true, ...options });
  const ended = once(child, "exit");
  const kill = () => child.exitCode === null && child.signalCode === null && process.kill(-child.pid);
  process.on("exit", kill);
  return Object.assign(child, { stop: () => (process.off("exit", kill), kill(), ended) });
}

function transport(url) {
  let socket;
  const line = {
    open() {
      socket = new WebSocket(url).on("message", (data) => line.onmessage?.(JSON.parse(data)));
      socket.on("error", () => {}).on("close", () => line.onclose?.());
    },
    send(message) {
      const bytes = Buffer.from(JSON.stringify(message));
      for (let at = 0; at < bytes.length; at += FRAME) {
        socket.send(bytes.subarray(at, at + FRAME), { binary: false, fin: at + FRAME >= bytes.length });
      }
    },
    close: () => socket.terminate(),
  };
  return line;
}

/** One process of the browser, with its storage on disk in a folder of its own. */
class Profile extends EventEmitter {
  #connections = [];
  #setUps = [];
  #sockets = new Set();
  #opening = Promise.resolve();
  #blank;
  #browser;
  #display;
  #inspector;
  #opener;
  #options;

  async start(program, display, options) {
    const { locale = "en-US", timezoneId = process.env.TZ, serviceWorkers } = options;
    const [folder, free] = [temporaryFolder(), await listen(() => {})];
    await free.close();
    this.#blank = await listen((_request, response) =>
      response.writeHead(200, { "content-type": "text/html" }).end("<p>"),
    );
    [this.#display, this.#options, this.#inspector] = [display, options, new URL(free.url).host];
    const env = {
      ...process.env,
      DISPLAY: display,
      GDK_BACKEND: "x11",
      LC_ALL: "C.UTF-8",
      TZ: timezoneId,
      XDG_CACHE_HOME: folder,
      XDG_CONFIG_HOME: folder,
      XDG_DATA_HOME: folder,
      WEBKIT_DISABLE_COMPOSITING_MODE: "1",
      WEBKIT_INSPECTOR_HTTP_SERVER: this.#inspector,
    };
    const flags = ["--enable-developer-extras=true", "--javascript-can-open-windows-automatically=true"];
    this.#browser = start(program, [...flags, "about:blank"], { env });
    this.#opener = await this.#attach("about:blank");
    // WebKit takes its language from the system, which may have no such locale.
    this.addInitScript((language) => {
      for (const [name, value] of Object.entries({ language, languages: [language] })) {
        Object.defineProperty(navigator, name, { value, configurable: true });
      }
    }, locale);
    if (serviceWorkers === "block") {
      this.addInitScript(() => navigator.serviceWorker && (navigator.serviceWorker.register = async () => {}));
    }
  }

  async #xdotool(...args) {
    const env = { ...process.env, DISPLAY: this.#display };
    return (await promisify(execFile)("xdotool", args.map(String), { env })).stdout.trim();
  }

  /** Connects to the new tab, once the inspector lists it at `url`. */
  async #attach(url) {
    const socket = await until("a new tab", async () => {
      const list = await fetch(`http://${this.#inspector}`).then(
        (response) => response.text(),
        () => "",
      );
      const tabs = [...list.matchAll(/"targeturl">([^<]*).*?(\/socket\/\d+\/\d+\/WebPage)/gs)];
      return tabs.find(([, at, path]) => at === url && !this.#sockets.has(path))?.[2];
    });
    this.#sockets.add(socket);
    const browser = await webkit.connectOverCDP(transport(`ws://${this.#inspector}${socket}`));
    this.#connections.push(browser);
    return browser.contexts()[0].pages()[0];
  }

  async #windows() {
    return (await this.#xdotool("search", "--onlyvisible", "--pid", this.#browser.pid).catch(() => "")).split("\n");
  }

  /** Each tab has a window, so that none is hidden and slowed. One opens at a time, to tell which is whose. */
  newPage() {
    return (this.#opening = this.#opening.then(async () => {
      const known = await this.#windows();
      // Playwright loses a tab that moves to another process, so it starts on the host where it will stay.
      const blank = new URL(this.#blank.url);
      if (this.#options.baseURL) blank.hostname = new URL(this.#options.baseURL).hostname;
      await this.#opener.evaluate((url) => void open(url, "_blank", "noopener"), blank.href);
      const page = await this.#attach(blank.href);
      const window = await until("a new window", async () => (await this.#windows()).find((id) => !known.includes(id)));
      if (this.#options.viewport) await this.#resize(page, window, this.#options.viewport);
      if (this.#options.reducedMotion) await page.emulateMedia({ reducedMotion: this.#options.reducedMotion });

      const context = page.context();
      for (const type of ["request", "weberror"]) context.on(type, (event) => this.emit(type, event));
      for (const setUp of this.#setUps) await setUp(context);
      context.newPage = () => this.newPage();
      // Playwright's input is made by a script here: its keys move no focus, and its clicks miss a book's frame.
      page.keyboard.press = (keys) => this.#press(page, window, keys);
      page.mouse.click = (x, y) => this.#click(page, window, x, y);
      // Playwright would wait for a new document after a move to another fragment.
      const goto = page.goto.bind(page);
      page.goto = (url) =>
        url.startsWith(`${page.url().split("#")[0]}#`) ? page.evaluate((to) => location.assign(to), url) : goto(url);
      page.mainFrame().press = (selector, keys) => page.focus(selector).then(() => page.keyboard.press(keys));
      return page;
    }));
  }

  async #resize(page, window, { width, height }) {
    await until(`a page of ${width} by ${height}`, async () => {
      const [inner, outer] = await page.evaluate(() => [[innerWidth, innerHeight], outerHeight]);
      if (String(inner) === `${width},${height}`) return true;
      await this.#xdotool("windowsize", window, width, height + outer - inner[1]);
    });
  }

  async #click(page, window, x, y) {
    const toolbar = await page.evaluate(() => outerHeight - innerHeight);
    const point = [x, y + toolbar].map(Math.round);
    await this.#xdotool("windowraise", window, "mousemove", "--window", window, ...point, "click", 1);
  }

  async #press(page, window, keys) {
    const names = keys.split("+").map((key) => KEYS[key] ?? key.replace("Arrow", ""));
    await this.#xdotool("windowfocus", "--sync", window, "key", names.join("+"));
    // X does not tell when the page has had the key.
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  }

  // These three hold for the tabs that are opened afterwards.
  setDefaultTimeout = (...args) => void this.#setUps.push((context) => context.setDefaultTimeout(...args));
  addInitScript = (...args) => void this.#setUps.push((context) => context.addInitScript(...args));
  route = (...args) => void this.#setUps.push((context) => context.route(...args));

  async close() {
    await Promise.all(this.#connections.map((connection) => connection.close()));
    await Promise.all([this.#browser.stop(), this.#blank.close()]);
  }
}

export async function launchWebKit() {
  const program = await (await script("webkit")).webKitPath();
  const flags = ["-displayfd", "1", "-screen", "0", "1600x1200x24", "-nolisten", "tcp", "-noreset"];
  const screen = start("Xvfb", flags, { stdio: ["ignore", "pipe", "ignore"] });
  const display = `:${parseInt(await once(screen.stdout, "data"))}`;
  return {
    async newContext(options = {}) {
      const profile = new Profile();
      await profile.start(program, display, options);
      return profile;
    },
    close: screen.stop,
  };
}
