//! Enough of a file's shape to tell its format, even if it is cut off.

use crate::base::text::{clip, regex};
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

pub struct Outline<'a> {
    pub content: &'a str,
    head: &'a str,
    /// The name of the outermost XML or HTML element.
    pub root: &'a str,
    pub is_list: bool,
    /// Of the outermost JSON object, or of the first one in a list.
    keys: Vec<String>,
}

impl<'a> Outline<'a> {
    pub fn of(content: &'a str) -> Self {
        let head = &content[..content.floor_char_boundary(16_384)];
        let markup = || {
            regex!(
                r"(?s)^(?:\s|<\?.*?\?>|<!--.*?-->|<![^-][^>\[]*(?:\[.*?\]\s*)?>)*<(?:[A-Za-z0-9_.-]+:)?([A-Za-z0-9_.-]+)"
            )
        };
        let root = head.starts_with('<').then(|| markup().captures(head)).flatten();
        let mut keys = Vec::new();
        // The keys before a fault still tell the format, whose reader then says where the fault is.
        _ = Keys(&mut keys).deserialize(&mut serde_json::Deserializer::from_str(content));
        let root = root.and_then(|found| found.get(1)).map_or("", |name| name.as_str());
        Self { content, head, root, is_list: head.starts_with('['), keys }
    }

    /// Why it cannot be a whole report, whatever its format.
    pub fn fault(&self) -> Option<String> {
        match self.content.as_bytes() {
            [] => Some("is empty; did the test run finish?".to_owned()),
            [0, ..] if self.head.bytes().all(|byte| byte == 0) => {
                Some("holds only zeros; was the disk full?".to_owned())
            }
            [b'{' | b'[', ..] => {
                let error = serde_json::from_str::<IgnoredAny>(self.content).err()?;
                Some(format!("is {}: {error}", if error.is_eof() { "cut short" } else { "not valid JSON" }))
            }
            [b'<', ..] if self.root.is_empty() || !self.content.trim_end().ends_with('>') => {
                Some(format!("is cut short at line {}", self.content.lines().count()))
            }
            _ => None,
        }
    }

    /// What it is, for a person who took it for a report.
    pub fn describe(&self) -> String {
        let keys = || clip(&self.keys.join(", "), 80);
        match self.root {
            "" if self.head.contains('\0') => "it is not text".to_owned(),
            "" if self.keys.is_empty() => format!("line 1 is {:?}", clip(super::first_line(self.head), 60)),
            "" => format!("it is JSON with the keys {}", keys()),
            root => format!("its outermost element is <{root}>"),
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.iter().any(|own| own == key)
    }

    /// Whether it is an object with one key of each of these sets.
    pub fn is_object_with(&self, sets: &[&[&str]]) -> bool {
        !self.is_list && sets.iter().all(|set| set.iter().any(|key| self.has(key)))
    }

    /// Whether a string stands near the start, at any depth.
    pub fn mentions(&self, word: &str) -> bool {
        self.head.contains(&format!("\"{word}\""))
    }
}

struct Keys<'a>(&'a mut Vec<String>);

impl<'de> DeserializeSeed<'de> for Keys<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Keys<'_> {
    type Value = ();

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(key) = object.next_key()? {
            self.0.push(key);
            object.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        list.next_element_seed(self).map(drop)
    }
}
