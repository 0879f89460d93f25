// purrsist key

import { generateKey } from "../key.js";
import { command } from "./command.js";
import { refuseWords } from "./parse.js";

export default command({
  usage: "[options]",
  about: "Makes a key. With it in $PURRSIST_KEY, the other commands encrypt the memory.",
  options: {},
  async run({ positionals }) {
    refuseWords(positionals);
    const key = await generateKey();
    return { json: { key }, text: key, notes: ["Write it down. Without it, nobody can read the memory again."] };
  },
});
