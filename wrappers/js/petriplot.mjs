// Runs petriplot stories in a browser or in Node, from the WebAssembly build.
// docs/embedding.md describes each call. The npm package's types are made from the comments here.

/** @typedef {string | Uint8Array | ArrayBuffer} Contents What a file holds. */
/** @typedef {Uint8Array | ArrayBuffer | {arrayBuffer(): Promise<ArrayBuffer>}} Wasm */
/** @typedef {Record<string, string | number>} Values By name. */
/** @typedef {(typeof KINDS)[number]} ErrorKind */
/** @typedef {{text: string, italic: boolean, bold: boolean}} TextPart A stretch of one style. */

/**
 * A line for the reader.
 * @typedef {object} Say
 * @property {"say"} kind
 * @property {string} id What translations and recordings know it by.
 * @property {string} text With no markup and no speaker. A blank line parts its paragraphs.
 * @property {string} [speaker]
 * @property {string} [speaker_label]
 * @property {string[]} [tags]
 * @property {string} [place] Where it is said, if only those who are there hear it.
 * @property {string[]} [present] The people who hear such a line.
 * @property {TextPart[]} [parts] The text again, if it has emphasis.
 */

/**
 * Something that a story tells its game. Pass over a kind that you do not know.
 * @typedef {{step: number, time: string} & (
 *   | {kind: "fired", action: string}
 *   | Say
 *   | {kind: "do", name: string, arguments: Record<string, string>}
 *   | {kind: "ask", actions: string[]}
 *   | {kind: "missed", name: string, arguments: Record<string, string>}
 *   | {kind: "move", name: string, why: string}
 *   | {kind: "end", ending: string}
 * )} Effect
 */

/** @typedef {{token: ?string, colour: string, state: ?string, fields: Record<string, string>, count: number, age: number}} Tokens */
/** @typedef {{name: string, text: string}} Choice */
/** @typedef {{place: string, walking: boolean, doing: ?string, until: ?number}} Whereabouts */
/** @typedef {{kind: string, name: string, lost: boolean, misfit: boolean, message: string}} Adjustment */
/** @typedef {{action: string} | {will: string} | {ending: string}} Subject */
/** @typedef {"action" | "container" | "variable" | "will" | "ending" | "person" | "place" | "episode" | "event" | "fact" | "effect"} PartKind */
/** @typedef {{kind: PartKind, name: string, label: ?string}} PlotPart */
/** @typedef {{name: string, was: number, value: number, text: string}} Change */

/**
 * Something that the player can do now.
 * @typedef {object} Offer
 * @property {"choice" | "will" | "answer"} kind
 * @property {string} name What `choose` takes.
 * @property {string} text What the player is shown.
 * @property {number} age For how many seconds it has been on offer.
 * @property {?number} time_left After how many it is gone. Null if no end is in sight.
 */

/**
 * Where a person is or is going, and what they are doing.
 * @typedef {object} Presence
 * @property {string} person
 * @property {string} label
 * @property {string} place
 * @property {string} place_label
 * @property {boolean} walking
 * @property {?string} doing
 * @property {?string} doing_label
 * @property {?number} time_left Seconds until they leave, arrive or are done, if that can be foreseen.
 */

/** By the number of the status in petriplot.h, from 1. */
const KINDS = /** @type {const} */ ([
  "bad_call", "bad_plot", "unknown", "refused", "illegal",
  "backlog", "stopped", "bad_save", "misfit", "internal", "bad_translation",
]);

/** A call has failed. `kind` says how, and after an illegal event `legal` lists the legal ones. */
export class PetriplotError extends Error {
  name = "PetriplotError";

