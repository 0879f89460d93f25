// Hugging Face as Node reaches it: itself, or the mirror that HF_ENDPOINT names.

import { MemoryError, messageOf } from "../error.js";
import { folderUrl } from "./hosted.js";

/** The folder of a repository's files. */
export function repositoryUrl({ repository, revision }: { repository: string; revision: string }): URL {
  try {
    const hub = folderUrl(process.env.HF_ENDPOINT || "https://huggingface.co");
    return new URL(`${repository}/resolve/${encodeURIComponent(revision)}/`, hub);
  } catch {
    const message = "HF_ENDPOINT must be an address such as https://mirror.example.com, with no user name or password.";
    throw new MemoryError("invalid_argument", message);
  }
}

/** The message of a failed download, with the cure for one from the hub. */
export function hubMessage(error: unknown): string {
  const cure = "Check the model's name and the connection, or set HF_ENDPOINT to a mirror of Hugging Face.";
  return messageOf(error).replace(/Check the connection.*/, cure);
}
