//! Finds the file that an import names.

use crate::suite::source::files::{FileId, Files, file_name, folder};
use crate::suite::source::ir::Expr;

const ENDINGS: [&str; 11] =
    ["", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".json", "/index.ts", "/index.js"];
const MAX_EXTENDS: usize = 8;

impl Files {
    /// `None` for a library.
    pub fn script_module(&self, from: FileId, specifier: &str) -> Option<FileId> {
        if specifier.starts_with('.') {
            return self.module_at(&join(folder(self.path(from)), specifier));
        }
        self.by_configuration(from, specifier)
            .or_else(|| self.in_workspace(specifier))
            .or_else(|| self.by_ending(from, specifier))
    }

    fn module_at(&self, path: &str) -> Option<FileId> {
        // TypeScript imports a `.ts` file by the name that it will have once compiled.
        let stem = [".js", ".mjs", ".jsx"].iter().find_map(|ending| path.strip_suffix(ending));
        let stems = [path].into_iter().chain(stem);
        stems
            .flat_map(|stem| ENDINGS.map(|ending| format!("{stem}{ending}")))
            .find_map(|it| self.at(it.trim_start_matches('/')))
    }

    fn by_configuration(&self, from: FileId, specifier: &str) -> Option<FileId> {
        let nearest = self.above(from, "tsconfig.json").or_else(|| self.above(from, "jsconfig.json"));
        let extended = |file: &FileId| {
            self.module_at(&join(folder(self.path(*file)), self.module(*file).data()?.get("extends")?.text()?))
        };
        let chain: Vec<FileId> = std::iter::successors(nearest, extended).take(MAX_EXTENDS).collect();
        let option = |name: &str| {
            chain.iter().find_map(|file| {
                Some((folder(self.path(*file)), self.module(*file).data()?.get("compilerOptions")?.get(name)?))
            })
        };
        let base = option("baseUrl").and_then(|(home, url)| Some(join(home, url.text()?)));
        let aliased = option("paths").and_then(|(home, paths)| {
            let mut targets = paths.entries().flat_map(|(alias, targets)| expand(alias, targets, specifier));
            targets.find_map(|target| self.module_at(&join(base.as_deref().unwrap_or(home), &target)))
        });
        aliased.or_else(|| self.module_at(&join(&base?, specifier)))
    }

    /// Another package of the same repository.
    fn in_workspace(&self, specifier: &str) -> Option<FileId> {
        let length = if specifier.starts_with('@') { 2 } else { 1 };
        let name = specifier.split('/').take(length).collect::<Vec<_>>().join("/");
        let is_it = |manifest: &&FileId| {
            self.text(**manifest).contains(&name)
                && self.module(**manifest).data().and_then(|data| data.get("name")?.text()) == Some(&name)
        };
        let home = folder(self.path(*self.named("package.json").iter().find(is_it)?));
        ["src", "", "lib"]
            .iter()
            .find_map(|sources| self.module_at(&join(home, &format!("{sources}{}", &specifier[name.len()..]))))
    }

    /// An alias that is set in a bundler's code: `@pages/cart` is some `pages/cart.ts`.
    fn by_ending(&self, from: FileId, specifier: &str) -> Option<FileId> {
        let ending = format!("/{}", specifier.trim_start_matches(['@', '~', '#', '/']));
        let is_library = !specifier.contains('/')
            || ["@playwright/", "@wdio/", "playwright/"].iter().any(|it| specifier.starts_with(it));
        let fits = |extension: &'static str| {
            let ending = format!("{ending}{extension}");
            let named = self.named(file_name(&ending)).iter().copied();
            named.filter(move |file| format!("/{}", self.path(*file)).ends_with(&ending))
        };
        if is_library {
            return None;
        }
        ENDINGS.into_iter().flat_map(fits).max_by_key(|file| self.closeness(from, *file))
    }
}

/// What a `paths` entry makes of `specifier`.
fn expand(alias: &str, targets: &Expr, specifier: &str) -> Vec<String> {
    let starred = match alias.split_once('*') {
        Some((before, after)) => specifier.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)),
        None => (alias == specifier).then_some(""),
    };
    let (Some(starred), Expr::List(targets)) = (starred, targets) else { return Vec::new() };
    targets.iter().filter_map(Expr::text).map(|target| target.replace('*', starred)).collect()
}

fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
