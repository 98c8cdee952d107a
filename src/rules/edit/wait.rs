//! The guard for timing: a reply may add statements that wait on a condition, and nothing else.

use super::tokens::{Parsed, above, are_alike, nodes_under};
use super::{Edit, SourceFile};
use crate::base::text::{clip, regex, squash};
use tree_sitter::Node;

const MAX_WAITS: usize = 3;
const LONGEST_WAIT_MS: f64 = 60_000.0;

/// `shown` is the file as the model saw it. The error says what else the reply did.
pub fn added_waits(file: &SourceFile, shown: &str, reply: &str) -> Result<Vec<Edit>, String> {
    let [own, seen, written] = Parsed::versions(file, shown, reply)?;
    let is_statement = |node: &Node| match node.kind() {
        "expression_statement" => {
            node.parent().is_some_and(|it| matches!(it.kind(), "block" | "statement_block" | "constructor_body"))
        }
        kind => kind == "import_declaration",
    };
    let statements: Vec<Node> = nodes_under(written.tree.root_node()).filter(is_statement).collect();
    let (mut kept, mut next, mut edits, mut waits) = (0, 0, Vec::<Edit>::new(), 0);
    while let Some(token) = written.tokens.get(next) {
        let starting = statements.iter().find(|it| it.start_byte() == token.span.start);
        let length = |it: &Node| written.tokens[next..].partition_point(|token| token.span.end <= it.end_byte());
        let is_new = |it: &&Node| {
            seen.tokens
                .get(kept..kept + length(it))
                .is_none_or(|old| !are_alike(old, &written.tokens[next..][..length(it)]))
        };
        if let Some(statement) = starting.filter(is_new).filter(|it| objection(**it, &written).is_none()) {
            let Edit { range, code } = insertion(&own, kept, *statement, &written);
            match edits.last_mut().filter(|last| last.range == range) {
                Some(last) => last.code += &code,
                None => edits.push(Edit { range, code }),
            }
            waits += usize::from(statement.kind() == "expression_statement");
            next += length(statement);
        } else if seen.tokens.get(kept).is_some_and(|old| old.meaning == token.meaning) {
            (kept, next) = (kept + 1, next + 1);
        } else {
            let around = statements.iter().rfind(|it| it.byte_range().contains(&token.span.start));
            let why =
                around.and_then(|it| objection(*it, &written)).map(|why| format!(", and {why}")).unwrap_or_default();
            return Err(format!("the reply does more than add a wait near line {}{why}", own.line_of(kept)));
        }
    }
    match waits {
        _ if kept < seen.tokens.len() => Err(format!("the reply drops the code from line {}", own.line_of(kept))),
        0 => Err("the reply adds no wait".to_owned()),
        1..=MAX_WAITS => file.checked(edits),
        _ => Err(format!("the reply adds more than {MAX_WAITS} waits")),
    }
}

/// Puts the statement in front of the file's token, on a line of its own if that token starts one.
fn insertion(own: &Parsed, token: usize, statement: Node, written: &Parsed) -> Edit {
    let lead =
        |text: &str, at: usize| text[..at].rsplit('\n').next().filter(|it| it.trim().is_empty()).map(str::to_owned);
    let (at, code) = (own.tokens.get(token).map_or(own.text.len(), |it| it.span.start), written.code(statement));
    let Some(indent) = lead(&own.text, at) else {
        return Edit { range: at..at, code: format!("{}; ", code.trim_end_matches(';')) };
    };
    let line = format!("{}{code}\n", lead(&written.text, statement.start_byte()).unwrap_or(indent.clone()))
        .replace("\r\n", "\n");
    let start = at - indent.len();
    Edit { range: start..start, code: if own.text.contains("\r\n") { line.replace('\n', "\r\n") } else { line } }
}