  /** @param {{kind: ErrorKind, message: string, legal?: string[]}} error */
  constructor({ kind, message, legal }) {
    super(message);
    this.kind = kind;
    if (legal) this.legal = legal;
  }
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** @typedef {(...words: (number | bigint)[]) => number} Exported */
/** @typedef {Record<`petriplot_${string}`, Exported> & {memory: {buffer: ArrayBuffer}}} Exports */

/**
 * What copies a call's arguments into the library's memory, and where its result goes.
 * @typedef {object} Lender
 * @property {(source: Uint8Array) => number} bytes
 * @property {(string: string) => number} text
 * @property {(strings: string[]) => number} list
 * @property {number} result
 */

/** @typedef {{get(): number, free(): void}} Handle */

/** The library's functions, and the way into and out of its memory. */
class Library {
  /** @type {FinalizationRegistry<() => void>} */
  #abandoned = new FinalizationRegistry((free) => free());

  /** @param {Exports} exports */
  constructor(exports) {
    this.exports = exports;
  }

  /**
   * Makes a call that returns a status. In WebAssembly a panic is a trap.
   * @param {() => number} call
   */
  check(call) {
    let status;
    try {
      status = call();
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      throw new PetriplotError({ kind: "internal", message: `a bug in petriplot: ${error.message}` });
    }
    if (status === 0) return;
    const message = this.text(this.exports.petriplot_error());
    throw new PetriplotError({ kind: KINDS[status - 1], message });
  }

  /** @param {number} address */
  text(address) {
    const memory = new Uint8Array(this.exports.memory.buffer, address >>> 0);
    return decoder.decode(memory.subarray(0, memory.indexOf(0)));
  }

  /**
   * The texts of a list.
   * @param {number} address
   */
  texts(address) {
    const words = new Uint32Array(this.exports.memory.buffer, address);
    return Array.from(words.subarray(0, words.indexOf(0)), (text) => this.text(text));
  }

  /**
   * Calls a function whose last parameter receives a pointer, and returns that pointer.
   * @param {(lender: Lender) => number} work
   */
  call(work) {
    /** @type {[number, number][]} */
    const lent = [];
    /** @type {Lender["bytes"]} */
    const bytes = (source) => {
      const address = this.exports.petriplot_allocate(source.length) >>> 0;
      if (address === 0) throw new RangeError("petriplot is out of memory");
      lent.push([address, source.length]);
      new Uint8Array(this.exports.memory.buffer).set(source, address);
      return address;
    };
    /** @type {Lender["text"]} */
    const text = (string) => {
      if (string.includes("\0")) throw badCall("a text holds a zero character");
      return bytes(encoder.encode(`${string}\0`));
    };
    /** @type {Lender["list"]} */
    const list = (strings) => bytes(new Uint8Array(Uint32Array.of(...strings.map(text), 0).buffer));
    try {
      const result = bytes(new Uint8Array(4));
      this.check(() => work({ bytes, text, list, result }));
      return new DataView(this.exports.memory.buffer).getUint32(result, true);
    } finally {
      for (const [address, length] of lent) this.exports.petriplot_release(address, length);
    }
  }

  /**
   * A pointer that is freed on request, or else some time after the last use.
   * @param {number} address
   * @param {(address: number) => void} free
   * @returns {Handle}
   */
  own(address, free) {
    const handle = {
      get: () => {
        if (address === 0) throw badCall("it has been freed");
        return address;
      },
      free: () => {
        this.#abandoned.unregister(handle);
        free(address);
        address = 0;
      },
    };
    // Bound, since a closure made here would keep the handle alive.
    this.#abandoned.register(handle, free.bind(null, address), handle);
    return handle;
  }
}

/** @param {Contents} contents */
function bytesOf(contents) {
  // A string is decoded already, and the mark overrules the encoding that it declares.
  return typeof contents === "string"
    ? encoder.encode(contents.replace(/^\uFEFF?/, "\uFEFF"))
    : new Uint8Array(contents);
}

/** @param {string} message */
function badCall(message) {
  return new PetriplotError({ kind: "bad_call", message });
}

export class Petriplot {
  #library;

  /** @protected @param {Library} library */
  constructor(library) {
    this.#library = library;
  }

