// Prove and count: each verdict with its reasons, and the odds of each ending.

import { computed } from "@preact/signals";
import type { ComponentChildren } from "preact";

import { app } from "../app";
import type { Answer, Bar, Selection, Verdict } from "../engine/protocol";
import { Mark, Words, counted } from "../shell/words";
import { hasErrors, isSelected, outline, partFor, problems } from "../story";
import {
  answers,
  failure,
  isSurveying,
  odds,
  playAnswer,
  playBar,
  preferredPlayer,
  seconds,
  simulatedPlayer,
} from "./survey";
import "./panel.css";

const LIMITS = { off: 0, "5 s": 5, "30 s": 30, "5 min": 300 };
const MOST_ACTIONS = 200;

const IS_GOOD: Record<Verdict, boolean | null> = {
  attainable: true,
  holds: true,
  none: true,
  unattainable: false,
  broken: false,
  found: false,
  unknown: null,
};

/** In a few words, for the top of the page. */
export const summary = computed((): { text: string; holds?: boolean | null } => {
  const all = [...answers.value.values()];
  const count = (test: (it: Answer) => boolean) => all.filter(test).length;
  const [flaws, open] = [count((it) => it.isFlaw), count((it) => it.verdict === "unknown")];
  const dead = count((it) => it.verdict === "unattainable" && !it.isFlaw);
  if (hasErrors.value)
    return { text: counted(problems.value.filter((it) => it.isError).length, "error"), holds: false };
  if (flaws > 0)
    return { text: `${counted(flaws, "flaw")}${open > 0 && isSurveying.value ? " so far" : ""}`, holds: false };
  if (seconds.value === 0) return { text: "Not checked", holds: null };
  if (failure.value) return { text: "Not all checked", holds: null };
  if (!outline.value || (isSurveying.value && all.length === 0)) return { text: "Checking" };
  if (open > 0)
    return isSurveying.value
      ? { text: `Checking: ${all.length - open} of ${all.length}` }
      : { text: `${open} unknown`, holds: null };
  if (dead > 0) return { text: `${counted(dead, "action")} cannot fire`, holds: null };
  return answers.value.has("dead-end")
    ? { text: "Proved sound", holds: true }
    : { text: "No endings yet", holds: null };
});

function subjectOf({ question }: Answer): Selection {
  const [kind = "", name = ""] = question.split(/:(.*)/);
  return { kind, name };
}

/** What stands under "In every play" is worded as a claim, whether it holds or not. */
function titleOf(subject: Selection): string {
  const { kind, name } = subject;
  if (kind === "dead-end") return "No dead end";
  if (kind === "never") return `never ${partFor(subject)?.label ?? name}`;
  if (kind === "possible") return `possible ${name}`;
  if (kind === "episode") return `episode ${name} can end`;
  return partFor(subject)?.label ?? name;
}

function Share({ bar, title }: { bar: Bar; title: string }) {
  const [low, high] = bar.interval.map((it) => (it * 100).toFixed(1));
  const about = `${counted(bar.count, "play")}: ${low}% to ${high}%.${bar.typicalTime ? ` Half are over by ${bar.typicalTime}. Click to play one.` : ""}`;
  return (
    <button
      class="bar"
      aria-label={`Play one of the ${bar.percent} of plays: ${title}`}
      title={about}
      disabled={!bar.seed}
      onClick={() => playBar(bar, simulatedPlayer.value)}
    >
      <span class="track">
        <span style={{ width: `${bar.share * 100}%`, minWidth: bar.count > 0 ? 2 : 0 }} />
      </span>
      <span>{bar.percent}</span>
    </button>
  );
}

