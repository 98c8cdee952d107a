import { expect } from '@wdio/globals';
import cartPage from '../pageobjects/cart.page.js';
import paymentPage from '../pageobjects/payment.page.js';
import recommendationsPage from '../pageobjects/recommendations.page.js';

describe('shopping', () => {
  it('adds a recommendation', async () => {
    await recommendationsPage.open();
    await recommendationsPage.addRecommendation();
    await expect(recommendationsPage.status).toHaveText('Teapot added');
  });

  describe('in the cart', () => {
    beforeEach(() => cartPage.open());

    it('removes an item', async () => {
      await cartPage.removeButton.click();
      await expect(cartPage.status).toHaveText('Your cart is empty');
    });

    it('checks out', async () => {
      await cartPage.checkout.click();
      await expect(paymentPage.heading).toHaveText('Payment');
    });
  });

  it('pays by card', async () => {
    await paymentPage.open();
    await paymentPage.payByCard('4242424242424242');
    await expect(paymentPage.status).toHaveText('Payment received');
  });
});
