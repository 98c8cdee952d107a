//! The parts of ids, classes and addresses that outlast a build or a change of host.

use crate::page::Page;
use std::collections::BTreeMap;

/// Frameworks number their elements behind these, in the order of rendering.
const COUNTER_PREFIXES: [&str; 16] = [
    "ember",
    "mui-",
    "react-",
    "radix-",
    "headlessui-",
    "mat-",
    "cdk-",
    "ext-",
    "yui_",
    "j_id",
    "rc_",
    "rc-",
    "el-id-",
    "ui-id-",
    "downshift-",
    "pn_id_",
];
const HASHED_CLASS_PREFIXES: [&str; 7] = ["css-", "sc-", "jss", "jsx-", "svelte-", "ng-", "emotion-"];

/// Whether letters and digits, or the two cases, alternate as they do in a hash and not in a name.
fn is_random(part: &str) -> bool {
    let turns = |differ: fn(u8, u8) -> bool| part.as_bytes().windows(2).filter(|pair| differ(pair[0], pair[1])).count();
    part.len() >= 5
        && (turns(|a, b| a.is_ascii_digit() != b.is_ascii_digit()) >= 3
            || turns(|a, b| a.is_ascii_uppercase() != b.is_ascii_uppercase()) * 5 > part.len() * 3
            || (part.len() >= 8
                && !part.bytes().all(|byte| byte.is_ascii_digit())
                && part.bytes().all(|byte| byte.is_ascii_hexdigit())))
}

/// The parts of a value that are not random.
pub fn parts(value: &str) -> impl Iterator<Item = &str> {
    let is_uuid = |piece: &str| piece.len() >= 32 && piece.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
    let pieces = value.split(['/', '=', '&']).filter(move |piece| !is_uuid(piece));
    pieces
        .flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric()))
        .filter(|part| !part.is_empty() && !is_random(part))
}

pub fn is_generated_id(id: &str) -> bool {
    id.starts_with([':', '«'])
        || id.starts_with("_r_")
        || id.ends_with([':', '='])
        || id.bytes().all(|byte| byte.is_ascii_digit())
        || (id.contains(|c: char| c.is_ascii_digit()) && COUNTER_PREFIXES.iter().any(|prefix| id.starts_with(prefix)))
}

/// Empty for a class that is all hash.
pub fn without_hash(class: &str) -> &str {
    match class.rsplit_once("__") {
        _ if HASHED_CLASS_PREFIXES.iter().any(|prefix| class.starts_with(prefix)) => "",
        // CSS modules write `Cart_total__x9Qz1`, where BEM has a plain word.
        Some((name, end)) if end.len() == 5 && !end.bytes().all(|byte| byte.is_ascii_lowercase()) => name,
        _ => class,
    }
}

pub struct Address<'a> {
    pub host: &'a str,
    pub path: &'a str,
    /// The query and the fragment.
    pub rest: &'a str,
}

impl<'a> Address<'a> {
    pub fn parse(url: &'a str) -> Self {
        if url.starts_with("data:") || url.starts_with("blob:") || url.starts_with("javascript:void") {
            return Self { host: "", path: "", rest: "" };
        }
        let (place, rest) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
        let remote = ["https://", "http://", "//"].iter().find_map(|scheme| place.strip_prefix(scheme));
        let (authority, path) = remote.map_or(("", place), |remote| remote.split_once('/').unwrap_or((remote, "")));
        let host = authority.split(':').next().unwrap_or_default();
        Self { host: host.strip_prefix("www.").unwrap_or(host), path, rest }
    }
}

/// The host that serves the page, or failing that the one that it links to most.
pub fn own_host(page: &Page) -> &str {
    let known = Address::parse(&page.url).host;
    if !known.is_empty() {
        return known;
    }
    let mut links: BTreeMap<&str, usize> = BTreeMap::new();
    for url in page.elements().filter_map(|node| node.attribute("href")) {
        *links.entry(Address::parse(url).host).or_default() += 1;
    }
    links.into_iter().max_by_key(|(_, count)| *count).map_or("", |(host, _)| host)
}
