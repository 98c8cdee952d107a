//! A trace's DOM snapshots. Any may refer back to any earlier one, so all are set aside on disk and parsed on demand.

use serde::Deserialize;
use serde_json::Value;
use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom, Write};
use std::rc::Rc;
use tempfile::SpooledTempFile;

const SPOOLED_IN_MEMORY_BYTES: usize = 4 << 20;
/// Of JSON, which takes about ten times as much once parsed.
const KEPT_BETWEEN_PAGES_BYTES: usize = 2 << 20;
const MAX_PAGE_BYTES: usize = 64 << 20;
const MAX_NESTING: usize = 1200;

/// A frame's place among the frames, and a snapshot's among that frame's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SnapshotId {
    frame: usize,
    number: usize,
}

pub enum Tree {
    Text(String),
    Element {
        tag: String,
        attributes: Vec<(String, String)>,
        children: Vec<Rc<Tree>>,
    },
    /// A node that an earlier snapshot spelt out.
    Earlier(SnapshotId, usize),
}

pub struct Snapshot {
    pub root: Rc<Tree>,
    /// Children before parents, which is how references count them.
    pub spelt: Vec<Rc<Tree>>,
}

pub struct History {
    spool: SpooledTempFile,
    frames: HashMap<String, usize>,
    /// For each frame, where each of its snapshots starts in the spool, and its length.
    places: Vec<Vec<(u64, usize)>>,
    parsed: HashMap<SnapshotId, Option<Rc<Snapshot>>>,
    parsed_bytes: usize,
}

impl Default for History {
    fn default() -> Self {
        let spool = tempfile::spooled_tempfile(SPOOLED_IN_MEMORY_BYTES);
        Self { spool, frames: HashMap::new(), places: Vec::new(), parsed: HashMap::new(), parsed_bytes: 0 }
    }
}

impl History {
    pub fn add(&mut self, frame: &str, html: &str) -> std::io::Result<SnapshotId> {
        let frame = *self.frames.entry(frame.to_owned()).or_insert(self.places.len());
        self.places.resize_with(self.frames.len(), Vec::new);
        self.places[frame].push((self.spool.seek(SeekFrom::End(0))?, html.len()));
        self.spool.write_all(html.as_bytes())?;
        Ok(SnapshotId { frame, number: self.places[frame].len() - 1 })
    }

    /// Nothing is forgotten while one page is built, so no snapshot is parsed twice for it.
    pub fn start_page(&mut self) {
        if self.parsed_bytes > KEPT_BETWEEN_PAGES_BYTES {
            (self.parsed, self.parsed_bytes) = (HashMap::new(), 0);
        }
    }

    /// `None` for one that is damaged, too deep, or beyond what one page may draw on.
    pub fn get(&mut self, id: SnapshotId) -> Option<Rc<Snapshot>> {
        if let Some(known) = self.parsed.get(&id) {
            return known.clone();
        }
        let snapshot = self.load(id).map(Rc::new);
        self.parsed.insert(id, snapshot.clone());
        snapshot
    }

    fn load(&mut self, id: SnapshotId) -> Option<Snapshot> {
        let (start, length) = self.places[id.frame][id.number];
        self.parsed_bytes += length;
        let mut json = (self.parsed_bytes <= MAX_PAGE_BYTES).then(|| vec![0; length])?;
        self.spool.seek(SeekFrom::Start(start)).and_then(|_| self.spool.read_exact(&mut json)).ok()?;
        let mut spelt = Vec::new();
        Some(Snapshot { root: tree(parse_deep(&json)?, id, &mut spelt)?, spelt })
    }
}

/// Real pages nest deeper than the JSON parser's own limit, so that is lifted and the depth checked here.
fn parse_deep(json: &[u8]) -> Option<Value> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for &byte in json {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth = Some(depth + 1).filter(|depth| *depth <= MAX_NESTING)?,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    let mut parser = serde_json::Deserializer::from_slice(json);
    parser.disable_recursion_limit();
    Value::deserialize(&mut parser).ok()
}

fn tree(node: Value, own: SnapshotId, spelt: &mut Vec<Rc<Tree>>) -> Option<Rc<Tree>> {
    let tree = match node {
        Value::String(text) => Tree::Text(text),
        Value::Array(parts) => {
            let mut parts = parts.into_iter();
            let tag = match parts.next()? {
                Value::String(tag) => tag.to_lowercase(),
                reference => {
                    let part = |index: usize| usize::try_from(reference.get(index)?.as_u64()?).ok();
                    let number = own.number.checked_sub(part(0).filter(|back| *back > 0)?)?;
                    return Some(Rc::new(Tree::Earlier(SnapshotId { number, ..own }, part(1)?)));
                }
            };
            let attributes = match parts.next() {
                Some(Value::Object(attributes)) => attributes,
                _ => serde_json::Map::new(),
            };
            let attributes = attributes
                .into_iter()
                .filter_map(|(name, value)| Some((name.to_lowercase(), value.as_str()?.to_owned())));
            let children = parts.filter_map(|child| tree(child, own, spelt)).collect();
            Tree::Element { tag, attributes: attributes.collect(), children }
        }
        _ => return None,
    };
    spelt.push(Rc::new(tree));
    spelt.last().cloned()
}
