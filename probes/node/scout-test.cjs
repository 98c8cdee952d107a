// Lets Playwright Test's calls go through the scout. The config of a scouting run hands over the suite's own Playwright.
const { setTimeout: pause } = require('node:timers/promises');
const { note, saveScreenshot } = require('./capture.cjs');
const { initScript, scout } = require('./scout.cjs');

const ACTS = ['click', 'dblclick', 'tap', 'check', 'uncheck', 'press', 'selectOption'];
const LOOKS = ['expect', 'waitForSelector', 'isVisible', 'isEnabled', 'textContent', 'innerText', 'hover', 'focus'];
const TRIAL_MS = 1000;
const PICTURE_MS = 3000;

const skipped = (cause) => (note(`the scout skipped a step: ${cause}`), {});

async function cutNetwork(context) {
  for (const owner of [context, ...context.pages()]) await owner.route('**/*', (route) => route.abort());
  for (const frame of context.pages().flatMap((page) => page.frames())) {
    await frame.evaluate('WebSocket.prototype.send = () => {}, 0');
  }
}

/** A service worker's requests would pass by the routes. */
async function canCutNetwork(frame) {
  return !frame.page().context().serviceWorkers().length && !(await frame.evaluate('Boolean(navigator.serviceWorker?.controller)'));
}

function install(browserType, test) {
  const connection = Object.getPrototypeOf(browserType._connection);
  const own = connection.sendMessageToServer;
  /** The contexts that have the init script, and each test's selectors so far. */
  const [prepared, done] = [new WeakSet(), new WeakMap()];

  async function scouted(frame, call, send, frames) {
    const info = test.info();
    const [file, ...titles] = info.titlePath;
    const earlier = done.get(info) ?? done.set(info, []).get(info);
    const caller = frames.map((it) => `${it.file}:${it.line}:${it.column}`);
    const about = { attempt: info.testId, project: info.project.name, file: file.replaceAll('\\', '/'), titles, caller, earlier };
    const photograph = async () => {
      const { binary } = await send('screenshot', { type: 'png', scale: 'css', timeout: PICTURE_MS }, frame.page());
      saveScreenshot(info.testId, binary.toString('base64'));
    };
    const change = await scout(send, call, { ...about, canTry: [...ACTS, ...LOOKS].includes(call.method) }, photograph);
    earlier.push(call.params.selector);
    return change.isTrial && !(await canCutNetwork(frame)) ? {} : change;
  }

  connection.sendMessageToServer = async function (object, method, params, options, ...rest) {
    // Releases before 1.53 take more arguments in the place of the options, and count a call without a name as internal.
    const send = (name, values, to = object) => own.call(this, to, name, values, ...(rest.length ? [undefined, []] : [{ internal: true }]));
    if (method === 'newPage' && !prepared.has(object)) await send('addInitScript', initScript).then(() => prepared.add(object), () => {});
    if (object._type !== 'Frame' || !params?.selector) return own.call(this, object, method, params, options, ...rest);

    const call = { method, params, timeout: params.timeout ?? options?.timeout };
    const frames = options?.frames ?? rest.find(Array.isArray) ?? [];
    const { selector = params.selector, timeout, isTrial } = await scouted(object, call, send, frames).catch(skipped);
    const changed = { ...params, selector, ...(timeout && params.timeout && { timeout }) };
    const go = () => own.call(this, object, method, changed, timeout && options?.timeout ? { ...options, timeout } : options, ...rest);
    if (!isTrial || !ACTS.includes(method)) return go();
    await cutNetwork(object.page().context());
    await go().catch(() => {});
    await pause(TRIAL_MS);
    throw new Error('locmend has seen what the element sends, and ends the test.');
  };
}

module.exports = (browserType, test) => {
  try {
    if (process.env.TEST_WORKER_INDEX) install(browserType, test);
  } catch (cause) {
    note(`this release of Playwright has no place for the scout: ${cause}`);
  }
};
