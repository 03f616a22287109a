const PATHS = {
  restart: "M3.5 3v10M12.5 3.5 6.5 8l6 4.5z",
  back: "M6 3.5 2.5 7 6 10.5M3 7h6.5a3.5 3.5 0 0 1 3.5 3.5V13",
  run: "M4.5 2.5 13 8l-8.5 5.5z",
  pause: "M5 3v10M11 3v10",
  step: "m6 3.5 4.5 4.5L6 12.5",
  next: "M3 3.5 7.5 8 3 12.5M8.5 3.5 13 8l-4.5 4.5",
  end: "M12.5 3v10M3.5 3.5l6 4.5-6 4.5z",
  undo: "M2.5 2.5V6H6M2.8 6a5.5 5.5 0 1 1 0 4M8 5.5V8l2 1.5",
  more: "M2.5 8h1M7.5 8h1M12.5 8h1",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden>
      <path d={PATHS[name]} />
    </svg>
  );
}
