// Uses the dashboard as a person would. dashboard.rs has given it a flaky test, a heal and a report to upload.
const { readFileSync } = require('node:fs');
const playwright = require('@playwright/test');

const expect = playwright.expect.configure({ timeout: 60_000 });
const [baseURL] = process.argv.slice(2);
const PATHS = ['/', '/heals', '/tests?scope=all', '/test?id=flips', '/quarantine', '/thresholds', '/spend'];

async function signIn(page) {
  await page.goto('/heals');
  for (const token of ['a guess', 'stand-in-service-token']) {
    await expect(page.getByLabel('LOCMEND_TOKEN')).toBeFocused();
    await page.keyboard.type(token);
    await page.keyboard.press('Enter');
    await expect(page.getByText(token === 'a guess' ? 'That is not the token' : 'All green')).toBeVisible();
  }
}

async function watchFailures(page) {
  const upload = (build) => page.request.post(`/api/reports?build=${build}`, {
    headers: { 'x-webhook-secret': 'stand-in-webhook-secret' },
    data: readFileSync('report.xml'),
  });
  await upload(11);
  await expect(page.getByRole('heading', { level: 3 })).toContainText('</pre><script>');
  await page.getByText('The error').press('Enter');
  await upload(12);
  await expect(page.getByRole('heading', { name: 'Build 12' })).toBeVisible();
  await expect(page.getByText('The error')).toBeFocused();
  await expect(page.locator('details pre')).toBeVisible();
  await page.getByRole('link', { name: '<img src=x' }).click();
  await expect(page.locator('main img, main script')).toHaveCount(0);
}

async function decide(page) {
  await page.goto('/quarantine');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await expect(page.getByRole('link', { name: 'Pull request' })).toBeVisible();

  await page.goto('/test?id=flips');
  await page.getByRole('button', { name: 'Turn healing off' }).click();
  await page.getByLabel('Least failure rate').fill('12.5');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByText('These come from the dashboard')).toBeVisible();
  await expect(page.getByRole('listitem')).toHaveText('shop.spec.ts › flipsTurn healing on');

  await page.goto('/heals');
  await expect(page.locator('.added')).toContainText("locator('#pay-button')");
}

async function lookAround(page) {
  await page.setViewportSize({ width: 360, height: 700 });
  const backgrounds = new Set();
  for (const [index, path] of PATHS.entries()) {
    await page.emulateMedia({ colorScheme: index % 2 ? 'dark' : 'light' });
    expect((await page.goto(path)).status(), path).toBe(200);
    const html = page.locator('html');
    expect(await html.evaluate((it) => it.scrollWidth - it.clientWidth), `${path} scrolls sideways`).toBe(0);
    backgrounds.add(await html.evaluate((it) => it.ownerDocument.defaultView.getComputedStyle(it.lastChild).backgroundColor));
  }
  expect(backgrounds.size).toBe(2);
}

(async () => {
  const browser = await playwright.chromium.launch({ executablePath: process.env.CHROMIUM });
  const page = await browser.newPage({ baseURL });
  const troubles = [];
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('console', (message) => /Content Security/i.test(message.text()) && troubles.push(message.text()));
  page.on('request', (request) => request.url().startsWith(baseURL) || troubles.push(request.url()));
  for (const part of [signIn, watchFailures, decide, lookAround]) await part(page);
  expect(troubles).toEqual([]);
  await browser.close();
})();
