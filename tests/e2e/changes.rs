//! A change of the application as a whole: its copies, the checks that it silences, and the misses that tests catch.

use serde_json::{Value, json};

use crate::support::healing::text;
use crate::support::one_page::{project_with, release};
use crate::support::project::Project;
use crate::support::shop::Shop;

fn record(project: &Project, build: &str) -> Value {
    project.triage(&project.run_suite(&[]), build)
}

const NOTES: &str = r#"<button data-testid="note" onclick="this.remove()">Dismiss</button>
<button id="more" onclick="document.title = 'More'">More</button>"#;

const COPIES: &str = r"
test('is there twice', async ({ page }) => {
  await expect(page.getByTestId('note')).toBeVisible();
  await page.locator('h1').click();
  await page.getByTestId('note').click();
  await expect(page.getByTestId('note')).toHaveCount(0);
});
test('is gone after Escape', async ({ page }) => {
  await page.evaluate(() => document.querySelector('button').remove());
  await expect(page.getByTestId('note')).not.toBeVisible();
});
test('is gone for guests', async ({ page }) => {
  await page.evaluate(() => document.querySelector('button:not(.buggy)').remove());
  await expect(page.getByTestId('note')).toHaveCount(0);
});
test('means another', async ({ page }) => {
  await page.setContent('<i data-testid=note>Other</i>');
  await page.getByTestId('note').click();
});
";

