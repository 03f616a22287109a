// The net and the quest map. A drag from one part to another connects them.

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { app } from "../app";
import type { Selection } from "../engine/protocol";
import { usePicture } from "../hooks";
import { attempt } from "../shell/dialogs";
import { outline } from "../story";
import { NEW_PARTS, add, canConnect, connect, disconnect, isDrawable, remove, removeArc, rename } from "./commands";
import { type Picture, Surface, useSvg } from "./surface";
import { all, append, closest, drag, pointIn, subjectOf } from "./svg";
import { showFirings, showPlay } from "./tokens";

/** A picture opens no smaller than this, at which its text can still be read. */
const LEAST_FIRST_SCALE = 0.75;
const [LEAST_SCALE, MOST_SCALE] = [0.05, 3];

function useZoom(svg: SVGSVGElement | undefined) {
  /** Until the author zooms, it follows the picture's width. */
  const chosen = useRef<number>();
  const resize = (scale: number) => {
    if (svg) Object.assign(svg.style, { width: `${svg.viewBox.baseVal.width * scale}px`, height: `${svg.viewBox.baseVal.height * scale}px` });
  };
  useLayoutEffect(() => {
    const fit = svg && ((svg.parentElement?.clientWidth ?? 0) - 12) / svg.viewBox.baseVal.width;
    resize(chosen.current ?? Math.min(1, Math.max(LEAST_FIRST_SCALE, fit ?? 1)));
  }, [svg]);
  // The top left corner of a wide picture is often empty.
  useEffect(() => {
    (svg?.querySelector(".node.is-selected") ?? svg?.querySelector(".node[data-kind]"))?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [svg === undefined]);
  return (factor: number, at?: MouseEvent) => {
    const view = svg?.parentElement;
    if (!svg || !view) return;
    const [old, frame, { width, height }] = [svg.getBoundingClientRect(), view.getBoundingClientRect(), svg.viewBox.baseVal];
    const scale = factor ? (factor * old.width) / width : Math.min(1, view.clientWidth / width, view.clientHeight / height);
    resize((chosen.current = Math.min(MOST_SCALE, Math.max(LEAST_SCALE, scale))));
    const [x, y] = at ? [at.clientX, at.clientY] : [frame.x + frame.width / 2, frame.y + frame.height / 2];
    const now = svg.getBoundingClientRect();
    view.scrollBy(now.x + ((x - old.x) * now.width) / old.width - x, now.y + ((y - old.y) * now.height) / old.height - y);
  };
}

function dragArc(svg: SVGSVGElement, from: Selection, start: PointerEvent): void {
  const { x, y } = pointIn(svg, start);
  const nodeAt = (event: PointerEvent) => closest(document.elementFromPoint(event.clientX, event.clientY), ".node");
  let line: SVGElement | undefined;
  const mark = (target?: SVGElement) => all(svg, ".node").forEach((it) => it.classList.toggle("is-target", it === target));
  drag(start, {
    move(event) {
      const [end, node] = [pointIn(svg, event), nodeAt(event)];
      (line ??= append(svg, "path", { class: "new-arc" })).setAttribute("d", `M${x} ${y}L${end.x} ${end.y}`);
      const to = node && subjectOf(node);
      mark(to && canConnect(from, to) ? node : undefined);
    },
    end(event) {
      line?.remove();
      mark();
      const to = subjectOf((event && nodeAt(event)) ?? null);
      if (to && (to.name !== from.name || to.kind !== from.kind)) attempt(() => connect(from, to));
    },
  });
}

function Graph({ label, picture, children }: { label: string; picture: Picture; children?: ComponentChildren }) {
  const svg = useSvg(picture);
  const zoom = useZoom(svg);
  const [part, play] = [app.selection.value, app.play.value];
  const [pickedArc, pickArc] = useState<SVGElement>();
  const arc = pickedArc?.isConnected && !part ? pickedArc : undefined;

  useEffect(() => {
    // A thin line is hard to hit.
    for (const it of svg ? all(svg, ".arc[data-source]") : []) append(it, "path", { class: "reach", d: it.firstElementChild?.getAttribute("d") ?? "" });
  }, [svg]);
  useEffect(() => svg && showPlay(svg, play), [svg, play]);
  useEffect(() => svg && showFirings(svg, play?.fired ?? []), [play]);
  useEffect(() => {
    arc?.classList.add("is-picked");
    return () => arc?.classList.remove("is-picked");
  }, [arc]);

  const own = isDrawable(part) ? part : undefined;
  const tokens = (more: boolean) => own?.kind === "container" && (() => app.edit({ do: "tokens", container: own.name, more }));
  const commands: [title: string, key: string, run: (() => Promise<unknown>) | false | undefined][] = [
    ["Connect", "c", own && own.kind !== "ending" && (() => connect(own))],
    ["Disconnect", "d", own && svg && (() => disconnect(own, svg))],
    ["Rename", "F2", part && (() => rename(part))],
    ["Delete", "Delete", arc ? () => removeArc(arc) : own && (() => remove(own))],
    ["+ token", "", tokens(true)],
    ["− token", "", tokens(false)],
  ];
  const onKey = ({ key }: KeyboardEvent) => {
    const run = commands.find(([, own]) => own.toLowerCase() === (key === "Backspace" ? "delete" : key.toLowerCase()))?.[2];
    if (run) attempt(run);
    return Boolean(run);
  };
  const onPress = (event: PointerEvent) => {
    const [from, hit] = [subjectOf(event.target), closest(event.target, ".arc[data-source]")];
    pickArc(hit);
    if (hit) app.select(undefined);
    const isSource = svg !== undefined && isDrawable(from) && from.kind !== "ending";
    if (isSource) dragArc(svg, from, event);
    return isSource;
  };
  const isEmpty = outline.value?.parts.every((it) => !isDrawable(it));
  return (
    <>
      <Surface {...{ label, picture, svg, zoom, onPress, onKey }}>
        {Object.entries(NEW_PARTS).map(([kind, meaning]) => (
          <button aria-label={`New ${kind}`} title={meaning} onClick={() => attempt(() => add(kind))}>
            + {kind}
          </button>
        ))}
        <span class="divider" />
        {commands.map(([title, key, run]) => run && (
          <button key={title} title={key && `Key: ${key.length > 1 ? key : key.toUpperCase()}`} onClick={() => attempt(run)}>
            {title}
          </button>
        ))}
        {!own && !arc && <span class="muted advice">Drag from one part to another to connect them.</span>}
        {children}
      </Surface>
      {isEmpty && <p class="empty first-steps">Add a choice and an ending, and drag from the one to the other. That is a story.</p>}
    </>
  );
}

/** Lets a large story be drawn one episode at a time. */
export function EpisodePicker({ episode, pick }: { episode: string; pick: (episode: string) => void }) {
  const episodes = outline.value?.parts.filter((it) => it.kind === "episode") ?? [];
  return episodes.length === 0 && !episode ? null : (
    <select aria-label="Episode" value={episode} onChange={(event) => pick(event.currentTarget.value)}>
      <option value="">Whole story</option>
      {episodes.map((it) => (
        <option value={it.name}>{it.name}</option>
      ))}
    </select>
  );
}

export function NetView() {
  const [episode, setEpisode] = useState("");
  const [around, setAround] = useState<string>();
  const [unfold, setUnfold] = useState(false);
  const picture = usePicture<{ svg: string }>(around ? { around } : { unfold, episode: episode || undefined });
  const part = app.selection.value;
  return (
    <Graph label="The net" picture={picture}>
      {(around !== undefined || isDrawable(part)) && (
        <button aria-pressed={around !== undefined} title="Show only what is next to this part" onClick={() => setAround(around ? undefined : part?.name)}>
          Around
        </button>
      )}
      {!around && (unfold || picture.value?.svg.includes("Double box")) && (
        <button aria-pressed={unfold} title="Show the inside of episodes and routines" onClick={() => setUnfold(!unfold)}>
          Unfold
        </button>
      )}
      {!around && <EpisodePicker episode={episode} pick={setEpisode} />}
    </Graph>
  );
}

export function QuestMapView() {
  const [episode, setEpisode] = useState("");
  const picture = usePicture<{ svg: string }>({ quests: true, episode: episode || undefined });
  return (
    <Graph label="The quest map" picture={picture}>
      <EpisodePicker episode={episode} pick={setEpisode} />
    </Graph>
  );
}
