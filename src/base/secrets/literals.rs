//! Passwords that stand in source code, told by the words around them.
//!
//! It reads tokens rather than a syntax tree, since it is also given parts of files, diffs and data files.

use super::is_secret_name;
use crate::base::text::regex;
use std::ops::Range;

/// How far before a literal its field's name is looked for.
const CONTEXT_BYTES: usize = 300;

/// The contents of the literals that are assigned to a secret name, typed into a secret field or given to a sign-in.
pub fn secret_literals(source: &str) -> Vec<Range<usize>> {
    let tokens = regex!(
        r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`|(?m:(?:^|\s)//.*)|[A-Za-z0-9_$]*\(|[);]|(?:=>|->)\s*\{"#
    );
    let (mut places, mut calls, mut statement) = (Vec::new(), Vec::<&str>::new(), 0);
    for token in tokens.find_iter(source) {
        match token.as_str() {
            ")" => drop(calls.pop()),
            text if text.starts_with(['"', '\'', '`']) => {
                let start = source.floor_char_boundary(statement.max(token.start().saturating_sub(CONTEXT_BYTES)));
                let (before, after) = (&source[start..token.start()], &source[token.end()..]);
                let content = token.start() + 1..token.end() - 1;
                if is_secret(&source[content.clone()], calls.last().unwrap_or(&""), before, after) {
                    places.push(content);
                }
            }
            text if text.trim_start().starts_with("//") => {}
            text => match text.strip_suffix('(') {
                Some(name) => calls.push(name),
                None => statement = token.end(),
            },
        }
    }
    // A `.properties` or `.env` line, or a comment.
    let bare = regex!(r#"(?m)^[ \t/*+-]*([A-Za-z0-9_.-]+) *[=:] *([^\s"'`;,(){}]+)[ \t\r]*$"#);
    let lines = bare.captures_iter(source).filter(|line| is_secret_name(&line[1]) && !is_selector(&line[2]));
    places.extend(lines.filter_map(|line| Some(line.get(2)?.range())));
    places
}

fn is_secret(literal: &str, call: &str, before: &str, after: &str) -> bool {
    let after = after.trim_start();
    let is_key = after.starts_with(':') && !before.trim_end().ends_with('?');
    let name =
        regex!(r#"([A-Za-z0-9_$-]+)["']?(?:: *str(?:ing)?)?\s*(?:[:=]|\?\?|\|\||\bor)\s*[rfub]?$"#).captures(before);
    if is_key || literal.starts_with("${") {
        false
    } else if name.is_some_and(|name| is_secret_name(&name[1])) {
        !is_selector(literal)
    } else if regex!(
        "(?i-u)^(?:fill|type|send_?Keys|press_?Sequentially|(?:set|add)_?Value|val|enter|input|write)_?(?:Text|Data)?$"
    )
    .is_match(call)
    {
        let is_last = after.trim_start_matches(',').trim_start().starts_with([')', '{']);
        is_last && is_secret_name(before)
    } else {
        let signs_in = regex!("(?i-u)sign_?(?:in|up)|log_?[io]n|authenticat|register").is_match(call);
        (signs_in || is_secret_name(call)) && !literal.starts_with('/')
    }
}

fn is_selector(text: &str) -> bool {
    regex!(r"^(?:[#.][A-Za-z_][A-Za-z_-]*[0-9]?(?:$|[ .:\[>])|[(.]*/|[a-z]*\[|(?:css|xpath|id|name)[:=])")
        .is_match(text)
}
