// An expression: a function that describes the current document and the elements that a lookup hits in it.
// `search` is a WebDriver lookup ({using, value}) or the elements themselves. src/web/recording/webdriver/ reads the result.
(watch, test, search, within) => {
  const MAX_NODES = 200_000;
  const MAX_VALUE = 2_000;
  const SHADOW_ROOT = '#shadow-root';
  const DOCUMENT = '#document';
  const TOP = { isDisplayed: true, isVisible: true, isInName: false };
  // Generated content is slow to ask for, and matters only where it can be part of a name.
  const NAMING = 'a, button, caption, h1, h2, h3, h4, h5, h6, label, legend, summary, tr, [role]';

  const lookUp = ({ using, value }) => {
    const scope = within ?? document;
    if (using === 'xpath') {
      const found = document.evaluate(value, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
    }
    if (!using.endsWith('link text')) return [...scope.querySelectorAll(value)];
    const fits = (text) => (using === 'link text' ? text === value : text.includes(value));
    return [...scope.querySelectorAll('a')].filter((link) => fits(link.innerText.trim()));
  };

  const attributesOf = (element) => {
    const state = { input: 'checked', option: 'selected' }[element.localName];
    const written = [...element.attributes].filter(({ name }) => name !== state);
    const pairs = written.map(({ name, value }) => [name, value.slice(0, MAX_VALUE)]);
    return element[state] === true ? [...pairs, [state, '']] : pairs;
  };

  const generated = (element, pseudo) => {
    const { content, display, visibility } = getComputedStyle(element, pseudo);
    const isDrawn = content && !['none', 'normal'].includes(content) && display !== 'none' && visibility !== 'hidden';
    return isDrawn ? [content.slice(0, MAX_VALUE), display] : undefined;
  };

  // What is undefined is left out of the JSON.
  const drawn = (element, { display, visibility }, above) => {
    if (display === 'none') return { display };
    const { width, height } = element.getBoundingClientRect();
    const text = element.localName === 'a' ? element.innerText : undefined;
    const isField = ['input', 'textarea'].includes(element.localName) && !['checkbox', 'radio', 'password'].includes(element.type);
    return {
      display,
      visible: (visibility === 'visible') === above.isVisible && !element.assignedSlot ? undefined : visibility === 'visible',
      flat: display === 'contents' || (width > 0 && height > 0) ? undefined : true,
      before: above.isInName ? generated(element, '::before') : undefined,
      after: above.isInName ? generated(element, '::after') : undefined,
      value: isField && element.value !== element.defaultValue ? element.value.slice(0, MAX_VALUE) : undefined,
      text: text?.trim() && text.trim() !== element.textContent.trim() ? text.slice(0, MAX_VALUE) : undefined,
    };
  };

  const hits = new Set(Array.isArray(search) ? search : lookUp(search));
  const targets = [];
  // A flat list of [parent, text] and [parent, tag, attributes, how it is drawn], since pages nest deeper than JSON may.
  const nodes = [];
  const pending = [[document.documentElement, 0, TOP]];
  while (pending.length > 0 && nodes.length < MAX_NODES) {
    const [node, parent, above] = pending.pop();
    let own = node?.nodeType === Node.DOCUMENT_NODE ? TOP : above;
    if (node?.nodeType === Node.TEXT_NODE) {
      nodes.push([parent, node.data]);
      continue;
    } else if (node?.nodeType === Node.ELEMENT_NODE) {
      const style = above.isDisplayed ? getComputedStyle(node) : null;
      const isInName = above.isInName || Boolean(style && (node.assignedSlot || node.matches(NAMING)));
      nodes.push([parent, node.localName, attributesOf(node), style ? drawn(node, style, { ...above, isInName }) : {}]);
      own = { isDisplayed: Boolean(style) && style.display !== 'none', isVisible: style?.visibility === 'visible', isInName };
      if (hits.has(node)) targets.push(nodes.length);
      if (['script', 'style'].includes(node.localName)) continue;
    } else if (node?.nodeType === Node.DOCUMENT_NODE || node?.nodeType === Node.DOCUMENT_FRAGMENT_NODE) {
      nodes.push([parent, node.nodeType === Node.DOCUMENT_NODE ? DOCUMENT : SHADOW_ROOT, [], {}]);
    } else {
      continue;
    }
    const inner = node.shadowRoot ?? (['iframe', 'frame'].includes(node.localName) ? node.contentDocument : null);
    const children = inner ? [inner, ...node.childNodes] : node.childNodes;
    for (let index = children.length - 1; index >= 0; index--) {
      pending.push([children[index], nodes.length, own]);
    }
  }

  // A page that this test has been given already is only named, which saves most of the time.
  const text = JSON.stringify([location.href, nodes]);
  const isFirstLook = watch.test !== test;
  const isNew = isFirstLook || watch.text !== text;
  watch.flush();
  // On a page that tests share, what an earlier one left is not this one's.
  if (isFirstLook && watch.test) Object.assign(watch, { loads: [], errors: [], calls: [] });
  Object.assign(watch, { test, text, pages: watch.pages + (isNew ? 1 : 0) });
  const loads = [...(isFirstLook ? performance.getEntriesByType('navigation') : []), ...watch.loads.splice(0)];
  const { calls } = watch;
  watch.calls = calls.filter((call) => !call.ended);
  const description = JSON.stringify({
    time: performance.timeOrigin + performance.now(),
    url: location.href,
    isTop: window === window.top,
    page: `${watch.name}-${watch.pages}`,
    nodes: isNew ? nodes : null,
    targets,
    loads: loads.map((it) => [performance.timeOrigin + it.startTime, it.initiatorType, it.name, it.responseStatus ?? 0]),
    calls,
    errors: watch.errors.splice(0),
    cookies: isFirstLook && location.protocol.startsWith('http') && origin !== 'null' ? document.cookie : '',
  });
  // Half of a surrogate pair is not valid in other parsers' JSON.
  return { hits: hits.size, description: description.replace(/(?<!\\)((?:\\\\)*)\\ud[89a-f]\w\w/g, '$1?') };
}
