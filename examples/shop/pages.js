// The shop's pages, as a given release renders them.
const { layout } = require('./layout');

const catalog = ({ addMugTestId }) => layout('Catalog', `
    <section class="card row">
      <div><h2>Mug</h2>$12.00</div>
      <button class="btn primary" data-testid="${addMugTestId}" onclick="say('Mug added')">Add to cart</button>
    </section>
    <section class="card row">
      <div><h2>Green tea</h2>$6.50</div>
      <button class="btn primary" data-testid="add-tea" onclick="say('Green tea added')">Add to cart</button>
    </section>`);

const cart = ({ removeClass, checkoutIsButton }) => layout('Your cart', `
    <section class="card row">
      <div><h2>Mug</h2>$12.00</div>
      <button class="btn ${removeClass}" onclick="this.parentElement.remove(); say('Your cart is empty')">Remove</button>
    </section>
    <a class="btn" href="/">Keep shopping</a>
    ${checkoutIsButton
      ? `<button class="btn primary" onclick="location.href = '/payment'">Checkout</button>`
      : '<a class="btn primary" href="/payment">Checkout</a>'}`);

const payment = ({ couponId, payTestId }) => layout('Payment', `
    <form class="card" onsubmit="event.preventDefault(); say(this.code.value === 'TEA10' ? '10% off' : 'Unknown coupon')">
      <label>Coupon <input id="${couponId}" name="code"></label>
      <button class="btn" data-testid="apply-discount">Apply</button>
    </form>
    <form class="card" onsubmit="event.preventDefault(); say('Payment received')">
      <label>Card number <input id="card-number" name="card" inputmode="numeric" required></label>
      <button class="btn primary" data-testid="${payTestId}">Pay now</button>
      <button class="btn" type="button" data-testid="save-for-later" onclick="say('Saved for later')">Save for later</button>
    </form>`);

const login = ({ usernameId }) => layout('Sign in', `
    <form class="card" onsubmit="event.preventDefault(); say('Signed in as ' + this.user.value)">
      <label>Username <input id="${usernameId}" name="user" required></label>
      <label>Password <input id="password" name="password" type="password" required></label>
      <button class="btn primary">Sign in</button>
    </form>`);

const contact = ({ emailId }) => layout('Contact us', `
    <form class="card" onsubmit="event.preventDefault(); say('We will reply to ' + this.email.value)">
      <label>Email <input id="${emailId}" name="email" type="email" required></label>
      <label>Message <textarea id="message" name="message" required></textarea></label>
      <button class="btn primary">Send</button>
    </form>`);

// Both buttons answer alike, so a test that clicks the wrong one still passes.
const cancelButton = (what) =>
  `<button class="btn" id="cancel-${what}" onclick="say('Cancelled')">Cancel ${what}</button>`;

const order = ({ orderCanBeCancelled }) => layout('Your order', `
    <section class="card">
      <h2>Green tea, every month</h2>
      ${orderCanBeCancelled ? cancelButton('order') : ''}
      ${cancelButton('subscription')}
    </section>`);

const recommendations = () => layout('Picked for you', `
    <section class="card" id="picks"><h2>Goes well with your mug</h2></section>`, `
    fetch('/api/recommendations').then((reply) => (reply.ok ? reply.json() : [])).then((names) => {
      for (const name of names) {
        const button = Object.assign(document.createElement('button'), { className: 'btn', textContent: name });
        button.dataset.testid = 'recommendation';
        button.onclick = () => say(name + ' added');
        document.querySelector('#picks').append(button);
      }
    });`);

const renderPages = (release) => ({
  '/': catalog(release),
  '/cart': cart(release),
  '/payment': payment(release),
  '/login': login(release),
  '/contact': contact(release),
  '/order': order(release),
  '/recommendations': recommendations(),
});

module.exports = { renderPages };
