import { expect, test } from '../pages/fixtures';

test('browses into a folder and back', async ({ files }) => {
  await expect(files.newFolder).toBeVisible();
  await expect(files.upload).toBeVisible();
  await files.open('data');
  await expect(files.names).toHaveText(['rainfall.csv']);
  await files.home.click();
  await expect(files.item('notes.txt')).toBeVisible();
});

test('refreshes and sorts the listing', async ({ files }) => {
  await files.refresh.click();
  await files.nameHeader.click();
  await expect(files.names).toContainText(['reports', 'data']);
});

test('asks before deleting a file', async ({ page, lab, files }) => {
  await files.item('notes.txt').click({ button: 'right' });
  await lab.menuItem('filebrowser:delete').click();
  await expect(lab.dialog).toContainText('notes.txt');
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expect(files.item('notes.txt')).toBeVisible();
});
