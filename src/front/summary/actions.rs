//! GitHub Actions: the job summary, the step's outputs, and an annotation on each locator's line.

use super::Batch;
use crate::base::settings::variable;
use crate::base::text::{clip, squash, without_controls};
use crate::flows::heal::outcome::Outcome;
use std::collections::HashSet;
use std::io::Write;
use std::path::Path;
use tracing::warn;

/// GitHub shows no more of each kind for one step.
const MAX_ANNOTATIONS: usize = 10;

pub fn publish(batch: &Batch, report: Option<&Path>, keep_stdout_clear: bool) {
    let Batch { outcome, delivery, root, .. } = batch;
    let pull_request = delivery.pull_request.as_deref().unwrap_or_default();
    let body = crate::flows::ship::text::body(outcome, &batch.handoff.build_tag);
    append("GITHUB_STEP_SUMMARY", &format!("## locmend\n\n{}\n\n{body}\n", squash(batch.ending)));
    let outputs = [
        ("pull-request", squash(pull_request)),
        ("fixes", outcome.fixes.len().to_string()),
        ("questions", outcome.questions.len().to_string()),
        ("needs-review", outcome.needs_review.len().to_string()),
        ("report", without_line_breaks(&report.map(Path::to_string_lossy).unwrap_or_default())),
    ];
    append("GITHUB_OUTPUT", &outputs.map(|(name, value)| format!("{name}={value}\n")).concat());

    // An annotation's path starts at the top of the repository, and the suite may lie in a subfolder.
    let top = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    let commands = annotations(outcome, &|file| crate::base::files::shown_from(top, &root.join(file))).concat();
    // The runner reads commands from both streams.
    let mut stream: Box<dyn Write> =
        if keep_stdout_clear { Box::new(std::io::stderr()) } else { Box::new(std::io::stdout()) };
    _ = stream.write_all(commands.as_bytes());
}

fn without_line_breaks(text: &str) -> String {
    text.replace(['\r', '\n'], "")
}

fn append(name: &str, text: &str) {
    let Some(path) = variable(name) else { return };
    let file = std::fs::OpenOptions::new().create(true).append(true).open(&path);
    if let Err(error) = file.and_then(|mut file| file.write_all(text.as_bytes())) {
        warn!("cannot write {name}, {path}: {error}");
    }
}

fn annotations(outcome: &Outcome, from_top: &dyn Fn(&str) -> String) -> Vec<String> {
    let fixes = outcome.fixes.iter().map(|fix| {
        let (title, message) = (format!("Locator healed ({})", fix.grade), format!("{} → {}", fix.old, fix.new));
        command("notice", Some((from_top(&fix.file), fix.line)), &title, &format!("{message}\n{}", fix.evidence))
    });
    let mut seen = HashSet::new();
    let distinct = outcome.needs_review.iter().filter(|it| it.site.as_ref().is_none_or(|site| seen.insert(site)));
    let refusals = distinct.map(|it| {
        let place = it.site.as_ref().map(|site| (from_top(&site.file), site.line));
        let message = format!("{}\n{}", it.test_name, it.refusal.detail);
        command("warning", place, &format!("Needs review ({})", it.refusal.reason), &message)
    });
    fixes.take(MAX_ANNOTATIONS).chain(refusals.take(MAX_ANNOTATIONS)).collect()
}

fn command(kind: &str, place: Option<(String, usize)>, title: &str, message: &str) -> String {
    let data = |text: &str| without_controls(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = place.map(|(file, line)| format!("file={},line={line},", property(&file))).unwrap_or_default();
    format!("::{kind} {place}title={}::{}\n", property(title), data(&clip(message, 1000)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outside_text_can_neither_end_a_command_nor_start_one() {
        assert_eq!(
            command("warning", Some(("a,line=1::b.ts".into(), 9)), "T", "100%0A\r\n::error::x"),
            "::warning file=a%2Cline=1%3A%3Ab.ts,line=9,title=T::100%250A%0A::error::x\n"
        );
    }
}
