import { expect } from '@wdio/globals';
import contactPage from '../pageobjects/contact.page.js';
import orderPage from '../pageobjects/order.page.js';

describe('customer service', () => {
  it('sends a message', async () => {
    await contactPage.open();
    await contactPage.send('ann@example.test', 'Where is my mug?');
    await expect(contactPage.status).toHaveText('We will reply to ann@example.test');
  });

  it('cancels an order', async () => {
    await orderPage.open();
    await orderPage.cancelOrderButton.click();
    await expect(orderPage.status).toHaveText('Cancelled');
  });
});
