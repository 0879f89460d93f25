// Shows what another device needs: as a QR code, as a link and in writing.
import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { encode } from "uqr";
import { Dialog } from "../app/Dialog.tsx";
import { report } from "../app/report.ts";
import { devices as words } from "../languages/words.ts";
import { addressOf, type Invitation } from "./invitation.ts";

/** Dark on light in either theme, and with the margin that scanners need. */
function QrCode({ text }: { text: string }) {
  const { data, size } = useMemo(() => encode(text, { border: 4 }), [text]);
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg
      class="devices-code"
      role="img"
      aria-label={words.code}
      viewBox={`0 0 ${size} ${size}`}
      shape-rendering="crispEdges"
    >
      <rect width={size} height={size} fill="#fff" />
      <path d={squares.join("")} fill="#000" />
    </svg>
  );
}

export function Invite({ offer, onClose }: { offer: Invitation; onClose: () => void }) {
  const address = addressOf(offer);
  const isCopied = useSignal(false);
  const copy = () => navigator.clipboard.writeText(address).then(() => (isCopied.value = true), report);
  return (
    <Dialog title={words.add} class="devices-invite" onClose={onClose}>
      <p>{words.inviteText}</p>
      <QrCode text={address} />
      <button class="button" onClick={copy}>
        {isCopied.value ? words.copied : words.copy}
      </button>
      <dl>
        {(["key", "url", "token"] as const).map((name) => (
          <div key={name}>
            <dt>{words.fields[name]}</dt>
            <dd>
              <code>{offer[name]}</code>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
