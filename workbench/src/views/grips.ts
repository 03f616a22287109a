// Moving a time on the timeline, by pointer or by keyboard, and drawing a new window.

import { app } from "../app";
import type { Selection } from "../engine/protocol";
import type { Scale } from "./scale";
import { all, append, drag, sourceOf } from "./svg";

/** Shows a stretch of a row as it would be, with its times. */
function preview(scale: Scale, row: Element, from: number, to = from): SVGElement {
  const ground = row.querySelector("rect");
  const [y, x] = [ground?.y.baseVal.value ?? 0, scale.x(from)];
  const group = append(scale.svg, "g", { class: "preview", role: "status" });
  append(group, "path", { d: `M${x} 0V${scale.bottom}M${scale.x(to)} 0V${scale.bottom}` });
  append(group, "rect", { x, y, width: scale.x(to) - x, height: ground?.height.baseVal.value ?? 0 });
  const words = from === to ? scale.time(from) : `${scale.time(from)} to ${scale.time(to)}`;
  const isLate = x > scale.x(scale.steps) - 160;
  append(group, "text", { x: x + (isLate ? -6 : 6), y: y - 3, "text-anchor": isLate ? "end" : "start" }, words);
  return group;
}

/** A grip that has been picked up. */
export class Held {
  #by = 0;
  #preview?: SVGElement;
  readonly #step: number;

  constructor(
    readonly scale: Scale,
    readonly grip: SVGElement,
  ) {
    this.#step = Number(grip.dataset.step);
    this.moveTo(this.#step);
  }

  get step(): number {
    return this.#step + this.#by;
  }

  moveTo(step: number): void {
    this.#by = step - this.#step;
    this.#preview?.remove();
    const end = Number(this.grip.dataset.end ?? this.#step) + this.#by;
    this.#preview = preview(this.scale, this.grip.parentElement ?? this.grip, step, end);
  }

  /** The preview stays until the picture is drawn again. */
  async drop(): Promise<void> {
    if (this.#by === 0 || !(await app.edit({ do: "retime", times: sourceOf(this.grip), by: this.#by }))) this.cancel();
  }

  cancel(): void {
    this.#preview?.remove();
  }
}

/** With Shift, it moves by single steps. */
export function dragGrip(scale: Scale, grip: SVGElement, start: PointerEvent): void {
  const offset = Number(grip.dataset.step) - scale.stepAt(start);
  let held: Held | undefined;
  drag(start, {
    move(event) {
      const step = scale.stepAt(event) + offset;
      (held ??= new Held(scale, grip)).moveTo(event.shiftKey ? Math.round(step) : scale.snapped(step));
    },
    end: (event) => (event ? void held?.drop() : held?.cancel()),
  });
}

export function dragWindow(scale: Scale, row: SVGElement, part: Selection, start: PointerEvent): void {
  const clear = () => all(scale.svg, ".preview").forEach((it) => it.remove());
  const first = Math.max(0, scale.snapped(scale.stepAt(start)));
  const stretch = (event: PointerEvent) => {
    const step = Math.max(0, scale.snapped(scale.stepAt(event)));
    return [Math.min(first, step), Math.max(first, step)] as const;
  };
  drag(start, {
    move(event) {
      clear();
      preview(scale, row, ...stretch(event));
    },
    end(event) {
      const [from, to] = event ? stretch(event) : [0, 0];
      if (from === to) clear();
      else void app.edit({ do: "window", part, from, to }).then((isMade) => isMade || clear());
    },
  });
}
