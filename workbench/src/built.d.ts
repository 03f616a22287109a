// What build.mjs puts in.

/** The script of engine/worker.ts. */
declare const WORKER: string;
/** The playtest page, before and after its data. */
declare const PLAYTEST_PAGE: [string, string];
/** For each example, its files' texts by path. */
declare const EXAMPLE_FILES: Record<string, Record<string, string>>;

declare module "*.css";
