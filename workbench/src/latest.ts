/** Makes a function that has `work` run, one run at a time. Calls during a run abort its signal, and earn one more. */
export function latest(work: (signal: AbortSignal) => Promise<void>, fail: (error: unknown) => void): () => void {
  let running: AbortController | undefined;
  const run = (): void => {
    if (running) {
      running.abort();
      return;
    }
    const { signal } = (running = new AbortController());
    void work(signal)
      .catch((error: unknown) => {
        if (!signal.aborted) fail(error);
      })
      .finally(() => {
        running = undefined;
        if (signal.aborted) run();
      });
  };
  return run;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
