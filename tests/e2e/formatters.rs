//! An edit that makes a line too long is laid out by the repository's own formatter.

use std::os::unix::fs::symlink;
use std::path::Path;

use crate::support::one_page::{project_with, release};
use crate::support::process::stdout_of;
use crate::support::project::Project;
use crate::support::shop::Shop;

const LONG: &str = "checkout-summary-panel-pay-with-the-saved-card";

fn button(id: &str) -> String {
    format!(r#"<button id="{id}">Pay</button>"#)
}

#[test]
fn prettier_and_biome_accept_the_healed_file() {
    let test = "test('pays', async ({ page }) => {\n  await expect(page.locator('#pay')).toHaveText('Pay');\n});\n";
    let project = project_with(&button("pay"), test);
    project.write("tests/package.json", "{}\n");
    let packages = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/node_modules");
    symlink(packages, project.root().join("tests/node_modules")).unwrap();
    let tool = |name: &str, arguments: &[&str]| {
        let program = project.root().join("tests/node_modules/.bin").join(name);
        stdout_of(project.command(program.to_str().unwrap()).current_dir(project.root().join("tests")).args(arguments))
    };
    project.triage(&project.run_suite(&[]), "1");
    release(&project, &button(LONG), "Rename");

    for (name, write, check) in [("prettier", &["--write"][..], "--check"), ("biome", &["format", "--write"], "format")]
    {
        project.git(&["checkout", "--", "tests/shop.spec.ts"]);
        if name == "biome" {
            project.write("tests/biome.json", "{}\n");
        }
        tool(name, &[write, &["shop.spec.ts"]].concat());
        let lines = project.read("tests/shop.spec.ts").lines().count();
        project.triage(&project.run_suite(&[]), name);

        let healed = project.heal(&["--apply"]);

        assert_eq!(healed.fixes(), [format!("locator(\"#{LONG}\") matched")]);
        assert!(project.read("tests/shop.spec.ts").lines().count() > lines, "{}", healed.log);
        tool(name, &[check, "shop.spec.ts"]);
    }
}

const SPOTLESS: &str = "<plugins><plugin>
<groupId>com.diffplug.spotless</groupId><artifactId>spotless-maven-plugin</artifactId><version>3.0.0</version>
<configuration><java>
  <includes><include>src/test/java/shop/PayTest.java</include></includes>
  <googleJavaFormat><version>1.28.0</version></googleJavaFormat>
</java></configuration>
<executions><execution><phase>compile</phase><goals><goal>check</goal></goals></execution></executions>
</plugin>";

const PAY_TEST: &str = r#"package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

class PayTest extends BaseTest {
  @Test
  void pays() {
    driver.get(new java.io.File("pay.html").toURI().toString());
    assertEquals("Pay", driver.findElement(By.id("pay")).getText());
  }
}
"#;

#[test]
fn a_build_that_checks_with_spotless_is_healed_and_still_passes() {
    let shop = Shop::start("v1");
    let project = Project::of_suite("examples/selenium", shop.url());
    project.replace_in("pom.xml", "<plugins>", SPOTLESS);
    project.write("src/test/java/shop/PayTest.java", PAY_TEST);
    let passes = |build: &str, id: &str| {
        project.write("pay.html", format!("<!doctype html><title>Shop</title>{}", button(id)));
        let arguments = ["run", "--build", build, "--", "mvn", "--batch-mode", "test", "-Dtest=PayTest"];
        project.locmend(&arguments).output().unwrap().status.success()
    };
    assert!(passes("1", "pay"));
    assert!(!passes("2", LONG));

    let healed = project.heal(&["--apply"]);

    assert_eq!(healed.fixes(), [format!("By.id(\"{LONG}\") matched")]);
    assert!(passes("3", LONG), "{}", healed.log);
}
