// What is known of the story that is being worked on. The language server keeps it up to date.

import { computed, signal } from "@preact/signals";

import type { Outline, Part, Problem, Selection, Story } from "./engine/protocol";

/** The last text that loaded without errors. */
export const story = signal<Story>();
export const outline = signal<Outline>();
/** Of the text as it is now. */
export const problems = signal<Problem[]>([]);
export const hasErrors = computed(() => problems.value.some((it) => it.isError));
export const selection = signal<Selection>();

/** A person is a container too, so the name alone may have to do. An outcome is declared by its action. */
export function partFor({ kind, name }: Selection): Part | undefined {
  const named = outline.value?.parts.filter((it) => it.name === name);
  const owner = name.replace(/\.[^.]*$/, "");
  return (
    named?.find((it) => it.kind === kind) ?? named?.[0] ?? (owner === name ? undefined : partFor({ kind, name: owner }))
  );
}

export function isSelected({ kind, name }: Selection): boolean {
  return selection.value?.kind === kind && selection.value.name === name;
}
