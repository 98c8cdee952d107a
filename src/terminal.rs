//! How text looks on a terminal. Write it through `anstream`, which drops the colours elsewhere and under `NO_COLOR`.

use crate::text::without_controls;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

const GOOD: Style = AnsiColor::Green.on_default();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const STEP: Style = AnsiColor::Cyan.on_default().bold();
const FAINT: Style = Style::new().dimmed();
const ERASE_LINE: &str = "\r\x1b[K";

/// What a line may start with. The two spaces tell a label from a sentence's first word.
const LABELS: [(&str, Style); 14] = [
    ("done  ", GOOD),
    ("would  ", GOOD),
    ("waits  ", DOUBTFUL),
    ("fixed  ", GOOD),
    ("ok  ", GOOD),
    ("queued  ", GOOD),
    ("review  ", DOUBTFUL),
    ("question  ", DOUBTFUL),
    ("left  ", DOUBTFUL),
    ("warn  ", DOUBTFUL),
    ("warning:", DOUBTFUL),
    ("fail  ", BAD),
    ("error:", BAD),
    ("skip  ", FAINT),
];

static SHOWS_CLOCK: AtomicBool = AtomicBool::new(false);

/// Text that may come from outside, made harmless, with its labels and diffs in colour.
pub fn shown(text: &str) -> String {
    let mut is_in_hunk = false;
    let paint = |line: &str| {
        is_in_hunk = line.starts_with("@@ ") || (is_in_hunk && line.starts_with([' ', '+', '-', '\\']));
        match (line.chars().next(), LABELS.iter().find(|(label, _)| line.starts_with(label))) {
            (Some('+'), _) if is_in_hunk && !line.starts_with("+++ ") => format!("{GOOD}{line}{GOOD:#}"),
            (Some('-'), _) if is_in_hunk && !line.starts_with("--- ") => format!("{BAD}{line}{BAD:#}"),
            (_, Some((label, style))) => format!("{}{label}{style:#}{}", style.bold(), &line[label.len()..]),
            _ => line.to_owned(),
        }
    };
    harmless(text).split('\n').map(paint).collect::<Vec<_>>().join("\n")
}

pub fn step(name: &str, detail: &str) -> String {
    format!("{STEP}{name:>10}{STEP:#}  {}", harmless(detail))
}

pub fn is_github_actions() -> bool {
    crate::settings::variable("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

fn harmless(text: &str) -> String {
    let text = without_controls(text);
    if is_github_actions() { without_workflow_commands(&text) } else { text }
}

/// GitHub's runner obeys a line that starts with `::`, and `##[` anywhere. JSON keeps its meaning.
fn without_workflow_commands(text: &str) -> String {
    let is_json = text.contains("##[") && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    let text = text.replace("##[", if is_json { r"##\u005b" } else { "## [" });
    let disarm =
        |line: &str| if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line.into() };
    text.split('\n').map(disarm).collect::<Vec<_>>().join("\n")
}

/// On a terminal, counts the seconds that `work` takes on a line that is erased afterwards.
pub fn with_clock<T>(work: impl FnOnce() -> T) -> T {
    let stderr = std::io::stderr();
    if !stderr.is_terminal() || AutoStream::choice(&stderr) == ColorChoice::Never {
        return work();
    }
    let ((running, ended), started) = (channel::<()>(), Instant::now());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                SHOWS_CLOCK.store(true, Ordering::Relaxed);
                _ = write!(anstream::stderr(), "{ERASE_LINE}{FAINT}{:>8} s{FAINT:#}", started.elapsed().as_secs());
            }
            _ = write!(anstream::stderr(), "{}", over_clock());
        });
        let _running = running;
        work()
    })
}

/// What to write first, so that a line takes the clock's place.
pub fn over_clock() -> &'static str {
    if SHOWS_CLOCK.swap(false, Ordering::Relaxed) { ERASE_LINE } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_and_hunks_are_coloured_and_a_list_is_not() {
        assert_eq!(
            shown("@@ -1 +1 @@\n-a\n+b\n\n- item\nfixed   a.ts \x1b[2J"),
            "@@ -1 +1 @@\n\x1b[31m-a\x1b[0m\n\x1b[32m+b\x1b[0m\n\n- item\n\x1b[1m\x1b[32mfixed  \x1b[0m a.ts [2J"
        );
    }

    #[test]
    fn outside_text_gives_the_runner_no_command() {
        assert_eq!(without_workflow_commands("a::b\n  ::error::x ##[y]"), "a::b\n  : :error::x ## [y]");
        let json = without_workflow_commands("[\"##[y]\"]");
        assert!(!json.contains("##["));
        assert_eq!(serde_json::from_str::<[String; 1]>(&json).unwrap(), ["##[y]"]);
    }
}
