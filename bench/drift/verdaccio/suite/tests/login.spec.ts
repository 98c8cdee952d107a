import { expect, test } from '../pages/fixtures';

test.beforeEach(async ({ home, header }) => {
  await home.open();
  await header.loginButton.click();
});

test('needs a name and a password', async ({ login }) => {
  await login.username.fill('dana');
  await expect(login.submit).toBeDisabled();
});

test('can be cancelled', async ({ login }) => {
  await expect(login.title).toBeVisible();
  await login.cancel.click();
  await expect(login.title).toBeHidden();
});

test('rejects a wrong password', async ({ login }) => {
  await login.logIn('dana', 'not-this-one');
  await expect(login.error).toContainText('username');
});

test('shows staff packages after logging in', async ({ login, home }) => {
  await login.logIn('dana', 'dana-test');
  await expect(home.link('@acme/billing')).toBeVisible();
});

test('greets the user and logs out', async ({ login, header }) => {
  await login.logIn('dana', 'dana-test');
  await header.accountButton.click();
  await expect(header.greeting).toContainText('dana');
  await header.logout.click();
  await expect(header.loginButton).toBeVisible();
});
