import { expect, test } from '@playwright/test';
import { PaymentsPage } from '../pages/payments.page';

test('pays by card', async ({ page }) => {
  const payments = new PaymentsPage(page);
  await payments.open();
  await payments.payByCard('4242 4242 4242 4242');
  await expect(payments.status).toHaveText('Payment received');
});

test('applies a coupon', async ({ page }) => {
  const payments = new PaymentsPage(page);
  await payments.open();
  await payments.applyCoupon('TEA10');
  await expect(payments.status).toHaveText('10% off');
});
