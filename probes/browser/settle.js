// An expression: a function that tells whether the document has come to rest. Only a scouting run loads it.
// A page is at rest when it has stopped changing, has no request open, and has set no timer that the test would wait for.
(() => {
  const key = Symbol.for('locmend.settle');
  if (window[key]) return window[key];
  const QUIET_MS = 250;
  /** A timer that has been set so often is a clock or a poll, and never ends. */
  const REPEATS = 4;
  const [timers, timesSet] = [new Map(), new Map()];
  let [changed, changes] = [performance.now(), 0];
  const change = () => ([changed, changes] = [performance.now(), changes + 1]);
  new MutationObserver(change).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

  const wrap = (name, apply) => (window[name] = new Proxy(window[name], { apply }));
  wrap('setTimeout', (set, self, options) => {
    const [id, kind] = [Reflect.apply(set, self, options), `${options[1]} ${String(options[0]).slice(0, 200)}`];
    timesSet.set(kind, (timesSet.get(kind) ?? 0) + 1);
    if (timesSet.get(kind) < REPEATS) timers.set(id, performance.now() + (Number(options[1]) || 0));
    return id;
  });
  wrap('clearTimeout', (clear, self, options) => (timers.delete(options[0]), Reflect.apply(clear, self, options)));

  /** Gives a name for the state in which it rests, or an empty text. */
  const rest = (watch, patienceMs) => {
    const now = performance.now();
    const isDue = (time) => time > now - QUIET_MS && time < now + patienceMs;
    const isBusy =
      document.readyState !== 'complete' ||
      now - changed < QUIET_MS ||
      watch.calls.some((call) => !call.ended) ||
      [...timers.values()].some(isDue);
    return isBusy ? '' : `${watch.name}-${changes}`;
  };
  Object.defineProperty(window, key, { value: rest });
  return rest;
})()
