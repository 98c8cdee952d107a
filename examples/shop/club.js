// The members' pages, which render what the API answers, and that API.
const { layout } = require('./layout');

const answers = ({ api, bugs }) => {
  const isNew = api === 'new';
  const order = (id, total) => ({ id, [isNew ? 'amount' : 'total']: total, status: 'shipped' });
  return {
    '/api/member': { name: 'Robin', [isNew ? 'bonusPoints' : 'points']: 120, tier: 'Silver' },
    '/api/orders': { orders: [order(1, bugs ? 14 : 12), order(2, 6.5)] },
    '/api/stock': { item: 'Mug', count: isNew ? '3' : 3 },
    // With the bugs comes a rename that the page follows, and that is not to blame for the wrong number.
    '/api/delivery': { days: bugs ? 9 : 2, [bugs ? 'courier' : 'carrier']: 'Post', ...(isNew && { slot: { from: '9:00' } }) },
  };
};

const load = (path, render) => `
    const show = (selector, text) => { document.querySelector(selector).textContent = text; };
    const load = () => fetch('${path}').then((reply) => (reply.ok ? reply.json() : null)).then((data) => {
      if (data) { ${render} }
    });`;

const pages = ({ pages: version, bugs, restyled }) => {
  const isNew = version === 'new';
  const id = (name) => (restyled ? `club-${name}` : name);
  const card = (label, name) => `<section class="card"><h2>${label}</h2><p id="${id(name)}"></p></section>`;
  const member = `show('#${id('points')}', data.${isNew ? 'bonusPoints' : 'points'} + ' points'); show('#tier', data.tier);`;
  const orders = `document.querySelector('#${id('orders')}').innerHTML = data.orders
        .map((order) => '<li>$' + order.${isNew ? 'amount' : 'total'}.toFixed(2) + '</li>').join('');`;
  const stock = `say(data.count${isNew ? '' : '.toFixed()'} + ' in stock');`;
  const delivery = `${isNew ? "show('#slot', 'From ' + data.slot.from);" : ''}
      show('#${id('delivery')}', data.days + ' days by ' + data.${bugs ? 'courier' : 'carrier'});`;
  return {
    '/club': layout('Tea club', `${card('Points', 'points')}<p id="tier"></p>`, `${load('/api/member', member)} load();`),
    '/club/orders': layout('Past orders', `<ul class="card" id="${id('orders')}"></ul>`, `${load('/api/orders', orders)} load();`),
    '/club/stock': layout('Stock', `<button class="btn" id="${id('check')}">Check stock</button>`, `${load('/api/stock', stock)}
    document.querySelector('button').onclick = () => ${bugs ? 'window.analytics.track().then(load)' : 'load()'};`),
    '/club/delivery': layout('Delivery', `${card('Next delivery', 'delivery')}<p id="slot"></p>`, `${load('/api/delivery', delivery)} load();`),
  };
};

module.exports = { answers, pages };
