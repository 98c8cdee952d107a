import { expect, test } from '../pages/fixtures';

test.beforeEach(async ({ docs }) => {
  await docs.open();
});

test('walks into a type and back', async ({ docs }) => {
  await docs.browse('Query', 'Book');
  await expect(docs.title).toHaveText('Book');
  await docs.back.click();
  await expect(docs.title).toHaveText('Query');
});

test('lists the root fields', async ({ docs }) => {
  await docs.browse('Query');
  await expect(docs.fields).toHaveText(['books', 'book', 'reader']);
});

test('reveals deprecated fields', async ({ docs }) => {
  await docs.browse('Query', 'Book');
  await docs.showDeprecated.click();
  await expect(docs.root).toContainText('Shelves are no longer numbered.');
});

test('searches the schema', async ({ docs }) => {
  await docs.search.fill('born');
  await expect(docs.root).toContainText('Author.born');
});

test('clears a search', async ({ docs }) => {
  await docs.search.fill('born');
  await docs.clearSearch.click();
  await expect(docs.search).toBeEmpty();
});
