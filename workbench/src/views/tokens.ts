// The play on a net or a quest map: where the tokens are, what can fire, and what just has.

import type { Play } from "../engine/protocol";
import { all, append } from "./svg";

const FLIGHT_MS = 350;
/** A longer stretch of play is not animated. */
const MOST_ANIMATED = 12;
const MOST_LETTERS = 22;

export function showPlay(svg: SVGSVGElement, play: Play | undefined): void {
  for (const old of all(svg, ".tokens")) old.remove();
  const isUnderWay = play !== undefined && play.step > 0;
  svg.classList.toggle("is-playing", isUnderWay);
  const ready = new Set(play?.ready);
  for (const node of all(svg, ".node[data-kind=action]")) node.classList.toggle("is-ready", ready.has(node.dataset.name ?? ""));
  const ending = play?.status.is === "ended" ? play.status.ending : undefined;
  for (const node of all(svg, ".node[data-kind=ending]")) node.classList.toggle("is-reached", node.dataset.name === ending);
  if (!isUnderWay) return;
  const circles = all(svg, ".node[data-kind=container]:has(ellipse)");
  for (const { name, tokens } of play.containers) {
    const copies = circles.filter((it) => it.dataset.name === name);
    const isOfSort = (token: string, circle: SVGElement) => token.split(/[\s,]+/).includes(circle.dataset.sort ?? " ");
    for (const circle of copies) {
      // A token that no circle is drawn for goes in those that are for any, or else in the first.
      const takesRest = circle.dataset.sort === undefined || (circle === copies[0] && copies.every((it) => it.dataset.sort));
      const held = tokens.filter(({ token }) => isOfSort(token, circle) || (takesRest && !copies.some((it) => isOfSort(token, it))));
      if (held.length > 0) badge(circle, held);
    }
  }
}

function badge(circle: SVGElement, tokens: { count: number; token: string }[]): void {
  const shape = circle.querySelector("ellipse");
  if (!shape) return;
  const count = tokens.reduce((sum, it) => sum + it.count, 0);
  const words = tokens.map((it) => it.token).join("; ");
  const [x, y] = [shape.cx.baseVal.value + 0.75 * shape.rx.baseVal.value, shape.cy.baseVal.value - 0.75 * shape.ry.baseVal.value];
  const group = append(circle, "g", { class: "tokens", "data-count": count });
  append(group, "title", {}, words);
  append(group, "circle", { cx: x, cy: y, r: 10 });
  append(group, "text", { x, y: y + 4 }, count > 1 ? String(count) : "●");
  const isTold = circle.dataset.sort !== undefined || words === "plain";
  if (!isTold) append(group, "text", { x: x + 13, y: y + 3, class: "words" }, words.length > MOST_LETTERS ? `${words.slice(0, MOST_LETTERS)}…` : words);
}

/** A dot runs along each arc into an action that has fired, and then along each arc out of it. */
export function showFirings(svg: SVGSVGElement, fired: string[]): void {
  if (fired.length > MOST_ANIMATED || matchMedia("(prefers-reduced-motion)").matches) return;
  const ids = new Set(fired.map((it) => `action:${it}`));
  for (const shape of all(svg, ".node[data-kind=action]").filter((it) => fired.includes(it.dataset.name ?? ""))) {
    shape.animate({ opacity: [1, 0.3, 1] }, { duration: 2 * FLIGHT_MS });
  }
  for (const arc of all(svg, ".arc:has(path:not([stroke-dasharray]))")) {
    const { from = "", to = "" } = arc.dataset;
    const isIn = ids.has(to) && from.startsWith("container:");
    if (!isIn && !(ids.has(from) && to.startsWith("container:"))) continue;
    const dot = append(arc, "circle", { class: "flying", r: 6 });
    dot.style.offsetPath = `path("${arc.querySelector("path")?.getAttribute("d") ?? ""}")`;
    const flight = dot.animate({ offsetDistance: ["0%", "100%"], opacity: [1, 1] }, { duration: FLIGHT_MS, delay: isIn ? 0 : FLIGHT_MS });
    flight.onfinish = () => dot.remove();
  }
}
