// What lies behind a play: who is where, why not, what is due, and where it can still go.

import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";

import { app } from "../app";
import { Engine } from "../engine/engine";
import type { Outlook, Play, Selection, Why } from "../engine/protocol";
import { messageOf } from "../latest";
import { simulatedPlayer } from "../prove/survey";
import { Mark, Words } from "../shell/words";
import { isSelected, partFor, selection, story } from "../story";
import { isRunning, player } from "./session";

/** The look ahead starts when the play has stood still for so long. */
const PAUSE_MS = 250;

const lookout = new Engine(0);
const shown = signal<keyof typeof TABS | undefined>("State");

export function showWhy(): void {
  shown.value = "Why not?";
}

/** Leaves the tab with which the page opens, if the selection has more to say. */
export function offerWhy({ kind }: Selection): void {
  if (shown.value === "State" && ["action", "will", "ending", "never"].includes(kind)) showWhy();
}

function Row({ part, children }: { part: Selection; children: ComponentChildren }) {
  return (
    <li>
      <button aria-current={isSelected(part)} onClick={() => app.select(part)}>
        {children}
      </button>
    </li>
  );
}

function State({ play }: { play: Play }) {
  const row = (kind: string, name: string, title: string, value: string, aside = "") => (
    <Row part={{ kind, name }}>
      <span class="name">{title}</span>
      <span class={value ? "grow" : "grow muted"}>{value || "empty"}</span>
      <span class="muted">{aside}</span>
    </Row>
  );
  const containers = (isEmpty: boolean) =>
    play.containers
      .filter((it) => (it.tokens.length === 0) === isEmpty)
      .map(({ name, title, tokens }) =>
        row(
          "container",
          name,
          title,
          tokens.map((it) => it.words).join(", "),
          tokens.length === 1 ? tokens[0]?.age : "",
        ),
      );
  return (
    <ul class="rows">
      {play.variables.map((it) => row("variable", it.name, it.title, it.value))}
      {containers(false)}
      {play.people.map((it) => row("person", it.name, it.title, it.words, it.until))}
      {containers(true)}
    </ul>
  );
}

function Wills({ play }: { play: Play }) {
  return (
    <ul class="rows">
      {play.wills.map(({ name, title, isOn, isChoice, whyNot }) => (
        <li>
          <input
            type="checkbox"
            aria-label={title}
            title="Want it, even ahead of time"
            checked={isOn}
            onClick={(event) => (event.preventDefault(), void player.send({ do: "toggle", will: name }))}
          />
          <button onClick={() => (app.select({ kind: isChoice ? "action" : "will", name }), showWhy())}>
            <span class="grow">{title}</span>
            <span class="muted grow">{whyNot && <Words text={whyNot} />}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

function Test({ why, depth }: { why: Why; depth: number }) {
  // A choice has the one action as its only part.
  const [only] = why.parts;
  const parts = depth === 0 && why.parts.length === 1 && only?.parts.length ? only.parts : why.parts;
  return (
    <>
      <li>
        <button style={{ paddingLeft: 12 + depth * 14 }} onClick={() => app.reveal(why.file, why.line)}>
          <Mark holds={why.holds} />
          <span class="grow">
            <Words text={why.text} />
          </span>
          <span class="muted">line {why.line}</span>
        </button>
      </li>
      {parts.map((it) => (
        <Test why={it} depth={depth + 1} />
      ))}
    </>
  );
}

function WhyNot({ play }: { play: Play }) {
  if (!play.why) return <p class="muted aside">Select an action, a will or an ending, in the text or in a picture.</p>;
  return (
    <ul class="rows">
      <Test why={play.why} depth={0} />
    </ul>
  );
}

function Due({ play }: { play: Play }) {
  if (play.due.length === 0) return <p class="muted aside">Nothing comes soon, if you do nothing.</p>;
  return (
    <ul class="rows">
      {play.due.map(({ kind, name, title, time }) => (
        <Row part={{ kind, name }}>
          <span class="muted name">{time}</span>
          <span class="grow">{kind === "ending" ? `The end: ${title}` : title}</span>
        </Row>
      ))}
    </ul>
  );
}

function Endings({ play }: { play: Play }) {
  const [outlook, setOutlook] = useState<Outlook | string>();
  const [text, memo, by] = [story.value, player.memo.value, simulatedPlayer.value];
  const aim = selection.value?.kind === "ending" ? selection.value.name : undefined;
  const isMoving = isRunning.value || play.isBusy;
  useEffect(() => {
    setOutlook(undefined);
    if (!text || !memo || isMoving) return;
    const looking = new AbortController();
    const show = (it: Outlook | string) => looking.signal.aborted || setOutlook(it);
    const timer = setTimeout(() => {
      const options = { signal: looking.signal, onReport: show };
      lookout
        .call("outlook", { story: text, memo, player: by, aim }, options)
        .then(show, (error: unknown) => show(messageOf(error)));
    }, PAUSE_MS);
    return () => (clearTimeout(timer), looking.abort());
  }, [text, memo, by, aim, isMoving]);
  useEffect(() => () => lookout.stop(), []);

  if (typeof outlook !== "object")
    return <p class="muted aside lines">{outlook ?? (isMoving ? "Pause to look ahead." : "Looking ahead…")}</p>;
  return (
    <ul class="rows endings">
      <li class="muted aside">
        <span class="grow">{outlook.hint ? <Words text={`Hint: ${outlook.hint}`} /> : "Select one for a hint"}</span>
        <span class="odds">as is</span>
        <span class="odds">{by}</span>
      </li>
      {outlook.endings.map(({ name, prospect, odds, loss }) => (
        <Row part={{ kind: "ending", name }}>
          <Mark holds={{ attainable: true, lost: false, unknown: null, pending: undefined }[prospect]} />
          <span class="grow">{partFor({ kind: "ending", name })?.label ?? name}</span>
          {prospect === "lost" ? (
            <span class="muted">lost{loss && ` ${loss.isExact ? "at" : "by"} ${loss.time}`}</span>
          ) : (
            odds.map((it) => <span class="odds">{it}</span>)
          )}
        </Row>
      ))}
    </ul>
  );
}

const TABS = { State, Wills, "Why not?": WhyNot, Due, Endings };

export function Inspector({ play }: { play: Play }) {
  const Body = shown.value && TABS[shown.value];
  return (
    <div class="inspector">
      <div class="toolbar">
        {(Object.keys(TABS) as (keyof typeof TABS)[]).map((name) => (
          <button
            class="tab"
            aria-pressed={name === shown.value}
            onClick={() => (shown.value = name === shown.value ? undefined : name)}
          >
            {name}
          </button>
        ))}
      </div>
      {Body && (
        <div class="inspected" role="region" aria-label={shown.value}>
          <Body play={play} />
        </div>
      )}
    </div>
  );
}
