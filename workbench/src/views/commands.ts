// Asks what a gesture leaves open, and has the edit made.

import { app } from "../app";
import type { Selection } from "../engine/protocol";
import { pickFrom } from "../shell/dialogs";
import { outline, partFor } from "../story";
import { all, idOf, sourceOf } from "./svg";

export const NEW_PARTS = {
  container: "Holds tokens, which stand for what is so: a key in a pocket, a ferry at the quay",
  action: "Happens by itself, as soon as it can",
  choice: "An action that the player picks",
  ending: "Ends the story as soon as all that leads to it holds",
};

/** By the kinds at its two ends, each way to connect them and how it reads. */
const CONNECTIONS: Record<string, Record<string, string> | undefined> = {
  "container action": { take: "TO takes a token from FROM", has: "TO needs a token in FROM, and leaves it", lacks: "TO needs FROM to be empty" },
  "container ending": { has: "TO needs a token in FROM", lacks: "TO needs FROM to be empty" },
  "action container": { put: "FROM puts a token into TO" },
  "action action": { after: "TO can happen only after FROM", before: "FROM rules TO out" },
  "action ending": { after: "TO comes only after FROM", before: "FROM rules TO out" },
};

export function isDrawable(part: Selection | undefined): part is Selection {
  return part !== undefined && ["container", "action", "ending"].includes(part.kind);
}

export function canConnect(from: Selection, to: Selection): boolean {
  return idOf(from) !== idOf(to) && `${from.kind} ${to.kind}` in CONNECTIONS;
}

function titleOf(part: Selection): string {
  return `\`${partFor(part)?.label ?? part.name}\``;
}

/** Selects the new part, once the plot has it. */
export async function add(kind: string): Promise<void> {
  const title = await app.ask(`New ${kind}`, "What is it called?");
  const known = new Set(outline.value?.parts.map(idOf));
  const before = outline.value;
  if (!title || !(await app.edit({ do: "add", kind, title }))) return;
  const now = await new Promise<typeof before>((resolve) => {
    const stop = outline.subscribe((it) => {
      if (it === before) return;
      queueMicrotask(() => stop());
      resolve(it);
    });
  });
  const added = now?.parts.find((it) => isDrawable(it) && !known.has(idOf(it)));
  if (added) app.select({ kind: added.kind, name: added.name });
}

export async function connect(from: Selection, target?: Selection): Promise<void> {
  const others = outline.value?.parts.filter((it) => canConnect(from, it)) ?? [];
  if (!target && others.length === 0) throw new Error("Add an action or an ending for it to lead to.");
  const to = target ?? (await pickFrom("Connect it to", others, (it) => `${it.kind} ${titleOf(it)}`));
  if (!to) return;
  const ways = Object.entries(CONNECTIONS[`${from.kind} ${to.kind}`] ?? {});
  if (ways.length === 0) throw new Error("An arc runs from a container to an action or an ending, or from an action to anything.");
  const words = ([, text]: [string, string]) => text.replace(/FROM|TO/g, (it) => titleOf(it === "TO" ? to : from));
  const way = ways.length > 1 ? await pickFrom("How are they connected?", ways, words) : ways[0];
  if (way) await app.edit({ do: "connect", from, to, how: way[0] });
}

export async function removeArc(arc: SVGElement): Promise<void> {
  await app.edit({ do: "remove", source: sourceOf(arc)[0] });
}

export async function disconnect(part: Selection, svg: SVGSVGElement): Promise<void> {
  const arcs = all(svg, ".arc[data-source]").filter(({ dataset }) => [dataset.from, dataset.to].includes(idOf(part)));
  if (arcs.length === 0) throw new Error("It has no arc here that can be removed. The net has them all.");
  const name = (id = "") => titleOf({ kind: id.slice(0, id.indexOf(":")), name: id.slice(id.indexOf(":") + 1) });
  const arc = await pickFrom("Remove which arc?", arcs, ({ dataset }) => `${name(dataset.from)} → ${name(dataset.to)}`);
  if (arc) await removeArc(arc);
}

/** A picture shows the label if there is one, while saves and tests go by the name. */
export async function rename(part: Selection): Promise<void> {
  const label = isDrawable(part) ? partFor(part)?.label : undefined;
  const name = part.name.slice(part.name.lastIndexOf(".") + 1);
  const what = label ? await pickFrom("Rename", ["label", "name"], (it) => `Its ${it}, \`${it === "name" ? name : label}\``) : "name";
  const typed = what && (await app.ask("Rename", `New ${what}`, what === "name" ? name : (label ?? "")));
  if (typed) await (what === "name" ? app.rename(part, typed) : app.edit({ do: "relabel", part, label: typed }));
}

export async function remove(part: Selection): Promise<void> {
  const title = titleOf(part);
  if (!(await app.edit({ do: "delete", part }))) return;
  app.select(undefined);
  app.tell(`Deleted ${title} and its arcs. Undo brings it back.`);
}

export async function addWindow(part: Selection): Promise<void> {
  const typed = await app.ask("When can it happen?", "Such as 09:00, or 09:00 to day 2 10:30");
  const [from, to] = typed?.trim().split(/\s+(?:to|until)\s+|\s*[-–]\s*/) ?? [];
  if (from) await app.edit({ do: "window", part, from, to });
}
