// Keeps a page that is marked live up to date, without closing what is open or moving the focus.
const PAUSE_MS = 2000;
const FOCUSABLE = 'a, button, summary, input, select';
const main = document.querySelector('main[data-live]');
const light = document.querySelector('#live');
let shown = main?.innerHTML;

function replaceWith(fresh) {
  const open = [...main.querySelectorAll('details[open][id]')].map((details) => details.id);
  const focused = main.contains(document.activeElement) ? document.activeElement : null;
  const holder = focused?.closest('[id]');
  const place = holder && [...holder.querySelectorAll(FOCUSABLE)].indexOf(focused);
  main.replaceChildren(...fresh.childNodes);
  for (const id of open) document.getElementById(id)?.setAttribute('open', '');
  if (holder) document.getElementById(holder.id)?.querySelectorAll(FOCUSABLE)[place]?.focus({ preventScroll: true });
}

async function refresh() {
  const answer = await fetch(location.href, { headers: { accept: 'text/html' } });
  if (answer.redirected) return location.assign(answer.url);
  const fresh = new DOMParser().parseFromString(await answer.text(), 'text/html').querySelector('main[data-live]');
  if (!fresh) throw new Error(`the service answered ${answer.status}`);
  if (fresh.innerHTML === shown || !getSelection().isCollapsed) return;
  shown = fresh.innerHTML;
  replaceWith(fresh);
}

async function keepLive() {
  const isLive = document.hidden || (await refresh().then(() => true, () => false));
  const word = isLive ? 'Live' : 'Offline';
  if (light.textContent !== word) Object.assign(light, { textContent: word, className: isLive ? 'good' : 'bad' });
  setTimeout(keepLive, PAUSE_MS);
}

if (main) keepLive();
