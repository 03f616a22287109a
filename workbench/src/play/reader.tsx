// What a reader sees of a play: the story so far, and what can be done next.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import type { Command, Line, Play, Will } from "../engine/protocol";
import { Words } from "../shell/words";
import type { Player } from "./player";
import "./reader.css";

/** With more on offer than this, typing narrows them down. */
const MOST_UNFILTERED = 14;

function paragraphs(text: string): ComponentChildren {
  return text.split("\n").flatMap((it, at) => (at > 0 ? [<span class="break">{"\n"}</span>, it] : [it]));
}

function Prose({ line: { parts, text, voice } }: { line: Line }) {
  if (voice === "player") return <>{text.replace(/^> /, "")}</>;
  if (voice !== "action" && voice !== "ending") return <Words text={text} />;
  if (parts.length === 0) return <>{paragraphs(text)}</>;
  return (
    <>
      {parts.map((it) => (
        <span style={{ fontStyle: it.italic ? "italic" : "", fontWeight: it.bold ? "bold" : "" }}>
          {paragraphs(it.text)}
        </span>
      ))}
    </>
  );
}

interface LogProps {
  play: Play;
  lines: Line[];
  /** What stands before a line, in place of its time, and after it. */
  before?: (line: Line) => ComponentChildren;
  after?: (line: Line) => ComponentChildren;
}

export function Log({ play, lines, before, after }: LogProps) {
  const box = useRef<HTMLDivElement>(null);
  const end = lines.at(-1);
  useLayoutEffect(() => {
    const log = box.current;
    if (!log) return;
    const toEnd = () => log.scrollTo(0, log.scrollHeight);
    toEnd();
    // The choices below it change its height.
    const observer = new ResizeObserver(toEnd);
    observer.observe(log);
    return () => observer.disconnect();
  }, [end?.index, end?.text, play.earlierLines]);
  return (
    <div class="log" role="log" aria-label="The story so far" tabIndex={0} ref={box}>
      {play.earlierLines > 0 && (
        <p class="muted">{play.earlierLines.toLocaleString("en")} earlier lines are not shown.</p>
      )}
      {lines.length === 0 && <p class="muted">Nothing has happened yet.</p>}
      {lines.map((line, at) => (
        <div class={`line ${line.voice}`} key={line.index}>
          {before?.(line) ?? <time>{play.hasTurns || line.time === lines[at - 1]?.time ? "" : line.time}</time>}
          <p>
            <Prose line={line} />
            {after?.(line)}
          </p>
        </div>
      ))}
    </div>
  );
}

/** Where the player is, and who else is there. */
export function whereabouts({ people }: Play): string {
  const you = people.find((it) => it.isPlayed);
  const company = people.filter((it) => it !== you && it.at === you?.at && !it.isWalking && !you.isWalking);
  const others = new Intl.ListFormat("en-GB").format(company.map((it) => it.title));
  return (you?.words ?? "") + (others && `, with ${others}`);
}

interface Offer {
  title: string;
  command: Command;
  isOn?: boolean;
}

/** With `togglesWills`, a will that is no choice is turned on or off, and no time passes. */
function offersOf({ status, wills, hasTurns }: Play, togglesWills: boolean): Offer[] {
  if (status.is === "asking")
    return status.answers.map(({ name, title }) => ({ title, command: { do: "answer", action: name } }));
  const offer = ({ name, title, isChoice, isOn, isOffered }: Will): Offer => {
    const isToggle = isOn ? !isChoice || !isOffered : togglesWills && !isChoice && !hasTurns;
    return { title, isOn, command: { do: isToggle ? "toggle" : "choose", will: name } };
  };
  return status.is === "going" ? wills.filter((it) => it.isOffered || it.isOn).map(offer) : [];
}

export function Offers({ player, play, togglesWills }: { player: Player; play: Play; togglesWills: boolean }) {
  const [typed, setTyped] = useState("");
  const all = offersOf(play, togglesWills);
  const hasFilter = all.length > MOST_UNFILTERED || (play.hasTurns && all.length > 0);
  const fits = all.filter((it) => !hasFilter || it.title.toLowerCase().includes(typed.toLowerCase()));
  const box = useRef<HTMLDivElement>(null);
  const send = (command?: Command) => {
    // The button may go, and the keys should still work.
    if (document.activeElement instanceof HTMLButtonElement) box.current?.focus();
    setTyped("");
    if (command) void player.send(command);
  };
  const exact = fits.find((it) => it.title.toLowerCase() === typed.toLowerCase());
  return (
    <div class="offers" role="group" aria-label="What to do" tabIndex={-1} ref={box}>
      {play.status.is === "asking" && <p>{play.status.question ?? "Which shall it be?"}</p>}
      {hasFilter && (
        <input
          aria-label="Type a command"
          placeholder="Type a command"
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && typed && fits[0]) send((exact ?? fits[0]).command);
          }}
        />
      )}
      {fits.map(({ title, command, isOn }, at) => (
        <button
          class="offer"
          data-key={at + 1}
          aria-pressed={isOn}
          disabled={play.isBusy}
          onClick={() => send(command)}
        >
          {at < 9 && <kbd aria-hidden>{at + 1}</kbd>}
          {title}
        </button>
      ))}
      {play.status.is === "going" && !play.hasTurns && (
        <>
          <button data-key="t" disabled={play.isBusy} onClick={() => send({ do: "steps", count: 10 })}>
            Wait {play.tenSteps}
          </button>
          <button
            data-key="w"
            disabled={play.isBusy}
            title="Until something happens (W)"
            onClick={() => send({ do: "wait" })}
          >
            Wait and see
          </button>
        </>
      )}
      {play.isBusy && (
        <button data-key="Escape" onClick={() => send({ do: "stop" })}>
          Stop
        </button>
      )}
    </div>
  );
}

/** Clicks the button within `scope` whose `data-key` was pressed. */
export function pressKey(event: KeyboardEvent, scope: Element): void {
  const isTyping = event.target instanceof Element && event.target.matches("input:not([type=range]), textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const button = scope.querySelector<HTMLElement>(`[data-key="${CSS.escape(event.key)}"]`);
  if (button) event.preventDefault();
  button?.click();
}
