import { $ } from '@wdio/globals';
import Page from './page.js';

class OrderPage extends Page {
  protected readonly path = '/order';

  get cancelOrderButton() {
    return $('#cancel-order');
  }
}

export default new OrderPage();
