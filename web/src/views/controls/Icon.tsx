import type { JSX } from "preact";

const PATHS = {
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  rewind: "M4 3.5v9M12.5 3.5L6.5 8l6 4.5z",
  copy: "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8",
  download: "M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.5h10",
  upload: "M8 11V3M4.5 6L8 2.5 11.5 6M3 13.5h10",
  check: "M3.5 8.5l3 3 6-7",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  left: "M10 3.5L5.5 8l4.5 4.5",
  right: "M6 3.5L10.5 8 6 12.5",
  grow: "M9.5 2.5h4v4M13.5 2.5L9.5 6.5M6.5 13.5h-4v-4M2.5 13.5l4-4",
  shrink: "M13.5 6.5h-4v-4M9.5 6.5l4-4M2.5 9.5h4v4M6.5 9.5l-4 4",
  flag: "M4 14V2.5h8.5L10.5 5.7l2 3.3H4",
  grip: "M6 4h.01M10 4h.01M6 8h.01M10 8h.01M6 12h.01M10 12h.01",
  edit: "M3 13l.6-3L11 2.6 13.4 5 6 12.4z",
  link: "M6.5 9.5l3-3M7.5 4.5l1-1a2.8 2.8 0 014 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 01-4-4l1-1",
  code: "M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5",
  grid: "M2.5 2.5h4.3v4.3H2.5zM9.2 2.5h4.3v4.3H9.2zM2.5 9.2h4.3v4.3H2.5zM9.2 9.2h4.3v4.3H9.2z",
  book: "M8 4.5C7 3.3 5 3 2.5 3v9.5c2.5 0 4.5.2 5.5 1.2 1-1 3-1.2 5.5-1.2V3C11 3 9 3.3 8 4.5v9",
  sliders: "M2.5 5h11M2.5 11h11M6 3v4M10.5 9v4",
  bug: "M5 6.5h6V10a3 3 0 01-6 0zM6 6.5v-1a2 2 0 014 0v1M2.5 9H5M11 9h2.5M3 5l2 1.5M13 5l-2 1.5M3 13.5L5.5 12M13 13.5L10.5 12",
  into: "M8 2.5v7M5 7l3 3 3-3M8 13.5h.01",
  out: "M8 10V3M5 5.5l3-3 3 3M8 13.5h.01",
  over: "M2.5 9a5.6 5.6 0 0110.6-1M13.5 4.5v4h-4M8 12.5h.01",
  backOver: "M13.5 9A5.6 5.6 0 002.9 8M2.5 4.5v4h4M8 12.5h.01",
  theme: "M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11v11M8 5.5l2.5-2M8 9l4.5-3.5M8 12.5L13.3 8",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="sl-icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
