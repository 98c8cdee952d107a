//! Parses Java.

use memchr::memmem;
use tree_sitter::{Parser, Tree};

pub fn parse(parser: &mut Parser, text: &str) -> Option<Tree> {
    if text.contains(r#"""""#) { parser.parse(with_blank_text_blocks(text), None) } else { parser.parse(text, None) }
}

/// The Java grammar takes the `//` of an XPath in a text block for a comment.
fn with_blank_text_blocks(text: &str) -> Vec<u8> {
    const BLOCK: &[u8] = br#"""""#;
    let mut bytes = text.as_bytes().to_vec();
    let mut at = 0;
    while at < bytes.len() {
        let rest = &bytes[at..];
        at += match rest {
            [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            [b'/', b'*', body @ ..] => memmem::find(body, b"*/").map_or(rest.len(), |end| end + 4),
            [b'"', b'"', b'"', body @ ..] => {
                let length = length_before(body, &[BLOCK]);
                bytes[at + 3..][..length].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
                length + 6
            }
            [quote @ (b'"' | b'\''), body @ ..] => length_before(body, &[&[*quote], b"\n"]) + 2,
            _ => 1,
        };
    }
    bytes
}

fn length_before(body: &[u8], closers: &[&[u8]]) -> usize {
    let mut at = 0;
    while at < body.len() && !closers.iter().any(|closer| body[at..].starts_with(closer)) {
        at += if body[at] == b'\\' { 2 } else { 1 };
    }
    at.min(body.len())
}

#[cfg(test)]
mod tests {
    use crate::suite::source::language::Language;

    #[test]
    fn an_xpath_in_a_text_block_is_one_literal() {
        let block = "\"\"\"\n  //a[@id='é']\"\"\"";
        let text = format!("class A {{ char q = '\"'; /* \"\"\" */ By a = By.xpath({block}); String b = {block}; }}");
        let tree = Language::Java.parse(&text).unwrap();
        let start = text.find(block).unwrap();
        let literal = tree.root_node().named_descendant_for_byte_range(start, start + block.len()).unwrap();
        assert!(!tree.root_node().has_error());
        assert_eq!(&text[literal.byte_range()], block);
    }
}
