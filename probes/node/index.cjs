// NODE_OPTIONS loads this into every Node.js process of a test run. Most are none of its business.
const fs = require('node:fs');
const { folder, note } = require('./capture.cjs');

function probeOfThisProcess() {
  const script = (process.argv[1] ?? '').replaceAll('\\', '/');
  if (process.argv[2] === 'run-driver') return './playwright-driver.cjs';
  if (process.argv[2] === 'test' && /playwright(?:\/test)?(?:\/cli\.js)?$/.test(script)) return './playwright-test.cjs';
  return process.env.WDIO_WORKER_ID && process.send ? './wdio.cjs' : undefined;
}

const probe = folder && fs.existsSync(folder) && require('node:worker_threads').isMainThread && probeOfThisProcess();
try {
  if (probe) require(probe).install();
} catch (cause) {
  note(`the probe ${probe} did not load: ${cause}`);
}