  /**
   * @param {Wasm | Promise<Wasm>} [wasm] The bytes of petriplot.wasm, or a `fetch` of it. Without
   *   that, the file of that name beside this one is fetched.
   */
  static async init(wasm = fetch(new URL("petriplot.wasm", import.meta.url))) {
    const source = await wasm;
    if (source instanceof Response && !source.ok) {
      throw badCall(`cannot fetch ${source.url}: status ${source.status}`);
    }
    const bytes = /** @type {BufferSource} */ ("arrayBuffer" in source ? await source.arrayBuffer() : source);
    // A build with the language server asks for more, which nothing here calls.
    const unused = Object.fromEntries(["query", "answer_length", "copy_answer", "report"].map((name) => [name, () => 0]));
    const imports = { petriplot: { ...unused, now: () => performance.now() } };
    const { instance } = await WebAssembly.instantiate(bytes, imports);
    const exports = /** @type {unknown} */ (instance.exports);
    return new this(new Library(/** @type {Exports} */ (exports)));
  }

  /** The library's version, such as "0.1.0". */
  get version() {
    return this.#library.text(this.#library.exports.petriplot_version());
  }

  /**
   * Loads a plot.
   * @param {string} fileName What messages call it.
   * @param {Contents} contents
   * @param {Values} settings Values for its parameters.
   */
  parse(fileName, contents, settings = {}) {
    return this.load(fileName, { [fileName]: contents }, settings);
  }

  /**
   * Loads a plot of several files.
   * @param {string} path Which of the files is the plot.
   * @param {Record<string, Contents>} files The plot and its episodes, by path.
   * @param {Values} settings Values for its parameters.
   */
  load(path, files, settings = {}) {
    const library = this.#library;
    const pairs = Object.entries(settings).flat().map(String);
    const address = library.call(({ bytes, text, list, result }) => {
      const entries = Object.entries(files).map(([name, contents]) => {
        const source = bytesOf(contents);
        return [text(name), bytes(source), source.length];
      });
      const table = bytes(new Uint8Array(Uint32Array.from(entries.flat()).buffer));
      return library.exports.petriplot_load_files(text(path), table, entries.length, list(pairs), result);
    });
    return new Plot(library, library.own(address, library.exports.petriplot_free_plot));
  }
}

/**
 * Each plot's library and handle, for a story that moves to it.
 * @type {WeakMap<Plot, {library: Library, handle: Handle}>}
 */
const plots = new WeakMap();

/** A loaded plot. It never changes. */
export class Plot {
  #library;
  #handle;

  /**
   * @param {Library} library
   * @param {Handle} handle
   */
  constructor(library, handle) {
    this.#library = library;
    this.#handle = handle;
    plots.set(this, { library, handle });
  }

  /** @param {number | bigint | string} seed A whole number from 0 to 2^64 - 1. */
  start(seed) {
    if (!/^\d+$/.test(String(seed)) || BigInt(seed) >> 64n) {
      throw badCall(`a seed is a whole number from 0, not \`${seed}\``);
    }
    return this.#story(({ result }) =>
      this.#library.exports.petriplot_start(this.#handle.get(), BigInt(seed), result));
  }

  /**
   * Goes on from a save, of this plot or of an earlier version of it.
   * @param {string} save
   */
  restore(save) {
    return this.#reopen("restore", save).story;
  }

  /**
   * As `restore`, but goes on in spite of misfits.
   * @param {string} save
   * @returns {{story: Story, misfits: string[]}}
   */
  salvage(save) {
    return this.#reopen("salvage", save);
  }

