// The address that brings another device in. Its secrets are in the fragment, which no server is sent.
import { signal } from "@preact/signals";
import { hrefOf } from "../app/state.ts";
import type { Relay } from "./link.ts";

export interface Invitation extends Relay {
  key: string;
}

const SETTINGS = hrefOf({ name: "settings" });

/** What the address that opened this page offers. It only fills in the form. */
export const invitation = signal<Invitation | undefined>(undefined);

export const addressOf = (offer: Invitation) =>
  new URL(`${SETTINGS}?${new URLSearchParams({ ...offer })}`, location.href).href;

export function invitationIn(address: string): Invitation | undefined {
  const fields = new URLSearchParams(address.split(`${SETTINGS}?`)[1]);
  const [url, token, key] = [fields.get("url"), fields.get("token") ?? "", fields.get("key") ?? ""];
  return url ? { url, token, key } : undefined;
}

function takeInvitation(): void {
  const offer = invitationIn(location.hash);
  if (!offer) return;
  history.replaceState(null, "", SETTINGS);
  invitation.value = offer;
}

takeInvitation();
addEventListener("hashchange", takeInvitation);
