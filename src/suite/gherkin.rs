//! Reads `.feature` files, and the patterns that steps are matched with.

use crate::base::text::regex;
use std::ops::Range;

const MAX_ROWS: usize = 32;

#[derive(Default, Clone)]
pub struct Scenario<'t> {
    pub feature: &'t str,
    pub title: &'t str,
    pub span: Range<usize>,
    /// Its own and its feature's.
    tags: Vec<&'t str>,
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
    let (mut feature_steps, mut tags, mut awaits_header) = (None, Vec::new(), false);
    let mut header = Vec::new();
    for line in (Phrase { text, start: 0 }).split('\n') {
        let is_fence = line.text.starts_with("\"\"\"") || line.text.starts_with("```");
        in_doc_string ^= is_fence;
        if in_doc_string || is_fence {
            continue;
        }
        match line.text.split_once(':').map(|(keyword, title)| (keyword, title.trim_start())) {
            _ if line.text.starts_with('@') => tags.extend(line.text.split_whitespace()),
            Some(("Feature", title)) => (background.feature, background.tags) = (title, std::mem::take(&mut tags)),
            Some(("Rule", _)) => background.steps.truncate(*feature_steps.get_or_insert(background.steps.len())),
            Some(("Background", _)) => (in_background, in_examples) = (true, false),
            Some(("Scenario" | "Scenario Outline" | "Scenario Template" | "Example", title)) => {
                (in_background, in_examples) = (false, false);
                let mut scenario = Scenario { title, span: line.start..line.end(), ..background.clone() };
                scenario.tags.append(&mut tags);
                scenarios.push(scenario);
            }
            Some(("Examples" | "Scenarios", _)) => (in_examples, awaits_header) = (true, true),
            _ => {
                let current = scenarios.last_mut().filter(|_| !in_background).unwrap_or(&mut background);
                if let Some(keyword) = regex!(r"^(?:Given|When|Then|And|But|\*) +").find(line.text) {
                    current.steps.push(Step { phrase: line.after(keyword.end()), table: Vec::new() });
                } else if !line.text.starts_with('|') {
                    continue;
                } else if in_examples {
                    let (mut cells, is_header) = (line.cells(), std::mem::take(&mut awaits_header));
                    if is_header {
                        header.clone_from(&cells);
                    }
                    // A later table may order its columns differently.
                    if let Some(first) = current.examples.first() {
                        let cell = |name: &Phrase| cells.get(header.iter().position(|own| own.text == name.text)?);
                        cells = first.iter().map(|name| *cell(name).unwrap_or(&line.after(line.text.len()))).collect();
                    }
                    if !is_header || current.examples.is_empty() {
                        current.examples.push(cells);
                    }
                } else if let Some(step) = current.steps.last_mut() {
                    step.table.extend(line.cells());
                }
                current.span.end = line.end();
            }
        }
    }
    scenarios
}

/// A scenario, or one row of an outline, as Cucumber is told to run it.
#[derive(Clone)]
pub struct ScenarioLine {
    pub feature: String,
    pub title: String,
    /// The title before the row is put in.
    pub outline: String,
    pub line: usize,
}

pub fn scenario_lines(text: &str) -> Vec<ScenarioLine> {
    let mut lines = Vec::new();
    for scenario in scenarios(text) {
        let count = scenario.examples.len();
        for row in (1..count).map(Some).chain((count == 0).then_some(None)) {
            let start = row.and_then(|row| scenario.examples[row].first()).map_or(scenario.span.start, |it| it.start);
            lines.push(ScenarioLine {
                feature: scenario.feature.to_owned(),
                title: scenario.fill(Phrase { text: scenario.title, start: 0 }, row).text,
                outline: scenario.title.to_owned(),
                line: line_at(text, start),
            });
        }
    }
    lines
}

/// Counted from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

impl<'t> Phrase<'t> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    fn after(self, length: usize) -> Self {
        Self { text: &self.text[length..], start: self.start + length }
    }

    /// The parts that end with `separator`, or at the end, each trimmed.
    fn split(self, separator: char) -> impl Iterator<Item = Phrase<'t>> {
        self.text.split_terminator(separator).scan(self.start, |next, part| {
            let start = std::mem::replace(next, *next + part.len() + 1) + part.len() - part.trim_start().len();
            Some(Phrase { text: part.trim(), start })
        })
    }

    fn cells(self) -> Vec<Self> {
        self.after(1).split('|').collect()
    }
}

impl Scenario<'_> {
    /// Roughly whether a hook's tag expression selects it: one of the tags that it asks for is enough.
    pub fn is_selected_by(&self, expression: &str) -> bool {
        let named = regex!(r"(?:not \(?|~)?@[^\s(),]+").find_iter(expression).map(|tag| tag.as_str());
        let mut asked = named.filter(|tag| tag.starts_with('@')).peekable();
        asked.peek().is_none() || asked.any(|tag| self.tags.contains(&tag))
    }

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
    pub fn written_at(&self, part: &Range<usize>) -> Option<Range<usize>> {
        let (stretch, start) = self.stretches.iter().find(|(it, _)| it.start <= part.start && part.end <= it.end)?;
        Some(start + part.start - stretch.start..start + part.end - stretch.start)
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
    let mut depth = 0_usize;
    let mut lacks_a_word = false;
    for word in pattern.trim_matches(['^', '$']).split(' ') {
        lacks_a_word =
            lacks_a_word || (depth == 0 && word.bytes().all(|it| it.is_ascii_alphabetic()) && !step.contains(word));
        for byte in word.bytes() {
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                b'|' if depth == 0 => return true,
                _ => {}
            }
        }
    }
    !lacks_a_word || pattern.starts_with("(?i)")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_of_each_table_has_its_own_line_and_title() {
        let feature = "Feature: F\n@tag\nScenario: plain\nScenario Outline: buys <a>\n\
                       Examples:\n|a|b|\n|1|2|\nExamples:\n|b|a|\n|3|4|\n";
        let lines: Vec<_> = scenario_lines(feature).into_iter().map(|it| format!("{}:{}", it.title, it.line)).collect();
        assert_eq!(lines, ["plain:3", "buys 1:7", "buys 4:10"]);
    }
}
