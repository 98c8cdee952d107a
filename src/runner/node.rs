//! What the runners of Node.js share.

use super::{Context, Test};
use crate::text::regex;
use std::path::PathBuf;

/// The config file that a setting names, or else the nearest one above the test.
pub fn config(context: &Context, test: &Test, setting: &str, stem: &str) -> Option<PathBuf> {
    let named = (!setting.is_empty()).then(|| context.root.join(setting));
    let in_folder =
        |folder: PathBuf| ["ts", "js", "mts", "mjs", "cts", "cjs"].map(|it| folder.join(format!("{stem}.{it}")));
    named.or_else(|| context.folders_above(test).into_iter().flat_map(in_folder).find(|config| config.is_file()))
}

/// For a JavaScript pattern.
pub fn escape(text: &str) -> String {
    regex!(r"[\\^$.*+?()\[\]{}|/]").replace_all(text, r"\$0").into_owned()
}
