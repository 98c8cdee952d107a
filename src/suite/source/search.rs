//! Searches the whole suite by value, for when the run of a test does not lead to its locator.

use super::Part;
use super::candidate::{self, Candidate, Evidence, Rank};
use super::catalog::Catalog;
use super::files::{FileId, Format, Place};
use super::ir::{Expr, Span};
use super::language::Language;
use super::reached::Failure;
use super::run::meaning::{self, Meaning};
use super::run::text::{HOLE, Text};
use super::run::value::Handle;
use super::run::{Machine, Trace, placeholder};
use super::wanted::{Fit, Need, looks_like_selector};
use crate::base::text::{camel_case, regex};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use tree_sitter::{Node, QueryCursor, StreamingIterator};

/// How many files are parsed for one string of the locator.
const MAX_FILES: usize = 24;
/// Links this many bytes apart are taken for one chain.
const CHAIN_REACH: usize = 160;

/// A string of the source, with what its surroundings say about it.
struct Written {
    text: Text,
    meaning: Meaning,
    /// The members that it is defined in.
    names: Vec<String>,
}

pub fn candidates(catalog: &Catalog, failure: &Failure, traces: &[Trace], test_file: Option<FileId>) -> Vec<Candidate> {
    let files = failure.files;
    let is_loaded = |file| failure.stack.passes_through(file) || traces.iter().any(|trace| trace.files.contains(&file));
    let nearness = |file| test_file.map_or(0, |test| files.closeness(test, file));
    let own = test_file.and_then(|test| files.language(test));
    let is_foreign = |file| own.zip(files.language(file)).is_some_and(|(own, other)| !own.mixes_with(other));
    let words: Vec<Vec<&str>> = failure.needs.iter().filter(|need| need.is_site).map(words_of).collect();
    let mut holding =
        files.suite_files(|file| !is_foreign(file), |text| words.iter().any(|words| share(words, text) > 0));
    // What another test has inline is not this test's.
    holding
        .retain(|file| traces.is_empty() || is_loaded(*file) || Some(*file) == test_file || !files.holds_tests(*file));
    let mut chosen = BTreeSet::new();
    for (need, words) in failure.needs.iter().filter(|need| need.is_site).zip(&words) {
        let mut holding: Vec<FileId> =
            holding.iter().copied().filter(|file| share(words, files.text(*file)) > 0).collect();
        let whole = regex!(r#"["\\]"#).split(need.value()).max_by_key(|part| part.len()).unwrap_or_default();
        let promise = |file: FileId| {
            (files.text(file).contains(whole), share(words, files.text(file)), is_loaded(file), nearness(file))
        };
        holding.sort_by_cached_key(|file| Reverse(promise(*file)));
        chosen.extend(holding.into_iter().take(MAX_FILES));
    }
    let mut found: Vec<Candidate> = Vec::new();
    for file in chosen {
        let first = found.len();
        for written in strings(catalog, file, &words.concat()) {
            let is_named =
                traces.iter().any(|trace| written.names.iter().any(|it| trace.unresolved.contains(it.as_str())));
            let frames =
                usize::from(written.text.place.is_some_and(|it| failure.stack.has(files, file, it.span.start)));
            for (index, need) in failure.needs.iter().enumerate().filter(|(_, need)| need.is_site) {
                let Some((evidence, fit, text)) = judge(need, &written, is_named || frames > 0) else { continue };
                let signs = usize::from(failure.stack.passes_through(file)) * 200
                    + usize::from(is_loaded(file)) * 100
                    + nearness(file);
                let rank = Rank { evidence, chain: 1, frames, fit, signs };
                let places =
                    candidate::places(&text, &|_| false).into_iter().filter(|(it, _)| !files.is_application(it.file));
                found.extend(places.map(|(place, part)| Candidate {
                    need: index,
                    place,
                    part,
                    rank,
                    reached: false,
                    is_data: false,
                    via: Vec::new(),
                    call: None,
                }));
            }
        }
        count_chains(&mut found[first..]);
    }
    found
}

/// The strings of the field that an error names as `Class.field`, as Serenity's do.
pub fn in_named_field(catalog: &Catalog, need: &Need) -> Vec<Candidate> {
    let Some((class, field)) = need.value().split_once('.') else { return Vec::new() };
    let files = catalog.files.named(&format!("{class}.java")).to_vec();
    let own = files.into_iter().flat_map(|file| strings(catalog, file, &[""]));
    let own = own.filter(|written| written.names.iter().any(|name| name == field));
    let fit = Fit { is_exact: true, is_telling: true, known: field.len() };
    let rank = Rank { evidence: Evidence::Named, chain: 1, frames: 0, fit, signs: 0 };
    let places = own.flat_map(|written| candidate::places(&written.text, &|_| false));
    let candidate = |(place, part)| Candidate {
        need: 0,
        place,
        part,
        rank,
        reached: false,
        is_data: false,
        via: Vec::new(),
        call: None,
    };
    places.map(candidate).collect()
}

fn words_of(need: &Need) -> Vec<&str> {
    regex!(r"[\p{L}0-9]+").find_iter(need.value()).map(|word| word.as_str()).take(64).collect()
}

/// The length of the words that `text` holds; 0 unless they are half of all, or the longest is among them.
fn share(words: &[&str], text: &str) -> usize {
    let held: Vec<usize> = words.iter().filter(|word| text.contains(**word)).map(|word| word.len()).collect();
    let (length, all) = (held.iter().sum::<usize>(), words.iter().map(|word| word.len()));
    if length * 2 >= all.clone().sum() || held.iter().copied().max() == all.max() { length } else { 0 }
}

fn judge(need: &Need, written: &Written, is_named: bool) -> Option<(Evidence, Fit, Text)> {
    let (text, meaning) = (&written.text, written.meaning);
    let template = placeholder().replace_all(&text.value, HOLE.to_string());
    if let Some(fit) = need.fit(meaning, &text.value).filter(|fit| fit.is_exact) {
        let evidence = match meaning {
            _ if is_named => Evidence::Named,
            Meaning::Unknown if !looks_like_selector(&text.value) => Evidence::Similar,
            _ => Evidence::Elsewhere,
        };
        Some((evidence, fit, text.clone()))
    } else if let Some(fit) = need.fit(meaning, &template).filter(|fit| fit.is_telling) {
        let mut text = text.clone();
        text.frame = placeholder().replace_all(&text.frame, HOLE.to_string()).into_owned();
        Some((if is_named { Evidence::Mentioned } else { Evidence::Similar }, fit, text))
    } else {
        let fragment = text.known().filter(|it| meaning == Meaning::Unknown && need.has_fragment(it))?;
        let fit = Fit { is_exact: false, is_telling: true, known: fragment.len() };
        let mut text = text.clone();
        text.is_altered = true;
        Some((if is_named { Evidence::Mentioned } else { Evidence::Faint }, fit, text))
    }
}

fn count_chains(in_one_file: &mut [Candidate]) {
    let mut starts: Vec<(usize, usize)> =
        in_one_file.iter().filter(|it| it.part != Part::Argument).map(|it| (it.place.span.start, it.need)).collect();
    starts.sort_unstable();
    for candidate in in_one_file {
        let start = candidate.place.span.start;
        let near = starts[starts.partition_point(|(at, _)| at + CHAIN_REACH < start)..].iter();
        let needs: BTreeSet<usize> =
            near.take_while(|(at, _)| *at <= start + CHAIN_REACH).map(|(_, need)| *need).collect();
        candidate.rank.chain = needs.len().max(1);
    }
}

/// The strings of a file that hold any of `words`.
fn strings(catalog: &Catalog, file: FileId, words: &[&str]) -> Vec<Written> {
    let files = &catalog.files;
    let plain = |text, key: &str| Written { text, meaning: Meaning::Unknown, names: vec![key.to_owned()] };
    match files.format(file) {
        Format::Code(language) => code_strings(catalog, file, language, words).unwrap_or_default(),
        Format::Feature => {
            let quoted = regex!(r#""([^"\n]+)""#).captures_iter(files.text(file)).filter_map(|found| found.get(1));
            let place = |it: regex::Match| Place { file, span: Span { start: it.start(), end: it.end() } };
            quoted.map(|it| plain(Text::new(it.as_str(), Some(place(it))), "")).collect()
        }
        format => {
            let entries = files.module(file).strings().into_iter().map(|(key, literal)| {
                let text = Text::literal(file, literal);
                let is_verbatim =
                    format == Format::Properties && text.place.is_some_and(|it| files.source(it) == text.value);
                plain(without_strategy(text, is_verbatim), key)
            });
            entries.collect()
        }
    }
}

/// The selector in `xpath://b` or `pay,id`.
fn without_strategy(mut text: Text, is_verbatim: bool) -> Text {
    let marked = regex!(
        r"(?i)^(?:id|name|xpath|css(?:selector)?|class(?:name)?|(?:partial)?link(?:text)?|tag(?:name)?) *[:=,;|>~]+ *(.+)$|^(.+?) *[:,;|~]+ *(?:id|name|xpath|css)$"
    );
    let Some(bare) = marked.captures(&text.value).and_then(|it| it.get(1).or(it.get(2))).map(|it| it.range()) else {
        return text;
    };
    match text.place.as_mut().filter(|_| is_verbatim) {
        Some(Place { span, .. }) => {
            *span = Span { start: span.start + bare.start, end: span.start + bare.end };
            Text::new(&text.value[bare], text.place)
        }
        None => text.altered(&text.value[bare]),
    }
}

fn code_strings(catalog: &Catalog, file: FileId, language: Language, words: &[&str]) -> Option<Vec<Written>> {
    let source = catalog.files.text(file);
    let (tree, query) = (language.parse(source)?, language.strings_query());
    let of = |node: Node| source.get(node.byte_range()).unwrap_or_default();
    let last_name = |node: Node| of(node).rsplit('.').next().unwrap_or_default().trim();
    let (mut nodes, mut calls, mut definitions) = (Vec::new(), HashMap::new(), Vec::new());
    let mut cursor = QueryCursor::new();
    cursor.set_max_start_depth(Some(300));
    let mut matches = cursor.matches(query, tree.root_node(), source.as_bytes());
    while let Some(found) = matches.next() {
        let capture = |name| found.nodes_for_capture_index(query.capture_index_for_name(name)?).next();
        if let Some(string) = capture("string").filter(|it| words.iter().any(|word| of(*it).contains(word))) {
            nodes.push(string);
        } else if let Some((call, argument)) = capture("call").zip(capture("argument")) {
            calls.insert(argument.id(), call);
        } else if let Some((name, definition)) = capture("name").zip(capture("definition")) {
            definitions.push((last_name(name), definition.byte_range()));
        }
    }
    // An operand of `+` is only a piece of the sum.
    let is_sum = |node: Node| node.child_by_field_name("operator").is_some_and(|operator| of(operator) == "+");
    let joins = |node: Node| is_sum(node) || node.kind() == "concatenated_string";
    nodes.retain(|node| !node.parent().is_some_and(joins) && (node.kind() != "binary_expression" || is_sum(*node)));
    let exprs: Vec<Expr> = nodes.iter().map(|node| language.lower_expr(source, *node)).collect();
    let mut machine = Machine::new(catalog);
    let mut strings = Vec::new();
    for (node, expr) in nodes.iter().zip(&exprs) {
        let meaning = calls.get(&node.id()).map_or(Meaning::Unknown, |call| {
            let root = if regex!(r"^cy\b").is_match(of(*call)) { "cy" } else { "" };
            let list = node.parent().filter(|parent| parent.kind().starts_with("argument"));
            let index = usize::from(list.is_some() && node.prev_named_sibling().is_some());
            let count = index + 1 + usize::from(node.next_named_sibling().is_some_and(|next| next.kind() != "object"));
            let name = camel_case(last_name(*call));
            let callee = Handle { root, name: &name, ..Handle::default() };
            if meaning::is_prose(callee.name) { Meaning::Data } else { meaning::of_argument(&callee, index, count) }
        });
        let around = definitions.iter().filter(|(_, range)| range.contains(&node.start_byte()));
        let names: Vec<String> = around.map(|(name, _)| (*name).to_owned()).collect();
        let texts = machine.texts_of(file, expr).into_iter();
        strings.extend(texts.map(|text| Written { text: (*text).clone(), meaning, names: names.clone() }));
    }
    Some(strings)
}
