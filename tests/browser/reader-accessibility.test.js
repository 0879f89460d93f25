// axe-core on every screen of the reader, in the light theme and the dark.
import assert from "node:assert/strict";
import { test } from "node:test";
import { needs } from "../support/browser.js";
import { DESKTOP, findings, PHONE, useReader } from "../support/reader.js";
import { importPast, rows, search, showTab } from "../support/remembered.js";

const reader = useReader();

/** A theme changes nothing but colours, so the second one is held to the rules about those. */
const RULES = { dark: ["color-contrast", "link-in-text-block"], light: undefined };

const button = (page, name) => page.getByRole("button", { name, exact: true });

async function tourEmptyMemory(page, look) {
  await page.getByRole("link", { name: "What I remember" }).click();
  for (const [tab, text] of [
    ["Memories", "Nothing yet"],
    ["Facts", "No facts yet"],
    ["Connections", "No connections yet"],
  ]) {
    await showTab(page, tab);
    await look(`empty ${tab}`, page.getByText(text));
  }
}

async function tourFullMemory(page, look) {
  await importPast(page);
  await look("Storage", button(page, "Forget A Year of Salt"));
  await showTab(page, "Memories");
  await look("Memories", rows(page));
  await search(page, "sister bees");
  await page.getByText("Why number 1?").click();
  await look("search", rows(page));
  await showTab(page, "Connections");
  await look("Connections", page.getByRole("img", { name: /^A map/ }));
  await showTab(page, "Facts");
  await look("Facts", rows(page));
  await page.getByRole("button", { name: "User lives in Leeds" }).click();
  await look("a record", button(page, "Undo: Replaced"));
  await button(page, "Edit").click();
  await look("editing a record", button(page, "Save"));
  await button(page, "Cancel").click();
  await button(page, "Forget").click();
  await look("forgetting", button(page, "Cancel"));
  await button(page, "Cancel").click();
  await button(page, "Close").click();
}

async function tourSettings(page, look) {
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await look("settings", page.getByLabel("Service"));
  await page.getByLabel("Service").selectOption({ label: "Another OpenAI-compatible server" });
  await button(page, "Save").click();
  await look("settings with a fault", page.getByLabel("Address"));
}

async function tourLibrary(page, look) {
  await page.getByRole("link", { name: "Library", exact: true }).click();
  await page
    .getByLabel("Book file")
    .setInputFiles({ name: "torn.epub", mimeType: "application/epub+zip", buffer: Buffer.from("PK") });
  await look("the library with a refusal", page.getByText("Could not add"));
  await button(page, "Remove The Green Pencil").click();
  await look("removing a book", button(page, "Keep"));
  await button(page, "Keep").click();
}

async function tourReading(page, look) {
  await page.getByRole("link", { name: /The Green Pencil/ }).click();
  await look("a page", button(page, "Talk to Quire"));
  await page.keyboard.press("s");
  await look("a selection", button(page, "Highlight"));
  await button(page, "Note").click();
  await page.getByLabel("Your note").fill("The ferryman is hiding something.");
  await look("writing a note", button(page, "Save note"));
  await button(page, "Save note").click();
  await look("a notice", page.getByText("Note saved."));
  for (const panel of ["Contents", "Appearance"]) {
    await button(page, panel).click();
    await look(panel, page.getByRole("dialog"));
    await button(page, "Close").click();
  }
  await button(page, "Talk to Quire").click();
  await look("an empty chat", page.getByLabel("Message to Quire"));
  await page.getByLabel("Message to Quire").fill("Who is the ferryman?");
  await page.keyboard.press("Enter");
  await look("a chat", page.getByText("I have no language model"));
  await page.getByText(/^Marks/).click();
  await look("marks", button(page, "Add a note on this page"));
  await page.goto(`${reader.url}#/read/absent`);
  await look("a missing book", page.getByText("This book cannot be opened"));
}

for (const [name, device] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  test(
    `on a ${name}, no screen has a serious finding or scrolls sideways, light or dark`,
    needs("colorScheme"),
    async (t) => {
      const page = await reader.open(t, { ...device, reducedMotion: "reduce" });
      const found = [];
      const themes = ["light", "dark"];
      async function show(colorScheme) {
        await page.emulateMedia({ colorScheme });
        await page.waitForFunction((theme) => document.documentElement.dataset.theme === theme, colorScheme);
      }
      async function look(screen, ready) {
        await ready.first().waitFor();
        for (const colorScheme of themes) {
          await show(colorScheme);
          found.push(
            ...(await findings(page, RULES[colorScheme])).map((finding) => `${screen}, ${colorScheme}: ${finding}`),
          );
        }
        // The next screen starts in the theme that this one ends in.
        themes.reverse();
        if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
          found.push(`${screen} is too wide`);
      }
      await look("the library", page.getByRole("link", { name: /The Green Pencil/ }));
      for (const tour of [tourEmptyMemory, tourFullMemory, tourSettings, tourLibrary, tourReading])
        await tour(page, look);
      assert.deepEqual(found, []);

      // The check itself can fail.
      await page.evaluate(() => document.body.append(document.createElement("button")));
      assert.match((await findings(page)).join(), /button-name/);
      await show("dark");
      await page.getByRole("heading").evaluate((heading) => (heading.style.color = "#222"));
      assert.match((await findings(page, RULES.dark)).join(), /color-contrast/);
    },
  );
}
