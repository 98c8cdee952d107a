// Turns on Playwright Test's tracing, and adds a reporter beside the suite's own, however the runner was started.
const path = require('node:path');
const { append } = require('./capture.cjs');
const { OwnTraces } = require('./own-traces.cjs');

const TRACE_IS_OURS = 'LOCMEND_TURNED_TRACING_ON';

/** Writes the part of Playwright's JSON report that locmend reads. The built-in one would take over the suite's file. */
class Reporter {
  errors = [];

  printsToStdio() {
    return false;
  }

  onBegin(config, root) {
    Object.assign(this, { rootDir: config.rootDir, root });
    this.traces = process.env[TRACE_IS_OURS] ? new OwnTraces(config.configFile) : undefined;
  }

  onTestEnd(test, result) {
    this.traces?.take(test, result);
  }

  onError({ message, value }) {
    this.errors.push({ message: message ?? value });
  }

  onEnd() {
    const spec = (test) => {
      const results = test.results.map(({ status, errors, attachments }) => ({
        status,
        errors: errors.map(({ message, stack, value }) => ({ message: stack ?? message ?? value })),
        attachments: attachments.map(({ name, path: file }) => ({ name, path: file })),
      }));
      const projectName = test.parent.project()?.name;
      return { title: test.title, tests: [{ projectName, expectedStatus: test.expectedStatus, results }] };
    };
    const suite = ({ title, tests, suites }) => ({ title, specs: tests.map(spec), suites: suites.map(suite) });
    const suites = (this.root?.suites ?? []).flatMap((project) => project.suites.map(suite));
    append(`report-${process.pid}.json`, { config: { rootDir: this.rootDir ?? '' }, suites, errors: this.errors });
  }
}

function install() {
  const has = (pattern) => process.argv.some((word) => pattern.test(word));
  // locmend's own re-runs bring a config that does all this.
  if (has(/^--(?:list|ui|help)|locmend-[0-9a-f]{16}-\w+\.config\./)) return;
  if (!process.env.LOCMEND_SUITE_TRACES && !has(/^--trace\b/)) {
    process.argv.splice(3, 0, '--trace=on');
    process.env[TRACE_IS_OURS] = '1';
  }
  process.env.PW_TEST_REPORTER ??= path.join(__dirname, 'playwright-test.cjs');
}

module.exports = Object.assign(Reporter, { install });
