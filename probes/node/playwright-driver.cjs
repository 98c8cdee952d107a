// Stands between Playwright for Java or Python and its driver, and keeps a trace of each test.
// The language's probe labels every message with its test. A suite's own tracing has priority, and its traces are copied.
const fs = require('node:fs');
const { PassThrough } = require('node:stream');
const { append, note, save, saveScreenshot, wantsScreenshots } = require('./capture.cjs');

const scouting = process.env.LOCMEND_SCOUT_DIR ? require('./scout.cjs') : undefined;

/** The client counts up from zero. */
const FIRST_OWN_ID = 1e9;
const PATIENCE_MS = 10_000;
/** The option's name before and after release 1.60. */
const SNAPSHOTS = { snapshots: true, snapshotDom: true };

/** Splits a stream into messages, each after four bytes that give its length. @param {(body: Buffer) => void} take */
function splitter(take) {
  let chunks = [];
  let size = 0;
  let needed = 4;
  return (chunk) => {
    chunks.push(chunk);
    size += chunk.length;
    while (size >= needed) {
      const bytes = chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
      const end = 4 + bytes.readUInt32LE(0);
      const isWhole = size >= end;
      chunks = isWhole && size === end ? [] : [isWhole ? bytes.subarray(end) : bytes];
      needed = isWhole ? 4 : end;
      size -= isWhole ? end : 0;
      if (isWhole) take(bytes.subarray(4, end));
    }
  };
}

/** @param {Buffer} body */
function framed(body) {
  const length = Buffer.alloc(4);
  length.writeUInt32LE(body.length);
  return Buffer.concat([length, body]);
}

class Shim {
  /** By guid: {tracing, parent, owner: 'probe' | 'suite' | undefined, attempt}. It is recording while it has an attempt. */
  contexts = new Map();
  /** By message id: what to do with the answer. */
  waiting = new Map();
  /** By the guid of its main frame: a page's own. */
  pages = new Map();
  photographed = Promise.resolve();
  nextId = FIRST_OWN_ID;
  chunks = 0;
  /** By attempt: its selectors so far. */
  done = new Map();

  /** @param {(message: object) => void} toDriver */
  constructor(toDriver) {
    this.toDriver = toDriver;
  }

  call(guid, method, params = {}) {
    return new Promise((resolve) => {
      const id = this.nextId++;
      const timer = setTimeout(resolve, PATIENCE_MS, { error: 'no answer' }).unref();
      this.waiting.set(id, (answer) => resolve(answer, clearTimeout(timer)));
      this.toDriver({ id, guid, method, params, metadata: { internal: true, wallTime: Date.now() } });
    });
  }

  keep(attempt, answer) {
    const chunk = `${process.pid}-${this.chunks++}`;
    for (const { name, value } of answer.result?.entries ?? []) {
      if (/^[^/\\]+\.(?:trace|network)$/.test(name)) {
        save(`${attempt}/${chunk}-${name}`, (place) => fs.copyFileSync(value, place));
      } else if (/^resources[/\\]\w+\.(?:json|txt|dat)$/.test(name)) {
        save(`${attempt}/${name}`, (place) => fs.copyFileSync(value, place));
      }
    }
  }

  async start(context, attempt) {
    context.owner = 'probe';
    const started = await this.call(context.tracing, 'tracingStart', SNAPSHOTS);
    const { error } = started.error ? started : await this.call(context.tracing, 'tracingStartChunk');
    if (error) note(`Playwright would not trace a test: ${error.error?.message ?? error}`);
    else context.attempt = attempt;
  }

  async stop(context) {
    const { attempt, owner } = context;
    Object.assign(context, { attempt: undefined, owner: undefined });
    if (attempt) this.keep(attempt, await this.call(context.tracing, 'tracingStopChunk', { mode: 'entries' }));
    if (owner === 'probe') await this.call(context.tracing, 'tracingStop');
  }

  async stopAll(isMeant = () => true) {
    for (const [guid, context] of this.contexts) if (isMeant(guid, context)) await this.stop(context);
  }

  /** Whatever has to happen before the driver gets this message, which it may change. */
  async prepare(message, { attempt, caller }) {
    await this.photographed;
    const { id, guid, method, params } = message;
    const traced = [...this.contexts.values()].find((context) => context.tracing === guid);
    if (traced && method.startsWith('tracingSt')) return this.yieldToSuite(traced, message, attempt);
    if (method === 'connect') note('Playwright is not traced over BrowserType.connect()');
    if (method === 'close') return this.stopAll((own, context) => own === guid || context.parent === guid);
    if (method !== 'newPage' && !/^(?:frame|page)@/.test(guid)) return;
    await this.stopAll((_, context) => context.owner === 'probe' && context.attempt && context.attempt !== attempt);
    for (const context of this.contexts.values()) if (!context.owner) await this.start(context, attempt);
    const opening = method === 'newPage' && scouting && this.contexts.get(guid);
    if (opening && !opening.hasInitScript) opening.hasInitScript = await this.call(guid, 'addInitScript', scouting.initScript);
    if (params?.selector) {
      const missed = (answer) => answer.error || answer.result?.matches === false;
      this.waiting.set(id, (answer) => {
        if (!missed(answer)) return;
        append(`${attempt}/callers.jsonl`, [params.selector, caller]);
        if (wantsScreenshots && this.pages.has(guid)) this.photographed = this.photograph(this.pages.get(guid), attempt);
      });
    }
  }

