import { expect, test } from '@playwright/test';
import { ClubPage } from '../pages/club.page';

test('shows the points', async ({ page }) => {
  const club = new ClubPage(page);
  await club.open();
  await expect(club.points).toHaveText('120 points');
});

test('lists the orders', async ({ page }) => {
  const club = new ClubPage(page);
  await club.open('/orders');
  await expect(club.orders).toHaveText(['$12.00', '$6.50']);
});

test('checks the stock', async ({ page }) => {
  const club = new ClubPage(page);
  await club.open('/stock');
  await club.checkStock.click();
  await expect(club.status).toHaveText('3 in stock', { timeout: 1500 });
});

test('shows the delivery', async ({ page }) => {
  const club = new ClubPage(page);
  await club.open('/delivery');
  await expect(club.delivery).toHaveText('2 days by Post');
});

// It sleeps rather than waits, as fragile tests do.
test('counts the orders after a moment', async ({ page }) => {
  const club = new ClubPage(page);
  await club.open('/orders');
  await page.waitForTimeout(1200);
  expect(await club.orders.count()).toBe(2);
});
