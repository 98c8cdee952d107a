// An expression: what the probe remembers about one document, on a property that no page script lists.
// It only listens, so the page behaves as it would unwatched.
(() => {
  const key = Symbol.for('locmend');
  if (window[key]) return window[key];
  const watch = { name: Math.random().toString(36).slice(2), pages: 0, errors: [], loads: [] };
  const keep = (list, item) => list.length < 500 && list.push(item);
  const threw = (message) => keep(watch.errors, [performance.timeOrigin + performance.now(), String(message)]);
  addEventListener('error', (event) => event.message && threw(event.error?.message ?? event.message));
  addEventListener('unhandledrejection', (event) => threw(event.reason?.message ?? event.reason));
  const loaded = (entries) => entries.forEach((entry) => keep(watch.loads, entry));
  const observer = new PerformanceObserver((list) => loaded(list.getEntries()));
  observer.observe({ type: 'resource', buffered: true });
  watch.flush = () => loaded(observer.takeRecords());
  Object.defineProperty(window, key, { value: watch });
  return watch;
})()
