// Keeps a page that is marked live up to date, without closing what is open or moving the focus.
const PAUSE_MS = 2000;
const OVERDUE_MS = 3000;
const GIVE_UP_MS = 60_000;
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

function tell(word, className) {
  if (light.textContent !== word) Object.assign(light, { textContent: word, className });
}

// Gives whether the page now shows what the service has.
async function refresh() {
  const answer = await fetch(location.href, { headers: { accept: 'text/html' }, signal: AbortSignal.timeout(GIVE_UP_MS) });
  if (answer.redirected) location.assign(answer.url);
  const fresh = new DOMParser().parseFromString(await answer.text(), 'text/html').querySelector('main[data-live]');
  if (!fresh) throw new Error(`the service answered ${answer.status}`);
  if (fresh.innerHTML === shown) return true;
  // An update would take away the text that someone is about to copy.
  if (!getSelection().isCollapsed) return false;
  shown = fresh.innerHTML;
  replaceWith(fresh);
  return true;
}

async function keepLive() {
  const overdue = setTimeout(tell, OVERDUE_MS, 'Not answering', 'bad');
  try {
    if (!document.hidden && (await refresh()) && !document.hidden) tell('Live', 'good');
    else tell('Paused', 'doubtful');
  } catch {
    tell('Offline', 'bad');
  }
  clearTimeout(overdue);
  setTimeout(keepLive, PAUSE_MS);
}

if (main) {
  document.addEventListener('visibilitychange', () => document.hidden && tell('Paused', 'doubtful'));
  keepLive();
}
