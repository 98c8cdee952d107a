//! The readers of files. Each input goes on into the code that uses what was read.

use crate::adapters::queue::{Evidence, Handoff};
use crate::base::secrets::Redactor;
use crate::base::test_id::TestId;
use crate::rules::edit::{Definition, SourceFile};
use crate::rules::finding::by_words;
use crate::suite::report::TestRun;
use crate::suite::source::{Query, Suite};
use crate::web::locator::Locator;
use crate::web::page::Page;
use crate::web::recording::Recording;
use crate::web::recording::green_run::GreenRun;
use crate::web::relocate::matcher::Matcher;
use std::rc::Rc;
use tempfile::TempDir;

fn folder_with(name: &str, bytes: &[u8]) -> TempDir {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    std::fs::write(folder.path().join(name), bytes).expect("it can be written");
    folder
}

/// Its first line, and the rest.
fn split(bytes: &[u8]) -> (String, String) {
    let text = String::from_utf8_lossy(bytes);
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    (first.to_owned(), rest.to_owned())
}

pub fn report(bytes: &[u8]) {
    let folder = folder_with("report", bytes);
    match TestRun::read_all(&[folder.path().join("report")], folder.path()) {
        Ok(mut run) => {
            // The paths in a report may lead out of the folder.
            run.results.iter_mut().for_each(|result| result.trace = None);
            let (failures, redactor) =
                (crate::rules::classification::classify(&run.results, true, |_| None), Redactor::default());
            let (causes, places) = crate::rules::cause::cluster(&failures, &redactor);
            let handoff =
                Handoff::new("1", &failures, &places.iter().map(|at| &causes[*at]).collect::<Vec<_>>(), &redactor);
            assert!(serde_json::to_vec(&handoff).is_ok_and(|written| Handoff::parse(&written).is_ok()));
        }
        Err(error) => assert!(format!("{error:#}").contains(&*folder.path().to_string_lossy()), "{error:#}"),
    }
}

/// As Playwright's events and as a WebDriver probe's.
pub fn trace(bytes: &[u8]) {
    for name in ["0.trace", "webdriver.jsonl"] {
        if let Ok(recording) = Recording::try_read(folder_with(name, bytes).path()) {
            assert!(GreenRun::from_recording(&recording, &mut Redactor::default()).is_sound());
        }
    }
}

/// A locator on the first line, then HTML.
pub fn page(bytes: &[u8]) {
    let (locator, html) = split(bytes);
    let (locator, Ok(page)) = (Locator::parse(&locator), Page::parse(&html)) else { return };
    assert!(page.is_sound_with(&[]));
    _ = (page.broken_link(&locator.links), by_words(&page, &locator));
    if let Some(element) = page.find(&locator.links).and_then(|found| found.into_iter().find(|it| it.is_element())) {
        _ = (element.name(), element.xpath(), element.summary(), Matcher::new(&page, &page).rank(element));
    }
}

/// As a handoff, and as the JSON inside an evidence file.
pub fn handoff(bytes: &[u8]) {
    for issue in Handoff::parse(bytes).iter().flat_map(|handoff| &handoff.automation_issues) {
        _ = (issue.test(), issue.locator());
    }
    let packed =
        serde_json::from_slice::<serde_json::Value>(bytes).ok().and_then(|it| crate::adapters::store::pack(&it).ok());
    for extract in packed.and_then(|packed| Evidence::parse(&packed).ok()).iter().flat_map(|it| it.tests.values()) {
        for page in extract.failing_page.iter().chain(extract.green_run.iter().flat_map(|run| &run.pages)) {
            let matcher = Matcher::new(page, page);
            page.elements().take(5).for_each(|it| _ = (it.name(), it.xpath(), matcher.rank(it)));
        }
    }
}

/// A file's extension on the first line, then a suite whose test `pays` looks for `#pay`.
pub fn source(bytes: &[u8]) {
    let (extension, text) = split(bytes);
    let known = ["java", "tsx", "json", "properties", "feature"].into_iter().find(|known| *known == extension);
    let name = known.map_or_else(|| "a.spec.ts".to_owned(), |extension| format!("PayTest.{extension}"));
    let folder = folder_with(&name, text.as_bytes());
    let suite = Suite::open(folder.path()).expect("the folder exists");
    let (test, locator) = (TestId::parse("pays"), Locator::parse("#pay"));
    let file = Rc::new(SourceFile::new(&name, text.into_bytes()));
    for site in suite.locate(&Query { test: &test, test_file: None, error: "", locator: &locator }).sites {
        assert!(file.text.get(site.span.clone()).is_some(), "{site:?}");
        _ = (suite.tests_reaching(&site), suite.source_line(&site));
        _ = Definition::new(&site, file.clone(), &locator).map(|it| it.rewrite_unjudged(&Locator::parse("#buy").links));
    }
}

/// A secret on the first line, then a text.
pub fn secret(bytes: &[u8]) {
    let (secret, text) = split(bytes);
    let (secret, mut redactor) = (format!("Zq7{secret}Xy9"), Redactor::default());
    redactor.learn([&secret]);
    let text = format!("{text}{secret}{text}");
    for redacted in [redactor.redact(&text), redactor.redact_source(&text), redactor.redact_log(&text)] {
        assert!(!redacted.contains(&secret), "{redacted}");
    }
}
