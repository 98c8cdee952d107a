import type { Locator, Page } from '@playwright/test';
import { BasePage } from './base.page';

export class RecommendationsPage extends BasePage {
  private readonly recommendation: Locator;

  constructor(page: Page) {
    super(page, '/recommendations');
    this.recommendation = page.getByTestId('recommendation');
  }

  async addRecommendation(): Promise<void> {
    await this.recommendation.click();
  }
}
