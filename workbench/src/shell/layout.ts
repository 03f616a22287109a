// Which panes are shown, how large, and in which colours.

import { signal } from "@preact/signals";

import { recall, remember } from "./preferences";

const USUAL = {
  showsText: true,
  showsPicture: true,
  showsPanel: true,
  picture: "Timeline",
  panel: "play",
  /** In percent of the window. */
  pictureHeight: 54,
  leftWidth: 69,
  theme: "light dark",
};

export type Layout = typeof USUAL;

export const layout = signal<Layout>({ ...USUAL, ...(recall("layout") as Partial<Layout> | undefined) });

export function setLayout(change: Partial<Layout>): void {
  const next = { ...layout.value, ...change };
  if (!next.showsText && !next.showsPicture && !next.showsPanel) return;
  layout.value = next;
  remember("layout", next);
}
