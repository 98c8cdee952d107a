import { expect, test } from '../pages/fixtures';

test('opens and closes a second launcher', async ({ lab, files }) => {
  await expect(lab.launcherSections).toHaveText(['Notebook', 'Console', 'Other']);
  await expect(lab.textFileCard).toBeVisible();
  await files.newLauncher.click();
  await expect(lab.tabs).toHaveCount(2);
  await lab.closeCurrentTab.click();
  await expect(lab.launcher).toHaveCount(1);
});

test('switches between the side panels', async ({ page, sidebar }) => {
  await sidebar.inspectorTab.click();
  await expect(page.getByText('No properties to inspect.')).toBeVisible();
  await sidebar.runningTab.click();
  await expect(sidebar.refreshRunning).toBeVisible();
  await expect(sidebar.kernelsHeading).toBeVisible();
  await sidebar.filesTab.click();
  await expect(page.locator('#filebrowser')).toBeVisible();
});

test('finds a command', async ({ sidebar }) => {
  await sidebar.commandsTab.click();
  await sidebar.commandSearch.fill('new launcher');
  await expect(sidebar.commands).toContainText(['New Launcher']);
});

test('tells the version', async ({ page, lab }) => {
  await lab.menu('Help').click();
  await lab.menuItem('help:about').click();
  await expect(page.locator('.jp-About-version')).toContainText('Version');
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await expect(lab.dialog).toBeHidden();
});

test('backs out of opening a path', async ({ page, lab }) => {
  await lab.menu('File').click();
  await page.getByRole('menuitem', { name: 'Open from Path…' }).click();
  await page.getByPlaceholder('/path/relative/to/jlab/root').fill('reports/summary.txt');
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expect(lab.tabs).toHaveCount(1);
});
