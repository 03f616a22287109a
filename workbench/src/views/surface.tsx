// Shows a picture, and does what all have in common: scrolling, selecting, and going about by keyboard.

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { app } from "../app";
import type { Pending } from "../hooks";
import { all, closest, drag, idOf, neighbour, subjectOf } from "./svg";

export type Picture = Pending<{ svg: string }>;

export const ARROWS: Record<string, [number, number] | undefined> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS: Record<string, number | undefined> = { "+": 1.4, "=": 1.4, "-": 1 / 1.4, "0": 0 };
const SCROLL_PIXELS = 80;
const STOPS = ".node, .title, .event, .grip";

/** The SVG is XML from Rust, with the plot's text escaped. */
export function useSvg({ value }: Picture): SVGSVGElement | undefined {
  return useMemo(() => {
    const root = value && new DOMParser().parseFromString(value.svg, "image/svg+xml").querySelector("svg");
    if (!root) return undefined;
    const svg = document.importNode(root, true);
    // It would be the tooltip of everything.
    svg.querySelector(":scope > title")?.remove();
    for (const stop of all(svg, STOPS)) stop.tabIndex = -1;
    return svg;
  }, [value?.svg]);
}

/** Tells a part from the others, and stays the same when the picture is drawn again. */
function keyOf(stop: SVGElement): string {
  return `${stop.classList[0] ?? ""} ${idOf(subjectOf(stop))} ${stop.dataset.grip ?? ""}`;
}

interface Props {
  label: string;
  picture: Picture;
  svg: SVGSVGElement | undefined;
  /** By a factor, about a point of the screen. 0 is to show all. */
  zoom: (factor: number, at?: MouseEvent) => void;
  /** These return true if they have dealt with it. */
  onPress: (event: PointerEvent) => boolean;
  onKey: (event: KeyboardEvent) => boolean;
  children?: ComponentChildren;
}

export function Surface({ label, picture, svg, zoom, onPress, onKey, children }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [selected, verdicts] = [idOf(app.selection.value), app.verdicts.value];

  useLayoutEffect(() => {
    const focused = box.current?.contains(document.activeElement) ? document.activeElement : undefined;
    const stop = closest(focused ?? null, STOPS);
    box.current?.replaceChildren(...(svg ? [svg] : []));
    const again = svg && stop && all(svg, STOPS).find((it) => keyOf(it) === keyOf(stop));
    if (focused) (again ?? box.current)?.focus({ preventScroll: true });
  }, [svg]);

  useLayoutEffect(() => {
    if (!svg) return;
    for (const it of all(svg, "[data-kind]")) {
      it.classList.toggle("is-selected", idOf(subjectOf(it)) === selected);
      it.classList.toggle("is-impossible", verdicts[idOf(subjectOf(it))] === "unattainable");
    }
    for (const it of all(svg, ".arc")) it.classList.toggle("is-near", [it.dataset.from, it.dataset.to].includes(selected));
  }, [svg, selected, verdicts]);

  const isShown = svg?.querySelector(`[data-name="${CSS.escape(app.selection.value?.name ?? "")}"]`) != null;
  useEffect(() => {
    // What is picked in the picture is in sight already, and another copy of it may not be.
    if (!svg || idOf(subjectOf(document.activeElement)) === selected) return;
    svg.querySelector(":is(.node, .title).is-selected")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [selected, isShown]);

  const onPointerDown = (event: PointerEvent & { currentTarget: HTMLElement }) => {
    const { currentTarget: view, target } = event;
    if (event.button !== 0 || target === view) return;
    const subject = subjectOf(target);
    if (subject) app.select(subject);
    if (onPress(event) || event.pointerType === "touch") return;
    const [x, y] = [view.scrollLeft + event.clientX, view.scrollTop + event.clientY];
    drag(event, { move: (now) => view.scrollTo(x - now.clientX, y - now.clientY) });
  };

  const go = (event: KeyboardEvent, direction: [number, number]) => {
    if (!svg) return;
    const [here, stops] = [closest(event.target, STOPS), all(svg, STOPS)];
    const next = here ? neighbour(here, stops, direction) : (stops.find((it) => it.matches(".is-selected")) ?? stops[0]);
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (next && subjectOf(next)) app.select(subjectOf(next));
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey) return;
    const [direction, factor] = [ARROWS[event.key], ZOOMS[event.key]];
    if (!onKey(event)) {
      if (direction && event.shiftKey) box.current?.scrollBy(direction[0] * SCROLL_PIXELS, direction[1] * SCROLL_PIXELS);
      else if (direction) go(event, direction);
      else if (factor !== undefined) zoom(factor);
      else if (event.key === "Escape") app.select(undefined);
      else return;
    }
    event.preventDefault();
  };

  // A pinch on a touchpad comes as this too.
  const onWheel = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150), event);
  };

  return (
    <>
      <div class="toolbar tools">{children}</div>
      <div class="zoom">
        <button aria-label="Zoom out" title="Zoom out (-)" onClick={() => zoom(1 / 1.4)}>
          −
        </button>
        <button aria-label="Zoom in" title="Zoom in (+)" onClick={() => zoom(1.4)}>
          +
        </button>
        <button title="Show all (0)" onClick={() => zoom(0)}>
          Fit
        </button>
      </div>
      {picture.error && <p class="fault">{picture.error}</p>}
      {!svg && picture.isBusy && <p class="empty first-steps">Drawing…</p>}
      <div class="surface" ref={box} role="application" tabIndex={0} aria-label={label} aria-busy={picture.isBusy} {...{ onPointerDown, onKeyDown, onWheel }} />
    </>
  );
}
