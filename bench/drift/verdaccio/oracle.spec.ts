import { expect, test, type Locator, type Page } from '@playwright/test';
import { Header } from '../pages/header.page';
import { LoginDialog } from '../pages/login.page';
import { PackagePage } from '../pages/package.page';
import { SetupDialog } from '../pages/setup.page';
import { Sidebar } from '../pages/sidebar.page';

/** `actual` matches one element, and that element is the reference or one of the listed alternatives. */
async function expectElement(actual: Locator, reference: Locator, ...alternatives: Locator[]) {
  await expect(reference, 'reference').toHaveCount(1, { timeout: 15_000 });
  await expect(actual, 'page object').toHaveCount(1, { timeout: 1000 });
  const element = await actual.elementHandle();
  const hits = [reference, ...alternatives].map((l) => l.evaluateAll((all, el) => all.includes(el!), element));
  expect(await Promise.all(hits), 'page object points at the reference').toContain(true);
}

/** `actual` matches the same `count` elements, in order, as the reference or one of the listed alternatives. */
async function expectList(actual: Locator, count: number, reference: Locator, ...alternatives: Locator[]) {
  await expect(reference, 'reference').toHaveCount(count, { timeout: 15_000 });
  await expect(actual, 'page object').toHaveCount(count, { timeout: 1000 });
  const elements = await actual.elementHandles();
  const hits = [reference, ...alternatives].map((l) => l.evaluateAll((all, els) => els.every((el, i) => el === all[i]), elements));
  expect(await Promise.all(hits), 'page object points at the reference').toContain(true);
}

/** A button, or the icon that fills it. */
const expectButton = (actual: Locator, button: Locator) => expectElement(actual, button, button.locator('svg'));

const section = (page: Page, title: string) => page.locator(`ul:has(> h6:text-is("${title}"))`);

async function openHome(page: Page) {
  await page.goto('/');
  await page.getByTestId('package-title').first().waitFor({ timeout: 30_000 });
}

async function openPackage(page: Page) {
  await page.goto('/-/web/detail/date-tools');
  await page.getByTestId('installList').waitFor({ timeout: 30_000 });
  return new Sidebar(page);
}

async function openLogin(page: Page) {
  await openHome(page);
  await page.getByTestId('header--button-login').click();
  return new LoginDialog(page);
}

async function expectRow(actual: Locator, row: Locator) {
  await expectElement(actual, row, row.locator('.MuiListItemText-root'), row.locator('.MuiListItemText-primary'));
}

async function expectChip(actual: Locator, page: Page, label: string) {
  const chip = page.locator('.MuiChip-root', { hasText: label });
  await expectElement(actual, chip, chip.locator('.MuiChip-label'));
}

test('vd-suggestions', async ({ page }) => {
  await openHome(page);
  await page.locator('#search-header-suggest').fill('money');
  await expectList(new Header(page).suggestions, 1, page.locator('#search-header-suggest-listbox > li'));
});

test('vd-phone-search', async ({ page }) => {
  await openHome(page);
  await page.setViewportSize({ width: 400, height: 800 });
  await expectButton(new Header(page).phoneSearchButton, page.locator('header button:has([data-testid="SearchIcon"])'));
});

test('vd-setup-button', async ({ page }) => {
  await openHome(page);
  await expectButton(new Header(page).infoButton, page.locator('#header--button-settings'));
});

test('vd-login-button', async ({ page }) => {
  await openHome(page);
  await expectElement(new Header(page).loginButton, page.getByTestId('header--button-login'));
});

test('vd-greeting', async ({ page }) => {
  await openLogin(page);
  await page.locator('#login--dialog-username').fill('dana');
  await page.locator('#login--dialog-password').fill('dana-test');
  await page.locator('#login--dialog-button-submit').click();
  await page.locator('#header--button-account').click({ timeout: 15_000 });
  const label = page.getByTestId('greetings-label');
  await expectElement(new Header(page).greeting, label.locator('..'), label);
});

test('vd-username', async ({ page }) => {
  const login = await openLogin(page);
  await expectElement(login.username, page.locator('#login--dialog-username'));
});

test('vd-submit', async ({ page }) => {
  const login = await openLogin(page);
  await expectElement(login.submit, page.locator('#login--dialog-button-submit'));
});

test('vd-yarn-tab', async ({ page }) => {
  await openHome(page);
  await page.locator('#header--button-settings').click();
  const summary = page.locator('#panel2a-header');
  await expectElement(new SetupDialog(page).yarnTab, summary, summary.locator('p'));
});

test('vd-history', async ({ page }) => {
  await openPackage(page);
  await page.locator('#versions-tab').click();
  await expectList(new PackagePage(page).history, 3, page.locator('li[data-testid^="version-"]'));
});

test('vd-name', async ({ page }) => {
  const sidebar = await openPackage(page);
  const heading = page.locator('.detail-info > h6');
  await expectElement(sidebar.name, heading.locator('> div').first(), heading);
});

test('vd-homepage', async ({ page }) => {
  const sidebar = await openPackage(page);
  await expectElement(sidebar.homepage, page.locator('a:has([data-testid="HomeIcon"])'));
});

test('vd-issues', async ({ page }) => {
  const sidebar = await openPackage(page);
  await expectElement(sidebar.issues, page.locator('a:has([data-testid="BugReportIcon"])'));
});

test('vd-download', async ({ page }) => {
  const sidebar = await openPackage(page);
  await expectButton(sidebar.download, page.getByTestId('download-tarball-btn'));
});

test('vd-copy-yarn', async ({ page }) => {
  const sidebar = await openPackage(page);
  await expectButton(sidebar.copyYarn, page.getByTestId('installListItem-yarn').locator('button'));
});

test('vd-node-version', async ({ page }) => {
  const sidebar = await openPackage(page);
  await expectRow(sidebar.nodeVersion, section(page, 'NODE JS').locator('li'));
});

test('vd-size', async ({ page }) => {
  const sidebar = await openPackage(page);
  await expectChip(sidebar.size, page, 'Size');
});

test('vd-license', async ({ page }) => {
  const sidebar = await openPackage(page);
  await expectChip(sidebar.license, page, 'License');
});

test('vd-author', async ({ page }) => {
  const sidebar = await openPackage(page);
  await expectRow(sidebar.author, section(page, 'Author').locator('li'));
});

test('vd-more-contributors', async ({ page }) => {
  const sidebar = await openPackage(page);
  await expectButton(sidebar.moreContributors, page.locator('button:has([data-testid="AddIcon"])'));
});
