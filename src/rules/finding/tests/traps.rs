//! The benchmark's traps.

use super::*;

/// The first needs `heal_ambiguous`, and the second a new locator for a whole chain. The rest have too little left to name or prove them.
const KNOWN_MISSES: &[&str] = &[
    "ko-second-search-appears",
    "cs-total-table-to-list",
    "row-icon-restyled",
    "greek-panel-container",
    "ag-grid-column-key",
    "suggestions-gained-airport-codes",
    "sprite-button-moved-and-labelled",
    "redesign-sign-in-ids-renamed",
    "value-gained-trend-badge",
    "link-became-icon",
    "link-moved-menu",
    "row-cells-merged",
    "item-reworded",
    "row-link-merged",
    "heading-prefix",
    "heading-count-suffix",
    "heading-site-suffix",
    "bold-under-reworded",
    "mark-under-reworded",
    "panels-to-cards-value",
];

/// Each trap whose pages need no browser, with a green run and without.
#[test]
fn no_trap_gets_a_wrong_edit() {
    let (mut faults, mut tried) = (Vec::new(), 0);
    for file in glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/bench/traps/*.toml")).unwrap() {
        let traps: toml::Table = std::fs::read_to_string(file.unwrap()).unwrap().parse().unwrap();
        for trap in traps["case"].as_array().unwrap() {
            let text = |key: &str| trap.get(key).and_then(toml::Value::as_str).unwrap_or_default();
            let [old, new] = ["old", "new"].map(|key| {
                format!("<header><nav><a href=/>Home</a> <a href=/help>Help</a></nav></header><main>{}</main><footer>Portal 4</footer>", text(key))
            });
            if ["<script", "<iframe"].iter().any(|tag| old.contains(tag)) {
                continue;
            }
            let calls = [
                ("toHaveCount", "to.have.count"),
                ("Text([", "to.have.text.array"),
                (".fill", "fill"),
                (".check", "check"),
            ];
            let calls = [
                &calls[..],
                &[
                    (".click", "click"),
                    (".selectOption", "selectOption"),
                    ("Text(", "to.have.text"),
                    ("expect", "to.be.visible"),
                ],
            ]
            .concat();
            let action =
                calls.iter().find(|(call, _)| text("step").contains(call)).map_or("click", |(_, action)| action);
            // Errors spell an inner locator without its receiver.
            let (page, locator) = (Page::from_html(&new), text("locator").replace(" page.", " "));
            for old in [Some(old.as_str()), None] {
                let broken = Broken { locator: &locator, action, old, new: &new, ..Broken::default() };
                let answer = broken.answer();
                let is_right = || {
                    let hits = |locator: &str| page.find(&Locator::parse(locator).links);
                    let is_banned =
                        !text("never").is_empty() && regex::Regex::new(text("never")).unwrap().is_match(&answer);
                    !text("right").is_empty() && hits(&answer) == hits(text("right")) && !is_banned
                };
                let is_fine = if answer.starts_with(['?', '!']) {
                    text("right").is_empty() || old.is_none() || KNOWN_MISSES.contains(&text("id"))
                } else {
                    is_right()
                };
                let why = || broken.judged(|_, _, finding| finding.refusal.detail);
                faults.extend(
                    (!is_fine)
                        .then(|| format!("{} (green run: {}): {answer}\n    {}", text("id"), old.is_some(), why())),
                );
                tried += 1;
            }
        }
    }
    assert!(tried > 50 && faults.is_empty(), "{}", faults.join("\n"));
}
