// In a scouting run: at a miss, hands the live page to locmend, and gives back the selector that its judge approved.
// It speaks Playwright's protocol, so it serves the test runner and the driver of Java and Python alike.
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: pause } = require('node:timers/promises');
const { wantsScreenshots } = require('./capture.cjs');

const folder = process.env.LOCMEND_SCOUT_DIR;
const script = (name) => `(\n${fs.readFileSync(path.join(__dirname, '../browser', name), 'utf8')}\n)`;
const [WATCH, SETTLE, LOOK] = ['watch.js', 'settle.js', 'look.js'].map(script);
const POLL_MS = 50;
/** For a call that does not wait, or has no limit. */
const USUAL_PATIENCE_MS = 5000;
/** What a call that is not helped keeps of its time, to fail in its own words. */
const LAST_CHANCE_MS = 1000;
const ANSWER_MS = 120_000;
const MOST_ASKED = 4;
let asked = 0;

/** src/suite/capture/scouting.rs reads the question and writes the answer. @returns {Promise<object>} */
async function ask(question) {
  const place = path.join(folder, `${process.pid}-${asked++}`);
  fs.writeFileSync(place, JSON.stringify(question));
  fs.renameSync(place, `${place}.ask`);
  for (const end = Date.now() + ANSWER_MS; Date.now() < end; await pause(10)) {
    if (fs.existsSync(`${place}.answer`)) return JSON.parse(fs.readFileSync(`${place}.answer`, 'utf8'));
  }
  return {};
}

/**
 * @param {(method: string, params: object) => Promise<any>} send Calls the frame, unseen by the trace.
 * @param {{method: string, params: object, timeout?: number}} call What the test is about to do.
 * @param {object} about Which test it is, and what it has done.
 * @param {() => Promise<unknown>} photograph Saves the page's picture in the attempt's folder.
 * @returns {Promise<{selector?: string, isTrial?: boolean, timeout?: number}>} What to change in the call.
 */
async function scout(send, { method, params, timeout }, about, photograph) {
  const isStrict = params.strict || (method === 'expect' && !/array|count/.test(params.expression));
  const count = async () => (await send('queryCount', { selector: params.selector })).value;
  const misses = (matches) => matches === 0 || (matches > 1 && isStrict);
  const evaluate = async (expression) =>
    (await send('evaluateExpression', { expression, isFunction: false, arg: { value: { v: 'undefined' }, handles: [] } })).value.s;

  let matches = await count();
  if (!misses(matches)) return {};
  const { expression, isNot, state, expectedNumber } = params;
  const call = { method, params: { selector: params.selector, expression, isNot, state, expectedNumber } };
  const { waitMs } = await ask({ ...about, call, matches });
  if (waitMs === undefined) return {};

  let [end, seen, tries] = [Date.now() + (timeout ? timeout - LAST_CHANCE_MS : USUAL_PATIENCE_MS), '', 0];
  for (const earliest = Date.now() + waitMs; misses(matches); matches = await count().catch(() => 0)) {
    const left = end - Date.now();
    // A page that is being left answers nothing.
    const rest = await evaluate(`${SETTLE}(${WATCH}, ${left + LAST_CHANCE_MS})`).catch(() => '');
    const isNews = left <= 0 ? !rest || rest !== seen : rest && rest !== seen && Date.now() >= earliest && tries < MOST_ASKED;
    if (isNews) {
      const started = Date.now();
      const look = await evaluate(`${LOOK}(${WATCH}, Math.random(), []).description`);
      if (wantsScreenshots) await photograph().catch(() => {});
      const answer = await ask({ ...about, call, matches, look });
      if (answer.selector && misses(await count())) return answer;
      [end, seen, tries] = [end + Date.now() - started, rest, tries + 1];
    }
    // A call that matches too much, or does not wait, has nothing to wait for.
    if (left <= 0 || (seen && (matches > 1 || !timeout))) return timeout ? { timeout: Math.min(timeout, LAST_CHANCE_MS) } : {};
    await pause(POLL_MS);
  }
  return {};
}

module.exports = { scout, initScript: { source: `${WATCH};${SETTLE};` } };
