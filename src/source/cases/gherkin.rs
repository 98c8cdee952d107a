//! Reads `.feature` files, and the patterns that steps are matched with.

use crate::source::ir::Span;
use crate::text::regex;
use std::ops::Range;

const MAX_ROWS: usize = 32;

#[derive(Default, Clone)]
pub struct Scenario<'t> {
    pub feature: &'t str,
    pub title: &'t str,
    pub span: Span,
    /// Those of its backgrounds first.
    pub steps: Vec<Step<'t>>,
    /// The header, then the rows.
    examples: Vec<Vec<Phrase<'t>>>,
}

#[derive(Clone)]
pub struct Step<'t> {
    pub phrase: Phrase<'t>,
    pub table: Vec<Phrase<'t>>,
}

#[derive(Clone, Copy)]
pub struct Phrase<'t> {
    pub text: &'t str,
    pub start: usize,
}

/// A step or a title with one row of examples put in, and where each stretch of it is written.
pub struct Filled {
    pub text: String,
    stretches: Vec<(Range<usize>, usize)>,
}

pub fn scenarios(text: &str) -> Vec<Scenario<'_>> {
    let (mut scenarios, mut background) = (Vec::<Scenario>::new(), Scenario::default());
    let (mut in_background, mut in_examples, mut in_doc_string) = (true, false, false);
    let mut feature_steps = None;
    for line in regex!(r"(?m)^[ \t]*(\S.*?)[ \t\r]*$").captures_iter(text).filter_map(|found| found.get(1)) {
        let phrase =
            |part: &'_ str| Phrase { text: &text[line.end() - part.len()..line.end()], start: line.end() - part.len() };
        let is_fence = line.as_str().starts_with("\"\"\"") || line.as_str().starts_with("```");
        in_doc_string ^= is_fence;
        if in_doc_string || is_fence {
            continue;
        }
        match line.as_str().split_once(':').map(|(keyword, title)| (keyword, phrase(title.trim_start()).text)) {
            Some(("Feature", title)) => background.feature = title,
            Some(("Rule", _)) => background.steps.truncate(*feature_steps.get_or_insert(background.steps.len())),
            Some(("Background", _)) => (in_background, in_examples) = (true, false),
            Some(("Scenario" | "Scenario Outline" | "Scenario Template" | "Example", title)) => {
                (in_background, in_examples) = (false, false);
                scenarios.push(Scenario {
                    title,
                    span: Span { start: line.start(), end: line.end() },
                    ..background.clone()
                });
            }
            Some(("Examples" | "Scenarios", _)) => in_examples = true,
            _ => {
                let current = scenarios.last_mut().filter(|_| !in_background).unwrap_or(&mut background);
                if let Some(keyword) = regex!(r"^(?:Given|When|Then|And|But|\*) +").find(line.as_str()) {
                    current.steps.push(Step { phrase: phrase(&line.as_str()[keyword.end()..]), table: Vec::new() });
                } else if !line.as_str().starts_with('|') {
                    continue;
                } else if in_examples {
                    current.examples.push(cells(line));
                } else if let Some(step) = current.steps.last_mut() {
                    step.table.extend(cells(line));
                }
                current.span.end = line.end();
            }
        }
    }
    scenarios
}

fn cells(row: regex::Match<'_>) -> Vec<Phrase<'_>> {
    let cells = regex!(r"[ \t]*([^|]*?)[ \t]*\|").captures_iter(&row.as_str()[1..]).filter_map(|found| found.get(1));
    cells.map(|cell| Phrase { text: cell.as_str(), start: row.start() + 1 + cell.start() }).collect()
}

impl Scenario<'_> {
    /// The rows to run it with; one empty row if it has no examples.
    pub fn rows(&self) -> impl Iterator<Item = Option<usize>> + use<> {
        let count = self.examples.len().min(MAX_ROWS);
        (1..count).map(Some).chain((count < 2).then_some(None))
    }

    pub fn fill(&self, phrase: Phrase, row: Option<usize>) -> Filled {
        let mut filled = Filled { text: String::new(), stretches: Vec::new() };
        let mut push = |Phrase { text, start }| {
            filled.stretches.push((filled.text.len()..filled.text.len() + text.len(), start));
            filled.text.push_str(text);
        };
        let mut end = 0;
        for hole in regex!("<([^<>]+)>").captures_iter(phrase.text) {
            let column = self.examples.first().and_then(|header| header.iter().position(|name| name.text == &hole[1]));
            if let Some(cell) = row.zip(column).and_then(|(row, column)| self.examples[row].get(column)) {
                push(Phrase { text: &phrase.text[end..hole.get_match().start()], start: phrase.start + end });
                push(*cell);
                end = hole.get_match().end();
            }
        }
        push(Phrase { text: &phrase.text[end..], start: phrase.start + end });
        filled
    }
}

impl Filled {
    /// `None` for a part that is put together from the step and a cell.
    pub fn written_at(&self, part: &Range<usize>) -> Option<Span> {
        let (stretch, start) = self.stretches.iter().find(|(it, _)| it.start <= part.start && part.end <= it.end)?;
        Some(Span { start: start + part.start - stretch.start, end: start + part.end - stretch.start })
    }
}

/// The regular expression for a Cucumber expression.
pub fn expression_pattern(expression: &str) -> String {
    let token = regex!(r"\\.|\{\w*\}|\([^()]*\)|[^\s\\{(/]+(?:/[^\s\\{(/]+)+|[^\s\\{(]+|.");
    let parts = token.find_iter(expression).map(|token| match token.as_str() {
        "{string}" => r#"(?:"([^"]*)"|'([^']*)')"#.to_owned(),
        "{int}" | "{long}" => "(-?[0-9]+)".to_owned(),
        "{word}" => "([^ ]+)".to_owned(),
        part if part.len() > 1 && part.starts_with('{') => "(.*)".to_owned(),
        part if part.len() > 1 && part.starts_with('(') => format!("(?:{})?", regex::escape(&part[1..part.len() - 1])),
        part if part.len() > 1 && part.starts_with('\\') => regex::escape(&part[1..]),
        part if part.len() > 2 => format!("(?:{})", regex::escape(part).replace('/', "|")),
        part => regex::escape(part),
    });
    format!("^{}$", parts.collect::<String>())
}

/// A cheap test that spares compiling most patterns: a step holds every plain word outside brackets.
pub fn may_match(pattern: &str, step: &str) -> bool {
    let (mut depth, mut words) = (0_usize, Vec::new());
    for word in pattern.trim_matches(['^', '$']).split(' ') {
        if depth == 0 && word.chars().all(char::is_alphabetic) {
            words.push(word);
        }
        for c in word.chars() {
            match c {
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                '|' if depth == 0 => return true,
                _ => {}
            }
        }
    }
    let step = step.to_lowercase();
    words.iter().all(|word| step.contains(&word.to_lowercase()))
}
