// The server's own words about a failure, if it gave any.
import { settings as words } from "../languages/words.ts";

export function ServerSaid({ detail }: { detail: string | undefined }) {
  if (!detail) return null;
  return (
    <small>
      {words.serverSaid} <q>{detail}</q>
    </small>
  );
}
