// Adds hooks and a reporter to a WebdriverIO worker. It writes what the Selenium probe writes, and a CTRF report.
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { append, note, saveScreenshot, wantsScreenshots } = require('./capture.cjs');

const ELEMENT = 'element-6066-11e4-a52e-4f735466cecf';
const LOOKUPS = { $: 'element', $$: 'elements', shadow$: 'element', shadow$$: 'elements' };
const ACTIONS = {
  click: 'click',
  setValue: 'value',
  addValue: 'value',
  clearValue: 'clear',
  url: 'url',
  ...Object.fromEntries(
    ['doubleClick', 'keys', 'back', 'forward', 'refresh', 'switchFrame', 'switchToFrame', 'switchWindow'].map((name) => [name, 'actions']),
  ),
};

const script = (name) => fs.readFileSync(path.join(__dirname, '../browser', name), 'utf8');

/** One run of one test, with the hooks around it. */
class Attempt {
  static count = 0;
  name = `${Date.now()}-${String(Attempt.count++).padStart(6, '0')}-${process.pid}`;
  /** The lookups that hit since the last action. */
  seen = new Set();
}

class Recorder {
  attempt = new Attempt();
  /** The commands in progress, outermost first. */
  commands = [];
  written = Promise.resolve();
  watch = script('watch.js');
  look = `return (\n${script('look.js')}\n)(\n${this.watch}\n, arguments[0], [...arguments].slice(1))`;

  async start(browser) {
    if (browser.isMultiremote) return note('a WebdriverIO session with several browsers is not captured');
    this.browser = browser;
    const source = { source: this.watch };
    await browser.sendCommand?.('Page.addScriptToEvaluateOnNewDocument', source).catch(() => undefined);
  }

  /** An action waits for the look at its element. Nothing else may, since a busy hook makes other commands skip theirs. */
  before(name) {
    this.commands.push(name);
    return Object.hasOwn(ACTIONS, name) ? this.written : undefined;
  }

  after(name, parameters, result) {
    // The framework looks things up for itself too, as when it checks that an element exists.
    const at = this.commands.lastIndexOf(name);
    if (at >= 0) this.commands.splice(at, 1);
    const outer = this.commands.filter((it) => it !== 'executeScript' && !Object.hasOwn(LOOKUPS, it));
    if (!this.browser) return;
    if (Object.hasOwn(LOOKUPS, name) && typeof parameters[0] === 'string' && result) {
      this.lookup(outer.length > 0 ? 'element' : LOOKUPS[name], parameters[0], result);
    } else if (Object.hasOwn(ACTIONS, name) && !outer.some((it) => Object.hasOwn(ACTIONS, it))) {
      this.attempt.seen.clear();
      this.write(ACTIONS[name], this.lastElement, { url: String(parameters[0]), text: String(parameters[0]) });
      this.lastElement = undefined;
    } else if (/^element(?:Click|SendKeys|Clear)$/.test(name)) {
      this.lastElement = parameters[0];
    }
  }

  lookup(command, selector, result) {
    const found = Array.isArray(result) ? Array.from({ length: result.length }, (_, at) => result[at]) : [result];
    const elements = found.filter((it) => it.elementId).map((it) => ({ [ELEMENT]: it.elementId }));
    const [on, { seen, name }] = [result.parent?.elementId, this.attempt];
    const key = `${on} ${selector}`;
    const isRepeated = seen.has(key) && elements.length > 0;
    seen[elements.length > 0 ? 'add' : 'delete'](key);
    const look = isRepeated ? undefined : this.browser.executeScript(this.look, [name, ...elements]);
    this.write(command, on, { using: 'wdio', value: selector }, elements, look?.catch(() => undefined));
  }

  write(command, on, request, elements, pendingLook) {
    const file = `${this.attempt.name}/webdriver.jsonl`;
    const line = { command, on: on ?? '', request: JSON.stringify(request), response: JSON.stringify({ value: elements }) };
    this.written = this.written.then(async () => {
      const value = await pendingLook;
      append(file, { ...line, looks: value ? [JSON.stringify({ value })] : [] });
    });
  }

