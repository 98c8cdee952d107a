//! `locmend relocate`: where an element of an old page went on a new one.

use crate::base::text::count;
use crate::rules::finding::by_words;
use crate::rules::judge::Pages;
use crate::web::locator::Locator;
use crate::web::page::{Node, Page};
use crate::web::relocate::matcher::{Candidate, Ranking, Verdict};
use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const CANDIDATES_EXPLAINED: usize = 3;
/// As much as the main thread has, since reading recurses as deep as the page nests.
const READER_STACK_BYTES: usize = 8 << 20;

/// Say where an element of an old page went on a new one, and why
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locmend relocate --old before.html --new after.html --locator '#pay'")]
pub struct Args {
    /// The saved page on which the locators still work; without it, their own words are the only evidence
    #[arg(long, value_name = "HTML")]
    old: Option<PathBuf>,
    /// The saved page on which to look for their elements
    #[arg(long, value_name = "HTML")]
    new: PathBuf,
    /// CSS, `xpath=...` or a Playwright call that matches one element of the old page; may be repeated
    #[arg(long = "locator", value_name = "LOCATOR", required = true, num_args = 1..)]
    locators: Vec<String>,
    /// Print JSON: one entry a locator, with up to ten candidates
    #[arg(long)]
    json: bool,
}

struct Answer<'a> {
    locator: &'a str,
    target: Option<Node<'a>>,
    ranking: Ranking<'a>,
}

pub fn run(args: &Args) -> Result<()> {
    let Some(old_path) = &args.old else {
        let page = Page::read(&args.new)?;
        let locators: Vec<Locator> = args.locators.iter().map(|locator| Locator::parse(locator)).collect();
        let answers = args.locators.iter().zip(&locators).map(|(text, locator)| {
            Ok(Answer {
                locator: text,
                target: None,
                ranking: by_words(&page, locator).with_context(|| cannot_run(text))?,
            })
        });
        print(&answers.collect::<Result<Vec<_>>>()?, args.json);
        return Ok(());
    };
    // Parsing takes longer than matching, so the two pages are read at once.
    let readers = rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(READER_STACK_BYTES).build()?;
    let (old, new) = readers.join(|| Page::read(old_path), || Page::read(&args.new));
    let (old, new) = (old?, new?);
    let targets: Vec<Node> =
        args.locators.iter().map(|locator| only_match(&old, old_path, locator)).collect::<Result<_>>()?;
    let pages = Pages::new(&old, &new);
    let answer = |(locator, target)| Answer { locator, target: Some(target), ranking: pages.rank(target) };
    print(&args.locators.iter().map(String::as_str).zip(targets).map(answer).collect::<Vec<_>>(), args.json);
    Ok(())
}

fn print(answers: &[Answer], json: bool) {
    super::print(&if json {
        format!("{:#}", answers.iter().map(Answer::to_json).collect::<Value>())
    } else {
        answers.iter().map(Answer::to_text).collect::<Vec<_>>().join("\n\n")
    });
}

fn cannot_run(locator: &str) -> String {
    if let Some(call) = Locator::parse(locator).unknown_call() {
        return format!("cannot run `{locator}`: locmend does not understand `{call}`");
    }
    format!("cannot run `{locator}` on a saved page: it is not valid CSS or XPath, or it needs a browser")
}

fn only_match<'a>(page: &'a Page, path: &Path, locator: &str) -> Result<Node<'a>> {
    let path = path.display();
    let found = page.find(&Locator::parse(locator).links).with_context(|| cannot_run(locator))?;
    match found[..] {
        [only] if only.is_element() => Ok(only),
        [] | [_] => bail!("`{locator}` matches nothing in {path}; give a locator that worked on the old page"),
        [first, second, ..] => bail!(
            "`{locator}` matches {} in {path}; narrow it to one, such as xpath={} or xpath={}",
            count(found.len(), "element"),
            first.xpath(),
            second.xpath()
        ),
    }
}

impl Answer<'_> {
    fn verdict(&self) -> (&'static str, &'static str) {
        match self.ranking.verdict {
            Verdict::Found => ("found", "it is the first candidate"),
            Verdict::Ambiguous => ("ambiguous", "the evidence does not single out one element"),
            Verdict::Gone => ("gone", "no element of the new page is this one"),
        }
    }

    fn to_json(&self) -> Value {
        let entry = |candidate: &Candidate| {
            json!({
                "xpath": candidate.node.xpath(),
                "score": (candidate.score * 1000.0).round() / 1000.0,
                "element": candidate.node.summary(),
                "reasons": candidate.explanation(),
            })
        };
        let candidates: Value = self.ranking.candidates.iter().map(entry).collect();
        json!({"locator": self.locator, "verdict": self.verdict().0, "candidates": candidates})
    }

    fn to_text(&self) -> String {
        let (verdict, meaning) = self.verdict();
        let mut lines = vec![format!("{}: {verdict}, {meaning}", self.locator)];
        lines.extend(self.target.map(|target| format!("  was   {}", target.summary())));
        for candidate in self.ranking.candidates.iter().take(CANDIDATES_EXPLAINED) {
            lines.push(format!("  {:.2}  {}", candidate.score, candidate.node.summary()));
            lines.push(format!("        {}", candidate.node.xpath()));
            lines.push(format!("        {}", candidate.explanation().join(", ")));
        }
        lines.join("\n")
    }
}
