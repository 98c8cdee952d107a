//! What the runners of Node.js share.

use super::{Context, Test};
use crate::base::process::Program;
use crate::base::text::regex;
use anyhow::{Result, bail};
use std::path::{Path, PathBuf};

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

/// What a person types before an installed program's name.
pub fn launcher(folder: &Path) -> &'static str {
    let signs = [(".pnp.cjs", "yarn"), ("package-lock.json", "npx"), ("pnpm-lock.yaml", "pnpm")];
    let nearest = folder.ancestors().find_map(|above| signs.iter().find(|(file, _)| above.join(file).is_file()));
    nearest.map_or("npx", |(_, launcher)| launcher)
}

/// The installation nearest to `folder` of a program that one of `packages` brings. npm, pnpm and Yarn all link it,
/// but for Yarn's Plug'n'Play.
pub fn installed(folder: &Path, name: &str, packages: &[&str]) -> Result<Program> {
    let suffix = if cfg!(windows) { ".cmd" } else { "" };
    for above in folder.ancestors() {
        let binary = above.join(format!("node_modules/.bin/{name}{suffix}"));
        if binary.is_file() {
            return Ok(Program::new(binary, folder));
        }
        if above.join(".pnp.cjs").is_file() {
            let manifest = folder.ancestors().find_map(|it| std::fs::read_to_string(it.join("package.json")).ok());
            let keys = regex!(r#""([^"]+)"\s*:"#);
            let is_own = manifest.is_some_and(|it| keys.captures_iter(&it).any(|key| packages.contains(&&key[1])));
            let yarn = Program::new(format!("yarn{suffix}"), folder).args(["run", "--binaries-only"]);
            return Ok(yarn.args((!is_own).then_some("--top-level")).args([name]));
        }
    }
    bail!("`{name}` is not installed in {}; run `npm ci`, `pnpm install` or `yarn` there", folder.display())
}
