//! Runs that exit with 0, or leave a green report, without proving the fix.

use crate::support::healing::Healed;
use crate::support::project::{Example, Project};
use crate::support::shop::Shop;

const TRAPS: &str = r"
import { expect, test } from '@playwright/test';

test.beforeEach(({ page }) => page.setContent(['skip', 'known', 'retry', 'once', 'one', 'two', 'far']
  .map((name) => `<button id='${name}-button'>Go</button>`).join('')));

test('is skipped once healed', async ({ page }) => {
  await page.locator('#skip').click();
  test.skip();
});
test('is a known failure once healed', async ({ page }) => {
  await page.locator('#known').click();
  test.fail();
  expect(1).toBe(2);
});
test.describe('with retries', () => {
  test.describe.configure({ retries: 1 });
  test('passes on retry once healed', async ({ page }, { retry }) => {
    await page.locator('#retry').click();
    expect(retry).toBe(1);
  });
});
test('passes only the first time', async ({ page }) => {
  const button = page.locator('#once');
  await button.click();
  // Only a run with the edit counts, and the scout's is none.
  if (/once-/.test(button)) require('fs').writeFileSync('queue/passed-once', '', { flag: 'wx' });
});
test.fixme('is marked fixme', async ({ page }) => page.locator('#fixme').click());
test('has two broken locators (a+b) @tagged', async ({ page }) => {
  await page.locator('#one').click();
  await page.locator('#two').click();
});
test('only gets further', async ({ page }) => {
  await page.locator('#far').click();
  await page.locator('#removed').click();
});
test.only('is focused', () => {});
";

const SERIAL: &str = r"
import { test } from '@playwright/test';
test.describe.configure({ mode: 'serial' });
let html = '';
test('prepares', () => { html = '<button id=serial-button>Go</button>'; });
test('needs the one before', async ({ page }) => {
  await page.setContent(html);
  await page.locator('#serial').click();
});
";

#[test]
fn only_a_test_that_really_passes_twice_commits_its_edits() {
    let project = Project::new(Example::Playwright, "http://127.0.0.1:1");
    project.write("tests/traps.spec.ts", TRAPS);
    project.write("tests/serial.spec.ts", SERIAL);
    project.queue(&[
        ("is skipped once healed", "#skip"),
        ("is a known failure once healed", "#known"),
        ("passes on retry once healed", "#retry"),
        ("passes only the first time", "#once"),
        ("is marked fixme", "#fixme"),
        ("does not exist", "#nothing"),
        ("has two broken locators (a+b) @tagged", "#one"),
        ("only gets further", "#far"),
        ("needs the one before", "#serial"),
    ]);

    let healed = project.heal(&["--apply", "--max-fixes", "20"]);

    assert_eq!(
        healed.fixes(),
        ["locator('#one-button') inferred", "locator('#serial-button') inferred", "locator('#two-button') inferred"]
    );
    let refusals = [
        "does not exist: not-run",
        "is a known failure once healed: not-run",
        "is marked fixme: not-run",
        "is skipped once healed: not-run",
        "only gets further: element-gone",
        "passes on retry once healed: unstable",
        "passes only the first time: unstable",
    ];
    assert_eq!(healed.refusals(), refusals);
    assert_eq!(healed.json["questions"][0]["new"], "locator('#far-button')");
    assert_eq!(project.read("tests/traps.spec.ts").matches("-button')").count(), 2);
}

#[test]
fn a_run_that_could_not_start_is_no_verdict_whatever_report_lies_about() {
    let mut shop = Shop::start("v1");
    let project = Project::new(Example::Playwright, shop.url());
    project.run_suite(&["--grep", "pays by card"]);
    shop.switch_to("v2");
    project.queue(&[("pays by card", "[data-testid='submit-payment']")]);
    let could_not_run = |healed: Healed, cause: &str| {
        assert!(healed.status == Some(1) && healed.log.contains(cause) && project.has("queue/7.json"), "{cause}");
    };

    could_not_run(Healed::from(project.locmend(&["heal"]).env("TEST_RUNNER_CMD", "true {method}")), "left no report");
    could_not_run(
        Healed::from(project.locmend(&["heal"]).env("TEST_RUNNER_CMD", "sleep 600").env("AUTOFIX_TEST_TIMEOUT_S", "1")),
        "time limit",
    );
    could_not_run(
        Healed::from(project.locmend(&["heal"]).env("LOCMEND_RUNNER_ARGS", "--no-such-flag")),
        "no-such-flag",
    );

    project.write(
        "tests/login.setup.ts",
        "import { test } from '@playwright/test';\ntest('logs in', () => { throw new Error('no login'); });",
    );
    let projects =
        "projects: [{ name: 'setup', testMatch: /setup/ }, { name: 'ui', dependencies: ['setup'] }], retries: 0,";
    project.replace_in("playwright.config.ts", "retries: 0,", projects);
    project.commit_all("Log in first");
    could_not_run(project.heal(&[]), "logs in failed first");
}

#[test]
fn the_users_own_command_is_judged_by_the_report_that_it_writes_and_gets_no_credential() {
    let shop = Shop::start("v2");
    let project = Project::new(Example::Playwright, shop.url());
    project.queue(&[("pays by card", "[data-testid='submit-payment']")]);
    let command = r#"sh -c 'test -z "$GITHUB_TOKEN" && npx playwright test --trace on --grep "$0"' {method}"#;
    let healed = Healed::from(
        project.locmend(&["heal", "--dry-run"]).env("TEST_RUNNER_CMD", command).env("GITHUB_TOKEN", "made-up"),
    );
    assert_eq!(healed.fixes(), ["getByTestId('submit-payment-button') inferred"]);
}
