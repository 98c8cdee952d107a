// An expression: what the probe remembers about one document, on a property that no page script lists.
// It listens, and wraps fetch and XMLHttpRequest to read their answers, which reach the page unchanged.
(() => {
  const key = Symbol.for('locmend');
  if (window[key]) return window[key];
  const watch = { name: Math.random().toString(36).slice(2), pages: 0, errors: [], loads: [], calls: [] };
  const keep = (list, item) => list.length < 500 && list.push(item);
  const now = () => performance.timeOrigin + performance.now();
  const threw = (message) => keep(watch.errors, [now(), String(message)]);
  addEventListener('error', (event) => event.message && threw(event.error?.message ?? event.message));
  addEventListener('unhandledrejection', (event) => threw(event.reason?.message ?? event.reason));
  const loaded = (entries) => entries.forEach((entry) => keep(watch.loads, entry));
  const observer = new PerformanceObserver((list) => loaded(list.getEntries()));
  observer.observe({ type: 'resource', buffered: true });
  watch.flush = () => loaded(observer.takeRecords());

  const MAX_BODY = 200_000;
  /** Gives the function that notes the answer. */
  const called = (address) => {
    const link = Object.assign(document.createElementNS('http://www.w3.org/1999/xhtml', 'a'), { href: address });
    const call = { url: link.href.slice(0, 2000), started: now(), status: -1 };
    keep(watch.calls, call);
    return (status, body = '') => Object.assign(call, { status, ended: now(), body: body.length > MAX_BODY ? '' : body });
  };
  const wrap = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));
  wrap(window, 'fetch', (fetch, self, options) => {
    const answered = called(options[0]?.url ?? options[0]);
    const read = (response) => {
      answered(response.status);
      const isJson = /[/+]json\b/.test(response.headers.get('content-type'));
      if (isJson) response.clone().text().then((body) => answered(response.status, body), () => {});
      return response;
    };
    return Reflect.apply(fetch, self, options).then(read, (cause) => (answered(-1), Promise.reject(cause)));
  });
  wrap(XMLHttpRequest.prototype, 'open', (open, request, options) => {
    const answered = called(options[1]);
    const body = () => (request.responseType === 'json' ? JSON.stringify(request.response) : request.response);
    request.addEventListener('loadend', () => answered(request.status, typeof body() === 'string' ? body() : ''), { once: true });
    return Reflect.apply(open, request, options);
  });
  Object.defineProperty(window, key, { value: watch });
  return watch;
})()
