import { expect, test } from '../pages/fixtures';

test.beforeEach(async ({ pkg }) => {
  await pkg.open('date-tools');
});

test('shows the name and the readme', async ({ pkg, sidebar }) => {
  await expect(sidebar.name).toContainText('date-tools');
  await expect(pkg.readme).toContainText('Require it and call it.');
});

test('lists dependencies and follows one', async ({ pkg, page }) => {
  await pkg.dependenciesTab.click();
  await expect(pkg.dependencies).toContainText(['tiny-logger', 'money-format']);
  await pkg.dependency('tiny-logger').click();
  await expect(page).toHaveURL(/detail\/tiny-logger/);
});

test('lists tags and versions', async ({ pkg }) => {
  await pkg.versionsTab.click();
  await expect(pkg.currentTag).toContainText('2.0.0');
  await expect(pkg.history).toContainText(['2.0.0', '1.1.0', '1.0.0']);
});

test('has no uplinks for a local package', async ({ pkg }) => {
  await pkg.uplinksTab.click();
  await expect(pkg.noUplinks).toBeVisible();
});

test('links to the project', async ({ sidebar }) => {
  await expect(sidebar.homepage).toHaveAttribute('href', 'https://example.invalid/date-tools');
  await expect(sidebar.issues).toHaveAttribute('href', 'https://example.invalid/date-tools/issues');
  await expect(sidebar.repository).toBeVisible();
});

test('offers the tarball', async ({ sidebar }) => {
  await expect(sidebar.download).toBeVisible();
});

test('gives install commands to copy', async ({ sidebar, page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await expect(sidebar.npmCommand).toContainText('npm install date-tools');
  await sidebar.copyYarn.click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain('yarn add date-tools');
});

test('states the Node version it needs', async ({ sidebar }) => {
  await expect(sidebar.nodeVersion).toHaveText('>=12');
});

test('describes the distribution', async ({ sidebar }) => {
  await expect(sidebar.size).toContainText('20.48 kB');
  await expect(sidebar.license).toContainText('MIT');
});

test('names the author and the maintainers', async ({ sidebar }) => {
  await expect(sidebar.author).toContainText('Dana Reed');
  await expect(sidebar.person('Omar Haddad')).toBeVisible();
});

test('reveals the remaining contributors', async ({ sidebar }) => {
  await sidebar.moreContributors.click();
  await expect(sidebar.person('Hana Ito')).toBeVisible();
});
