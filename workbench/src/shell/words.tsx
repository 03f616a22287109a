// Small pieces of text that many panels show.

/** A sentence of the engine's, which has names in backticks. */
export function Words({ text }: { text: string }) {
  return <>{text.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? <code>{piece}</code> : piece))}</>;
}

/** True, false, not known (null), or still being worked out (undefined). */
export function Mark({ holds }: { holds?: boolean | null }) {
  const [sign, label, style] =
    holds === undefined
      ? ["…", "pending", "muted"]
      : holds === null
        ? ["?", "open", "warn"]
        : holds
          ? ["✓", "yes", "good"]
          : ["✗", "no", "bad"];
  return (
    <span class={`mark ${style}`} role="img" aria-label={label}>
      {sign}
    </span>
  );
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
