//! The one issue that holds refusals and questions when a batch has nothing to push.

use super::record::Marker;
use super::{Shipment, text};
use crate::adapters::forge::boxes;
use crate::adapters::forge::{Forge, Item};
use anyhow::Result;

pub const ISSUE_MARKER: &str = "<!-- locmend:needs-review -->";
const ISSUE_TITLE: &str = "Test failures that locmend could not heal";

impl Shipment<'_> {
    pub(super) fn update_standing_issue(&mut self, forge: &Forge) -> Result<()> {
        let (issue, is_news) = if let Some(known) = forge.marked_issue(ISSUE_MARKER)? {
            self.add_to(forge, known)?
        } else {
            let marker = Marker::default().with(self.outcome, &self.taken.digest);
            let issue = forge.open_issue(ISSUE_TITLE, &self.issue_body("", &marker, ""), ISSUE_MARKER)?;
            // Another job's may have come first.
            if issue.has_line(&marker.comment()) { (issue, true) } else { self.add_to(forge, issue)? }
        };
        if is_news {
            self.delivery.news.get_or_insert(format!("issue #{} has the reasons: {}", issue.number, issue.url));
        }
        self.delivery.issue = Some(issue.url);
        Ok(())
    }

    /// Other builds' refusals stay below this one's, until a person closes the issue. Tells whether it was news.
    fn add_to(&self, forge: &Forge, issue: Item) -> Result<(Item, bool)> {
        let (ours, peoples) = issue.body.split_once(ISSUE_MARKER).unwrap_or((&issue.body, ""));
        let (earlier, said) = Marker::read(ours).unwrap_or_default();
        let (is_new, is_whole) = (!said.lists(self.outcome), said.lists_no_more_than(self.outcome));
        let is_news = is_new || (self.is_retry && said.had_news_from(&self.taken.digest));
        if !is_new && !is_whole {
            return Ok((issue, is_news));
        }
        let marker = if is_new { said.with(self.outcome, &self.taken.digest) } else { said };
        let earlier = if is_whole { String::new() } else { marker.still_standing(&earlier, self.outcome) };
        let body = boxes::with_ticks_of(&issue.body, &self.issue_body(&earlier, &marker, peoples));
        Ok((forge.update_issue(&issue, &body)?, is_news))
    }

    /// `below` is what people wrote under the markers.
    fn issue_body(&self, earlier: &str, marker: &Marker, below: &str) -> String {
        let end = format!("{}\n{ISSUE_MARKER}{}", marker.comment(), below.trim_end());
        text::marked_body(self.outcome, &self.taken.handoff.build_tag, earlier, &end)
    }
}
