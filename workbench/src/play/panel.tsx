// Play: the clock and its controls, the story, the choices, and the inspector.

import { app } from "../app";
import type { Command, Line, Play } from "../engine/protocol";
import { download } from "../project/download";
import { openTrace } from "../project/reading";
import { ask, attempt, pickFrom, tell } from "../shell/dialogs";
import { Icon } from "../shell/icons";
import { Words } from "../shell/words";
import { outline } from "../story";
import { Inspector } from "./inspector";
import { newSeed } from "./player";
import { Log, Offers, whereabouts } from "./reader";
import { isRunning, player, seek, speed } from "./session";
import "./panel.css";

const SPEEDS = [1, 2, 5, 10, 30, 100, 1000];

function send(command: Command): void {
  isRunning.value = false;
  void player.send(command);
}

async function forceLuck(): Promise<void> {
  isRunning.value = false;
  const offered = [...(await player.luck()).entries()];
  if (offered.length === 0) return tell("No wait, chance or conflict in sight could go another way.");
  const picked = await pickFrom("Force luck", offered, ([, text]) => text);
  if (picked) send({ do: "force", index: picked[0] });
}

async function runUntil(): Promise<void> {
  const actions = outline.value?.parts.filter((it) => it.kind === "action") ?? [];
  const picked = await pickFrom("Run until this fires", actions, (it) => it.name);
  if (picked) send({ do: "fires", action: picked.name });
}

async function restartWithSeed(seed: string): Promise<void> {
  const typed = await ask("Restart", "The seed, which fixes the luck", seed);
  if (typed === undefined) return;
  if (!/^\d{1,15}$/.test(typed.trim())) throw new Error("A seed is a whole number of up to 15 digits.");
  send({ do: "restart", seed: Number(typed) });
}

async function record(isTest: boolean): Promise<void> {
  const { name, text, isComplete } = await player.record(isTest);
  download(name, [text]);
  if (!isComplete) tell("The play is too long, so only its start is in the file.");
}

async function more({ seed }: Play): Promise<void> {
  const commands: [string, () => unknown][] = [
    ["Force luck…", forceLuck],
    ["Run until an action fires…", runUntil],
    ["Restart with new luck", () => send({ do: "restart", seed: newSeed() })],
    [`Restart with a seed (now ${seed})…`, () => restartWithSeed(seed)],
    ["Play a trace or a scenario…", openTrace],
    ["Download this play as a trace", () => record(false)],
    ["Download this play as a test", () => record(true)],
  ];
  await (await pickFrom("This play", commands, ([title]) => title))?.[1]();
}

function Control(props: {
  icon: Parameters<typeof Icon>[0]["name"];
  hotkey: string;
  title: string;
  isOff?: boolean;
  act: () => void;
}) {
  const { icon, hotkey, title, isOff, act } = props;
  // A button that is `disabled` would lose the focus.
  return (
    <button
      aria-label={title}
      title={`${title} (${hotkey.toUpperCase()})`}
      data-key={hotkey}
      aria-disabled={isOff}
      onClick={isOff ? undefined : act}
    >
      <Icon name={icon} />
    </button>
  );
}

function Transport({ play }: { play: Play }) {
  const isOff = play.status.is !== "going" || (play.hasTurns && play.step >= play.reach);
  const isMoving = isRunning.value || play.isBusy;
  const runOrPause = () => (isMoving ? send({ do: "stop" }) : (isRunning.value = true));
  return (
    <div class="transport">
      <div class="toolbar">
        <Control icon="restart" hotkey="r" title="Restart" act={() => send({ do: "restart" })} />
        <Control icon="back" hotkey="b" title="Take back the last move" act={() => send({ do: "rewind" })} />
        <Control
          icon={isMoving ? "pause" : "run"}
          hotkey="p"
          title={isMoving ? "Pause" : "Run"}
          isOff={isOff}
          act={runOrPause}
        />
        <Control icon="step" hotkey="." title="One step" isOff={isOff} act={() => send({ do: "steps", count: 1 })} />
        <Control
          icon="next"
          hotkey="n"
          title="To the next firing"
          isOff={isOff}
          act={() => send({ do: "nextFiring" })}
        />
        <Control icon="end" hotkey="e" title="To the end" isOff={isOff} act={() => send({ do: "end" })} />
        <Control
          icon="undo"
          hotkey="u"
          title="Return to the earlier play"
          isOff={!play.canUndo}
          act={() => send({ do: "undo" })}
        />
        <span class="gap" />
        <select
          aria-label="Steps a second"
          title={`Steps a second. A step is ${play.stepLength}.`}
          value={speed.value}
          onChange={(event) => (speed.value = Number(event.currentTarget.value))}
        >
          {SPEEDS.map((it) => (
            <option value={it}>{it}×</option>
          ))}
        </select>
        <Control icon="more" hotkey="m" title="Luck, traces and more" act={() => attempt(() => more(play))} />
      </div>
      <div class="clock">
        <time aria-label="The clock">{play.time}</time>
        <input
          type="range"
          aria-label="Rewind"
          aria-valuetext={play.time}
          min={0}
          max={play.reach}
          value={play.step}
          onInput={(event) => seek(event.currentTarget.valueAsNumber)}
        />
      </div>
    </div>
  );
}

const rewinder = (line: Line) => (
  <button tabIndex={-1} title="Go back to before this" onClick={() => send({ do: "rewind", line: line.index })}>
    {line.time}
  </button>
);

const source = ({ action }: Line) =>
  action && (
    <button class="source" tabIndex={-1} onClick={() => app.select({ kind: "action", name: action })}>
      {action}
    </button>
  );

export function PlayPanel() {
  const [play, note] = [player.view.value, player.note.value];
  const remark = (
    <p class={`note lines ${note?.isUrgent ? "urgent" : ""}`} role="status">
      {note && <Words text={note.text} />}
    </p>
  );
  if (!play) {
    return (
      <div class="empty">
        {remark}
        {note && <button onClick={() => send({ do: "restart" })}>Restart</button>}
      </div>
    );
  }
  // A silent choice has its line already, and a walk is shown by where the player is.
  const declared = new Set(outline.value?.parts.filter((it) => it.kind === "action").map((it) => it.name));
  for (const will of play.wills) if (will.isChoice) declared.delete(will.name);
  const isNews = (it: Line) => it.text !== "" || declared.has(it.action ?? "");
  const here = whereabouts(play);
  return (
    <>
      <Transport play={play} />
      <Log play={play} lines={play.lines.filter(isNews)} before={rewinder} after={source} />
      {play.status.is === "stopped" && <pre class="fault">{play.status.cause}</pre>}
      {remark}
      {here && play.status.is === "going" && <p class="here">{here}</p>}
      <Offers player={player} play={play} togglesWills={isRunning.value} />
      <Inspector play={play} />
    </>
  );
}
