import { expect, test } from '../pages/fixtures';

test('runs a query', async ({ app }) => {
  await app.run();
  await expect(app.response).toContainText('Dracula');
});

test('asks which operation to run', async ({ app }) => {
  await app.write('query Titles { books { title } } query Authors { books { author { name } } }');
  await app.run();
  await app.operation('Authors').click();
  await expect(app.response).toContainText('Jane Austen');
});

test('sends variables', async ({ app, drawer }) => {
  await app.write('query One($id: ID!) { book(id: $id) { title } }');
  await drawer.variablesTab.click();
  await drawer.write({ id: '1' });
  await app.run();
  await expect(app.response).toContainText('Emma');
});

test('sends headers', async ({ app, drawer }) => {
  await app.write('{ reader }');
  await drawer.headersTab.click();
  await drawer.write({ 'X-Reader': 'Matilda' });
  await app.run();
  await expect(app.response).toContainText('Matilda');
});
