// Quire: round and ink-blue, with one ear folded like a dog-eared page and a ribbon for a tail.
import "./cat.css";

export type Mood = "idle" | "happy" | "thinking" | "curious" | "sleepy" | "puzzled";

const CLOSED_EYES: Partial<Record<Mood, string>> = {
  happy: "M34 61q6-8 12 0M62 61q6-8 12 0",
  sleepy: "M34 59q6 6 12 0M62 59q6 6 12 0",
};

const GAZE: Partial<Record<Mood, [x: number, y: number]>> = { thinking: [2, -2.5], puzzled: [-2, 0.5] };

function Eyes({ mood }: { mood: Mood }) {
  const closed = CLOSED_EYES[mood];
  if (closed) return <path class="cat-line" d={closed} />;
  const [x, y] = GAZE[mood] ?? [0, 0];
  return (
    <>
      {[40, 68].map((centre) => (
        <g key={centre}>
          <ellipse class="cat-cream" cx={centre} cy="58" rx="7" ry={mood === "puzzled" && centre > 50 ? 5 : 7.5} />
          <circle class="cat-pupil" cx={centre + x} cy={58 + y} r={mood === "curious" ? 5.2 : 4.2} />
          <circle class="cat-cream" cx={centre + x + 1.6} cy={56.3 + y} r="1.4" />
        </g>
      ))}
    </>
  );
}

/** Decoration: whatever stands beside the cat says what its mood means. */
export function Cat({ mood = "idle", size = 64 }: { mood?: Mood; size?: number }) {
  return (
    <svg class={`cat cat-${mood}`} width={size} height={size} viewBox="0 0 120 120" aria-hidden="true">
      <path class="cat-ribbon cat-tail" d="M82 105c22 1 32-14 31-35l-1-19-6.5 7-6.5-6 1 19c0 14-5 21-18 21z" />
      <path
        class="cat-coat"
        d="M20 48l1-29q.5-6 6-3l19 14q8-1.5 16 0l11-10 17 9-1 19c5 7 8 16 8 25 0 23-18 34-43 34S11 97 11 74c0-10 3-19 9-26z"
      />
      <path class="cat-shade" d="M27 25l12 9q-7 3-12 8z" />
      <path class="cat-fold" d="M73 21l16 8-13 11z" />
      <path class="cat-shade" d="M36 106c0-14 8-22 18-22s18 8 18 22q-18 4-36 0z" />
      <path class="cat-cream" d="M33 108c0-9 16-9 16 0zM59 108c0-9 16-9 16 0z" />
      <Eyes mood={mood} />
      <path class="cat-nose" d="M50.5 66h7l-3.5 4z" />
      <path class="cat-line cat-fine" d={mood === "puzzled" ? "M49 76q5-3 10-1" : "M47 73q4 4 7-1 3 5 7 1"} />
      <path class="cat-line cat-whiskers" d="M29 69l-11-1M29 74l-10 3M79 69l11-1M79 74l10 3" />
      {mood === "sleepy" && <path class="cat-aside" d="M96 24h8l-8 9h8M108 11h6l-6 7h6" />}
      {mood === "puzzled" && <path class="cat-aside" d="M99 18c1-8 13-7 12 1-1 4-6 4-6 9M105 34v.1" />}
      {mood === "thinking" && <path class="cat-aside cat-dots" d="M96 28v.1M104 21v.1M112 13v.1" />}
    </svg>
  );
}
