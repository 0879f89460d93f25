// Line icons. Each is decoration: the control around it carries the name.

const PATHS = {
  left: "M14.5 5.5 8 12l6.5 6.5",
  right: "M9.5 5.5 16 12l-6.5 6.5",
  contents: "M9 6.5h11M9 12h11M9 17.5h11M4.5 6.5h.01M4.5 12h.01M4.5 17.5h.01",
  type: "M2.5 18.5 8 5.5l5.5 13M4.5 14h7M15 18.5l3.25-8 3.25 8M16.2 16h4.1",
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  remove: "M5 7h14M10 7V4.5h4V7M7 7l.8 12.5h8.4L17 7",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
