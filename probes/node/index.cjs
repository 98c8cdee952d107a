// NODE_OPTIONS loads this into every Node.js process of a test run. Most are none of its business,
// and a build may bring a very old Node.js of its own, so this file keeps to what every release reads.
function probeOfThisProcess() {
  var script = (process.argv[1] || '').replace(/\\/g, '/');
  if (process.argv[2] === 'run-driver') return './playwright-driver.cjs';
  if (process.argv[2] === 'test' && /playwright(?:\/test)?(?:\/cli\.js)?$/.test(script)) return './playwright-test.cjs';
  var isWorker = /playwright\/lib\/(?:worker\/workerProcessEntry|common\/process)\.js$/.test(script);
  if (isWorker && process.env.LOCMEND_SUITE_TRACES) return './suite-tracing.cjs';
  return process.env.WDIO_WORKER_ID && process.send ? './wdio.cjs' : undefined;
}

var folder = process.env.LOCMEND_CAPTURE_DIR;
// The config of a scouting run calls this with the suite's own Playwright.
if (process.env.LOCMEND_SCOUT_DIR) {
  global[Symbol.for('locmend.scout')] = function (browserType, test) {
    require('./scout-test.cjs')(browserType, test);
  };
}
var probe = folder && require('fs').existsSync(folder) && probeOfThisProcess();
try {
  if (probe && require('worker_threads').isMainThread) require(probe).install();
} catch (cause) {
  require('fs').appendFile(folder + '/notes.txt', 'the probe ' + probe + ' did not load: ' + cause + '\n', function () {});
}
