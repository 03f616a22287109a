// The workbench. docs/architecture.md says how its parts fit together.

import { effect } from "@preact/signals";
import { render } from "preact";

import "./shell/base.css";
import { startLanguage } from "./editor/language";
import { messageOf } from "./latest";
import { startPlaying } from "./play/session";
import { openExample } from "./project/examples";
import { opened } from "./project/project";
import { openDropped } from "./project/reading";
import { startWatching } from "./project/saving";
import { restore, startKeeping, storageFailure } from "./project/storage";
import { startSurveying } from "./prove/survey";
import { attempt } from "./shell/dialogs";
import { onKeyDown } from "./shell/keys";
import { layout } from "./shell/layout";
import { Shell } from "./shell/shell";

effect(() => {
  document.documentElement.style.colorScheme = layout.value.theme;
  document.title = `${opened.value?.project.name ?? ""} · petriplot`;
});

addEventListener("keydown", onKeyDown);
addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});
// Before the editor, which would put the file's text at the cursor.
addEventListener(
  "drop",
  (event) => {
    const dropped = event.dataTransfer;
    if (!dropped?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    attempt(() => openDropped(dropped));
  },
  { capture: true },
);

attempt(async () => {
  await restore().catch((error: unknown) => (storageFailure.value = messageOf(error)));
  if (!opened.value) openExample();
  for (const start of [startLanguage, startPlaying, startSurveying, startKeeping, startWatching]) start();
  render(<Shell />, document.body.appendChild(document.createElement("div")));
});
