// From pixels to steps and back, by what a timeline says of itself.

import { pointIn } from "./svg";

const DAY_MS = 86_400_000;

export class Scale {
  readonly left: number;
  readonly bottom: number;
  /** Pixels for each step. */
  readonly pixels: number;
  readonly steps: number;
  /** A drag moves by so many steps at a time. */
  readonly snap: number;

  constructor(readonly svg: SVGSVGElement) {
    const { left, bottom, scale, steps, snap } = svg.dataset;
    [this.left, this.bottom, this.pixels, this.steps, this.snap] = [Number(left), Number(bottom), Number(scale), Number(steps), Number(snap)];
  }

  x(step: number): number {
    return this.left + step * this.pixels;
  }

  /** Not rounded. */
  stepAt(event: MouseEvent): number {
    return (pointIn(this.svg, event).x - this.left) / this.pixels;
  }

  /** The nearest step at which the clock shows a round time. */
  snapped(step: number): number {
    const offset = Math.floor(Number(this.svg.dataset.startMs) / Number(this.svg.dataset.stepMs)) % this.snap;
    return Math.round((step + offset) / this.snap) * this.snap - offset;
  }

  /** For the label that follows a drag. */
  time(step: number): string {
    const length = Number(this.svg.dataset.stepMs);
    const ms = Math.max(0, Number(this.svg.dataset.startMs) + step * length);
    const time = new Date(ms % DAY_MS).toISOString().slice(11, length % 60_000 === 0 ? 16 : 19);
    return ms < DAY_MS ? time : `day ${Math.floor(ms / DAY_MS) + 1} ${time}`;
  }
}
