import { expect, test } from '../pages/fixtures';

test('shows a text file and the cursor position', async ({ lab, files, editor }) => {
  await files.open('notes.txt');
  await expect(lab.currentTab).toHaveText('notes.txt');
  await expect(editor.lines).toContainText(['Check the gauges', 'Order new gauges', 'Send the report']);
  await expect(editor.position).toHaveText('Ln 1, Col 1');
});

test('highlights Python', async ({ files, editor }) => {
  await files.open('helpers.py');
  await expect(editor.indentation).toHaveText('Spaces: 4');
  await expect(editor.keywords).toHaveText(['def', 'return']);
});

test('finds text in a file', async ({ page, lab, files, search }) => {
  await files.open('notes.txt');
  await expect(page.getByText('Send the report')).toBeVisible();
  await lab.menu('Edit').click();
  await page.getByRole('menuitem', { name: 'Find…' }).click();
  await expect(search.overlay).toBeVisible();
  await search.query.fill('gauges');
  await expect(search.counter).toContainText('/2');
  await search.matchCase.click();
  await search.toggleReplace.click();
  await expect(search.replaceAll).toBeVisible();
});
