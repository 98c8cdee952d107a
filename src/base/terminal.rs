//! How text looks on a terminal. Write it through `anstream`, which drops the colours elsewhere and under `NO_COLOR`.

use super::text::without_controls;
use anstyle::{AnsiColor, Style};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    Doubtful,
    Bad,
    Faint,
    Step,
}

/// Lines that are safe to print, wherever their words came from.
#[derive(Default)]
pub struct Lines(Vec<String>);

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Good => AnsiColor::Green.on_default(),
            Self::Doubtful => AnsiColor::Yellow.on_default(),
            Self::Bad => AnsiColor::Red.on_default(),
            Self::Faint => Style::new().dimmed(),
            Self::Step => AnsiColor::Cyan.on_default(),
        }
    }
}

impl Lines {
    /// The label is ours, and ends in the spaces that set it off.
    pub fn labelled(tone: Tone, label: &str, text: &str) -> Self {
        let style = tone.style().bold();
        Self(vec![format!("{style}{label}{style:#}{}", harmless(text))])
    }

    pub fn of_diff(diff: &str) -> Self {
        let paint = |line: &str| {
            let style = match line.chars().next() {
                Some('+') if !line.starts_with("+++ ") => Tone::Good.style(),
                Some('-') if !line.starts_with("--- ") => Tone::Bad.style(),
                _ => Style::new(),
            };
            format!("{style}{line}{style:#}")
        };
        Self(harmless(diff).split('\n').map(paint).collect())
    }

    pub fn push(&mut self, more: impl Into<Self>) {
        self.0.extend(more.into().0);
    }

    pub fn without_colours(&self) -> String {
        super::text::strip_ansi(&self.to_string()).into_owned()
    }
}

impl From<&str> for Lines {
    fn from(text: &str) -> Self {
        Self(vec![harmless(text)])
    }
}

impl From<String> for Lines {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&String> for Lines {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl<T: Into<Self>> Extend<T> for Lines {
    fn extend<I: IntoIterator<Item = T>>(&mut self, more: I) {
        more.into_iter().for_each(|it| self.push(it));
    }
}

impl<T: Into<Self>> FromIterator<T> for Lines {
    fn from_iter<I: IntoIterator<Item = T>>(all: I) -> Self {
        Self(all.into_iter().flat_map(|it| it.into().0).collect())
    }
}

impl std::fmt::Display for Lines {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0.join("\n"))
    }
}

pub fn is_github_actions() -> bool {
    crate::base::settings::variable("GITHUB_ACTIONS").is_some_and(|value| value == "true")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_and_hunks_are_coloured_and_text_that_looks_like_them_is_not() {
        let mut lines = Lines::of_diff("@@ -1 +1 @@\n-a\n+b");
        lines.push("- item\nerror: from a page");
        lines.push(Lines::labelled(Tone::Good, "fixed  ", " a.ts \x1b[2J"));
        assert_eq!(
            lines.to_string(),
            "@@ -1 +1 @@\n\x1b[31m-a\x1b[0m\n\x1b[32m+b\x1b[0m\n- item\nerror: from a page\n\x1b[1m\x1b[32mfixed  \x1b[0m a.ts [2J"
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
