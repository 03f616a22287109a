// Runs petriplot stories in a browser or in Node, from the WebAssembly build.
// docs/embedding.md describes each call.

/** By the number of the status in petriplot.h. */
const KINDS = [
  "ok", "bad_call", "bad_plot", "unknown", "refused", "illegal",
  "backlog", "stopped", "bad_save", "misfit", "internal",
];

/** A call has failed. `kind` says how, and after an illegal event `legal` lists the legal ones. */
export class PetriplotError extends Error {
  name = "PetriplotError";

  constructor({ kind, message, ...more }) {
    super(message);
    Object.assign(this, { kind }, more);
  }
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** The library's functions, and the way into and out of its memory. */
class Library {
  #abandoned = new FinalizationRegistry((free) => free());

  constructor(exports) {
    this.exports = exports;
  }

  /** Makes a call that returns a status. In WebAssembly a panic is a trap. */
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
    throw new PetriplotError({ kind: KINDS[status], message });
  }

  text(address) {
    const memory = new Uint8Array(this.exports.memory.buffer, address >>> 0);
    return decoder.decode(memory.subarray(0, memory.indexOf(0)));
  }

  /** Calls a function whose last parameter receives a pointer, and returns that pointer. */
  call(work) {
    const lent = [];
    const bytes = (source) => {
      const address = this.exports.petriplot_allocate(source.length) >>> 0;
      if (address === 0) throw new RangeError("petriplot is out of memory");
      lent.push([address, source.length]);
      new Uint8Array(this.exports.memory.buffer).set(source, address);
      return address;
    };
    const text = (string) => {
      if (string.includes("\0")) throw badCall("a text holds a zero character");
      return bytes(encoder.encode(`${string}\0`));
    };
    const list = (strings) => bytes(new Uint8Array(Uint32Array.of(...strings.map(text), 0).buffer));
    try {
      const result = bytes(new Uint8Array(4));
      this.check(() => work({ bytes, text, list, result }));
      return new DataView(this.exports.memory.buffer).getUint32(result, true);
    } finally {
      for (const [address, length] of lent) this.exports.petriplot_release(address, length);
    }
  }

  /** A pointer that is freed on request, or else some time after the last use. */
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

function bytesOf(contents) {
  // A string is decoded already, and the mark overrules the encoding that it declares.
  return typeof contents === "string"
    ? encoder.encode(contents.replace(/^\uFEFF?/, "\uFEFF"))
    : new Uint8Array(contents);
}

function badCall(message) {
  return new PetriplotError({ kind: "bad_call", message });
}

export class Petriplot {
  #library;

  /** @param wasm The bytes of petriplot.wasm, or a `fetch` of it. */
  static async init(wasm) {
    wasm = await wasm;
    const imports = { petriplot: { now: () => performance.now() } };
    const { instance } = await WebAssembly.instantiate(await (wasm.arrayBuffer?.() ?? wasm), imports);
    const petriplot = new Petriplot();
    petriplot.#library = new Library(instance.exports);
    return petriplot;
  }

  /**
   * Loads a plot.
   * @param {string} fileName What messages call it.
   * @param {string | Uint8Array | ArrayBuffer} contents
   * @param {Record<string, string | number>} settings Values for its parameters.
   */
  parse(fileName, contents, settings = {}) {
    return this.load(fileName, { [fileName]: contents }, settings);
  }

  /**
   * Loads a plot of several files.
   * @param {string} path Which of the files is the plot.
   * @param {Record<string, string | Uint8Array | ArrayBuffer>} files The plot and its episodes, by path.
   * @param {Record<string, string | number>} settings Values for its parameters.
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

class Plot {
  #library;
  #handle;

  constructor(library, handle) {
    this.#library = library;
    this.#handle = handle;
  }

  /** @param {number | bigint | string} seed A whole number from 0 to 2^64 - 1. */
  start(seed) {
    if (!/^\d+$/.test(seed) || BigInt(seed) >> 64n) {
      throw badCall(`a seed is a whole number from 0, not \`${seed}\``);
    }
    return this.#story(({ result }) =>
      this.#library.exports.petriplot_start(this.#handle.get(), BigInt(seed), result));
  }