  /**
   * Returns what `petriplot check --json` prints. It needs a build with the feature `analysis`.
   * @param {{only?: string, timeLimit?: number, memoryLimit?: number}} options In seconds and bytes.
   */
  check({ only = "", timeLimit = 60, memoryLimit = 2 ** 30 } = {}) {
    const library = this.#library;
    const { petriplot_check: check } = library.exports;
    if (!check) throw badCall("this petriplot.wasm was built without the feature `analysis`");
    const json = library.call(({ text, result }) => check(this.#handle.get(), text(only), timeLimit, memoryLimit, result));
    return JSON.parse(library.text(json));
  }

  /**
   * The id of one of the guard's events. An edit of the plot may change it.
   * @param {string} event
   */
  eventId(event) {
    return this.#library.call(({ text, result }) =>
      this.#library.exports.petriplot_event_id(this.#handle.get(), text(event), result));
  }

  /**
   * All that it declares, by kind and then in the order of the file.
   * @returns {PlotPart[]}
   */
  parts() {
    const story = this.start(0);
    try {
      return story.request({ call: "parts" });
    } finally {
      story.free();
    }
  }

  /** The files that it was read from: its own, and its episodes'. */
  paths() { return this.#listed(this.#library.exports.petriplot_paths); }

  /** The likely slips that were found while loading. */
  warnings() { return this.#listed(this.#library.exports.petriplot_warnings); }

  /** Frees its memory at once. Its stories go on. */
  free() {
    this.#handle.free();
  }

  /** @param {Exported} list */
  #listed(list) {
    return this.#library.texts(this.#library.call(({ result }) => list(this.#handle.get(), result)));
  }

  /** @param {(lender: Lender) => number} make */
  #story(make) {
    const library = this.#library;
    return new Story(library, library.own(library.call(make), library.exports.petriplot_free_story));
  }

  /** @param {string} call @param {string} save */
  #reopen(call, save) {
    const story = this.start(0);
    try {
      return { story, misfits: story.request({ call, save }) };
    } catch (error) {
      story.free();
      throw error;
    }
  }
}

/** One play of a plot. */
export class Story {
  #library;
  #handle;

  /**
   * @param {Library} library
   * @param {Handle} handle
   */
  constructor(library, handle) {
    this.#library = library;
    this.#handle = handle;
  }

