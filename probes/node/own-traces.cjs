// A trace holds what its test typed, and CI publishes the output folder and the reports.
// So a trace that exists only because locmend turned tracing on is moved to locmend's private folder.
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { append, save } = require('./capture.cjs');

/** Whether Playwright would have kept this attempt's trace under the suite's own setting. */
function isKept(setting, hasFailed, retry) {
  const kept = {
    off: false,
    'retain-on-failure': hasFailed,
    'retain-on-first-failure': hasFailed && retry === 0,
    'retain-on-failure-and-retries': hasFailed || retry > 0,
    'retry-with-trace': retry === 1,
    'on-first-retry': retry === 1,
    'on-all-retries': retry > 0,
  };
  return kept[setting?.mode ?? setting ?? 'off'] ?? true;
}

class OwnTraces {
  taken = 0;

  /** The runner has loaded the config already, so this only reads it as it was before `--trace`. */
  constructor(configFile) {
    const loading = configFile ? (require.cache[configFile]?.exports ?? import(pathToFileURL(configFile).href)) : {};
    Promise.resolve(loading).then(
      (loaded) => (this.config = loaded.default?.default ?? loaded.default ?? loaded),
      () => {},
    );
  }

  take(test, result) {
    const trace = result.attachments.find((it) => it.name === 'trace' && it.path);
    if (!trace || !this.config) return;
    const project = test.parent.project()?.name ?? '';
    const [attempt, failed] = [`${process.pid}-${String(this.taken++).padStart(6, '0')}`, result.status !== test.expectedStatus];
    const setting = this.config.projects?.find((it) => (it.name ?? '') === project)?.use?.trace ?? this.config.use?.trace;
    const [, , file, ...titles] = test.titlePath();
    save(`${attempt}/trace.zip`, (place) => {
      fs.copyFileSync(trace.path, place);
      append(`${attempt}/test.json`, { class: project, file: file.split(path.sep).join('/'), titles, failed });
      // `test.use` may ask for traces too.
      if (isKept(setting, failed, result.retry) || /\btrace\s*:/.test(fs.readFileSync(test.location.file, 'utf8'))) return;
      fs.rmSync(trace.path);
      result.attachments.splice(result.attachments.indexOf(trace), 1);
    });
  }
}

module.exports = { OwnTraces };
