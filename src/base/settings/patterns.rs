//! The patterns by which settings name tests. They take the spellings that runners print, in any letter case.
//!
//! Each becomes a regular expression that Rust and JavaScript read alike, since Playwright has to apply it too.

use crate::base::text::regex;
use regex::{Regex, RegexBuilder};
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

/// Between two words or two parts of a name. Playwright puts a group's tags after its title.
const GAP: &str = r"(?: @\S+)*[\s›>:#.$\]]+";
const SLASH: &str = r"[\\/]";

pub fn matches_any(patterns: &[String], test: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, test))
}

pub fn matches(pattern: &str, test: &str) -> bool {
    type Compiled = HashMap<(String, bool), Option<Regex>>;
    static COMPILED: LazyLock<Mutex<Compiled>> = LazyLock::new(Mutex::default);
    // A test that is known by no project runs in every one.
    let has_project = test.starts_with('[');
    let compile = || {
        let source = if has_project { Some(expression(pattern)) } else { without_project(pattern) }?;
        RegexBuilder::new(&source).case_insensitive(true).build().ok()
    };
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let any_case = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    test.to_lowercase().contains(&pattern.to_lowercase())
        || glob::Pattern::new(pattern).is_ok_and(|glob| glob.matches_with(test, any_case) && !is_project(pattern))
        || compiled
            .entry((pattern.to_owned(), has_project))
            .or_insert_with(compile)
            .as_ref()
            .is_some_and(|it| it.is_match(test))
}

/// For a search that ignores case.
pub fn expression(pattern: &str) -> String {
    match split_project(pattern) {
        (Some(project), "") => format!(r"^\s*\[?{}{GAP}", as_expression(project)),
        (Some(project), rest) => format!(r"^\s*\[?{}{GAP}(?:.*\s)?{}", as_expression(project), name(rest)),
        (None, rest) => name(rest),
    }
}

fn without_project(pattern: &str) -> Option<String> {
    Some(split_project(pattern).1).filter(|rest| !rest.is_empty()).map(name)
}

fn is_project(pattern: &str) -> bool {
    split_project(pattern).0.is_some()
}

fn split_project(pattern: &str) -> (Option<&str>, &str) {
    let found = regex!(r"(?s)^\[([^\]]+)\](?:\s*[›>]\s*(.*))?$").captures(pattern.trim());
    let part = |at| found.as_ref()?.get(at).map(|it| it.as_str());
    part(1).map_or((None, pattern.trim()), |project| (Some(project), part(2).unwrap_or_default()))
}

fn name(pattern: &str) -> String {
    // A line's number is dropped, since lines move.
    let file = regex!(r"(?is)^([^›>]*?\.(?:[cm]?[jt]sx?|feature|java|kt|py))(?::\d+)*(?:$|[\s›>:#]+(.*))");
    let method = regex!(r"(?s)^((?:[\w$]+(?:[.#]|::| > ))*[\w$]+)(?:[({].*|\[\d.*)$");
    let is_path = |it: &str| it.contains(['/', '\\']) && !it.contains(char::is_whitespace);
    let parts = |text: &str| -> Vec<String> {
        regex!(r"\s*›\s*|\s+>\s+|\b(?:#|::)\b").split(text).filter(|it| !it.is_empty()).map(as_expression).collect()
    };
    let all = if let Some(found) = file.captures(pattern) {
        [vec![path(&found[1])], parts(found.get(2).map_or("", |rest| rest.as_str()))].concat()
    } else if is_path(pattern) {
        vec![path(pattern)]
    } else {
        let pattern = method.captures(pattern).and_then(|found| found.get(1)).map_or(pattern, |it| it.as_str());
        // Some reports leave the package out.
        if let Some(found) = regex!(r"(?s)^((?:[a-z]\w*\.)+)(\p{Lu}.*)$").captures(pattern) {
            let mut all = parts(&found[2]);
            all[0] = format!("(?:^|{}){}", as_expression(&found[1]), all[0]);
            all
        } else {
            let is_glob = pattern.contains(['*', '?']) && pattern.starts_with(|it: char| it.is_ascii_alphanumeric());
            let mut all = parts(pattern);
            all.iter_mut().take(usize::from(is_glob)).for_each(|first| first.insert_str(0, r"\b"));
            all
        }
    };
    // Groups may be left out.
    all.join(&format!("{GAP}(?:.*{GAP})?"))
}

