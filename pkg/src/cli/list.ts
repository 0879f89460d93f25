// purrsist list

import { command } from "./command.js";
import { VIEW, viewOf } from "./filters.js";
import { MEMORY, withExisting } from "./open.js";
import { oneOf, present, refuseWords, wholeNumber } from "./parse.js";
import { records } from "./records.js";

export default command({
  usage: "[options]",
  about: "Lists messages and facts by the time they were said.",
  examples: ["--order desc --limit 5", "--kind fact --as-of 2025-06-01"],
  options: {
    limit: { value: "N", short: "n", help: "The most records. Default: 100" },
    order: { value: "asc|desc", help: "The oldest first (default), or the newest" },
    cursor: { value: "TEXT", help: "Go on from the page before" },
    ...VIEW,
    ...MEMORY,
  },
  async run({ positionals, values }) {
    refuseWords(positionals);
    const view = viewOf(values);
    const paging = present({
      limit: wholeNumber("limit", values.limit),
      order: oneOf("order", values.order, ["asc", "desc"]),
      cursor: values.cursor,
    });
    return withExisting(values, async (memory) => {
      const page = await memory.list({ ...view, ...paging });
      const notes = page.cursor ? [`There is more. Raise --limit, or go on with --cursor=${page.cursor}`] : [];
      if (page.items.length === 0) {
        const scoped = view.scope ? [] : (await memory.list({ ...view, ...paging, allScopes: true, limit: 1 })).items;
        notes.push(scoped.length > 0 ? "All that matches is in a scope. Add --all-scopes." : "Nothing matches.");
      }
      return { json: page, text: records(page.items, values["time-zone"]), notes };
    });
  },
});
