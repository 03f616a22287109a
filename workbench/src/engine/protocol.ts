// The calls of the core, and their results. `crates/workbench` is the other side.

/** By path from the top of the project, such as `/episodes/raid.plot`. */
export type Texts = Record<string, string>;

export interface Story {
  main: string;
  files: Texts;
}

export interface Selection {
  kind: string;
  name: string;
}

/** Lines count from 1, and the column of the name from 0. */
export interface Part extends Selection {
  label: string | null;
  file: string;
  line: number;
  column: number;
  lastLine: number;
}

export interface Outline {
  title: string;
  revision: number;
  players: string[];
  parts: Part[];
}

export interface Problem {
  isError: boolean;
  message: string;
  hint: string | null;
  file: string;
  line: number;
}

/** Of the Language Server Protocol. */
export interface Message {
  id?: number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

export interface Reason {
  text: string;
  file: string;
  line: number;
}

export type Verdict = "attainable" | "unattainable" | "holds" | "broken" | "found" | "none" | "unknown";

export interface Answer {
  /** `KIND:NAME`, or `dead-end`. */
  question: string;
  verdict: Verdict;
  isFlaw: boolean;
  time: string | null;
  why: Reason[];
  noReturn: { step: number; time: string; fired: string[] } | null;
  /** The walkthrough or, for what is unattainable, the nearest play. */
  trace: string | null;
}

export interface Bar {
  share: number;
  percent: string;
  count: number;
  interval: [number, number];
  typicalTime: string | null;
  seed: string | null;
}

export interface Odds {
  player: string;
  runs: number;
  endings: Record<string, Bar>;
  stuck: Bar;
  cutOff: Bar;
  actions: Record<string, string>;
}

export interface Discovery {
  margin?: unknown;
  answer?: Answer;
  odds?: Odds;
  noOdds?: string;
  failure?: string;
}

export type Command =
  | { do: "work" | "stop" | "wait" | "nextFiring" | "end" | "undo" }
  | { do: "toggle" | "choose"; will: string }
  | { do: "answer" | "fires"; action: string }
  | { do: "steps"; count: number }
  | { do: "seek"; step: number }
  | { do: "rewind"; line?: number }
  | { do: "restart"; seed?: number }
  | { do: "force"; index: number }
  | { do: "reload"; story: Story }
  | { do: "follow"; name: string; text: string; step?: number };

export interface Memo {
  moves: string;
  step: number;
  reach: number;
}

export interface Titled {
  name: string;
  title: string;
}

export interface Line {
  index: number;
  time: string;
  voice: "player" | "forced" | "director" | "action" | "ending" | "remark";
  text: string;
  parts: { text: string; italic: boolean; bold: boolean }[];
  action: string | null;
}

export interface Will extends Titled {
  isChoice: boolean;
  isOn: boolean;
  isOffered: boolean;
  whyNot: string | null;
}

export interface Why extends Reason {
  holds: boolean | null;
  parts: Why[];
}

export interface Note {
  text: string;
  isUrgent: boolean;
}

export interface Play {
  step: number;
  /** How far it has been played, before any rewinding. */
  reach: number;
  time: string;
  stepLength: string;
  tenSteps: string;
  seed: string;
  hasTurns: boolean;
  status:
    | { is: "going" }
    | { is: "asking"; question: string | null; answers: Titled[] }
    | { is: "ended"; ending: string }
    | { is: "stopped"; cause: string };
  isBusy: boolean;
  canUndo: boolean;
  note: Note | null;
  earlierLines: number;
  lines: Line[];
  wills: Will[];
  people: (Titled & { isPlayed: boolean; at: string; isWalking: boolean; words: string; until: string })[];
  containers: (Titled & { tokens: { token: string; count: number; words: string; age: string }[] })[];
  variables: (Titled & { value: string })[];
  /** Since the last view. */
  fired: string[];
  ready: string[];
  due: (Titled & { kind: string; time: string })[];
  why: Why | null;
  /** Of the whole play, up to its reach. */
  trace: string;
  memo: Memo;
}

export interface Outlook {
  endings: {
    name: string;
    prospect: "pending" | "unknown" | "attainable" | "lost";
    /** With the wills as they are, and if the simulated player takes over. */
    odds: [string, string];
    loss: { step: number; time: string; isExact: boolean } | null;
  }[];
  hint: string | null;
}

/** For each method: its arguments, its result, and what it reports on the way. */
export interface Calls {
  decode: [
    { path: string; bytes: string },
    { text: string; problem: string | null; kind: "story" | "trace" | "other" },
    never,
  ];
  encode: [{ text: string; earlier: string }, string, never];
  isPassedOver: [{ folder: string }, boolean, never];
  start: [{ files: Texts }, null, never];
  change: [{ files: Texts }, Message[], never];
  talk: [{ message: Message }, Message[], never];
  margin: [{ reports: unknown[] }, Message[], never];
  describe: [
    { active: string; main?: string },
    { main: string; problems: Problem[]; story?: Story; outline?: Outline },
    never,
  ];
  edit: [{ story: Story; request: unknown }, { files: Texts }, never];
  picture: [{ story: Story; request: unknown }, unknown, never];
  prove: [{ story: Story; revision: number; player: string; seconds: number }, null, Discovery];
  walkthrough: [{ story: Story; question: string; seconds: number }, string, never];
  sample: [{ story: Story; player: string; seed: string }, string, never];
  resume: [{ story: Story; memo?: Memo; seed: number }, null, never];
  play: [{ command: Command; about?: [string, string] }, Play, never];
  luck: [object, string[], never];
  record: [{ isTest: boolean; label?: string }, { name: string; text: string; isComplete: boolean }, never];
  outlook: [{ story: Story; memo: Memo; player: string; aim?: string }, Outlook, Outlook];
}

export type Call = { [M in keyof Calls]: { method: M } & Calls[M][0] }[keyof Calls];

/** From a worker. After a crash it is of no more use. */
export type Reply = { report: unknown } | { result: unknown } | { refusal: string } | { crash: string };
