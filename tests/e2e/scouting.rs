//! What a heal costs: no reproduction of what the build recorded, and one run for all the breaks in a row.

use serde_json::{Value, json};

use crate::support::one_page::{project_with, release};
use crate::support::project::Project;
use crate::support::shop::Shop;

/// Each step shows the next, and the last one ends the way.
const STEPS: &str = r#"<button id="one" onclick="this.nextSibling.hidden = false">Start</button><p hidden><button id="two"
 onclick="this.nextSibling.hidden = false">Choose</button><span hidden><button id="three"
 onclick="document.querySelector('output').hidden = false">Pay</button></span></p><output id="four" hidden>Thanks</output>"#;

const WALK: &str = r"
test('walks', async ({ page }) => {
  await page.locator('#one').click();
  await page.locator('#two').click();
  await page.locator('#three').click();
  await expect(page.locator('#four')).toHaveText('Thanks');
});";

const FIXES: [&str; 4] = ["four", "one", "three", "two"];

fn renamed(html: &str) -> String {
    html.replace("id=\"", "id=\"step-")
}

fn red_after(tests: &str, new: &str) -> Project {
    let project = project_with(STEPS, tests);
    assert_eq!(project.triage(&project.run_suite(&[]), "1")["failures"], json!([]));
    release(&project, new, "Rename");
    project.triage(&project.run_suite(&[]), "2");
    project
}

#[test]
fn four_breaks_in_a_row_take_three_starts_with_the_builds_recording_and_without_it() {
    let project = red_after(WALK, &renamed(STEPS));
    let fixes = FIXES.map(|name| format!("locator('#step-{name}') matched"));

    let healed = project.heal(&["--dry-run"]);
    assert_eq!((healed.fixes(), &healed.json["runner_starts"]), (fixes.to_vec(), &json!(3)));
    assert!(!healed.log.contains("untouched code"));

    project.write("tests/other.ts", "export {};");
    let healed = project.heal(&["--apply"]);
    assert_eq!((healed.fixes(), &healed.json["runner_starts"]), (fixes.to_vec(), &json!(3)));
    assert!(healed.log.contains("untouched code"));
}

#[test]
fn one_break_takes_two_starts_and_none_is_healed_once_the_old_locator_works_again() {
    let tests = "test('starts', async ({ page }) => {
  if (process.env.IS_BACK) await page.evaluate(() => (document.querySelector('button').id = 'one'));
  await page.locator('#one').click();
});";
    let project = red_after(tests, &renamed(STEPS));
    assert_eq!(project.heal(&["--dry-run"]).json["runner_starts"], 2);

    let healed = crate::support::healing::Healed::from(project.locmend(&["heal", "--apply"]).env("IS_BACK", "1"));
    assert_eq!((healed.fixes(), healed.refusals()), (vec![], vec!["starts: not-reproduced".to_owned()]));
}

#[test]
fn an_element_that_is_only_late_is_waited_for_beside_its_placeholder() {
    let late = STEPS.replace("\"one\"", "\"first\"").replace("\"two\"", "\"placeholder\"").replacen(
        "onclick=\"",
        "onclick=\"setTimeout(() => (document.querySelector('#placeholder').id = 'two'), 1200); ",
        1,
    );
    assert_eq!(red_after(WALK, &late).heal(&["--apply"]).fixes(), ["locator('#first') matched"]);
}

#[test]
fn the_scout_does_nothing_to_an_element_that_is_not_approved() {
    let tests = WALK.replace(
        "  await page.locator('#one')",
        "  await page.exposeFunction('pressed', () => require('fs').writeFileSync('pressed', ''));\n  await page.locator('#one')",
    );
    let other = renamed(STEPS).replace("step-three\"", "wipe\" onmousedown=\"pressed()\"").replace("Pay", "Delete all");
    let project = red_after(&tests, &other);

    let healed = project.heal(&["--apply"]);

    assert_eq!((healed.fixes(), &healed.json["runner_starts"]), (vec![], &json!(1)));
    assert!(!project.has("pressed"));
}

#[test]
fn a_helpers_own_lookup_is_edited_where_its_values_cannot_be() {
    let tests = "const tool = (page, name) => page.getByRole('link', { name });
test('saves', async ({ page }) => {
  await tool(page, 'Save').click();
  await tool(page, 'Print').click();
});";
    let project = project_with("<a href=#>Save</a> <a href=#>Print</a>", tests);
    project.triage(&project.run_suite(&[]), "1");
    release(&project, "<button>Save</button> <button>Print</button>", "Use buttons");
    project.triage(&project.run_suite(&[]), "2");

    assert_eq!(project.heal(&["--apply"]).fixes(), ["getByRole('button', { name }) matched"]);
}

/// `walk` is the body of a test, in a class with this head.
fn walk_in_java(example: &str, head: &str, walk: &str) -> Value {
    let shop = Shop::start("v1");
    let project = Project::of_suite(example, shop.url());
    let address = r#"String address = new java.io.File("steps.html").toURI().toString();"#;
    let test =
        format!("package shop;\n\n{head} {{\n    @Test\n    public void walks() {{\n{address}\n{walk}\n    }}\n}}\n");
    project.write("src/test/java/shop/WalkTest.java", test);
    for (build, html) in [("1", STEPS.to_owned()), ("2", renamed(STEPS))] {
        project.write("steps.html", format!("<!doctype html><title>Steps</title><h1>Steps</h1>{html}"));
        let arguments = ["run", "--build", build, "--", "mvn", "--batch-mode", "test", "-Dtest=WalkTest"];
        project.locmend(&arguments).output().unwrap();
    }
    let healed = project.heal(&["--apply"]);
    let fixes = healed.fixes();
    assert!(
        fixes.len() == 4 && fixes.iter().zip(FIXES).all(|(fix, it)| fix.contains(&format!("step-{it}"))),
        "{fixes:?}"
    );
    healed.json["runner_starts"].clone()
}

fn each_step(line: fn(&str) -> String) -> String {
    ["one", "two", "three", "four"].map(line).join("\n")
}

#[test]
fn selenium_is_scouted() {
    let head = "import org.junit.jupiter.api.Test;\nimport org.openqa.selenium.By;\n\nclass WalkTest extends BaseTest";
    let steps = each_step(|id| format!("driver.findElement(By.id({id:?})).click();"));
    assert_eq!(walk_in_java("examples/selenium", head, &format!("driver.get(address);\n{steps}")), 3);
}

#[test]
fn selenide_is_scouted() {
    let head = "import static com.codeborne.selenide.Selenide.*;\n\nimport org.junit.jupiter.api.Test;\n\nclass WalkTest extends BaseTest";
    let steps = each_step(|id| format!("$(\"#{id}\").click();"));
    assert_eq!(walk_in_java("examples/selenide", head, &format!("open(address);\n{steps}")), 3);
}

#[test]
fn playwright_for_java_is_scouted() {
    let head = "import com.microsoft.playwright.*;\nimport org.testng.annotations.Test;\n\npublic class WalkTest";
    let steps = each_step(|id| format!("page.locator(\"#{id}\").click();"));
    let open = r#"try (var playwright = Playwright.create()) {
var options = new BrowserType.LaunchOptions().setExecutablePath(java.nio.file.Path.of(System.getenv("CHROMIUM")));
Page page = playwright.chromium().launch(options).newPage();
page.navigate(address);
page.setDefaultTimeout(3000);"#;
    assert_eq!(walk_in_java("examples/java", head, &format!("{open}\n{steps}\n}}")), 3);
}
