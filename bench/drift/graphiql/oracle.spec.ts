import { expect, test, type Locator, type Page } from '@playwright/test';
import { ConsolePage } from '../pages/console.page';
import { DocsPanel } from '../pages/docs.page';
import { HistoryPanel } from '../pages/history.page';
import { RequestDrawer } from '../pages/request.page';
import { TabStrip } from '../pages/tabs.page';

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

const run = (page: Page) => page.locator('.graphiql-execute-button').click();
const docsButton = (page: Page) => page.locator('.graphiql-sidebar [data-index="0"]');
const historyButton = (page: Page) => page.locator('.graphiql-sidebar [data-index="1"]');
const drawerTab = (page: Page, name: string) => page.locator(`.graphiql-editor-tools [data-name="${name}"]`);

/** A button, or the icon that fills it. */
const expectButton = (actual: Locator, button: Locator) => expectElement(actual, button, button.locator('svg'));

async function write(page: Page, query: string) {
  await page.locator('.graphiql-query-editor .CodeMirror').click();
  await page.keyboard.press('ControlOrMeta+A');
  await page.keyboard.insertText(query);
  await page.waitForTimeout(500);
}

async function browse(page: Page, type: string) {
  await page.locator('.graphiql-doc-explorer-type-name').getByText(type, { exact: true }).first().click();
  await expect(page.locator('.graphiql-doc-explorer-title')).toHaveText(type);
}

test.beforeEach(async ({ page }) => {
  await page.goto('/');
  await page.locator('.graphiql-query-editor').getByText('books').waitFor({ timeout: 30_000 });
});

test('gq-logo', async ({ page }) => {
  const logo = page.locator('.graphiql-logo');
  await expectElement(new ConsolePage(page).logo, logo, logo.locator('a'));
});

test('gq-run', async ({ page }) => {
  const button = page.locator('.graphiql-execute-button');
  await expectButton(new ConsolePage(page).runButton, button);
  await write(page, 'query Titles { books { title } } query Me { reader }');
  await expectButton(new ConsolePage(page).runButton, button);
});

test('gq-merge', async ({ page }) => {
  await expectButton(new ConsolePage(page).mergeButton, page.locator('button[aria-label^="Merge fragments"]'));
});

test('gq-reload-schema', async ({ page }) => {
  await expectButton(new ConsolePage(page).reloadSchemaButton, page.locator('button[aria-label^="Re-fetch"]'));
});

test('gq-operation', async ({ page }) => {
  await write(page, 'query Titles { books { title } } query Authors { books { author { name } } }');
  await run(page);
  for (const name of ['Titles', 'Authors']) {
    await expectElement(new ConsolePage(page).operation(name), page.locator('.graphiql-dropdown-item', { hasText: name }));
  }
});

test('gq-variables-tab', async ({ page }) => {
  await expectElement(new RequestDrawer(page).variablesTab, drawerTab(page, 'variables'));
});

test('gq-headers-tab', async ({ page }) => {
  await expectElement(new RequestDrawer(page).headersTab, drawerTab(page, 'headers'));
});

test('gq-drawer-editor', async ({ page }) => {
  const drawer = page.locator('section.graphiql-editor-tool');
  const shown = drawer.locator('.graphiql-editor:not(.hidden)');
  for (const name of ['variables', 'headers']) {
    await drawerTab(page, name).click();
    await expectElement(new RequestDrawer(page).editor, shown.locator('.CodeMirror'), shown.locator('.CodeMirror-scroll'), shown, drawer);
  }
});

test('gq-add-tab', async ({ page }) => {
  await expectButton(new TabStrip(page).addButton(), page.locator('.graphiql-tab-add'));
});

test('gq-active-tab', async ({ page }) => {
  const tab = page.locator('.graphiql-tab-active');
  await page.locator('.graphiql-tab-add').click();
  await write(page, 'query Authors { books { author { name } } }');
  await expectElement(new TabStrip(page).active(), tab.locator('.graphiql-tab-button'), tab);
  await page.locator('#graphiql-session-tab-0').click();
  await expectElement(new TabStrip(page).active(), tab.locator('#graphiql-session-tab-0'), tab);
});

test('gq-open-docs', async ({ page }) => {
  await expectButton(new DocsPanel(page).openButton, docsButton(page));
});

test('gq-docs-title', async ({ page }) => {
  await docsButton(page).click();
  for (const type of ['Query', 'Book']) {
    await browse(page, type);
    await expectElement(new DocsPanel(page).title, page.locator('.graphiql-doc-explorer-title'));
  }
});

test('gq-docs-fields', async ({ page }) => {
  await docsButton(page).click();
  await browse(page, 'Query');
  await expectList(new DocsPanel(page).fields, 3, page.locator('.graphiql-doc-explorer-field-name'));
});

test('gq-docs-search', async ({ page }) => {
  await docsButton(page).click();
  await expectElement(new DocsPanel(page).search, page.locator('.graphiql-doc-explorer-search input'));
});

test('gq-show-deprecated', async ({ page }) => {
  await docsButton(page).click();
  await browse(page, 'Book');
  await expectElement(new DocsPanel(page).showDeprecated, page.locator('.graphiql-doc-explorer-content > button'));
});

test('gq-history-toggle', async ({ page }) => {
  await expectButton(new HistoryPanel(page).toggle, historyButton(page));
});

test('gq-history-entries', async ({ page }) => {
  await historyButton(page).click();
  await run(page);
  await expect(page.locator('.result-window')).toContainText('Emma');
  await write(page, 'query Me { reader }');
  await run(page);
  await expectList(new HistoryPanel(page).entries, 2, page.locator('.graphiql-history-item-label'));
});
