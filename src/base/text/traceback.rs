//! Python's tracebacks, written as other errors are: the message, then its frames from the innermost.
//!
//! A traceback quotes source code, the libraries' too, and that code may hold the words of any error.

use crate::base::text::regex;

/// `None` unless the text holds a traceback, in one of pytest's styles or in Python's own.
pub fn plain(text: &str) -> Option<String> {
    let is_pytests = text.contains("E  ") && regex!(r"(?m)^E {3,}\S").is_match(text);
    if !is_pytests && !text.contains("Traceback (most recent call last):\n") {
        return None;
    }
    let between =
        regex!(r"(?m)^(?:During handling of the above exception|The above exception was the direct cause).*$");
    let errors: Vec<String> = between.split(text).filter_map(|part| one_error(part, is_pytests)).collect();
    (!errors.is_empty()).then(|| errors.into_iter().rev().collect::<Vec<_>>().join("\nCaused by: "))
}

fn one_error(text: &str, is_pytests: bool) -> Option<String> {
    let place =
        regex!(r#"(?m)^(?:(\S[^\n"]*\.py):(\d+):(?: in (\S+)| ([\w.]*) *)?|  File "(.*)", line (\d+), in (\S+))$"#);
    let places: Vec<_> = place.captures_iter(text).collect();
    let mut message = if is_pytests {
        let marked: Vec<&str> = text
            .lines()
            .filter_map(|it| it.strip_prefix('E'))
            .filter(|it| it.is_empty() || it.starts_with(' '))
            .collect();
        let indent = marked.first().map(|first| first.len() - first.trim_start_matches(' ').len())?;
        marked.iter().map(|line| line.get(indent..).unwrap_or_default()).collect::<Vec<_>>().join("\n")
    } else {
        let after = &text[places.last()?.get_match().end()..];
        after.lines().skip_while(|line| line.is_empty() || line.starts_with(' ')).collect::<Vec<_>>().join("\n")
    };
    message.truncate(message.trim_end().len());
    if message.starts_with("assert ") {
        message.insert_str(0, "AssertionError: ");
    }
    for found in places.iter().rev() {
        let group = |one, other| found.get(one).or(found.get(other)).map_or("", |it| it.as_str());
        let (path, name) = (group(1, 5).replace('\\', "/"), group(3, 7));
        if !regex!(r"-packages/|/[Ll]ib/python[\d.]+/").is_match(&path) {
            message +=
                &["\n\tat ", name, if name.is_empty() { "(" } else { " (" }, &path, ":", group(2, 6), ")"].concat();
        }
    }
    Some(message)
}

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn the_source_and_the_libraries_are_left_out_and_the_last_error_comes_first() {
        let long = "self = <Cart>\n\n    def pay(self):\n>       self.find('no such element')\n\npages/cart.py:9: \n_ _ _ _\n\
                    .venv/lib/python3.11/site-packages/selenium/webdriver.py:4: in find\n    raise NoSuchElementException\n\
                    E   KeyError: 'a'\n\nDuring handling of the above exception, another exception occurred:\n\n\
                    >       assert total == 2\nE       assert 1 == 2\nE        +  where 1 = total\n\ntests/test_a.py:3: AssertionError";
        assert_eq!(
            plain(long).unwrap(),
            "AssertionError: assert 1 == 2\n +  where 1 = total\n\tat (tests/test_a.py:3)\nCaused by: KeyError: 'a'\n\tat (pages/cart.py:9)"
        );
        let native = "Traceback (most recent call last):\n  File \"a.py\", line 1, in test\n    go()\n  File \"b.py\", line 2, in go\n    x\nNameError: x\nmore";
        assert_eq!(plain(native).unwrap(), "NameError: x\nmore\n\tat go (b.py:2)\n\tat test (a.py:1)");
        assert_eq!(plain("Error: no\n    at a.ts:1"), None);
    }
}
