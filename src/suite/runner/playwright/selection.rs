//! Anchored files and an anchored `--grep`, which every release understands and which survive moved lines.

use crate::base::test_id::TestId;
use crate::base::text::regex;
use crate::suite::runner::Test;
use crate::suite::runner::node::escape;
use crate::suite::source::language::Language;
use std::collections::BTreeSet;
use std::path::Path;
use tree_sitter::Node;

const TAGS: &str = r"( @\S+)*";
const SLASH: &str = r"[\\/]";

pub struct Selection {
    pub files: BTreeSet<String>,
    pub grep: String,
}

/// The tests that must not be repeated, even in a set-up project or a serial group.
pub fn exclusions(never_rerun: &[String]) -> Vec<String> {
    never_rerun.iter().map(|pattern| crate::base::settings::patterns::expression(pattern)).collect()
}

pub fn of(root: &Path, tests: &[&Test]) -> Selection {
    let (mut files, mut patterns) = (BTreeSet::new(), BTreeSet::new());
    for test in tests {
        let (project, file, titles) = match &test.id {
            TestId::Titled { project, file, titles } => (project.as_str(), file.as_str(), titles.clone()),
            TestId::Method { method, .. } => ("", "", vec![method.clone()]),
        };
        let printed = file.trim_start_matches("../");
        // A test that a helper declares is written in another file than the one that Playwright loads.
        let found = test.file.as_deref().filter(|path| Path::new(path).ends_with(printed) || printed.ends_with(path));
        let parts: Vec<String> = found.unwrap_or(printed).split('/').map(escape).collect();
        let (name, folders) = parts.split_last().map_or(("", &[][..]), |(name, folders)| (name, folders));
        let top = if found.is_some() { root.file_name().map(|top| escape(&top.to_string_lossy())) } else { None };
        let path = top.iter().chain(&parts).map(String::as_str).collect::<Vec<_>>().join(SLASH);
        files.insert(if name.is_empty() { ".".to_owned() } else { format!("{SLASH}{path}$") });

        // Playwright prints the path from its own root, which is any end of ours.
        let ends = folders.iter().fold(String::new(), |outer, folder| format!("({outer}{folder}{SLASH})?"));
        let place = if found.is_some() { format!(r"(\.\.{SLASH})*{ends}") } else { ".*".to_owned() };
        let project = if project.is_empty() { "(^| )".to_owned() } else { format!("^ ?{} ", escape(project)) };
        let source = found.and_then(|file| Some((Language::of(file)?, std::fs::read_to_string(root.join(file)).ok()?)));
        // A test of a serial group needs the state that the others leave, and they may clean up after it.
        let group = source.and_then(|(language, source)| serial_depth(language, &source, &titles));
        let named = titles.iter().take(group.unwrap_or(usize::MAX)).map(|title| format!(" {}{TAGS}", escape(title)));
        let named = named.collect::<Vec<_>>().concat();
        let (groups, end) = (if file.is_empty() { "( .*)?" } else { "" }, if group.is_some() { " " } else { "$" });
        patterns.insert(format!("{project}{place}{name}{TAGS}{groups}{named}{end}"));
    }
    // Without the slashes it would ignore case.
    Selection { files, grep: format!("--grep=/{}/", Vec::from_iter(patterns).join("|")) }
}

/// How many of a test's titles name the outermost serial group around it; 0 if that is the file.
fn serial_depth(language: Language, source: &str, titles: &[String]) -> Option<usize> {
    let tree = language.parse(source)?;
    let text = |node: Option<Node>| node.and_then(|node| source.get(node.byte_range())).unwrap_or_default();
    let markers = regex!(r#"describe\.serial|mode: *['"`]serial"#).find_iter(source);
    let depths = markers.filter_map(|marker| {
        let node = tree.root_node().descendant_for_byte_range(marker.start(), marker.end())?;
        let is_group = |call: &Node| {
            regex!(r"^[\w.]*describe(?:\.(?:serial|only))*$").is_match(text(call.child_by_field_name("function")))
        };
        let groups = std::iter::successors(Some(node), Node::parent).filter(is_group);
        let firsts = groups.filter_map(|call| call.child_by_field_name("arguments")?.named_child(0));
        let mut named: Vec<Node> = firsts.filter(|first| !first.kind().contains("function")).collect();
        named.reverse();
        // A title that is made at run time could be any.
        let fits = |(node, title): (&Node, &String)| {
            let written = text(Some(*node));
            node.kind() != "string"
                || written.contains('\\')
                || written.get(1..written.len().saturating_sub(1)) == Some(title)
        };
        (node.kind() != "comment" && named.len() < titles.len() && named.iter().zip(titles).all(fits))
            .then_some(named.len())
    });
    depths.min()
}
