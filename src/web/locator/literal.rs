//! A cursor over source text, and the string and pattern literals of Java and JavaScript.

use super::Text;

pub struct Cursor<'a> {
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    pub fn next_char(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    pub fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// A name, with its dots if it is qualified.
    pub fn name(&mut self) -> &'a str {
        self.peek();
        self.take_while(|c| c.is_alphanumeric() || "_$.".contains(c))
    }

    /// Text up to the first of `stops` that is outside brackets and quotes.
    pub fn balanced_until(&mut self, stops: &str) -> &'a str {
        let (mut depth, mut quote, mut escaped) = (0_usize, None, false);
        let end = self.rest.char_indices().find(|&(_, c)| {
            match (quote, c) {
                _ if escaped => escaped = false,
                (_, '\\') => escaped = true,
                (Some(open), _) => quote = if c == open { None } else { Some(open) },
                (None, _) if depth == 0 && stops.contains(c) => return true,
                (None, '"' | '\'' | '`') => quote = Some(c),
                (None, '(' | '[' | '{') => depth += 1,
                (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
                _ => {}
            }
            false
        });
        let (taken, rest) = self.rest.split_at(end.map_or(self.rest.len(), |(at, _)| at));
        self.rest = rest;
        taken
    }

    /// A quoted string. `hole` gives the character that stands for a template's `${…}`.
    pub fn string(&mut self, hole: &mut dyn FnMut(&str) -> Option<char>) -> Option<String> {
        if self.eat("\"\"\"") {
            return self.text_block();
        }
        let quote = self.peek().filter(|c| "\"'`".contains(*c))?;
        self.next_char();
        let mut value = String::new();
        loop {
            match self.next_char()? {
                c if c == quote => return Some(value),
                '\\' => self.escape(&mut value)?,
                '$' if quote == '`' && self.rest.starts_with('{') => {
                    self.next_char();
                    value.push(hole(self.balanced_until("}"))?);
                    self.expect("}")?;
                }
                '\n' | '\r' if quote != '`' => return None,
                c => value.push(c),
            }
        }
    }

    fn text_block(&mut self) -> Option<String> {
        let (block, rest) = self.rest.split_once("\"\"\"")?;
        self.rest = rest;
        let lines: Vec<&str> = block.split('\n').skip(1).collect();
        let indent_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let counted = lines.iter().enumerate().filter(|(at, line)| !line.trim().is_empty() || at + 1 == lines.len());
        let indent = counted.map(|(_, line)| indent_of(line)).min()?;
        let stripped: Vec<&str> = lines.iter().map(|line| line.get(indent..).unwrap_or("").trim_end()).collect();
        let joined = stripped.join("\n");
        let (mut inner, mut value) = (Cursor { rest: &joined }, String::new());
        while let Some(c) = inner.next_char() {
            if c == '\\' { inner.escape(&mut value)? } else { value.push(c) }
        }
        Some(value)
    }

    fn escape(&mut self, value: &mut String) -> Option<()> {
        match self.next_char()? {
            'n' => value.push('\n'),
            'r' => value.push('\r'),
            't' => value.push('\t'),
            '\n' => {}
            'x' => value.push(char::from_u32(self.hex(2)?)?),
            'u' if self.rest.starts_with('{') => {
                self.next_char();
                let code = self.hex(self.rest.find('}')?)?;
                self.next_char();
                value.push(char::from_u32(code)?);
            }
            'u' => {
                let mut units = vec![u16::try_from(self.hex(4)?).ok()?];
                if (0xD800..0xDC00).contains(&units[0]) && self.eat("\\u") {
                    units.push(u16::try_from(self.hex(4)?).ok()?);
                }
                value.push_str(&String::from_utf16(&units).ok()?);
            }
            c => value.push(c),
        }
        Some(())
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        let (code, rest) = self.rest.split_at_checked(digits)?;
        self.rest = rest;
        u32::from_str_radix(code, 16).ok()
    }

    /// `/source/flags`
    pub fn pattern(&mut self) -> Option<Text> {
        self.expect("/")?;
        let (mut source, mut in_class) = (String::new(), false);
        loop {
            match self.next_char()? {
                '/' if !in_class => break,
                c if ends_line(c) => return None,
                '\\' => source.extend(['\\', self.next_char().filter(|c| !ends_line(*c))?]),
                c => {
                    in_class = (in_class || c == '[') && c != ']';
                    source.push(c);
                }
            }
        }
        let flags = self.take_while(|c| c.is_ascii_lowercase()).to_owned();
        // `//` and `/*` would open a comment.
        (!source.is_empty() && !source.starts_with('*')).then_some(Text::Pattern { source, flags })
    }
}

/// As JavaScript has it.
fn ends_line(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn string(source: &str) -> Option<String> {
        Cursor { rest: source }.string(&mut |_| Some('?'))
    }

    #[test]
    fn escapes_templates_and_text_blocks_are_decoded() {
        assert_eq!(string(r"'it\'s \u00e9\u{1F600}\ud83d\ude00'").unwrap(), "it's é😀😀");
        assert_eq!(string("`a${f({ b: '}' })}c`").unwrap(), "a?c");
        assert_eq!(string("\"\"\"\n    //a[@id=\"x\"]\"\"\"").unwrap(), "//a[@id=\"x\"]");
    }

    #[test]
    fn an_unclosed_literal_is_no_string() {
        assert_eq!(string("'open"), None);
        assert_eq!(string(r"'\u12"), None);
    }
}
