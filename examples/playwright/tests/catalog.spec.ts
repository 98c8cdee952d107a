import { expect, test } from '@playwright/test';
import { CatalogPage } from '../pages/catalog.page';
import { RecommendationsPage } from '../pages/recommendations.page';

test('adds a mug', async ({ page }) => {
  const catalog = new CatalogPage(page);
  await catalog.open();
  await catalog.addMug();
  await expect(catalog.status).toHaveText('Mug added');
});

test('adds a recommendation', async ({ page }) => {
  const recommendations = new RecommendationsPage(page);
  await recommendations.open();
  await recommendations.addRecommendation();
  await expect(recommendations.status).toHaveText('Teapot added');
});
