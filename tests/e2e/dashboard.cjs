// Uses the dashboard as a person would. dashboard.rs sets the service up, and names the scenario.
const { execSync } = require('node:child_process');
const { writeFileSync } = require('node:fs');
const playwright = require('@playwright/test');

const expect = playwright.expect.configure({ timeout: 60_000 });
const [baseURL, scenario] = process.argv.slice(2);
const headers = { 'x-webhook-secret': process.env.WEBHOOK_SECRET };
const TOKEN = 'stand-in-service-token';
const WRONG = 'AssertionError: the list is not sorted';

const link = (within, name) => within.getByRole('link', { name, exact: true });
const button = (within, name) => within.getByRole('button', { name, exact: true });
const title = (page) => page.getByRole('heading', { level: 1 });
const row = (within, text) => within.getByRole('row').filter({ hasText: text });
const section = (page, name) => link(page.getByLabel('Sections'), name).click();

// Each test with its error, or with '' for a pass, among ten others that pass.
function report(tests = {}) {
  const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');
  const steady = Array.from({ length: 10 }, (_, number) => [`steady ${number}`, '']);
  const cases = [...Object.entries(tests), ...steady].map(([name, error]) =>
    `<testcase classname="shop.spec.ts" name="${escaped(name)}">${error && `<failure>${escaped(error)}</failure>`}</testcase>`);
  return `<testsuite>${cases.join('')}</testsuite>`;
}

const upload = (page, query, data) => page.request.post(`/api/reports?${query}`, { headers, data });

async function ended(page, accepted) {
  const job = `/api/jobs/${(await accepted.json()).jobId}`;
  await expect.poll(async () => (await (await page.request.get(job, { headers })).json()).endedAt).not.toBeNull();
}

async function signIn(page, token = TOKEN) {
  await expect(page.getByLabel('LOCMEND_TOKEN')).toBeFocused();
  await page.keyboard.type(token);
  await page.keyboard.press('Enter');
}

// The second click comes after the next page has loaded, as it does on a fast network.
async function slowDoubleClick(page, target) {
  await target.hover();
  const click = async (clickCount) => {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
  };
  await Promise.all([page.waitForEvent('load'), click(1)]);
  await click(2);
}

async function accept(page, candidate) {
  await link(page, `Accept candidate ${candidate}`).click();
  await expect(title(page)).toHaveText('Accept this fix?');
  await button(page, 'Yes, accept it').click();
  await expect(page.getByRole('status')).toContainText('Accepted');
}

