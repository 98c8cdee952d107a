import { expect, test } from '@playwright/test';
import { ClubPage } from '../pages/club.page';

test('shows a gold member', async ({ page }) => {
  await page.route('**/api/member', (route) => route.fulfill({ json: { name: 'Sam', points: 9000, tier: 'Gold' } }));
  const club = new ClubPage(page);
  await club.open();
  await expect(club.points).toHaveText('9000 points');
});

test('lists an open order', async ({ page }) => {
  await page.route('**/api/orders', (route) => route.fulfill({ path: 'fixtures/orders.json' }));
  const club = new ClubPage(page);
  await club.open('/orders');
  await expect(club.orders).toHaveText(['$30.00']);
});

test('shows a slow delivery', async ({ page }) => {
  const body = '{"days": 30, "carrier": "Ship"}';
  await page.route('**/api/delivery', (route) => route.fulfill({ contentType: 'application/json', body }));
  const club = new ClubPage(page);
  await club.open('/delivery');
  await expect(club.delivery).toContainText('30 days');
});
