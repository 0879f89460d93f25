// purrsist users

import { listUsers } from "../node.js";
import { command } from "./command.js";
import { locate, MEMORY } from "./open.js";
import { refuseWords } from "./parse.js";

export default command({
  usage: "[options]",
  about: "Lists the users who have a memory in the folder, one on each line.",
  options: { storage: MEMORY.storage },
  async run({ positionals, values }) {
    refuseWords(positionals);
    const { storage } = locate(values);
    const users = await listUsers({ storage });
    const text = users.map((user) => (user.includes("\n") ? JSON.stringify(user) : user)).join("\n");
    return { json: users, text, notes: users.length > 0 ? [] : [`There is no memory in ${storage.path}.`] };
  },
});
