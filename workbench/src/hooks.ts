import { useEffect, useState } from "preact/hooks";

import { app } from "./app";
import { messageOf } from "./latest";

export interface Pending<T> {
  /** The last that was finished, which stays until the next one is. */
  value?: T;
  error?: string;
  isBusy: boolean;
}

function usePainted<T>(paint: (request: unknown, signal: AbortSignal) => Promise<T>, request: unknown): Pending<T> {
  const [state, setState] = useState<Pending<T>>({ isBusy: request !== undefined });
  const story = app.story.value;
  useEffect(() => {
    if (!story || request === undefined) {
      setState({ isBusy: false });
      return;
    }
    const asking = new AbortController();
    setState(({ value }) => ({ value, isBusy: true }));
    paint(request, asking.signal).then(
      (value) => setState({ value, isBusy: asking.signal.aborted }),
      (error: unknown) => {
        if (!asking.signal.aborted) setState({ error: messageOf(error), isBusy: false });
      },
    );
    return () => asking.abort();
  }, [story, JSON.stringify(request)]);
  return state;
}

/** Asks for a picture, and again whenever the story or the request has changed. */
export const usePicture = <T>(request: unknown) => usePainted<T>(app.picture, request);
export const useSlowPicture = <T>(request: unknown) => usePainted<T>(app.slowPicture, request);
