//! The parts of an address, of which the host may change between two releases.

use crate::web::page::Page;
use std::collections::BTreeMap;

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
