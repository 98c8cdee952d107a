import { $ } from '@wdio/globals';
import Page from './page.js';

class CartPage extends Page {
  protected readonly path = '/cart';

  get item() {
    return $('section.card');
  }

  get removeButton() {
    return this.item.$('.remove');
  }

  get checkout() {
    return $('=Checkout');
  }
}

export default new CartPage();
