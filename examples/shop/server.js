// Serves one release of a made-up shop. It needs no install and keeps no state.
const http = require('node:http');
const club = require('./club');
const { renderPages } = require('./pages');
const { releases } = require('./releases');

const [name, port] = process.argv.slice(2);
if (!Object.hasOwn(releases, name) || !/^\d+$/.test(port) || Number(port) > 65535) {
  console.error(`usage: node server.js ${Object.keys(releases).join('|')} PORT   (0 picks a free port)`);
  process.exit(2);
}

const release = releases[name];
const pages = { ...renderPages(release), ...club.pages(release) };
const answers = club.answers(release);

function answer(path) {
  const json = (status, body) => ({ status, type: 'application/json', body: JSON.stringify(body) });
  if (release.gatewayIsDown) return { status: 502, type: 'text/html', body: '<h1>Bad gateway</h1>' };
  if (release.bugs && path === '/api/member') return json(500, { error: 'no such column: tier' });
  if (Object.hasOwn(answers, path)) return { ...json(200, answers[path]), delayMs: release.delayMs };
  if (path === '/api/recommendations') {
    return release.recommendationsAreDown ? json(500, { error: 'database down' }) : json(200, ['Teapot']);
  }
  if (Object.hasOwn(pages, path)) return { status: 200, type: 'text/html; charset=utf-8', body: pages[path] };
  return json(404, { error: 'not found' });
}

const server = http.createServer((request, response) => {
  const { status, type, body, delayMs } = answer(request.url.split('?')[0]);
  setTimeout(() => response.writeHead(status, { 'content-type': type }).end(body), delayMs ?? 0);
});
server.listen(Number(port), '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
