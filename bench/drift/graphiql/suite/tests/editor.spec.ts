import { expect, test } from '../pages/fixtures';

test('opens with the sample query', async ({ app }) => {
  await expect(app.logo).toHaveText('GraphiQL');
  await expect(app.queryEditor).toContainText('{ books { title } }');
});

test('prettifies a query', async ({ app }) => {
  await app.prettifyButton.click();
  await expect(app.queryEditor.locator('.CodeMirror-line')).toHaveCount(5);
});

test('merges fragments into the query', async ({ app }) => {
  await app.write('{ books { ...Cover } } fragment Cover on Book { title }');
  await app.mergeButton.click();
  await expect(app.queryEditor).not.toContainText('Cover');
  await expect(app.queryEditor).toContainText('title');
});

test('reloads the schema', async ({ app, page }) => {
  const operations: string[] = [];
  page.on('request', (request) => operations.push(request.postDataJSON()?.operationName));
  await app.reloadSchemaButton.click();
  await expect.poll(() => operations).toContain('IntrospectionQuery');
});

test('names a new tab after its operation', async ({ app, tabs }) => {
  await tabs.addButton().click();
  await expect(tabs.all()).toHaveCount(2);
  await app.write('query Authors { books { author { name } } }');
  await expect(tabs.active()).toHaveText('Authors');
});
