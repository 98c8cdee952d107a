import { expect, test } from '@playwright/test';
import { ClubPage } from '../pages/club.page';

interface Member {
  name: string;
  points: number;
}

test('answers with the orders', async ({ request }) => {
  const body = (await (await request.get('/api/orders')).json()) as { orders: { id: number; total: number }[] };
  expect(body.orders.map((order) => order.total)).toEqual([12, 6.5]);
});

test('answers with the stock', async ({ request }) => {
  const stock = (await (await request.get('/api/stock')).json()) as { count: number };
  expect(stock.count).toBe(3);
});

test('agrees with the page on the points', async ({ page, request }) => {
  const member = (await (await request.get('/api/member')).json()) as Member;
  expect(member.points).toBe(120);
  const club = new ClubPage(page);
  await club.open();
  await page.waitForTimeout(1200);
  expect(await club.points.textContent()).toBe('120 points');
});
