import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { expect, test } from '../pages/fixtures';

const SLOW = { timeout: 15_000 };

/** `actual` matches one element, and that element is the reference or one of the listed alternatives. */
async function expectElement(actual: Locator, reference: Locator, ...alternatives: Locator[]) {
  await expectList(actual, 1, reference, ...alternatives);
}

/** `actual` matches the same `count` elements, in order, as the reference or one of the listed alternatives. */
async function expectList(actual: Locator, count: number, reference: Locator, ...alternatives: Locator[]) {
  await expect(reference, 'reference').toHaveCount(count, SLOW);
  await expect(actual, 'page object').toHaveCount(count, { timeout: 1000 });
  const elements = await actual.elementHandles();
  const hits = [reference, ...alternatives].map((l) => l.evaluateAll((all, els) => els.every((el, i) => el === all[i]), elements));
  expect(await Promise.all(hits), 'page object points at the reference').toContain(true);
}

/** A toolbar item counts as hit by its wrapper, its jp-button, the button inside that, or its icon. */
async function expectToolbarItem(actual: Locator, item: Locator) {
  await expectElement(actual, item.locator('jp-button'), item, item.locator('button'), item.locator('svg'));
}

/** Builds the locator that `pattern` captures in shell.spec.ts. */
function inline(pattern: RegExp, scope: Record<string, unknown>): Locator {
  const source = readFileSync(join(__dirname, 'shell.spec.ts'), 'utf8').match(pattern)![1];
  return new Function(...Object.keys(scope), `return (${source});`)(...Object.values(scope));
}

const open = (page: Page, name: string) => page.locator('.jp-DirListing-item', { hasText: name }).dblclick(SLOW);
const sideTab = (page: Page, id: string) => page.locator(`.jp-SideBar [data-id="${id}"]`);
const filesItem = (page: Page, name: string) => page.locator(`#filebrowser [data-jp-item-name="${name}"]`);
const notebookItem = (page: Page, name: string) => page.locator(`.jp-NotebookPanel-toolbar [data-jp-item-name="${name}"]`);

async function runCommand(page: Page, menu: string, command: string) {
  await page.locator('.lm-MenuBar').getByText(menu, { exact: true }).click(SLOW);
  await page.locator(`.lm-Menu-item[data-command="${command}"]`).click(SLOW);
}

/** Waits for the cell's own toolbar too, which repeats some of the buttons. */
async function openNotebook(page: Page) {
  await open(page, 'analysis.ipynb');
  await page.locator('.jp-Cell jp-button[data-command="notebook:insert-cell-below"]').waitFor(SLOW);
}

test('jl-lines', async ({ page, editor }) => {
  await open(page, 'notes.txt');
  await expectList(editor.lines, 4, page.locator('.jp-FileEditor .cm-line'));
});

test('jl-keywords', async ({ page, editor }) => {
  await open(page, 'helpers.py');
  await expectList(editor.keywords, 2, page.locator('.jp-FileEditor .cm-line > span', { hasText: /^(def|return)$/ }));
});

test('jl-indentation', async ({ page, editor }) => {
  await open(page, 'helpers.py');
  const text = page.locator('#jp-main-statusbar').getByText('Spaces: 4');
  await expectElement(editor.indentation, text, text.locator('..'));
});

test('jl-search-query', async ({ page, search }) => {
  await open(page, 'notes.txt');
  await page.locator('.jp-FileEditor').getByText('Send the report').waitFor(SLOW);
  await runCommand(page, 'Edit', 'documentsearch:start');
  await expectElement(search.query, page.locator('.jp-DocumentSearch-overlay textarea[placeholder="Find"]'));
});

test('jl-new-launcher', async ({ page, files }) => {
  await expectToolbarItem(files.newLauncher, filesItem(page, 'new-launcher'));
});

test('jl-refresh-files', async ({ page, files }) => {
  await expectToolbarItem(files.refresh, filesItem(page, 'refresh'));
});

test('jl-save', async ({ page, notebook }) => {
  await openNotebook(page);
  await expectToolbarItem(notebook.save, notebookItem(page, 'save'));
});

test('jl-insert-cell', async ({ page, notebook }) => {
  await openNotebook(page);
  await expectToolbarItem(notebook.insertCell, notebookItem(page, 'insert'));
});

test('jl-cut-cell', async ({ page, notebook }) => {
  await openNotebook(page);
  await expectToolbarItem(notebook.cutCell, notebookItem(page, 'cut'));
});

test('jl-run', async ({ page, notebook }) => {
  await openNotebook(page);
  await expectToolbarItem(notebook.run, notebookItem(page, 'run'));
});

test('jl-restart-and-run', async ({ page, notebook }) => {
  await openNotebook(page);
  await expectToolbarItem(notebook.restartAndRunAll, notebookItem(page, 'restart-and-run'));
});

test('jl-inspector-tab', async ({ page, sidebar }) => {
  const tab = sideTab(page, 'jp-property-inspector');
  await expectElement(sidebar.inspectorTab, tab, tab.locator('.lm-TabBar-tabIcon'), tab.locator('svg'));
});

test('jl-refresh-running', async ({ page, sidebar }) => {
  await sideTab(page, 'jp-running-sessions').click(SLOW);
  const item = page.locator('#jp-running-sessions .jp-Toolbar-item:has(> [title="Refresh List"])');
  await expectToolbarItem(sidebar.refreshRunning, item);
});

test('jl-kernels-heading', async ({ page, sidebar }) => {
  await sideTab(page, 'jp-running-sessions').click(SLOW);
  const heading = page.locator('#jp-running-sessions h3[aria-label="Kernels Section"]');
  await expectElement(sidebar.kernelsHeading, heading, heading.locator('.lm-AccordionPanel-titleLabel'));
});

test('jl-no-properties', async ({ page, sidebar }) => {
  await sideTab(page, 'jp-property-inspector').click(SLOW);
  const actual = inline(/inspectorTab\.click\(\);\s*await expect\(([^]*?)\)\.toBeVisible\(\)/, { page, sidebar });
  const notice = page.locator('#jp-property-inspector .jp-PropertyInspector-placeholderContent');
  await expectElement(actual, notice, notice.locator('h3'), notice.locator('p'), notice.locator('..'));
});

test('jl-dismiss-about', async ({ page, lab }) => {
  await runCommand(page, 'Help', 'help:about');
  const actual = inline(/toContainText\('Version'\);\s*await ([^]*?)\.click\(\)/, { page, lab });
  const button = page.locator('.jp-Dialog-footer button');
  await expectElement(actual, button, button.locator('.jp-Dialog-buttonLabel'));
});