  /**
   * Makes any call of the line protocol, and returns its result.
   * @param {{call: string, [field: string]: unknown}} request
   */
  request(request) {
    const library = this.#library;
    const address = library.call(({ text, result }) =>
      library.exports.petriplot_request(this.#handle.get(), text(JSON.stringify(request)), result));
    const { ok, result, error } = JSON.parse(library.text(address));
    if (!ok) throw new PetriplotError(error);
    return result;
  }

  /**
   * Lets game time pass. It makes no difference how the time is cut up.
   * @param {number} seconds
   */
  advance(seconds) {
    this.#library.check(() => this.#library.exports.petriplot_advance(this.#handle.get(), seconds));
  }

  /**
   * Turns a will on, until an action that names it fires.
   * @param {string} will
   */
  want(will) { this.request({ call: "want", will }); }
  /** @param {string} will */
  withdraw(will) { this.request({ call: "withdraw", will }); }
  /**
   * Tells of one of the world's events, which the next step sees.
   * @param {string} event
   * @param {Values} args
   */
  post(event, args = {}) { this.request({ call: "post", event, arguments: args }); }
  /** @param {string} fact @param {Values} args @param {boolean} holds */
  setFact(fact, args, holds) { this.request({ call: "set_fact", fact, arguments: args, holds }); }
  /** @param {string} name @param {number} value */
  setVariable(name, value) { this.request({ call: "set_variable", name, value }); }
  /** @param {string} action One of those of the `question`. */
  answer(action) { this.request({ call: "answer", action }); }
  /** @param {string} policy The text of a policy. A save holds none. */
  direct(policy) { this.request({ call: "direct", policy }); }

  /**
   * All that the game has not had yet, oldest first.
   * @returns {Effect[]}
   */
  takeEffects() { return this.request({ call: "effects" }); }

  /** Seconds until something may happen, or Infinity. */
  get nextWake() { return this.#status.next_wake ?? Infinity; }
  get elapsed() { return this.#status.elapsed; }
  /** Its digits, as a string. */
  get seed() { return this.#status.seed; }
  get step() { return this.#status.step; }
  /** The actions that the player must pick one of, or null. */
  get question() { return this.#status.question; }
  get ending() { return this.#status.ending; }

  /** @param {string} name @returns {number} */
  variable(name) { return this.request({ call: "variable", name }); }
  /** @param {string} container @returns {Tokens[]} */
  tokens(container) { return this.request({ call: "tokens", container }); }
  /** @returns {string[]} */
  availableWills() { return this.request({ call: "available_wills" }); }
  /** @returns {Choice[]} */
  choices() { return this.request({ call: "choices" }); }
  /** @param {string} choice The name of one of the `offers`. */
  choose(choice) { this.request({ call: "choose", choice }); }
  /** @param {string} person @returns {Whereabouts} */
  whereabouts(person) { return this.request({ call: "whereabouts", person }); }
  /** @param {Subject} subject @returns {string[]} */
  whyNot(subject) { return this.request({ call: "why_not", ...subject }); }

  /**
   * All that the player can do now.
   * @returns {Offer[]}
   */
  offers() { return this.request({ call: "offers" }); }
  /**
   * Seconds until an action fires, a will is on offer or an ending comes, if the story is told
   * nothing more. Infinity if that is not in sight.
   * @param {Subject} subject
   * @returns {number}
   */
  timeUntil(subject) { return this.request({ call: "time_until", ...subject }) ?? Infinity; }
  /** @returns {Presence[]} */
  whoIsWhere() { return this.request({ call: "who_is_where" }); }
  /**
   * The variables that have changed since the last call. The first lists them all.
   * @returns {Change[]}
   */
  takeChanges() { return this.request({ call: "changes" }); }
  /** @param {string} name @returns {string} Its value as the player is shown it. */
  variableText(name) { return this.request({ call: "variable_text", name }); }
  /** @param {PartKind} kind @param {string} name @returns {string} Its label, or else its name. */
  label(kind, name) { return this.request({ call: "label", kind, name }); }

  /**
   * Has it speak the language of a PO file. A save holds no language.
   * @param {string} fileName What messages call it.
   * @param {Contents} contents
   */
  setLanguage(fileName, contents) {
    const [library, po] = [this.#library, bytesOf(contents)];
    library.call(({ bytes, text }) =>
      library.exports.petriplot_set_language(this.#handle.get(), text(fileName), bytes(po), po.length));
  }
  /** Has it speak the plot's own language again. */
  resetLanguage() { this.request({ call: "set_language", po: null }); }
  /** Such as "pl". Null while it speaks the plot's own. */
  get language() { return this.#status.language; }

  /** @returns {string[]} */
  legal() { return this.request({ call: "legal" }); }
  /**
   * @param {string | number} event A name or an id.
   * @returns {boolean}
   */
  isLegal(event) { return this.request({ call: "is_legal", event }); }
  /** @param {string | number} event A name or an id. */
  tryEvent(event) { this.request({ call: "try_event", event }); }
  /** @returns {{preload: string[], unload: string[]}} */
  takeNotices() { return this.request({ call: "notices" }); }
  /** Seconds until the legal events may change, or Infinity. */
  get nextNotice() { return this.#status.next_notice ?? Infinity; }

  /** @returns {string} */
  save() { return this.request({ call: "save" }); }
  /**
   * What was done to fit its save to the plot.
   * @returns {Adjustment[]}
   */
  adjustments() { return this.request({ call: "adjustments" }); }

  /**
   * Goes on from here in a changed plot. It keeps its language, its policy and the effects that wait.
   * @param {Plot} plot
   * @returns {string[]} What did not fit.
   */
  reload(plot) {
    const [library, loaded] = [this.#library, plots.get(plot)];
    if (loaded?.library !== library) throw badCall("this is no plot of the same Petriplot");
    return library.texts(library.call(({ result }) =>
      library.exports.petriplot_reload(this.#handle.get(), loaded.handle.get(), result)));
  }
  /** @returns {string} The play so far, as a trace that `petriplot play --replay` opens. */
  trace() { return this.request({ call: "trace" }); }

  /** Frees its memory at once. */
  free() { this.#handle.free(); }

  /**
   * @returns {{next_wake: ?number, next_notice: ?number, elapsed: number, step: number, seed: string,
   *   question: string[] | null, ending: ?string, language: ?string}}
   */
  get #status() { return this.request({ call: "status" }); }
}
