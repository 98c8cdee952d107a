//! Outside text in Markdown, where it must not become markup, a mention or a closing keyword.

use crate::base::text::{clip, regex, spans, squash, ticked, without_controls};

fn longest_backticks(text: &str) -> usize {
    regex!("`+").find_iter(text).map(|run| run.len()).max().unwrap_or(0)
}

/// Some readers take the text raw, code and all: GitLab and a squash commit for closing keywords, locmend for its own
/// markers, and a CI log for its commands. A zero-width space stops each.
pub fn defused(text: &str) -> String {
    let closing = regex!(
        r"(?i:(clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?|reopen[a-z]*))(:?\s*(?i:issues?\s+)?(?:\S*[#!][0-9]|https?://|[A-Za-z][A-Za-z0-9_]*-[0-9]))"
    );
    let text = without_controls(text).replace("<!--", "<!\u{200b}--").replace("##[", "#\u{200b}#[");
    let text = closing.replace_all(&text, "$1\u{200b}$2");
    regex!(r"(?m)^(\s*:):").replace_all(&text, "$1\u{200b}:").into_owned()
}

pub fn code(text: &str) -> String {
    ticked(defused(&clip(&squash(text), 400)))
}

/// In a table a bar ends the cell even inside code, and forges differ on one that follows two backslashes.
pub fn cell(text: &str) -> String {
    code(text).replace("\\|", "\\\u{200b}|").replace('|', "\\|")
}

/// A fenced block, indented to sit inside a list item. No line then starts with the `/` of a GitLab quick action.
pub fn block(text: &str) -> String {
    block_of("text", text)
}

pub fn block_of(language: &str, text: &str) -> String {
    let text = defused(text);
    let fence = "`".repeat(longest_backticks(&text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}").lines().map(|line| format!("  {line}\n")).collect::<Vec<_>>().concat()
}

/// What the sentence marks as code stays whole. Of the rest, all that looks like anything but plain words is code too.
pub fn prose(text: &str) -> String {
    let mut written = String::new();
    for (part, is_code) in spans(text) {
        // A mark that ends the code's clause stays beside it. Any other neighbour could join its backticks.
        let marks = regex!(r"^[.,;:)]+(?:\s|$)").find(part).filter(|_| !is_code && !written.is_empty());
        let (marks, rest) = part.split_at(marks.map_or(0, |it| it.end()));
        let rest = if is_code { code(rest) } else { words(rest) };
        written += marks.trim_end();
        written += if written.is_empty() || rest.is_empty() { "" } else { " " };
        written += &rest;
    }
    written
}

fn words(text: &str) -> String {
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
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    #[test]
    fn outside_text_stays_text() {
        assert_eq!(
            prose("Hi @team, this fixes #12. [a](http://b) <b>x</b>"),
            "Hi `@team`, this fixes `#12`. `[a](http://b)` `<b>x</b>`"
        );
        let locator = ticked("locator('text=No `one` @here')");
        assert_eq!(prose(&format!("It may be {locator}, but no.")), format!("It may be {locator}, but no."));
        assert_eq!(cell("a|`b`\nc"), r"``a\|`b` c``");
        assert_eq!(block("```\n@team"), "  ````text\n  ```\n  @team\n  ````\n");
    }

    fn hostile() -> impl Strategy<Value = String> {
        let pieces = "`|```|~~~|\n|\r|\t| |\\||@all|#1|fixes #1|Closes: a/b#2|\n/close|<!-- locmend:x -->|<img src=x>|\
                      [a](http://b)|**|# |- |1. |> |&lt;|word|\0|\u{2028}|\n::error::";
        let pieces: Vec<&str> = pieces.split('|').map(|piece| if piece.is_empty() { "|" } else { piece }).collect();
        prop::collection::vec(prop::sample::select(pieces), 0..8).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(crate::base::seeded::seeded(1000))]

        #[test]
        fn no_outside_text_changes_the_structure_or_gives_an_order(text in hostile()) {
            let body = format!(
                "| a | b |\n|---|---|\n| {} | end |\n\n- {}: {}\n{}- end\n",
                cell(&text), code(&text), prose(&text), block(&text)
            );
            let (mut shape, mut words, mut in_block) = (Vec::new(), String::new(), false);
            for event in Parser::new_ext(&body, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
                match event {
                    Event::Start(tag) => {
                        in_block = matches!(tag, Tag::CodeBlock(_));
                        shape.extend(format!("{tag:?}").split('(').next().map(str::to_owned));
                    }
                    Event::Text(text) if !in_block => words += &text,
                    Event::Text(_) | Event::Code(_) | Event::End(_) => {}
                    other => prop_assert!(false, "{other:?} in {body}"),
                }
            }
            let expected = "Table TableHead TableCell TableCell TableRow TableCell TableCell List Item CodeBlock Item";
            prop_assert_eq!(shape.join(" "), expected, "{}", body);
            prop_assert!(!words.contains(['@', '#', '/']) && words.matches("end").count() == 2, "{body}");
            prop_assert!(!regex!(r"(?m)^/|^\s*::|<!--|fixes #|Closes: a").is_match(&body), "{body}");
        }
    }
}
