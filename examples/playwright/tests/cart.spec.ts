import { expect, test } from '@playwright/test';
import { CartPage } from '../pages/cart.page';

test('removes an item', async ({ page }) => {
  const cart = new CartPage(page);
  await cart.open();
  await cart.removeItem();
  await expect(cart.status).toHaveText('Your cart is empty');
});

test('goes to checkout', async ({ page }) => {
  const cart = new CartPage(page);
  await cart.open();
  await cart.checkOut();
  await expect(cart.heading).toHaveText('Payment');
});
