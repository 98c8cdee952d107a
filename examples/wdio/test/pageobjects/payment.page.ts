import { $ } from '@wdio/globals';
import Page from './page.js';

class PaymentPage extends Page {
  protected readonly path = '/payment';

  get cardNumber() {
    return $('#card-number');
  }

  get payButton() {
    return $('[data-testid="submit-payment"]');
  }

  async payByCard(number: string) {
    await this.cardNumber.setValue(number);
    await this.payButton.click();
  }
}

export default new PaymentPage();