  /** Changes a call that misses, as far as locmend says. */
  async scout(message, { attempt, caller, test }) {
    const { guid, method, params, metadata } = message;
    const earlier = this.done.get(attempt) ?? this.done.set(attempt, []).get(attempt);
    const send = (name, values) => this.call(guid, name, values).then(({ result, error }) => result ?? Promise.reject(error));
    const call = { method, params, timeout: params.timeout ?? metadata?.timeout };
    const photograph = async () => this.pages.has(guid) && this.photograph(this.pages.get(guid), attempt);
    const { selector = params.selector, timeout } = await scouting.scout(send, call, { ...test, attempt, caller, earlier }, photograph);
    earlier.push(params.selector);
    params.selector = selector;
    for (const owner of [params, metadata]) if (timeout && owner?.timeout) owner.timeout = timeout;
  }

  async photograph(page, attempt) {
    const { result, error } = await this.call(page, 'screenshot', { type: 'png', scale: 'css', timeout: PATIENCE_MS });
    if (error) note(`Playwright would not take a screenshot: ${error.error?.message ?? error}`);
    saveScreenshot(attempt, result?.binary);
  }

  async yieldToSuite(context, message, attempt) {
    if (context.owner === 'probe') await this.stop(context);
    if (message.method === 'tracingStart') {
      context.owner = 'suite';
      message.params = { ...message.params, ...SNAPSHOTS };
    } else if (message.method === 'tracingStartChunk') {
      context.attempt = attempt;
    } else if (message.method === 'tracingStop') {
      Object.assign(context, { attempt: undefined, owner: undefined });
    } else if (context.attempt) {
      if (context.attempt !== attempt) note('a suite keeps one trace across tests; each needs its own for a baseline');
      else this.waiting.set(message.id, (answer) => this.keep(attempt, answer));
      if (message.params.mode === 'discard') message.params.mode = 'entries';
      context.attempt = undefined;
    }
  }

  /** Whether the client should get this message from the driver. Only the few that matter are parsed. */
  observe(body) {
    const head = body.toString('latin1', 0, 200);
    // Older clients number their messages, and newer ones name them.
    const id = JSON.parse(/^\{"id":(\d+|"[^"\\]*")/.exec(head)?.[1] ?? 'null');
    if (this.waiting.has(id)) {
      this.waiting.get(id)(JSON.parse(body));
      this.waiting.delete(id);
    } else if (head.includes('"__create__"') && head.includes('"BrowserContext"')) {
      const { guid: parent, params } = JSON.parse(body);
      const tracing = params.initializer?.tracing?.guid;
      if (params.type === 'BrowserContext' && tracing) this.contexts.set(params.guid, { parent, tracing });
    } else if (head.includes('"__create__"') && head.includes('"Page"')) {
      const { params } = JSON.parse(body);
      this.pages.set(params.initializer?.mainFrame?.guid, params.guid);
    } else if (head.includes('"close"') || head.includes('"__dispose__"')) {
      this.contexts.delete(/^\{"guid":"([^"]+)"/.exec(head)?.[1]);
    }
    return !(typeof id === 'number' && id >= FIRST_OWN_ID);
  }
}

function install() {
  const { stdin, stdout } = process;
  const driverInput = new PassThrough();
  const shim = new Shim((message) => driverInput.write(framed(Buffer.from(JSON.stringify(message)))));
  const skipped = (cause) => note(`the Playwright probe skipped a step: ${cause}`);

  const toClient = stdout.write.bind(stdout);
  const fromDriver = splitter((body) => {
    let isForClient = true;
    try {
      isForClient = shim.observe(body);
    } catch (cause) {
      skipped(cause);
    }
    if (isForClient) toClient(framed(body));
  });
  stdout.write = (chunk) => (fromDriver(Buffer.from(chunk)), true);

  // One at a time, since the client's messages must keep their order.
  let turn = Promise.resolve();
  const relay = async (body) => {
    if (!body.toString('latin1', 0, 10).startsWith('{"locmend"')) return driverInput.write(framed(body));
    const { locmend: label, ...message } = JSON.parse(body);
    await shim.prepare(message, label).catch(skipped);
    if (!scouting || label.isLeftAlone || !message.params?.selector || !message.guid.startsWith('frame@')) return shim.toDriver(message);
    // Out of turn, since the page may wait for one of the client's route handlers meanwhile.
    void shim.scout(message, label).catch(() => {}).then(() => shim.toDriver(message));
  };
  stdin.on('data', splitter((body) => (turn = turn.then(() => relay(body)))));
  stdin.on('close', () => turn.then(() => shim.stopAll()).catch(skipped).then(() => driverInput.destroy()));
  Object.defineProperty(process, 'stdin', { value: driverInput });
}

module.exports = { install };