function Finding({ answer, children }: { answer: Answer; children?: ComponentChildren }) {
  const { question, verdict, why, noReturn, trace, time } = answer;
  const subject = subjectOf(answer);
  const isPending = verdict === "unknown" && isSurveying.value;
  const title = titleOf(subject);
  const word = verdict === "found" ? "broken" : verdict;
  const what = verdict === "unattainable" ? "the nearest miss" : answer.isFlaw ? "the flaw" : "the walkthrough";
  const fired = noReturn?.fired ?? [];
  const verb = fired.length > 1 ? "fire" : "fires";
  const cause = fired.length > 0 ? `when \`${fired.join("` and `")}\` ${verb} at` : "by waiting until";
  return (
    <li class="finding">
      <div>
        <button
          class="subject"
          aria-current={isSelected(subject)}
          onClick={() =>
            answer.isFlaw && verdict !== "unattainable" ? playAnswer(question) : subject.name && app.select(subject)
          }
        >
          <Mark holds={isPending ? undefined : IS_GOOD[verdict]} />
          <span class="grow">{title}</span>
          {!isPending && IS_GOOD[verdict] !== true && <span class="muted">{word}</span>}
        </button>
        {verdict !== "unattainable" && children}
        <span class="plays">
          {(trace ?? verdict === "attainable") && (
            <button
              aria-label={`Play ${what}: ${title}`}
              title={`Play ${what}${time ? `, to ${time}` : ""}`}
              onClick={() => playAnswer(question)}
            >
              Play
            </button>
          )}
        </span>
      </div>
      {noReturn && (
        <p class="reason">
          <Words text={`It is past saving ${cause} ${noReturn.time}.`} />
        </p>
      )}
      {why.map(({ text, file, line }) => (
        <button class="reason" onClick={() => app.reveal(file, line)}>
          <Words text={text} /> <span class="muted">line {line}</span>
        </button>
      ))}
    </li>
  );
}

function Settings() {
  return (
    <div class="toolbar settings">
      <label>
        Odds for
        <select value={simulatedPlayer.value} onChange={(event) => (preferredPlayer.value = event.currentTarget.value)}>
          {outline.value?.players.map((it) => (
            <option>{it}</option>
          ))}
        </select>
      </label>
      <span class="gap" />
      <label>
        Search
        <select value={seconds.value} onChange={(event) => (seconds.value = Number(event.currentTarget.value))}>
          {Object.entries(LIMITS).map(([title, value]) => (
            <option value={value}>{title}</option>
          ))}
        </select>
      </label>
    </div>
  );
}

export function ProvePanel() {
  const of = (...kinds: string[]) => [...answers.value.values()].filter((it) => kinds.includes(subjectOf(it).kind));
  const [endings, actions] = [of("ending"), of("action")];
  // There may be hundreds of episodes, so only those that the top bar counts against the story are listed.
  const episodes = of("episode").filter((it) => it.isFlaw || (it.verdict === "unknown" && !isSurveying.value));
  const promises = [...of("dead-end", "never", "possible"), ...episodes];
  const doubtful = actions.filter(
    (it) => it.verdict === "unattainable" || (it.verdict === "unknown" && !isSurveying.value),
  );
  const firing = actions.filter((it) => it.verdict === "attainable");
  const counts = odds.value;
  const unfinished = counts
    ? Object.entries({ "Stuck, with no ending": counts.stuck, "Going round and round": counts.cutOff })
    : [];
  const action = (it: Answer) => (
    <Finding answer={it} key={it.question}>
      <span class="muted">{counts?.actions[subjectOf(it).name]}</span>
    </Finding>
  );
  return (
    <>
      <Settings />
      <div class="findings">
        {failure.value && <pre class="fault">{failure.value}</pre>}
        <h2>
          Endings <small>{counts && `in ${counted(counts.runs, "simulated play")}`}</small>
        </h2>
        <ul>
          {endings.map((it) => {
            const bar = counts?.endings[subjectOf(it).name];
            return (
              <Finding answer={it} key={it.question}>
                {bar && <Share bar={bar} title={subjectOf(it).name} />}
              </Finding>
            );
          })}
          {unfinished
            .filter(([, bar]) => bar.count > 0)
            .map(([title, bar]) => (
              <li class="finding">
                <div>
                  <span class="subject muted">{title}</span>
                  <Share bar={bar} title={title} />
                  <span class="plays" />
                </div>
              </li>
            ))}
        </ul>
        {promises.length > 0 && <h2>In every play</h2>}
        <ul>
          {promises.map((it) => (
            <Finding answer={it} key={it.question} />
          ))}
        </ul>
        <h2>Actions</h2>
        <ul>{doubtful.slice(0, MOST_ACTIONS).map(action)}</ul>
        <details>
          <summary>{`${firing.length} of ${actions.length} can fire`}</summary>
          <ul>{firing.slice(0, MOST_ACTIONS).map(action)}</ul>
        </details>
        {Math.max(doubtful.length, firing.length) > MOST_ACTIONS && (
          <p class="muted aside">Each list stops at {MOST_ACTIONS}. The text's margin has them all.</p>
        )}
      </div>
    </>
  );
}
