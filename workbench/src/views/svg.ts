// Reading and adding to a picture. docs/drawing.md lists the attributes that its parts have.

import type { Selection } from "../engine/protocol";

/** Where something stands in the text. Only Rust looks inside. */
export type Excerpt = unknown;

export function all(within: Element, selector: string): SVGElement[] {
  return [...within.querySelectorAll<SVGElement>(selector)];
}

export function closest(target: EventTarget | null, selector: string): SVGElement | undefined {
  return (target instanceof Element && target.closest<SVGElement>(selector)) || undefined;
}

export function subjectOf(target: EventTarget | null): Selection | undefined {
  const { kind, name } = closest(target, "[data-kind]")?.dataset ?? {};
  return kind && name ? { kind, name } : undefined;
}

/** As arcs and verdicts name a part. */
export function idOf(subject: Selection | undefined): string {
  return subject ? `${subject.kind}:${subject.name}` : "";
}

export function sourceOf(element: SVGElement): Excerpt[] {
  return JSON.parse(element.dataset.source ?? "[]") as Excerpt[];
}

export function append(parent: Element, name: string, attributes: Record<string, string | number>, text = ""): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.textContent = text;
  return parent.appendChild(element);
}

/** A point of the screen in the picture's own units. */
export function pointIn(svg: SVGSVGElement, { clientX, clientY }: MouseEvent): DOMPoint {
  return new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM()?.inverse());
}

/** The nearest of `others` in a direction, with a liking for those that are in line. */
export function neighbour(from: Element, others: SVGElement[], [right, down]: [number, number]): SVGElement | undefined {
  const own = from.getBoundingClientRect();
  const distance = (other: Element) => {
    const box = other.getBoundingClientRect();
    const [x, y] = [box.x + box.width / 2 - own.x - own.width / 2, box.y + box.height / 2 - own.y - own.height / 2];
    const ahead = x * right + y * down;
    const aside = right ? Math.max(box.top - own.bottom, own.top - box.bottom) : Math.max(box.left - own.right, own.left - box.right);
    return ahead < 2 ? Infinity : ahead + (aside < -2 ? 0 : 2000 + 3 * aside);
  };
  const ranked = others.map((it) => [distance(it), it] as const).filter(([it]) => it < Infinity);
  return ranked.sort(([a], [b]) => a - b)[0]?.[1];
}

/** A shorter move is a click. */
const CLICK_PIXELS = 4;

interface Drag {
  move: (event: PointerEvent) => void;
  /** With no event if it was given up, by Escape or by the browser. */
  end?: (event?: PointerEvent) => void;
}

/** Follows the pointer from `start` until it is let go. Neither function is called for a click. */
export function drag(start: PointerEvent, { move, end }: Drag): void {
  const over = new AbortController();
  const options = { signal: over.signal, capture: true };
  let hasMoved = false;
  const finish = (event?: PointerEvent) => {
    over.abort();
    if (hasMoved) end?.(event);
  };
  const follow = (event: PointerEvent) => {
    hasMoved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > CLICK_PIXELS;
    if (hasMoved) move(event);
  };
  addEventListener("pointermove", follow, options);
  addEventListener("pointerup", finish, options);
  addEventListener("pointercancel", () => finish(), options);
  addEventListener("keydown", (event) => event.key === "Escape" && finish(), options);
}