async function tour(page) {
  await page.goto('/');
  await signIn(page);
  await expect(page.getByText('All green')).toBeVisible();

  const markup = '<img src=x onerror="document.title=\'run\'">';
  const hostile = report({ [markup + 'long'.repeat(40)]: `AssertionError: </pre><script>document.title='run'</script>${markup}` });
  await upload(page, 'build=11', hostile);
  await expect(page.getByRole('heading', { level: 3 })).toContainText('</pre><script>');
  await page.getByText('The error').press('Enter');
  await upload(page, 'build=12', hostile);
  await expect(page.getByRole('heading', { name: 'Build 12' })).toBeVisible();
  await expect(page.getByText('The error')).toBeFocused();
  await expect(page.locator('details[open] pre')).toBeVisible();
  await page.getByRole('link', { name: '<img src=x' }).click();
  await expect(title(page)).toContainText('<img src=x');
  await expect(page.locator('main img, main script')).toHaveCount(0);

  await page.goto('/quarantine');
  for (const key of ['Tab', 'Enter', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await button(page, 'Yes, quarantine it').press('Enter');
  await expect(link(page, 'Pull request')).toBeVisible();
  await page.goto('/heals');
  await expect(page.locator('.added')).toContainText("locator('#pay-button')");
  await page.goto('/spend');
  await expect(page.locator('.chart text')).toContainText([/^\$0\.0+$/, /^\$\d/, /^\$\d/, /^\d{4}-\d\d-01$/]);
  await expect(page.getByRole('columnheader')).toContainText(['Day', 'Model', 'Cost']);

  await page.setViewportSize({ width: 360, height: 700 });
  const backgrounds = new Set();
  for (const [index, path] of ['/', '/heals', '/tests', '/test?id=flips', '/quarantine', '/thresholds', '/spend'].entries()) {
    await page.emulateMedia({ colorScheme: index % 2 ? 'dark' : 'light' });
    expect((await page.goto(path)).status(), path).toBe(200);
    const overflows = (all) => all.filter((it) => it.scrollWidth > it.clientWidth).length;
    expect(await page.locator('html, article').evaluateAll(overflows), `${path} is too wide`).toBe(0);
    backgrounds.add(await page.locator('body').evaluate((it) => it.ownerDocument.defaultView.getComputedStyle(it).backgroundColor));
  }
  expect(backgrounds.size).toBe(2);
}

async function commands(page) {
  const runs = async () => (await (await page.request.get('/api/runs')).json()).runs.length;
  await page.goto('/');
  const pasted = await page.locator('.command').allInnerTexts();
  expect(pasted).toHaveLength(3);
  writeFileSync('report.xml', report({ sorts: WRONG }));
  for (const [index, command] of pasted.entries()) {
    execSync(command);
    await expect.poll(runs, command).toBe(index + 1);
  }

  await page.getByText('No trace came with this failure').click();
  await expect(page.locator('.command').first()).toContainText('--trace on --reporter blob');
  execSync(await page.locator('.command', { hasText: '@report.zip' }).innerText());
  const traced = page.locator('article', { hasText: 'pays' }).filter({ has: page.getByText('The error') }).first();
  await expect(traced).toBeVisible();
  await expect(traced).not.toContainText('No trace came');
}

async function mishaps(page) {
  const mishap = (build) => page.locator('.mishap', { hasText: `Build ${build} ` });
  await page.goto('/');
  await expect(mishap('garbled')).toContainText('is not a handoff');

  await upload(page, 'build=1', report());
  await upload(page, 'build=2', 'no report');
  await ended(page, await upload(page, 'build=3&branch=release', '<testsuite><testcase'));
  await upload(page, 'build=4', 'x'.repeat(2 ** 20 + 1));
  await upload(page, 'build=5&branch=--force', report());
  await upload(page, '', report());
  await page.request.post('/webhook', { headers, data: { trigger: 'post_run', runId: 6 } });
  await expect(mishap(2)).toContainText('has a report that cannot be read');
  await expect(mishap(3)).toContainText('release');
  await expect(mishap(4)).toContainText('over 1 MiB');
  await expect(mishap(5)).toContainText('is not the name of a branch');
  await expect(mishap('(unnamed)')).toContainText('?build=88');
  await expect(mishap(6)).toContainText('no run 6 is recorded');
  await expect(page.getByText('All green')).toHaveCount(0);

  await upload(page, 'build=7', report({ pay: 'Element not found: #pay' }));
  await expect(page.locator('#queue')).toContainText('no registry');
  await expect(page.locator('.mishap')).toHaveText([/Build 3 /]);
  await link(page, 'See it under Heals').click();
  await expect(page.locator('.heal')).toContainText(/Build 7.*failed.*no registry/s);
}

async function dryRun(page) {
  const heal = page.locator('.heal');
  await page.goto('/heals');
  await expect(heal).toContainText(/Build 1.*dry run.*Healed 1 of 2 tests/s);
  await expect(heal.locator('.added')).toContainText('#cart-button');
  await expect(page.locator('.candidate')).toContainText(['pay-card', 'pay-cash']);

  await section(page, 'Failures');
  await expect(page.locator('#queue')).toContainText('dry run done');
  await section(page, 'Heals');

  await link(heal, 'Report').click();
  await expect(page).toHaveTitle(/Build 1/);
  await expect(page.locator('body')).toContainText('dry run');
  await expect(page.locator('body')).toHaveCSS('font-size', '15px');
  await page.goBack();

  await accept(page, 2);
  await expect(heal).toContainText('Healed 2 of 2 tests');
  await expect(heal.locator('.added', { hasText: 'pay-cash' })).toBeVisible();
  await expect(page.locator('.candidate').nth(1)).toContainText('Accepted by the dashboard');
  await button(page, 'Undo').click();
  await expect(heal).toContainText('Healed 1 of 2 tests');

  for (const path of ['/heals/report?id=../questions', '/heals/answer?id=0000&candidate=1']) {
    expect((await page.goto(path)).status()).toBe(404);
    await expect(page.getByRole('alert')).toContainText('no longer');
  }
}

async function acceptAndShip(page) {
  await page.goto('/heals');
  await expect(page.locator('.heal')).toContainText('needs review');
  await accept(page, 2);
  await expect(page.locator('.heal')).toContainText('The fixes are on the branch chore/qa-autofix/1-');
  await expect(link(page.locator('.heal'), 'Pull request')).toBeVisible();
  await expect(page.locator('.question')).toHaveCount(0);
}

async function decisions(page) {
  const [waiting, decided] = ['#proposals', '#decisions'].map((id) => page.locator(`${id} tbody tr`));
  await page.goto('/quarantine');
  await expect(waiting).toHaveCount(3);
  await slowDoubleClick(page, link(page, 'Approve shop.spec.ts › first'));
  await expect(title(page)).toHaveText('Quarantine this test?');
  await slowDoubleClick(page, button(page, 'Yes, quarantine it'));
  await expect(page.getByRole('status')).toContainText('Approved: shop.spec.ts › first');
  await expect(waiting).toHaveText([/third/, /second/]);
  await expect(link(page, 'Pull request')).toBeVisible();

  await link(page, 'Reject shop.spec.ts › second').click();
  await button(page, 'Yes, reject it').dblclick();
  await expect(decided).toHaveText([/second.*rejected.*the dashboard/, /first.*awaits merge.*approved/]);
  await slowDoubleClick(page, button(page, 'Undo the decision on shop.spec.ts › second'));
  await expect(page.getByRole('status')).toContainText('Undone: shop.spec.ts › second');
  await expect(decided).toHaveText([/first/]);
  await button(page, 'Undo the decision on shop.spec.ts › first').click();
  await expect(waiting).toHaveCount(3);
  await link(page, 'Approve shop.spec.ts › third').click();
  await button(page, 'Yes, quarantine it').click();
  await expect(decided).toHaveText([/third/]);

  await ended(page, await upload(page, 'build=11', report({ shelved: WRONG })));
  await page.goto('/test?id=shelved');
  await expect(page.getByText('This test is in quarantine until')).toBeVisible();
  await slowDoubleClick(page, button(page, 'Turn healing off'));
  await expect(page.getByRole('status')).toContainText('Healing is off for this test');
  for (const name of ['Failures', 'Tests', 'Quarantine', 'Thresholds']) {
    await section(page, name);
    await expect(row(page, 'shelved').locator('.label'), name).toHaveText(['in quarantine', 'healing off']);
  }
}

async function forms(page) {
  const [rate, fewest, name] = ['Lowest failure rate', 'Fewest failed tests', "A test's name"].map((it) => page.getByLabel(it));
  await page.goto('/thresholds');
  await rate.fill('150');
  await fewest.fill('99999999999');
  await page.getByLabel('Excluded tests').fill('legacy');
  await button(page, 'Save').click();
  await expect(rate).toHaveAccessibleDescription(/from 0 to 100/);
  await expect(fewest).toHaveAccessibleDescription(/whole number/);
  await expect(fewest).toBeFocused();
  await expect(rate).toHaveValue('150');

  await rate.fill('12.5');
  await fewest.fill('4');
  await name.fill('nothing like it');
  await button(page, 'Turn healing off').click();
  await expect(name).toHaveAccessibleDescription(/No recorded run has a test of this name/);
  await name.fill(' flips ');
  await name.press('Enter');
  await expect(page.getByRole('status')).toContainText('Healing is now off for shop.spec.ts › flips');
  await expect(page.getByText('not saved yet')).toBeVisible();
  await expect(rate).toHaveValue('12.5');
  await expect(page.getByLabel('Excluded tests')).toHaveValue('legacy');

  const colleague = await page.context().newPage();
  await colleague.goto('/thresholds');
  await colleague.getByLabel('Most builds an hour').fill('9');
  await button(colleague, 'Save').click();
  await expect(colleague.getByRole('status')).toContainText('Saved');
  await name.fill('steady');
  await button(page, 'Save').click();
  await expect(page.getByLabel('Most builds an hour')).toHaveValue('9');
  await expect(name).toHaveValue('steady');

  const wrong = [
    ['/nowhere', 404, 'no page at this address'],
    ['/logout', 405, 'no page at this address'],
    ['/tests?offset=-1', 400, 'wrong value'],
    ['/test?id=nothing', 404, 'No recorded run'],
    ['/quarantine/confirm?test_id=flips&approve=true', 409, 'has not been proposed'],
    ['/?branch=mian', 404, '“mian”'],
    ['/tests?branch=mian', 404, '“mian”'],
  ];
  for (const [path, status, words] of wrong) {
    expect((await page.goto(path)).status(), path).toBe(status);
    await expect(page.getByRole('alert')).toContainText(words);
  }
  await link(page, 'main').click();
  await expect(title(page)).toHaveText('Tests on main');
  expect(await (await page.goto('/api/nowhere')).json()).toHaveProperty('error');
}

async function navigation(page) {
  await upload(page, 'build=0', report({ retired: '' }));
  for (let build = 1; build < 25; build++) await upload(page, `build=${build}&branch=release/2`, report({ flips: build % 3 ? '' : WRONG }));
  await ended(page, await upload(page, 'build=25&branch=release/2', report({ flips: WRONG })));
  await page.goto('/');
  await page.getByText('Branch: main').click();
  await link(page, 'release/2').click();
  await expect(page.getByRole('columnheader')).toHaveText(['Test', 'Last 30 runs', 'Flakiness', 'Trend', 'Status']);
  for (const name of ['Heals', 'Quarantine', 'Spend', 'Thresholds']) await section(page, name);
  await button(page, 'Save').click();
  await expect(page.getByRole('status')).toContainText('Saved');
  await section(page, 'Tests');
  await expect(title(page)).toHaveText('Tests on release/2');
  await expect(page.locator('.chart text')).toHaveText(['0%', '50%', '100%', 'Build 1', 'Build 25']);

  const [box, found] = [page.getByRole('searchbox'), page.locator('#found tbody tr')];
  const search = async (text) => {
    await box.fill(text);
    await Promise.all([page.waitForEvent('load'), box.press('Enter')]);
  };
  await link(page, 'Flaky').click();
  await expect(found).toHaveText([/flips/]);
  await search('  STEADY 7 ');
  await expect(found).toHaveText([/steady 7/]);
  await link(page, 'Failing').click();
  await expect(page.getByText('None of these tests has “STEADY 7”')).toBeVisible();
  await expect(box).toHaveValue('STEADY 7');
  await search('retired');
  await expect(row(page, 'retired')).toBeVisible();

  await search('flips');
  await link(page, 'shop.spec.ts › flips').click();
  const builds = page.locator('.runs td:first-child');
  await expect(builds).toHaveCount(20);
  await link(page, 'Next').click();
  await expect(builds).toHaveText(['5', '4', '3', '2', '1']);
  await link(page, 'Previous').click();
  await expect(builds.first()).toHaveText('25');
  await link(page, 'locmend').click();
  await expect(title(page)).toHaveText('Failures on release/2');
}

async function session(page) {
  await page.goto('/tests?q=a%26b');
  await signIn(page, 'a guess');
  await expect(page.getByLabel('LOCMEND_TOKEN')).toHaveAccessibleDescription('That is not the token.');
  await signIn(page);
  await expect(page.getByRole('searchbox')).toHaveValue('a&b');
  const light = page.locator('#live');
  await expect(light).toBeEmpty();

  await section(page, 'Thresholds');
  await page.context().clearCookies();
  await button(page, 'Save').click();
  await signIn(page);
  await expect(title(page)).toHaveText('Thresholds');
  for (const next of ['//127.0.0.1:1/', '/\\127.0.0.1:1/', '/\t/127.0.0.1:1/', 'http://127.0.0.1:1/']) {
    const data = { form: { token: TOKEN }, maxRedirects: 0 };
    expect((await page.request.post(`/login?next=${encodeURIComponent(next)}`, data)).headers().location).toBe('/');
  }

  await page.goto('/');
  await expect(light).toHaveText('Live');
  await title(page).selectText();
  await upload(page, 'build=1', report());
  await expect(light).toHaveText('Paused');
  await page.mouse.click(1, 1);
  await expect(page.getByText('All green')).toBeVisible();
  await expect(light).toHaveText('Live');
  const held = new Promise((resolve) => page.route('/', resolve, { times: 1 }));
  await expect(light).toHaveText('Not answering');
  await (await held).abort();
  await expect(light).toHaveText('Offline');
  await expect(light).toHaveText('Live');
}

(async () => {
  const browser = await playwright.chromium.launch({ executablePath: process.env.CHROMIUM });
  const context = await browser.newContext({ baseURL });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const troubles = [];
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('console', (message) => /Content Security/i.test(message.text()) && troubles.push(message.text()));
  page.on('request', (request) => request.url().startsWith(baseURL) || troubles.push(request.url()));
  await { tour, commands, mishaps, dryRun, acceptAndShip, decisions, forms, navigation, session }[scenario](page);
  expect(troubles).toEqual([]);
  await browser.close();
})();