  /** Goes on from a save, of this plot or of an earlier version of it. */
  restore(save) {
    return this.#reopen("restore", save).story;
  }

  /** As `restore`, but goes on in spite of misfits. Returns `{story, misfits}`. */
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

  /** The id of one of the guard's events. An edit of the plot may change it. */
  eventId(event) {
    return this.#library.call(({ text, result }) =>
      this.#library.exports.petriplot_event_id(this.#handle.get(), text(event), result));
  }

  /** Frees its memory at once. Its stories go on. */
  free() {
    this.#handle.free();
  }

  #story(make) {
    const library = this.#library;
    return new Story(library, library.own(library.call(make), library.exports.petriplot_free_story));
  }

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

class Story {
  #library;
  #handle;

  constructor(library, handle) {
    this.#library = library;
    this.#handle = handle;
  }

  /** Makes any call of the line protocol, and returns its result. */
  request(request) {
    const library = this.#library;
    const address = library.call(({ text, result }) =>
      library.exports.petriplot_request(this.#handle.get(), text(JSON.stringify(request)), result));
    const { ok, result, error } = JSON.parse(library.text(address));
    if (!ok) throw new PetriplotError(error);
    return result;
  }

  advance(seconds) {
    this.#library.check(() => this.#library.exports.petriplot_advance(this.#handle.get(), seconds));
  }

  want(will) { this.request({ call: "want", will }); }
  withdraw(will) { this.request({ call: "withdraw", will }); }
  post(event, args = {}) { this.request({ call: "post", event, arguments: args }); }
  setFact(fact, args, holds) { this.request({ call: "set_fact", fact, arguments: args, holds }); }
  setVariable(name, value) { this.request({ call: "set_variable", name, value }); }
  answer(action) { this.request({ call: "answer", action }); }
  /** @param {string} policy The text of a policy. A save holds none. */
  direct(policy) { this.request({ call: "direct", policy }); }

  /**
   * All that the game has not had yet, oldest first. Besides its `text`, a "say" may have
   * `speaker`, `speaker_label`, `tags`, `place`, `present` and `parts`.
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

  variable(name) { return this.request({ call: "variable", name }); }
  tokens(container) { return this.request({ call: "tokens", container }); }
  availableWills() { return this.request({ call: "available_wills" }); }
  /** @returns {{name: string, text: string}[]} */
  choices() { return this.request({ call: "choices" }); }
  choose(choice) { this.request({ call: "choose", choice }); }
  /** @returns {{place: string, walking: boolean, doing: ?string, until: ?number}} */
  whereabouts(person) { return this.request({ call: "whereabouts", person }); }
  /** @param {{action: string} | {will: string} | {ending: string}} subject */
  whyNot(subject) { return this.request({ call: "why_not", ...subject }); }

  legal() { return this.request({ call: "legal" }); }
  /** @param {string | number} event A name or an id. */
  isLegal(event) { return this.request({ call: "is_legal", event }); }
  /** @param {string | number} event A name or an id. */
  tryEvent(event) { this.request({ call: "try_event", event }); }
  /** @returns {{preload: string[], unload: string[]}} */
  takeNotices() { return this.request({ call: "notices" }); }
  /** Seconds until the legal events may change, or Infinity. */
  get nextNotice() { return this.#status.next_notice ?? Infinity; }

  save() { return this.request({ call: "save" }); }
  /**
   * What was done to fit its save to the plot.
   * @returns {{kind: string, name: string, lost: boolean, misfit: boolean, message: string}[]}
   */
  adjustments() { return this.request({ call: "adjustments" }); }

  /** Frees its memory at once. */
  free() { this.#handle.free(); }

  get #status() { return this.request({ call: "status" }); }
}
