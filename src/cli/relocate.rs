//! `locmend relocate`: where an element of an old page went on a new one.

use crate::locator::Locator;
use crate::page::{Node, Page};
use crate::relocate::matcher::{Candidate, Matcher, Ranking, Verdict};
use crate::text::{count, decode};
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
    /// The saved page on which the locators still work
    #[arg(long, value_name = "HTML")]
    old: PathBuf,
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
    target: Node<'a>,
    ranking: Ranking<'a>,
}

pub fn run(args: &Args) -> Result<()> {
    // Parsing takes longer than matching, so the two pages are read at once.
    let readers = rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(READER_STACK_BYTES).build()?;
    let (old, new) = readers.join(|| read_page(&args.old), || read_page(&args.new));
    let (old, new) = (old?, new?);
    let targets: Vec<Node> =
        args.locators.iter().map(|locator| only_match(&old, &args.old, locator)).collect::<Result<_>>()?;
    let matcher = Matcher::new(&old, &new);
    let answers = args.locators.iter().zip(targets).map(|(locator, target)| Answer {
        locator,
        target,
        ranking: matcher.rank(target),
    });
    super::print(&if args.json {
        format!("{:#}", answers.map(|answer| answer.to_json()).collect::<Value>())
    } else {
        answers.map(|answer| answer.to_text()).collect::<Vec<_>>().join("\n\n")
    });
    Ok(())
}

fn read_page(path: &Path) -> Result<Page> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read the page {}", path.display()))?;
    Ok(Page::from_html(&decode(&bytes).0))
}

fn only_match<'a>(page: &'a Page, path: &Path, locator: &str) -> Result<Node<'a>> {
    let path = path.display();
    let Some(found) = page.find(&Locator::parse(locator).links) else {
        bail!("cannot run `{locator}` on a saved page: it is not valid CSS or XPath, or it needs a browser");
    };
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
                "reasons": candidate.reasons,
            })
        };
        let candidates: Value = self.ranking.candidates.iter().map(entry).collect();
        json!({"locator": self.locator, "verdict": self.verdict().0, "candidates": candidates})
    }

    fn to_text(&self) -> String {
        let (verdict, meaning) = self.verdict();
        let mut lines =
            vec![format!("{}: {verdict}, {meaning}", self.locator), format!("  was   {}", self.target.summary())];
        for candidate in self.ranking.candidates.iter().take(CANDIDATES_EXPLAINED) {
            lines.push(format!("  {:.2}  {}", candidate.score, candidate.node.summary()));
            lines.push(format!("        {}", candidate.node.xpath()));
            lines.push(format!("        {}", candidate.reasons.join(", ")));
        }
        lines.join("\n")
    }
}
