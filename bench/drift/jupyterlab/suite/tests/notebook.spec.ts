import { expect, test } from '../pages/fixtures';

test.beforeEach(async ({ files, notebook }) => {
  await files.open('analysis.ipynb');
  await expect(notebook.cells).toHaveCount(2);
});

test('shows the saved notebook and its toolbar', async ({ notebook }) => {
  await expect(notebook.heading).toBeVisible();
  await expect(notebook.output).toHaveText('440');
  await expect(notebook.kernelName).toContainText('Python 3');
  await expect(notebook.save).toBeVisible();
  await expect(notebook.run).toBeVisible();
  await expect(notebook.restartAndRunAll).toBeVisible();
});

test('inserts a cell and cuts it again', async ({ notebook }) => {
  await notebook.insertCell.click();
  await expect(notebook.cells).toHaveCount(3);
  await expect(notebook.cellType).toHaveValue('code');
  await notebook.cutCell.click();
  await expect(notebook.cells).toHaveCount(2);
});
