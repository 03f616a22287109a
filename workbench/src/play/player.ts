// One play, in a worker. The workbench and the playtest page each have one.

import { batch, signal } from "@preact/signals";

import { Crash, Engine } from "../engine/engine";
import type { Command, Memo, Note, Play, Story } from "../engine/protocol";
import { latest, messageOf } from "../latest";

/** The core answers within a slice of 30 ms, unless one step is endless. */
const GRACE_MS = 3000;
/** A play that is on its way somewhere is shown so often. */
const BUSY_FRAME_MS = 200;

export function newSeed(): number {
  return Math.floor(Math.random() * 1_000_000);
}

export class Player {
  readonly view = signal<Play>();
  /** Of the play when it last stood still. A new worker takes it up from there. */
  readonly memo = signal<Memo>();
  readonly note = signal<Note>();
  /** Whether it is on its way somewhere. The view says so only once that has taken a while. */
  isBusy = false;
  /** What "why not?" is asked of. */
  about?: [kind: string, name: string];

  #story?: Story;
  #shownAt = 0;
  /** In views that were not shown. */
  readonly #fired = new Set<string>();
  #goal = 0;
  /** Rises with each story, so that a late command or answer about another is dropped. */
  #epoch = 0;
  readonly #engine = new Engine(GRACE_MS, () => {
    if (!this.#story) throw new Error("The plot has errors.");
    return { method: "resume", story: this.#story, memo: this.memo.peek(), seed: newSeed() };
  });
  readonly #fail = (error: unknown) => (this.note.value = { text: messageOf(error), isUrgent: true });
  /** Asks for the view again, and lets a busy play go on. */
  readonly refresh = latest(() => this.#obey({ do: "work" }), this.#fail);
  readonly #seek = latest(() => this.#obey({ do: "seek", step: this.#goal }), this.#fail);
  readonly #reload = latest(async () => this.#story && this.#obey({ do: "reload", story: this.#story }), this.#fail);

  /** Leaves the play for one of another story, or for none. */
  open(story?: Story, memo?: Memo): void {
    this.#story = story;
    this.#epoch++;
    this.#engine.stop();
    batch(() => {
      this.view.value = this.note.value = undefined;
      this.memo.value = memo;
    });
    if (story) this.refresh();
  }

  /** Makes the same moves on the edited story. */
  reload(story: Story): void {
    this.#story = story;
    this.#engine.hurry();
    this.#reload();
  }

  seek(step: number): void {
    this.#goal = Math.max(0, Math.round(step));
    this.note.value = undefined;
    this.#seek();
  }

  /** A refusal becomes the note. */
  async send(command: Command): Promise<void> {
    if (command.do === "choose" && this.isBusy) return;
    this.note.value = undefined;
    if (command.do === "stop" || command.do === "restart") this.#engine.hurry();
    // If it was taking up the play that failed, this is the way out.
    if (command.do === "restart" && !this.view.peek()) this.memo.value = undefined;
    await this.#obey(command).catch(this.#fail);
  }

  luck(): Promise<string[]> {
    return this.#engine.call("luck", {});
  }

  record(isTest: boolean, label?: string) {
    return this.#engine.call("record", { isTest, label });
  }

  async #obey(command: Command): Promise<void> {
    const epoch = this.#epoch;
    if (!this.#story) return;
    if (command.do !== "work") this.#shownAt = performance.now();
    try {
      const args = () => ({ command: epoch === this.#epoch ? command : ({ do: "work" } as const), about: this.about });
      const view = await this.#engine.call("play", args);
      if (epoch === this.#epoch) this.#show(view);
    } catch (error) {
      if (epoch !== this.#epoch) return;
      if (error instanceof Crash) this.#recover();
      throw error;
    }
  }

  #show(view: Play): void {
    this.isBusy = view.isBusy;
    for (const action of view.fired) this.#fired.add(action);
    batch(() => {
      if (view.note) this.note.value = view.note;
      if (!view.isBusy && JSON.stringify(view.memo) !== JSON.stringify(this.memo.peek())) this.memo.value = view.memo;
      if (view.isBusy && performance.now() - this.#shownAt < BUSY_FRAME_MS) return;
      this.#shownAt = performance.now();
      this.view.value = { ...view, fired: [...this.#fired] };
      this.#fired.clear();
    });
    if (view.isBusy) this.refresh();
  }

  /** Goes back to where the play last stood still, unless that has just been tried. */
  #recover(): void {
    if (!this.view.peek()) return;
    this.view.value = undefined;
    setTimeout(this.refresh);
  }
}