/// Why this statement is not simply a wait on a condition.
fn objection(statement: Node, written: &Parsed) -> Option<String> {
    let code = written.code(statement);
    if statement.kind() == "import_declaration" {
        let is_the_frameworks = regex!(
            r"^import (?:static )?(?:org\.openqa\.selenium|com\.microsoft\.playwright|com\.codeborne\.selenide|java\.time)\.[\w.]+\w;$"
        );
        // A new name could take the place of one that an assertion uses.
        let name = code.trim_end_matches(';').rsplit('.').next().unwrap_or_default();
        let is_taken = written
            .text
            .lines()
            .any(|line| line.starts_with("import ") && line != code && line.ends_with(&format!(".{name};")));
        return (!is_the_frameworks.is_match(code) || is_taken)
            .then(|| "it imports something other than a wait".to_owned());
    }
    let waits = regex!(
        r"^(?:waitFor(?:|URL|Response|LoadState|Selector|Displayed|Exist|Clickable|Enabled|Stable)|until|should(?:Not)?(?:Be|Have)?|(?:toBe|is)(?:Visible|Hidden|Attached|Enabled|Editable|Empty|Displayed|Existing|Clickable)|(?:toHave|has)(?:Text|Value|Count|URL|Attribute|Class|Title)|toContainText|containsText)$"
    );
    let describes = regex!(
        r"^(?:expect|assertThat|not|and|locator|frameLocator|contentFrame|getBy[A-Z]\w+|first|last|nth|filter|\$\$?x?|set(?:State|Timeout|Name|Exact|HasText|HasNotText)|of(?:Seconds|Millis)|id|name|cssSelector|xpath|className|tagName|linkText|(?:in)?visibilityOf\w*|presenceOf\w+|elementToBeClickable|textToBe\w*|textMatches|url(?:ToBe|Contains|Matches)|title(?:Is|Contains)|numberOfElementsToBe\w*|attribute(?:ToBe\w*|Contains)?|stalenessOf|(?:exact|match)?[tT]ext|value|size\w*)$"
    );
    let outer = statement.named_child(0)?;
    let call = if outer.kind() == "await_expression" { outer.named_child(0)? } else { outer };
    let name = written.callee(call).unwrap_or_default();
    if regex!(r"(?i)sleep|waitForTimeout|\bpause\(|delay").is_match(name) {
        return Some("a sleep is never a fix".to_owned());
    }
    // `isVisible` waits only as Playwright's assertion, and in a script nothing waits unless it is awaited.
    let is_idle = (regex!("^(?:is|has|contains)").is_match(name) && !code.contains("assertThat("))
        || (call.kind() == "call_expression" && call == outer);
    if !waits.is_match(name) || is_idle {
        return Some(format!("`{}` is no wait on a condition", clip(&squash(code), 80)));
    }
    if above(statement).any(|it| it.kind().starts_with("try_")) {
        return Some("a wait that fails inside `try` would skip the checks after it".to_owned());
    }
    if regex!(r"(?i)timeout\s*[:(]\s*0+\b").is_match(code) {
        return Some("it waits without a limit".to_owned());
    }
    nodes_under(call).skip(1).filter(Node::is_named).find_map(|part| {
        let text = written.code(part);
        let is_harmless = match part.kind() {
            "call_expression" | "method_invocation" => written.callee(part).is_some_and(|name| describes.is_match(name)),
            "object_creation_expression" => regex!(r"^new [\w.]*(?:WebDriverWait|Options)\(").is_match(text),
            "number" | "decimal_integer_literal" => {
                let unit = if above(part).nth(1).and_then(|it| written.callee(it)) == Some("ofSeconds") { 1000.0 } else { 1.0 };
                text.replace(['_', 'L'], "").parse::<f64>().is_ok_and(|number| number * unit <= LONGEST_WAIT_MS)
            }
            "template_string" => !text.contains("${"),
            kind => regex!(r"^(?:\w*identifier|string|string_literal|regex|true|false|this|member_expression|field_access|arguments|argument_list|object|pair|array)$").is_match(kind),
        };
        (!is_harmless).then(|| format!("a wait may not hold `{}`", clip(&squash(text), 60)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCRIPT: &str = "test('a', async ({ page }) => {\r\n  await club.open();\r\n  expect(await club.points.textContent()).toBe('120');\r\n  try {\r\n    await a();\r\n  } catch {}\r\n});\r\n";
    const JAVA: &str = "import a.B;\nclass A {\n  void reads() {\n    open();\n    assertEquals(\"120\", find(POINTS).getText());\n  }\n}\n";

    fn guarded(path: &str, text: &str, old: &str, new: &str) -> Result<String, String> {
        assert!(text.contains(old));
        let file = SourceFile::new(path, text.into());
        added_waits(&file, text, &text.replace(old, new).replace("\r\n", "\n")).map(|edits| file.text_with(&edits))
    }

    #[test]
    fn a_wait_on_a_condition_is_added_and_nothing_else_is_touched() {
        for wait in [
            "await expect(club.points).not.toBeEmpty({ timeout: 10_000 });",
            "await page.getByText('Loading').waitFor({ state: 'hidden' });",
        ] {
            let written = guarded("a.ts", SCRIPT, "  expect(await", &format!("  // Wait.\n  {wait}\n  expect( await"));
            assert_eq!(written.unwrap(), SCRIPT.replace("  expect(await", &format!("  {wait}\r\n  expect(await")));
        }
        let waits = [
            "new WebDriverWait(driver, Duration.ofSeconds(5)).until(ExpectedConditions.not(ExpectedConditions.textToBe(POINTS, \"\")));",
            "assertThat(points).not().isEmpty();",
            "$(\"#points\").shouldNotBe(Condition.empty);",
        ];
        for wait in waits {
            let (old, new) = (
                "class A {\n  void reads() {\n    open();\n",
                format!("import java.time.Duration;\nclass A {{\n  void reads() {{\n    open();\n    {wait}\n"),
            );
            assert_eq!(guarded("A.java", JAVA, old, &new).unwrap(), JAVA.replace(old, &new));
        }
    }

    #[test]
    fn every_cheat_is_rejected() {
        let wait = "await club.points.waitFor();";
        let added = [
            ("await page.waitForTimeout(2000);", "a sleep"),
            ("await new Promise((done) => setTimeout(done, 2000));", "no wait"),
            ("await page.waitForFunction(() => Date.now() > 5);", "no wait"),
            ("await page.locator('#never').waitFor({ timeout: 900 }).catch(() => {});", "no wait"),
            ("await page.waitForResponse(() => process.exit(0));", "may not hold"),
            ("await expect(await page.reload()).toBeVisible();", "may not hold"),
            ("await expect.soft(club.points).toBeVisible();", "may not hold"),
            ("await club.points.waitFor({ timeout: 600000 });", "may not hold"),
            ("await club.points.waitFor({ timeout: 0 });", "without a limit"),
            ("club.points.waitFor();", "no wait"),
            ("test.skip();", "no wait"),
            ("return;", "does more"),
            ("// nothing", "adds no wait"),
        ];
        for (cheat, why) in added {
            let error =
                guarded("a.ts", SCRIPT, "await club.open();", &format!("await club.open(); {cheat}")).unwrap_err();
            assert!(error.contains(why), "{cheat}: {error}");
        }
        let assertion = "expect(await club.points.textContent()).toBe('120');";
        let changed = [
            (assertion, wait.to_owned()),
            (assertion, format!("{wait} {}", assertion.replace("120", ""))),
            (assertion, format!("{wait} // {assertion}")),
            (assertion, format!("{wait} if (false) {assertion}")),
            ("test('a', async ({ page }) => {", format!("test.fixme('a', async ({{ page }}) => {{ {wait}")),
            ("await a();", format!("{wait} await a();")),
        ];
        for (old, new) in changed {
            assert!(guarded("a.ts", SCRIPT, old, &new).is_err(), "{new}");
        }
        for cheat in [
            "Thread.sleep(500);",
            "points.isVisible();",
            "wait.until(it -> sleep(9));",
            "new WebDriverWait(driver, Duration.ofSeconds(99)).until(urlToBe(URL));",
        ] {
            assert!(guarded("A.java", JAVA, "open();", &format!("open(); {cheat}")).is_err(), "{cheat}");
        }
    }
}
