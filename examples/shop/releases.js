// What differs between the shop's releases. Each entry of v1 breaks at most one test of each suite.
const v1 = {
  payTestId: 'submit-payment',
  emailId: 'email',
  checkoutIsButton: false,
  couponId: 'coupon',
  removeClass: 'remove',
  addMugTestId: 'add-mug',
  usernameId: 'username',
  orderCanBeCancelled: true,
  recommendationsAreDown: false,
};

const redesign = {
  payTestId: 'submit-payment-button',
  emailId: 'contact-email',
  checkoutIsButton: true,
  // A removal, which no locator can mend. Only the WebDriver suites visit that page.
  orderCanBeCancelled: false,
};

// Three locators to heal, and a real bug whose test fails with the same "not found".
const v2 = { ...v1, ...redesign, recommendationsAreDown: true };

// Seven locators to heal: two more than one batch takes.
const v3 = {
  ...v1,
  ...redesign,
  couponId: 'coupon-code',
  removeClass: 'remove-item',
  addMugTestId: 'add-mug-to-cart',
  usernameId: 'login-username',
};

// Each of these changes only the members' pages or their API, which examples/club tests.
const club = {
  // The API renames and retypes fields, and the pages have not followed.
  contract: { api: 'new' },
  // They have followed, which leaves behind the mocks and the tests that read the API.
  mocks: { api: 'new', pages: 'new' },
  slow: { delayMs: 2400 },
  bugs: { bugs: true },
  outage: { gatewayIsDown: true },
  restyled: { restyled: true },
  tangled: { api: 'new', pages: 'new', restyled: true, delayMs: 2400 },
};

const ofClub = Object.entries(club).map(([name, changes]) => [name, { ...v1, ...changes }]);

module.exports = { releases: { v1, v2, v3, ...Object.fromEntries(ofClub) } };
