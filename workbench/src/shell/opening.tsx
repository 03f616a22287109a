// The dialog behind Open: files, examples, and the projects that the browser has kept.

import { EXAMPLES, openEmpty, openExample } from "../project/examples";
import { openFiles, openFolder } from "../project/reading";
import { type Kept, forget, hasUnsaved, isOpen, keptProjects, reopen } from "../project/storage";
import { dialog, pick } from "./dialogs";

async function discard(project: Kept): Promise<void> {
  const text = "It has changes that are in no file, and they will be lost.";
  if (!hasUnsaved(project) || (await pick(`Forget ${project.name}?`, text, ["Forget it"]))) await forget(project);
  await offerToOpen();
}

export async function offerToOpen(): Promise<void> {
  // The page says so elsewhere, if the browser keeps nothing.
  const kept = (await keptProjects().catch(() => [])).filter((it) => !isOpen(it));
  const action = await dialog<() => unknown>("Open", (answer) => (
    <>
      <div class="ways">
        <button onClick={() => answer(openFiles)}>Files…</button>
        <button onClick={() => answer(openFolder)}>A folder…</button>
        <button onClick={() => answer(openEmpty)}>A new, empty story</button>
      </div>
      {kept.length > 0 && <h2>Kept in this browser</h2>}
      <ul class="rows">
        {kept.map((it) => (
          <li>
            <button onClick={() => answer(() => reopen(it))}>
              <span class="grow">{it.name}</span>
              {hasUnsaved(it) && <span class="warn">unsaved</span>}
              <span class="muted">
                {new Date(it.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
              </span>
            </button>
            <button
              class="forget"
              aria-label={`Forget ${it.name}`}
              title="Forget"
              onClick={() => answer(() => discard(it))}
            >
              ×
            </button>
          </li>
        ))}
      </ul>
      <h2>Examples</h2>
      <ul class="rows">
        {EXAMPLES.map((it) => (
          <li>
            <button onClick={() => answer(() => openExample(it))}>
              <span class="grow">{it.title}</span>
              <span class="muted">{it.about}</span>
            </button>
          </li>
        ))}
      </ul>
    </>
  ));
  await action?.();
}
