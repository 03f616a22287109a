// The timeline of the whole plot, where times are dragged, and that of the play, where a drag rewinds.

import { signal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { app } from "../app";
import { usePicture, useSlowPicture } from "../hooks";
import { attempt } from "../shell/dialogs";
import { addWindow, rename } from "./commands";
import { EpisodePicker } from "./graph";
import { Held, dragGrip, dragWindow } from "./grips";
import { Scale } from "./scale";
import { ARROWS, Surface, useSvg } from "./surface";
import { all, append, closest, drag, idOf, sourceOf, subjectOf } from "./svg";

const LEAST_WIDTH = 400;
const MOST_ZOOM = 40;
const SCROLLBAR_PIXELS = 14;
/** Each new width is a new picture, so one is asked for only once the zoom or the pane has come to rest. */
const REST_MS = 120;
/** A running play is drawn again so often. */
const FRAME_MS = 400;

const showsPlay = signal(false);

/** Follows `value`, at most once in so many milliseconds. */
function useThrottled<T>(value: T, ms: number): T {
  const [shown, show] = useState(value);
  const latest = useRef(value);
  latest.current = value;
  const isBehind = shown !== value;
  useEffect(() => {
    const timer = isBehind ? setTimeout(() => show(latest.current), ms) : undefined;
    return () => clearTimeout(timer);
  }, [isBehind, shown]);
  return shown;
}

/** Keeps the titles and the axis in sight. */
function pin(svg: SVGSVGElement): (() => void) | undefined {
  const view = svg.parentElement;
  if (!view) return undefined;
  const follow = () => {
    svg.querySelector(".titles")?.setAttribute("transform", `translate(${view.scrollLeft} 0)`);
    svg.querySelector(".axis")?.setAttribute("transform", `translate(0 ${view.scrollTop})`);
  };
  follow();
  view.addEventListener("scroll", follow);
  return () => view.removeEventListener("scroll", follow);
}

function showNow(scale: Scale, step: number): () => void {
  const [rows, axis] = [scale.svg.querySelector(".rows"), scale.svg.querySelector(".axis")];
  if (!rows || !axis || step > scale.steps) return () => undefined;
  const x = scale.x(step);
  const marks = [append(rows, "path", { class: "now", d: `M${x} 0V${scale.bottom}` }), append(axis, "path", { class: "now", d: `M${x} 39l-4 -5h8z` })];
  return () => marks.forEach((it) => it.remove());
}

/** Says in its row what the checker has proved can never happen. */
function showVerdicts(scale: Scale, verdicts: Record<string, string>): () => void {
  const rows = all(scale.svg, ".row:not(:has(.remark))").filter((it) => verdicts[idOf(subjectOf(it))] === "unattainable");
  const marks = rows.map((row) => {
    const y = (row.querySelector("rect")?.y.baseVal.value ?? 0) + 13;
    return append(row, "text", { class: "proved", x: scale.x(scale.steps) - 4, y }, "proved never to happen");
  });
  return () => marks.forEach((it) => it.remove());
}

export function TimelineView() {
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(0);
  const [magnified, setMagnified] = useState(1);
  const [episode, setEpisode] = useState("");
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoom(Math.max(LEAST_WIDTH, (entry?.contentRect.width ?? 0) - SCROLLBAR_PIXELS)));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);

  const [isOfPlay, play, part, verdicts] = [showsPlay.value, app.play.value, app.selection.value, app.verdicts.value];
  const [width, trace] = [useThrottled(Math.min(100_000, Math.round(room * magnified)), REST_MS), useThrottled(play?.trace, FRAME_MS)];
  const request = { width, episode: episode || undefined };
  const whole = useSlowPicture<{ svg: string }>(width && !isOfPlay ? { ...request, timeline: true } : undefined);
  const played = usePicture<{ svg: string }>(width && isOfPlay && trace ? { ...request, trace } : undefined);
  const picture = isOfPlay ? played : whole;
  const svg = useSvg(picture);
  const scale = useMemo(() => svg && new Scale(svg), [svg]);

  /** The step that is to stay where it is in the pane, once the zoomed picture has come. */
  const anchor = useRef<{ step: number; x: number }>();
  useLayoutEffect(() => {
    if (scale && anchor.current) scale.svg.parentElement?.scrollTo({ left: scale.x(anchor.current.step) - anchor.current.x });
    anchor.current = undefined;
    return svg && pin(svg);
  }, [svg]);
  useLayoutEffect(() => scale && play && showNow(scale, play.step), [scale, play?.step]);
  useLayoutEffect(() => scale && showVerdicts(scale, verdicts), [scale, verdicts]);
  const zoom = (factor: number, at?: MouseEvent) => {
    const view = svg?.parentElement;
    if (!scale || !view) return;
    const x = at ? at.clientX - view.getBoundingClientRect().x : (scale.left + view.clientWidth) / 2;
    anchor.current = { step: (view.scrollLeft + x - scale.left) / scale.pixels, x };
    setMagnified((it) => Math.min(MOST_ZOOM, Math.max(1, it * factor)));
  };

  const onPress = (event: PointerEvent) => {
    if (!scale) return false;
    const [grip, row, subject] = [closest(event.target, ".grip"), closest(event.target, ".row:not(:has(.grip))"), subjectOf(event.target)];
    const seek = (at: PointerEvent) => app.seek(scale.stepAt(at));
    if (grip) dragGrip(scale, grip, event);
    else if (row && subject) dragWindow(scale, row, subject, event);
    else if (closest(event.target, isOfPlay ? ".axis, .rows" : ".axis")) {
      if (closest(event.target, ".axis")) seek(event);
      drag(event, { move: seek });
    } else return false;
    return true;
  };

  const held = useRef<Held>();
  const timed = part && ["action", "ending"].includes(part.kind) ? part : undefined;
  const onKey = (event: KeyboardEvent) => {
    const { key, target } = event;
    const [grip, mark, holding] = [closest(target, ".grip"), closest(target, ".event"), held.current];
    const isConfirm = key === "Enter" || key === " ";
    if (!scale) return false;
    if (holding && holding.grip === grip) {
      const by = ARROWS[key]?.[0] ?? 0;
      if (isConfirm) void holding.drop();
      else if (key === "Escape" || key === "Tab") holding.cancel();
      else holding.moveTo(event.shiftKey || by === 0 ? holding.step + by : scale.snapped(holding.step + by * scale.snap));
      if (isConfirm || key === "Escape" || key === "Tab") held.current = undefined;
      return key !== "Tab";
    }
    if (grip && isConfirm) {
      holding?.cancel();
      held.current = new Held(scale, grip);
    } else if (grip && (key === "Delete" || key === "Backspace")) void app.edit({ do: "remove", source: sourceOf(grip)[0] });
    else if (mark && isConfirm) app.seek(Number(mark.dataset.step));
    else if (play && (key === "[" || key === "]")) app.seek(play.step + (key === "[" ? -scale.snap : scale.snap));
    else if (timed && key.toLowerCase() === "w") attempt(() => addWindow(timed));
    else if (part && key === "F2") attempt(() => rename(part));
    else return false;
    return true;
  };

  return (
    <div class="content timeline" ref={frame}>
      <Surface label="The timeline" {...{ picture, svg, zoom, onPress, onKey }}>
        <button aria-pressed={!isOfPlay} onClick={() => (showsPlay.value = false)}>
          Whole plot
        </button>
        <button aria-pressed={isOfPlay} onClick={() => (showsPlay.value = true)}>
          This play
        </button>
        <span class="divider" />
        <EpisodePicker episode={episode} pick={setEpisode} />
        {!isOfPlay && timed && (
          <button title="Key: W" onClick={() => attempt(() => addWindow(timed))}>
            Add window
          </button>
        )}
        <span class="muted advice">{isOfPlay ? "Drag along it to rewind." : "Drag an upright mark to move a time, or along an action to give it a window."}</span>
      </Surface>
      {!isOfPlay && svg && !svg.querySelector(".row, .lane") && <p class="empty first-steps">Nothing happens yet. Write in the text, or add a choice and an ending on the quest map.</p>}
    </div>
  );
}
