import { expect, test } from '../pages/fixtures';

test.beforeEach(async ({ history }) => {
  await history.open();
});

test('remembers the queries that ran', async ({ app, history }) => {
  await app.run();
  await expect(app.response).toContainText('Emma');
  await app.write('query Me { reader }');
  await app.run();
  await expect(history.entries).toHaveText(['Me', '{ books { title } }']);
});

test('closes from its title bar', async ({ history }) => {
  await expect(history.root).toBeVisible();
  await history.closeButton.click();
  await expect(history.root).toBeHidden();
});
