// The options that choose records, as the API's filter and view.

import type { Filter, Kind } from "../generated/types.js";
import { UsageError, type Values } from "./command.js";
import { jsonObject, oneOf, present, time } from "./parse.js";

export const KINDS = ["message", "fact", "summary", "document", "block"] as const;
export const ROLES = ["user", "assistant", "system", "developer", "tool"] as const;

export const FILTER = {
  conversation: { value: "ID", multiple: true, help: "Only this conversation. Repeat it for several" },
  role: { value: "ROLE", multiple: true, help: `Only this role: ${ROLES.join(", ")}` },
  speaker: { value: "NAME", multiple: true, help: "Only this speaker" },
  document: { value: "NAME", multiple: true, help: "Only what has a place in this document" },
  kind: { value: "KIND", multiple: true, help: `Only this kind: ${KINDS.join(", ")}` },
  since: { value: "TIME", help: "Only what was said then or later, such as 2026-03-04 or today" },
  before: { value: "TIME", help: "Only what was said earlier" },
  metadata: { value: "JSON", help: "Only with this metadata" },
  filter: { value: "JSON", help: "Any filter of the API" },
} as const;

export const VIEW = {
  ...FILTER,
  scope: { value: "NAME", help: "Also see this scope" },
  "all-scopes": { help: "See every scope" },
  "as-of": { value: "TIME", help: "Facts true then, and messages said by then" },
  "known-at": { value: "TIME", help: "What had been stored by then" },
  ended: { help: "Also facts that no longer hold" },
} as const;

export const kindsOf = ({ kind }: Values<typeof FILTER>): Kind[] | undefined =>
  kind?.map((name) => oneOf("kind", name, KINDS)!);

/** All that the options ask for, with the fields in `more`. It is absent when they ask for nothing. */
export function filterOf(values: Values<typeof FILTER>, more: object = {}): Filter | undefined {
  const day = (flag: string, text?: string) => (/^(today|yesterday)$/i.test(text ?? "") ? text : time(flag, text));
  const at = present({ gte: day("since", values.since), lt: day("before", values.before) });
  const named = present({
    conversation: values.conversation,
    role: values.role?.map((name) => oneOf("role", name, ROLES)),
    speaker: values.speaker,
    document: values.document,
    at: Object.keys(at).length > 0 ? at : undefined,
    metadata: jsonObject("metadata", values.metadata),
    ...more,
  }) as Filter;
  const own = jsonObject("filter", values.filter) as Filter | undefined;
  if (Object.keys(named).length === 0) return own;
  return own ? { ...named, and: [own] } : named;
}

export function viewOf(values: Values<typeof VIEW>) {
  if (values.scope && values["all-scopes"]) throw new UsageError("Give --scope or --all-scopes, not both.");
  return present({
    filter: filterOf(values),
    kinds: kindsOf(values),
    scope: values.scope,
    allScopes: values["all-scopes"],
    asOf: time("as-of", values["as-of"]),
    knownAt: time("known-at", values["known-at"]),
    ended: values.ended,
  });
}
