// For a Playwright Test suite that calls `tracing.start()` itself, which fails while the runner traces too.
// In its own runs its traces are copied. In locmend's, the runner traces and the suite's calls do nothing.
const fs = require('node:fs');
const path = require('node:path');
const { append, save } = require('./capture.cjs');

const EMPTY_ZIP = Buffer.from('504b0506'.padEnd(44, '0'), 'hex');

const ofRunner = (name) => require(require.resolve(name, { paths: [path.dirname(process.argv[1])] }));

/** The frames are this function, the wrapper and its caller. */
const isRunnersCall = () => /[\\/]playwright(?:-core)?[\\/]lib[\\/]/.test(new Error().stack.split('\n')[3] ?? '');

/** The suite may attach the file that it asked for. */
async function mute(options) {
  if (!options?.path) return;
  fs.mkdirSync(path.dirname(options.path), { recursive: true });
  fs.writeFileSync(options.path, EMPTY_ZIP);
}

let taken = 0;

async function stopAndCopy(stop, options) {
  let info;
  try {
    info = ofRunner('playwright/test').test.info();
  } catch {
    return stop(options);
  }
  const attempt = `${process.pid}-${String(taken++).padStart(6, '0')}`;
  let copy;
  save(`${attempt}/trace.zip`, (place) => (copy = place));
  // A suite that keeps only its failures' traces would leave no baseline.
  await (options?.path || !copy ? stop(options) : stop({ ...options, path: copy }).catch(() => stop(options)));
  if (options?.path) save(`${attempt}/trace.zip`, (place) => fs.copyFileSync(options.path, place));
  const [file, ...titles] = info.titlePath;
  const failed = info.status !== info.expectedStatus;
  append(`${attempt}/test.json`, { class: info.project.name, file: file.replaceAll('\\', '/'), titles, failed });
}

const wrapped = new WeakSet();

function wrap(context) {
  const tracing = Object.getPrototypeOf(context.tracing);
  if (wrapped.has(tracing)) return;
  wrapped.add(tracing);
  for (const name of ['start', 'startChunk', 'stop', 'stopChunk']) {
    const own = tracing[name];
    tracing[name] = function (options) {
      if (isRunnersCall()) return own.call(this, options);
      if (process.env.LOCMEND_RUNNER_TRACES) return mute(options);
      return name.startsWith('stop') ? stopAndCopy(own.bind(this), options) : own.call(this, options);
    };
  }
}

function install() {
  // The second name is that of releases before 1.45.
  ofRunner('playwright-core').chromium._instrumentation.addListener({ runAfterCreateBrowserContext: wrap, onDidCreateBrowserContext: wrap });
}

module.exports = { install };