/// A runner prints a path from its own folder, which is any end of the path that a person knows.
fn path(written: &str) -> String {
    let written = written.replace('\\', "/");
    let written = written.trim_start_matches("./").trim_start_matches("../");
    if let Some(class) = regex!(r"(?i)([^/]+)\.(?:java|kt)$").captures(written) {
        return format!(r"\b{}\b", as_expression(&class[1]));
    }
    let ends = written.match_indices('/').map(|(at, _)| &written[at + 1..]);
    // An end that starts with a wildcard would name every test.
    let ends = ends.filter(|end| end.starts_with(char::is_alphanumeric)).map(|end| {
        let is_partial = !end.contains(['/', '.']);
        format!(r"(?:^|\s)(?:\.\.{SLASH})*{}{}", as_expression(end), if is_partial { r"\S*[\\/.]\w" } else { "" })
    });
    format!("(?:{})", std::iter::once(as_expression(written)).chain(ends).collect::<Vec<_>>().join("|"))
}

fn as_expression(text: &str) -> String {
    let spell = |found: &regex::Captures| match &found[0] {
        "**/" => format!("(?:.*{SLASH})?"),
        "*" | "**" => ".*".to_owned(),
        "?" => ".".to_owned(),
        "/" => SLASH.to_owned(),
        "." => "[.$#]".to_owned(),
        space if space.trim().is_empty() => GAP.to_owned(),
        sign => format!(r"\{sign}"),
    };
    regex!(r"\*\*/?|\s+|[*?/.\\^$+()\[\]{}|]").replace_all(text, spell).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(test: &str, named_by: &[&str], not_by: &[&str]) {
        let missed: Vec<_> = named_by.iter().filter(|pattern| !matches(pattern, test)).collect();
        let wrong: Vec<_> = not_by.iter().filter(|pattern| matches(pattern, test)).collect();
        assert_eq!((missed, wrong), (vec![], vec![]));
    }

    #[test]
    fn a_script_is_named_as_any_runner_prints_it() {
        check(
            "[chromium] › shop/a.spec.ts › Checkout › pays (by card)",
            &[
                "PAYS",
                "a.spec.ts",
                "tests/shop/a.spec.ts",
                r".\tests\shop\a.spec.ts",
                "/ci/work/tests/shop/a.spec.ts:12:3",
                "tests/shop",
                "tests/shop/",
                "tests/shop/**/*.spec.ts",
                "a.spec.ts > pays",
                "a.spec.ts:checkout > pays",
                "[Chromium] › tests/shop/a.spec.ts:12:3 › Checkout › pays (by card)",
                "[chromium]",
                "Checkout pays (by card)",
                "*pays*",
            ],
            &[
                "b.spec.ts",
                "admin/a.spec.ts",
                "admin/*",
                "a.spec.ts > adds",
                "[firefox] › pays",
                "[firefox]",
                "and/pays",
            ],
        );
        check("a.spec.ts › pays", &["[firefox] › a.spec.ts › pays"], &["[firefox]", "spec/b.spec.ts"]);
    }

    #[test]
    fn a_method_is_named_as_any_runner_prints_it() {
        check(
            "shop.CartTest$Guest.pays",
            &[
                "CartTest#pays",
                "shop.CartTest::pays",
                "CartTest.Guest.pays",
                "CartTest > Guest > pays(String)",
                "shop.CartTest$Guest#pays(String)[2]",
                "pays(shop.CartTest)",
                "src/test/java/shop/CartTest.java",
                "shop.*",
            ],
            &["CartTest#adds", "admin.CartTest", "Cart.java", "hop.*"],
        );
        check("CartTest#pays", &["shop.CartTest.pays"], &[]);
    }

    proptest::proptest! {
        #[test]
        fn any_pattern_gives_an_expression(pattern in r"[a-cA .:#›>/\\*?\[\](){}$^|+é-]{0,16}(\.ts|\.java)?") {
            proptest::prop_assert!(Regex::new(&expression(&pattern)).is_ok());
        }
    }
}
