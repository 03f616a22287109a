// The page: its top bar, and the three panes.

import type { ComponentChildren } from "preact";
import { useErrorBoundary } from "preact/hooks";

import { TextPane } from "../editor/pane";
import { messageOf } from "../latest";
import { PlayPanel } from "../play/panel";
import { pressKey } from "../play/reader";
import { documents, opened } from "../project/project";
import { saveAll } from "../project/saving";
import { storageFailure } from "../project/storage";
import { ProvePanel, summary } from "../prove/panel";
import { share } from "../share/export";
import { hasErrors, outline, story } from "../story";
import { NetView, QuestMapView, TimelineView } from "../views";
import { Dialogs, attempt } from "./dialogs";
import { findPart, showKeys, stepHistory } from "./keys";
import { type Layout, layout, setLayout } from "./layout";
import { offerToOpen } from "./opening";
import { Mark } from "./words";
import "./shell.css";

const PICTURES = { Timeline: TimelineView, "Quest map": QuestMapView, Net: NetView };
const THEMES = { Auto: "light dark", Light: "light", Dark: "dark" };
const PANES = { Text: "showsText", Picture: "showsPicture", Play: "showsPanel" } as const;

function TopBar() {
  const isUnsaved = documents.value.some((it) => it.isUnsaved.value);
  return (
    <header class="toolbar top">
      <span class="logo" aria-hidden />
      <h1>{outline.value?.title ?? opened.value?.project.name}</h1>
      <button onClick={() => attempt(offerToOpen)}>Open</button>
      <button
        title={isUnsaved ? "Your changes are kept in this browser, but are in no file yet" : ""}
        onClick={() => attempt(saveAll)}
      >
        Save{isUnsaved && <span class="warn"> •</span>}
      </button>
      <button onClick={() => stepHistory(true)}>Undo</button>
      <button onClick={() => stepHistory(false)}>Redo</button>
      <button onClick={() => attempt(findPart)}>Find</button>
      <span class="gap" />
      <div class="switches" role="group" aria-label="Panes to show">
        {Object.entries(PANES).map(([title, key]) => (
          <button
            aria-label={`Show ${title}`}
            aria-pressed={layout.value[key]}
            onClick={() => setLayout({ [key]: !layout.value[key] })}
          >
            {title}
          </button>
        ))}
      </div>
      <select
        aria-label="Colours"
        value={layout.value.theme}
        onChange={(event) => setLayout({ theme: event.currentTarget.value })}
      >
        {Object.entries(THEMES).map(([title, value]) => (
          <option value={value}>{title}</option>
        ))}
      </select>
      <button onClick={() => attempt(showKeys)}>Keys</button>
      <button class="summary" onClick={() => setLayout({ panel: "prove", showsPanel: true })}>
        <Mark holds={summary.value.holds} /> {summary.value.text}
      </button>
      <button class="primary" onClick={() => attempt(share)}>
        Share
      </button>
    </header>
  );
}

/** Between two panes. It moves by the pointer, or by the arrow keys. */
function Splitter({ of }: { of: keyof Pick<Layout, "leftWidth" | "pictureHeight"> }) {
  const isUpright = of === "leftWidth";
  const move = (percent: number) => setLayout({ [of]: Math.min(85, Math.max(15, percent)) });
  return (
    <div
      class="splitter"
      role="separator"
      tabIndex={0}
      aria-label="Resize"
      aria-orientation={isUpright ? "vertical" : "horizontal"}
      aria-valuenow={Math.round(layout.value[of])}
      onKeyDown={({ key }) =>
        move(layout.value[of] + ({ ArrowLeft: -3, ArrowUp: -3, ArrowRight: 3, ArrowDown: 3 }[key] ?? 0))
      }
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) => {
        const box = currentTarget.parentElement?.getBoundingClientRect();
        if (!box || !currentTarget.hasPointerCapture(pointerId)) return;
        move(100 * (isUpright ? (clientX - box.left) / box.width : (clientY - box.top) / box.height));
      }}
    />
  );
}

/** Shows what depends on the story, and says so if that is not the text as it stands. A fault in it spares the rest. */
function OfTheStory({ children }: { children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary() as [unknown, () => void];
  if (error) {
    return (
      <div class="empty">
        <p>This view has failed: {messageOf(error)}</p>
        <button onClick={retry}>Try again</button>
      </div>
    );
  }
  if (!story.value)
    return <p class="empty">{hasErrors.value ? "This appears once the text has no errors." : "Loading…"}</p>;
  return <div class={hasErrors.value ? "content is-behind" : "content"}>{children}</div>;
}

function Behind() {
  return <span class="muted grow behind">{hasErrors.value && story.value && "As before the errors"}</span>;
}

function PicturePane() {
  const { picture, pictureHeight, showsText } = layout.value;
  const [shown, View] = Object.entries(PICTURES).find(([title]) => title === picture) ?? ["Net", NetView];
  return (
    <section class="pane picture" aria-label="Picture" style={showsText ? { flex: `0 0 ${pictureHeight}%` } : {}}>
      <div class="toolbar">
        {Object.keys(PICTURES).map((title) => (
          <button class="tab" aria-pressed={title === shown} onClick={() => setLayout({ picture: title })}>
            {title}
          </button>
        ))}
        <Behind />
      </div>
      <OfTheStory key={`${shown} ${story.value?.main ?? ""}`}>
        <View />
      </OfTheStory>
    </section>
  );
}

function PanelPane() {
  const { panel } = layout.value;
  return (
    <section class="pane" aria-label="Play and prove" onKeyDown={(event) => pressKey(event, event.currentTarget)}>
      <div class="toolbar">
        {Object.entries({ play: "Play", prove: "Prove and count" }).map(([key, title]) => (
          <button class="tab" aria-pressed={key === panel} onClick={() => setLayout({ panel: key })}>
            {title}
          </button>
        ))}
        <Behind />
      </div>
      <OfTheStory key={panel}>{panel === "prove" ? <ProvePanel /> : <PlayPanel />}</OfTheStory>
    </section>
  );
}

export function Shell() {
  const { showsText, showsPicture, showsPanel, leftWidth } = layout.value;
  const showsLeft = showsText || showsPicture;
  return (
    <div class="shell">
      <TopBar />
      {storageFailure.value && (
        <p class="banner" role="alert">
          This browser is not keeping your work ({storageFailure.value}). Save it before you close the tab.
        </p>
      )}
      <main>
        {showsLeft && (
          <div class="left" style={{ flex: showsPanel ? `0 0 ${leftWidth}%` : 1 }}>
            {showsPicture && <PicturePane />}
            {showsPicture && showsText && <Splitter of="pictureHeight" />}
            {showsText && <TextPane />}
          </div>
        )}
        {showsLeft && showsPanel && <Splitter of="leftWidth" />}
        {showsPanel && <PanelPane />}
      </main>
      <Dialogs />
    </div>
  );
}
