//! Outside text in Markdown, where it must not become markup, a mention or a closing keyword.

use crate::text::{clip, regex, squash};

fn longest_backticks(text: &str) -> usize {
    regex!("`+").find_iter(text).map(|run| run.len()).max().unwrap_or(0)
}

pub fn code(text: &str) -> String {
    let text = clip(&squash(text), 400);
    let ticks = "`".repeat(longest_backticks(&text) + 1);
    let pad = if text.starts_with('`') || text.ends_with('`') || text.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// In a table a bar ends the cell even inside code.
pub fn cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}

/// A fenced block, indented to sit inside a list item.
pub fn block(text: &str) -> String {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    format!("{fence}text\n{}\n{fence}", text.replace('\r', ""))
        .lines()
        .map(|line| format!("  {line}\n"))
        .collect::<Vec<_>>()
        .concat()
}

/// Words that look like anything but plain words are set as code.
pub fn prose(text: &str) -> String {
    let plain = regex!(r#"^[("']?[\p{L}\d]+(?:['’-][\p{L}]+)*[)"'.,:;?!]*$"#);
    let (sentence, element) = text.split_at(text.find('<').unwrap_or(text.len()));
    let words = sentence.split_whitespace().map(|word| {
        let core = word.trim_end_matches(['.', ',', ';', ':']);
        if plain.is_match(word) || core.is_empty() {
            word.to_owned()
        } else {
            code(core.trim_matches('`')) + &word[core.len()..]
        }
    });
    words.chain((!element.is_empty()).then(|| code(element))).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outside_text_stays_text() {
        assert_eq!(
            prose("Hi @team, this fixes #12. [a](http://b) <b>x</b>"),
            "Hi `@team`, this fixes `#12`. `[a](http://b)` `<b>x</b>`"
        );
        assert_eq!(cell("a|`b`\nc"), r"``a\|`b` c``");
        assert_eq!(block("```\n@team"), "  ````text\n  ```\n  @team\n  ````\n");
    }
}
