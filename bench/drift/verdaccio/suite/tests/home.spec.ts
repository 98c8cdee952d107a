import { expect, test } from '../pages/fixtures';

test.beforeEach(async ({ home }) => {
  await home.open();
});

test('lists the public packages', async ({ home }) => {
  await expect(home.names).toHaveText(['date-tools', 'money-format', 'tiny-logger']);
});

test('sums up a package on its card', async ({ home }) => {
  await expect(home.card('date-tools')).toContainText('v2.0.0');
  await expect(home.card('money-format')).toContainText('Omar Haddad');
  await expect(home.homepageButton).toBeVisible();
  await expect(home.issuesButton).toBeVisible();
});

test('opens a package and returns by the logo', async ({ home, header, pkg, page }) => {
  await home.link('tiny-logger').click();
  await expect(pkg.readme).toContainText('Writes one line an event.');
  await header.logo.click();
  await expect(page).toHaveURL('/');
});

test('links to the documentation', async ({ home, header }) => {
  await expect(home.poweredBy).toBeVisible();
  await expect(header.docsLink).toHaveAttribute('href', /verdaccio/);
});

test('tells how to set up npm and yarn', async ({ header, setup }) => {
  await header.infoButton.click();
  await expect(setup.root).toContainText('npm set registry');
  await setup.yarnTab.click();
  await expect(setup.root).toContainText('yarn config set');
  await setup.close.click();
  await expect(setup.root).toBeHidden();
});

test('finds a package by name', async ({ header, page }) => {
  await header.search.fill('money');
  await expect(header.suggestions).toContainText(['money-format']);
  await header.suggestions.click();
  await expect(page).toHaveURL(/detail\/money-format/);
});

test('says when nothing is found', async ({ header }) => {
  await header.search.fill('zzz');
  await expect(header.noResults).toBeVisible();
});

test('opens and closes the search bar on a phone', async ({ header, page }) => {
  await page.setViewportSize({ width: 400, height: 800 });
  await header.phoneSearchButton.click();
  await header.phoneSearchCancel.click();
  await expect(header.phoneSearchCancel).toBeHidden();
});
