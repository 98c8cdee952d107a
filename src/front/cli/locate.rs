//! `locmend locate`: where a failing locator is defined.

use crate::base::files::read_up_to;
use crate::base::test_id::TestId;
use crate::base::text::{clip, count, decode};
use crate::suite::source::{Located, Part, Query, Site, Suite};
use crate::web::locator::Locator;
use crate::web::locator::symptom::{Sign, Symptom};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::fmt::Write;
use std::path::PathBuf;

const MAX_LINE: usize = 200;
const MAX_ERROR_BYTES: u64 = 16 << 20;

/// Shows where a failing test's locator is defined
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locmend locate --test 'CartTest#paysByCard' --error-file error.txt")]
pub struct Args {
    /// The failing test: Class#method, or its title
    #[arg(long, value_name = "NAME")]
    test: String,
    /// The file that holds the test; needed only if its name is not unique
    #[arg(long, value_name = "PATH")]
    test_file: Option<String>,
    /// A file with the failure's message, and its stack trace if there is one
    #[arg(long, value_name = "FILE")]
    error_file: PathBuf,
    /// The repository's root
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Also list the tests that reach the first site
    #[arg(long)]
    blast_radius: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let file = args.error_file.display();
    let bytes = read_up_to(&args.error_file, MAX_ERROR_BYTES).with_context(|| format!("could not read {file}"))?;
    let error = decode(&bytes).0;
    ensure!(!error.trim().is_empty(), "{file} is empty; put the failure's message and stack trace in it");
    ensure!(!error.chars().take(512).any(|c| c == '\0'), "{file} is not text; give the failure's message");
    let (suite, mut symptom, test) = (Suite::open(&args.repo)?, Symptom::read(&error), TestId::parse(&args.test));
    if symptom.locator.is_none() && matches!(symptom.kind, Sign::Timeout | Sign::NotFound | Sign::MissingOrHidden) {
        symptom.locator = suite.looked_up_on_stack(&test, args.test_file.as_deref(), &error);
    }
    let locate =
        |locator| suite.locate(&Query { test: &test, test_file: args.test_file.as_deref(), error: &error, locator });
    let located = symptom.locator.as_ref().map_or(Located { test: None, sites: Vec::new() }, locate);
    let notes = notes(&symptom, &located, &test);
    let radius = if args.blast_radius { located.sites.first().map(|site| suite.tests_reaching(site)) } else { None };
    let radius: Option<Vec<String>> = radius.map(|tests| tests.iter().map(TestId::to_string).collect());
    if args.json {
        let test = located.test.as_ref().map(|it| json!({"name": it.id.to_string(), "file": it.file, "line": it.line}));
        let locator = symptom.locator.as_ref().map(Locator::to_string);
        let report =
            json!({"locator": locator, "test": test, "sites": located.sites, "notes": notes, "blast_radius": radius});
        super::print(format!("{report:#}"));
        return Ok(());
    }
    let mut parts = Vec::new();
    if let Some(locator) = &symptom.locator {
        parts.extend(located.sites.iter().map(|site| describe(site, suite.source_line(site), locator)));
    }
    parts.extend(radius.map(|tests| {
        format!("The first site is reached by {}:\n  {}", count(tests.len(), "test"), tests.join("\n  "))
    }));
    parts.extend(notes.iter().map(|note| format!("note: {note}")));
    super::print(parts.join("\n\n"));
    Ok(())
}

fn describe(site: &Site, line: &str, locator: &Locator) -> String {
    let defined = Locator::from(locator.links[site.link].clone());
    let verb = match site.part {
        Part::Whole => "defines",
        Part::Template => "is the template of",
        Part::Argument => "gives a value to",
    };
    let (indent, number) = (line.chars().take_while(|c| c.is_whitespace()).count(), site.line.to_string());
    // A very long line is shown from just before the site.
    let skipped = if site.column > MAX_LINE { site.column - 20 } else { indent.min(site.column - 1) };
    let shown = clip(
        &line.chars().skip(skipped).map(|c| if c.is_control() { ' ' } else { c }).collect::<String>(),
        2 * MAX_LINE,
    );
    let before = site.column - 1 - skipped;
    let rest = shown.chars().skip(before).scan(0, |bytes, c| Some(std::mem::replace(bytes, *bytes + c.len_utf8())));
    let carets = "^".repeat(rest.take_while(|bytes| *bytes < site.span.len()).count());
    let margin = " ".repeat(number.len());
    let mut text = format!("{}:{number}:{}: {verb} {defined}\n", site.file, site.column);
    _ = write!(text, " {number} | {shown}\n {margin} | {}{carets}", " ".repeat(before));
    for step in &site.via {
        _ = write!(text, "\n {margin} = via {} ({}:{})", step.name, step.file, step.line);
    }
    if !site.reached {
        _ = write!(text, "\n {margin} = found by its value; the test was not seen to reach it");
    }
    text
}

fn notes(symptom: &Symptom, located: &Located, test: &TestId) -> Vec<String> {
    let mut notes = Vec::from_iter(look_alike(symptom.kind).map(|why| format!("This is not a broken locator: {why}.")));
    let Some(locator) = &symptom.locator else {
        notes.push("The error names no locator, so there is nothing to look for.".to_owned());
        return notes;
    };
    if located.test.is_none() {
        notes.push(format!("No test named \"{test}\" was found. Check the name, or pass --test-file."));
    }
    let Some(first) = located.sites.first() else {
        notes.push(format!("No test source defines {locator}. It may be built at run time, or come from a library."));
        return notes;
    };
    let rivals = located.sites.iter().filter(|site| site.tied && (site.link, site.part) == (first.link, first.part));
    if first.tied {
        notes.push(format!(
            "{} are equally likely. A stack trace in the error may tell them apart.",
            count(rivals.count(), "place")
        ));
    }
    if located.sites.iter().any(|site| site.link != first.link) {
        notes.push("The locator is a chain, and only the page can tell which link broke.".to_owned());
    } else if first.part != Part::Whole && located.sites.iter().any(|site| site.part != first.part) {
        notes.push("The locator is a filled template, and only the page can tell which part is stale.".to_owned());
    }
    notes
}

fn look_alike(kind: Sign) -> Option<&'static str> {
    Some(match kind {
        Sign::NotFound | Sign::MissingOrHidden | Sign::EmptyList | Sign::Unknown => return None,
        Sign::Ambiguous => "it matches several elements",
        Sign::Hidden => "the element is there but hidden",
        Sign::Disabled => "the element is there but disabled",
        Sign::Covered => "another element covers it",
        Sign::WrongValue => "the element is there, with another text, value or state",
        Sign::StillPresent => "the element should have gone and is still there",
        Sign::Stale => "the page replaced the element while it was in use",
        Sign::InvalidSelector => "the selector's syntax is invalid",
        Sign::MissingOption => "the list is there but lacks the option",
        Sign::PastTheEnd => "the list is there but too short",
        Sign::NotAwaited => "the call lacks an `await`",
        Sign::WrongContext => "the test is in the wrong frame, window or alert",
        Sign::BrowserClosed => "the browser closed",
        Sign::Unreachable => "the application or the browser could not be reached",
        Sign::Timeout => "something else timed out",
        Sign::Assertion => "an assertion failed",
        Sign::CodeError => "the test's own code failed",
    })
}
