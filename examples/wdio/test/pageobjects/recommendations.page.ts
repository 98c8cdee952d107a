import { $ } from '@wdio/globals';
import Page from './page.js';

class RecommendationsPage extends Page {
  protected readonly path = '/recommendations';

  get recommendation() {
    return $('[data-testid="recommendation"]');
  }

  async addRecommendation() {
    await this.recommendation.waitForDisplayed();
    await this.recommendation.click();
  }
}

export default new RecommendationsPage();