#[test]
fn a_renamed_value_is_one_commit_with_its_copies_and_a_check_that_it_silenced_is_a_bug() {
    let project = project_with(NOTES, COPIES);
    let second =
        "import { test } from './fixture';\ntest('elsewhere', ({ page }) => page.getByTestId('note').click());";
    project.write("tests/second.spec.ts", second);
    project.commit_all("Add a test");
    assert_eq!(record(&project, "1")["failures"], json!([]));
    release(&project, &NOTES.replace(r#"data-testid="note""#, r#"class="buggy" data-testid="app-note""#), "Rename");
    record(&project, "2");

    let healed = project.heal(&["--no-push", "--max-fixes", "1"]);

    assert_eq!(healed.fixes(), ["getByTestId('app-note') matched"; 6]);
    assert_eq!(healed.refusals(), ["is gone for guests: hidden-bug"]);
    assert_eq!(healed.json["tests"], json!({"pass": 2, "fail": 1, "not_run": 0}));
    assert!(healed.log.contains("left    tests/shop.spec.ts:19"), "{}", healed.log);
    let branch = text(&healed.json["branch"]);
    assert_eq!(project.git(&["rev-list", "--count", &format!("main..{branch}")]).trim(), "1");
    assert_eq!(project.git(&["diff", "--name-only", "main", branch]).lines().count(), 2);
}

#[test]
fn a_copy_that_still_works_is_left_though_its_test_failed_on_something_else() {
    let tests = r"
test('opens it', ({ page }) => page.locator('#more').click());
test('opens the one in the frame', async ({ page }) => {
  await page.getByTestId('note').click();
  await page.frameLocator('iframe').locator('#more').click();
});";
    let frame =
        r#"<iframe srcdoc="<button id=more onclick=&quot;document.title = 'More'&quot;>More</button>"></iframe>"#;
    let project = project_with(&format!("{NOTES}{frame}"), tests);
    record(&project, "1");
    let renamed = NOTES.replace("\"more\"", "\"show-more\"").replace("\"note\"", "\"app-note\"");
    release(&project, &format!("{renamed}{frame}"), "Rename");
    record(&project, "2");

    let healed = project.heal(&["--apply"]);

    assert_eq!(healed.fixes(), ["getByTestId('app-note') matched", "locator('#show-more') matched"]);
    assert_eq!(healed.json["tests"], json!({"pass": 2, "fail": 0, "not_run": 0}));
}

#[test]
fn stale_lists_a_check_of_absence_whose_element_has_another_name() {
    let tests = r"
test('shows it', ({ page }) => expect(page.locator('#more')).toBeVisible());
test('hides it', async ({ page }) => {
  await page.evaluate(() => document.querySelectorAll('button').forEach((it) => it.remove()));
  await expect(page.locator('#more')).toHaveCount(0);
  await expect(page.locator('#never')).toHaveCount(0);
});";
    let project = project_with(NOTES, tests);
    record(&project, "1");
    assert_eq!(project.ask(&["stale"])["checks"], json!([]));

    project.replace_in("tests/shop.spec.ts", "'#more')).toBeVisible", "'#show-more')).toBeVisible");
    release(&project, &NOTES.replace("\"more\"", "\"show-more\""), "Rename");
    assert_eq!(record(&project, "2")["failures"], json!([]));

    let checks = project.ask(&["stale"])["checks"].clone();
    let [check] = &checks.as_array().unwrap()[..] else { panic!("{checks}") };
    assert_eq!([&check["line"], &check["new"]], [&json!(6), &json!("#show-more")]);
}

#[test]
fn a_check_of_absence_that_meets_a_new_twin_is_narrowed_to_its_hidden_element() {
    let tests = r"
test('folds', async ({ page }) => {
  await page.getByRole('button').click();
  await expect(page.getByText('Pear')).toBeHidden();
});";
    let list = r#"<button onclick="this.nextSibling.hidden = true">Fold</button><ul id="fruit"><li>Apple</li><li>Pear</li></ul>"#;
    let project = project_with(list, tests);
    project.write("locmend.toml", "heal_ambiguous = true");
    record(&project, "1");
    release(&project, &format!("{list}<aside hidden><h2>Index</h2><a href=/pear>Pear</a></aside>"), "Add an index");
    record(&project, "2");

    assert_eq!(project.heal(&["--apply"]).fixes(), ["locator('#fruit').getByText('Pear') matched"]);
}

const FRUIT: &str = r#"<p id="banner">Welcome back</p>
<ul><li class="row">Apple</li><li class="row">Pear</li></ul><ol><li class="order">First order</li></ol>
<button id="save">Save</button>
<button aria-controls="extras">Extras</button><div id="extras"><button id="print">Print</button></div>"#;

#[test]
fn a_miss_that_throws_nothing_is_healed_despite_a_harmless_error_and_lost_data_is_not() {
    let tests = r"
test('asks', async ({ page }) => expect(await page.locator('#banner').isVisible()).toBe(true));
test('counts', async ({ page }) => expect(await page.locator('.row').count()).toBe(2));
test('is enabled', ({ page }) => expect(page.locator('#save')).not.toBeDisabled());
test('has orders', async ({ page }) => expect(await page.locator('.order').count()).toBe(1));
test('prints', ({ page }) => page.locator('#print').click());
test.describe.serial('in turn', () => {
  test('first', ({ page }) => page.locator('#save').click());
  test('second', ({ page }) => page.locator('h1').click());
});";
    let project = project_with(FRUIT, tests);
    record(&project, "1");
    let changed = (FRUIT.replace("\"banner\"", "\"greeting\"").replace("\"row\"", "\"fruit\""))
        .replace("\"save\"", "\"store\"")
        .replace("<li class=\"order\">First order</li>", "")
        .replace("id=\"extras\"><button id=\"print\"", "id=\"extras\" hidden><button id=\"do-print\"");
    release(&project, &format!("{changed}<script>analytics.start()</script>"), "Redesign");
    record(&project, "2");

    let healed = project.heal(&["--apply"]);

    let fixes = ["'#greeting'", "'#store'", "'#store'", "'.fruit'"].map(|it| format!("locator({it}) matched"));
    assert_eq!(healed.fixes(), fixes);
    assert!(text(&healed.json["fixes"][0]["evidence"]).contains("analytics is not defined"));
    assert_eq!(healed.refusals(), ["has orders: not-a-locator", "prints: page-error"]);
    assert!(healed.log.contains("Add a step that opens \"Extras\" first"));
    assert_eq!(healed.json["tests"], json!({"pass": 5, "fail": 2, "not_run": 0}));
}

const BASKET: &str = r#"<div id="basket"><a href="/basket" class="open">View basket</a>
<ul hidden><li>Two items</li><li><a href="/basket" class="small">View basket</a></li></ul></div>"#;

/// The link that was shown becomes a button, so that a locator for it falls on the link in the closed menu.
fn with_basket_button(html: &str) -> String {
    html.replace(r#"<a href="/basket" class="open">View basket</a>"#, r#"<button class="open">View basket</button>"#)
}

#[test]
fn a_locator_that_falls_on_a_hidden_twin_is_healed_and_an_element_that_was_hidden_is_not() {
    let tests = r"
test('by role', ({ page }) => page.getByRole('link', { name: 'View basket' }).click());
test('by the first', ({ page }) => page.locator('#basket a').first().click());
test('prints', ({ page }) => page.locator('#print').click());";
    let html = format!("{BASKET}{FRUIT}");
    let project = project_with(&html, tests);
    record(&project, "1");
    release(&project, &with_basket_button(&html).replace("id=\"extras\">", "id=\"extras\" hidden>"), "Redesign");
    record(&project, "2");

    let healed = project.heal(&["--apply"]);

    assert_eq!(
        healed.fixes(),
        ["getByRole('button', { name: 'View basket' }) matched", "locator('#basket button') matched"]
    );
    assert_eq!(healed.json["tests"], json!({"pass": 2, "fail": 1, "not_run": 0}));
}

const CATCHING: &str = r##"package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;

class FruitTest extends BaseTest {
    @BeforeEach
    void load() {
        driver.get(new java.io.File("fruit.html").toURI().toString());
    }

    boolean isShown(By by) {
        try {
            return driver.findElement(by).isDisplayed();
        } catch (WebDriverException e) {
            return false;
        }
    }

    void click(By by) {
        try {
            driver.findElement(by).click();
        } catch (WebDriverException e) {
            throw new IllegalStateException("Could not click");
        }
    }

    @Test
    void asks() {
        assertTrue(isShown(By.id("banner")));
    }

    @Test
    void counts() {
        assertEquals(2, driver.findElements(By.className("row")).size());
    }

    @Test
    void rethrows() {
        click(By.id("save"));
    }

    @Test
    void meetsTheHiddenTwin() {
        assertTrue(isShown(By.cssSelector("#basket a")));
    }

    @Test
    void findsNone() {
        ((org.openqa.selenium.JavascriptExecutor) driver).executeScript("document.querySelector('p').remove()");
        assertTrue(driver.findElements(By.id("banner")).isEmpty());
    }
}
"##;

#[test]
fn selenium_helpers_that_catch_a_miss_do_not_hide_it() {
    let shop = Shop::start("v1");
    let project = Project::of_suite("examples/selenium", shop.url());
    project.write("src/test/java/shop/FruitTest.java", CATCHING);
    let run = |build: &str, html: &str| -> Value {
        project.write("fruit.html", format!("<!doctype html><title>Fruit</title><h1>Fruit</h1>{html}"));
        let arguments = ["run", "--json", "--build", build, "--", "mvn", "--batch-mode", "test", "-Dtest=FruitTest"];
        serde_json::from_slice(&project.locmend(&arguments).output().unwrap().stdout).unwrap()
    };
    let html = format!("{BASKET}{FRUIT}");
    assert_eq!(run("1", &html)["failures"], json!([]));
    let changed = with_basket_button(&html).replace("\"banner\"", "\"greeting\"").replace("\"row\"", "\"fruit\"");
    let red = run("2", &changed.replace("\"save\"", "\"store\""));
    let verdicts = red["failures"].as_array().unwrap().iter().map(|it| (text(&it["confidence"]), &it["queued"]));
    assert_eq!(verdicts.collect::<Vec<_>>(), [("HIGH", &json!(true)); 4]);

    let healed = project.heal(&["--apply"]);

    let fixes = [
        ("className", "fruit"),
        ("cssSelector", "#basket button"),
        ("id", "greeting"),
        ("id", "greeting"),
        ("id", "store"),
    ];
    assert_eq!(healed.fixes(), fixes.map(|(by, value)| format!("By.{by}({value:?}) matched")));
    assert_eq!(healed.json["tests"], json!({"pass": 4, "fail": 0, "not_run": 0}));
}

#[test]
fn a_template_that_names_nothing_stays_and_its_value_is_edited() {
    let tests = "const byId = (id: string) => `[data-testid='${id}']`;
test('sends', ({ page }) => page.locator(byId('send')).click());";
    let page = r#"<button data-testid="send">Send</button>"#;
    let project = project_with(page, tests);
    project.triage(&project.run_suite(&[]), "1");
    release(&project, &page.replace("\"send\"", "\"send-message\""), "Rename");
    project.triage(&project.run_suite(&[]), "2");

    assert_eq!(project.heal(&["--apply"]).fixes(), ["'send-message' matched"]);
}

#[test]
fn a_state_that_no_saved_page_shows_is_kept_and_each_use_is_held_to_its_own_green_element() {
    let tests = "test('asks for a name', ({ page }) => expect(page.locator('#name:invalid')).toBeVisible());
test('signs out', async ({ page }) => {
  await expect(page.locator('.bar')).toHaveText('Signed in as Ada');
  await page.locator('#out').click();
  await expect(page.locator('.bar')).toHaveText('Please come again');
});";
    let page = r#"<nav class="bar">Signed in as Ada</nav><label>Name <input id="name" required></label>
<button id="out" onclick="document.querySelector('nav').textContent = 'Please come again'">Leave</button>"#;
    let project = project_with(page, tests);
    record(&project, "1");
    release(&project, &page.replace("\"bar\"", "\"top-bar\"").replace("\"name\"", "\"full-name\""), "Rename");
    let spec = project.git(&["grep", "--files-with-matches", "signs out"]);
    project.write(&spec, project.read(&spec).replacen("'.bar'", "'.top-bar'", 1));
    project.commit_all("Mend the first use");
    record(&project, "2");

    let fixes = project.heal(&["--apply"]).fixes();

    assert_eq!(fixes, ["locator('#full-name:invalid') matched", "locator('.top-bar') matched"]);
}