  async photograph({ error }) {
    if (!error || !wantsScreenshots) return;
    saveScreenshot(this.attempt.name, await this.browser?.takeScreenshot().catch(() => undefined));
  }

  /** What follows belongs to the next test. */
  end(file, titles, failed) {
    append(`${this.attempt.name}/test.json`, { file, titles, failed });
    this.attempt = new Attempt();
    this.commands = [];
  }
}

/** @param {Recorder} recorder */
function reporterFor(recorder) {
  return class LocmendReporter extends EventEmitter {
    isSynchronised = true;
    suites = [];
    tests = [];

    constructor() {
      super();
      this.on('suite:start', ({ title }) => this.suites.push(title));
      this.on('suite:end', () => this.suites.pop());
      this.on('test:start', ({ title }) => (this.started = title));
      this.on('test:pass', (test) => this.add(test, 'passed'));
      this.on('test:retry', (test) => this.add(test, 'failed'));
      this.on('test:fail', (test) => this.add(test, 'failed'));
      this.on('test:pending', (test) => this.add(test, 'skipped'));
      this.on('hook:end', (hook) => hook.error && this.blame(hook));
      this.on('runner:end', () => this.write());
    }

    /** A hook that fails stops the test that it was run for. */
    blame(hook) {
      const title = /^"before each"/.test(hook.title) ? this.started : undefined;
      this.add({ ...hook, title: title ?? /hook(?:: .*)? for "(.*)"$/.exec(hook.fullTitle)?.[1] ?? hook.title }, 'failed');
    }

    add({ title, file, specs, error, errors, duration }, status) {
      const { message, stack } = error ?? errors?.[0] ?? {};
      const suite = [...this.suites];
      const filePath = path.relative('.', (file ?? specs?.[0] ?? '').replace(/^file:\/\//, '')).replaceAll('\\', '/');
      const earlier = this.tests.findIndex((it) => it.name === title && it.status === 'failed' && `${it.suite}` === `${suite}`);
      const retries = earlier < 0 ? 0 : this.tests.splice(earlier, 1)[0].retries + 1;
      const flaky = retries > 0 && status === 'passed';
      this.tests.push({ name: title, suite, filePath, status, duration: duration ?? 0, message, trace: stack, retries, flaky });
      if (status !== 'skipped') recorder.end(filePath, [...suite, title], status === 'failed');
    }

    write() {
      const results = { tool: { name: 'webdriverio' }, summary: { tests: this.tests.length }, tests: this.tests };
      append(`report-${process.pid}.json`, { reportFormat: 'CTRF', specVersion: '0.0.0', results });
    }
  };
}

function install() {
  const recorder = new Recorder();
  let isAdded = false;
  const beforeSession = (config) => {
    if (isAdded) return;
    isAdded = true;
    const add = (key, item) => (config[key] = [...(Array.isArray(config[key]) ? config[key] : [config[key] ?? []].flat()), item]);
    if (!config.reporters?.length) add('reporters', 'dot');
    add('reporters', [reporterFor(recorder), {}]);
    add('before', (_capabilities, _specs, browser) => recorder.start(browser));
    add('beforeCommand', (name) => recorder.before(name));
    for (const hook of ['afterTest', 'afterHook']) add(hook, (_test, _context, result) => recorder.photograph(result ?? {}));
    add('after', () => recorder.written);
    add('afterCommand', (name, parameters, result) => recorder.after(name, parameters, result));
  };
  // The worker merges the arguments of this message into the suite's config. A listener would keep the worker alive.
  const emit = process.emit;
  process.emit = function (event, message, ...rest) {
    if (event === 'message' && message?.command === 'run' && message.args) message.args.beforeSession = [beforeSession];
    return emit.call(this, event, message, ...rest);
  };
}

module.exports = { install };
