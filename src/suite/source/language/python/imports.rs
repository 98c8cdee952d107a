//! Finds the file that an import names.

use crate::base::text::regex;
use crate::suite::source::catalog::Catalog;
use crate::suite::source::files::{FileId, Files, file_name, folder};
use crate::suite::source::ownership::is_test_path;
use crate::suite::source::run::Machine;
use crate::suite::source::run::value::Value;
use std::collections::HashMap;

/// How far from a test the browser may be imported.
const MAX_STEPS: usize = 3;

/// `None` for a library.
pub fn module(files: &Files, from: FileId, specifier: &str) -> Option<FileId> {
    let name = specifier.trim_start_matches('.');
    let (path, dots) = (name.replace('.', "/"), specifier.len() - name.len());
    let endings = [format!("{path}/__init__.py"), format!("{path}.py")];
    if dots > 0 {
        let home = (0..dots).fold(files.path(from), |path, _| folder(path));
        let at =
            |ending: &String| files.at(format!("{home}/{}", ending.trim_start_matches('/')).trim_start_matches('/'));
        return endings.iter().find_map(at);
    }
    // What is on the path depends on how the tests are started: a folder above them, or the top of any package.
    let ranked = endings.iter().flat_map(|ending| {
        files.named(file_name(ending)).iter().filter(|file| **file != from).filter_map(move |file| {
            let base = files.path(*file).strip_suffix(ending).filter(|it| it.is_empty() || it.ends_with('/'))?;
            let (is_above, is_top) =
                (files.path(from).starts_with(base), files.at(&format!("{base}__init__.py")).is_none());
            (is_above || is_top).then(|| ((is_above, is_top, files.closeness(from, *file)), *file))
        })
    });
    ranked.max().map(|(_, file)| file)
}

/// `what` is a module, or `module:name` for a name in it, which may be a module too.
pub fn value<'s>(machine: &mut Machine<'s>, catalog: &'s Catalog, from: FileId, what: &'s str) -> Value<'s> {
    let Some((package, name)) = what.split_once(':') else {
        return catalog.module(from, what).map_or_else(|| Value::library(what), Value::Module);
    };
    let inner = catalog.module(from, &within(package, name));
    match (catalog.module(from, package).and_then(|file| machine.export(file, name)), inner) {
        (None | Some(Value::Unknown), Some(file)) => Value::Module(file),
        (found, _) => found.unwrap_or_else(|| Value::library(name)),
    }
}

fn within(package: &str, name: &str) -> String {
    if package.ends_with('.') { format!("{package}{name}") } else { format!("{package}.{name}") }
}

/// The `conftest.py` files above it, nearest first.
pub fn conftests(files: &Files, file: FileId) -> Vec<FileId> {
    let path = files.path(file);
    let folders = path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""]);
    folders.filter_map(|folder| files.at(&format!("{folder}conftest.py"))).collect()
}

/// The modules that its `pytest_plugins` names.
pub fn plugins(files: &Files, file: FileId) -> Vec<FileId> {
    let list = regex!(r"(?m)^pytest_plugins\b[^=]*=\s*(?:[\[(][^\])]*|.*)").find(files.text(file));
    let names = regex!(r#"["']([\w.]+)["']"#).captures_iter(list.map_or("", |it| it.as_str()));
    names.filter_map(|name| module(files, file, &name[1])).collect()
}

pub fn used_by(files: &Files, file: FileId) -> Vec<FileId> {
    let imports = regex!(r"(?m)^[ \t]*(?:from +([\w.]+) +import +(\([^)]*|.*)|import +([\w.]+))");
    let mut used = [conftests(files, file), plugins(files, file)].concat();
    for found in imports.captures_iter(files.text(file)) {
        let package = found.get(1).or(found.get(3)).map_or("", |it| it.as_str());
        let names = regex!(r"\w+").find_iter(found.get(2).map_or("", |it| it.as_str()));
        let specifiers = names.map(|name| within(package, name.as_str())).chain([package.to_owned()]);
        used.extend(specifiers.filter_map(|specifier| module(files, file, &specifier)));
    }
    used
}

/// Those that ask for a browser's fixture, or that come to a browser through what they import.
pub fn keep_browser_tests(files: &Files, test_files: &mut Vec<FileId>) {
    let mut known = HashMap::new();
    let takes_browser = regex!(r"\bdef test\w*\([^)]*\b(?:page|driver|browser|selenium|sb)\b");
    test_files.retain(|&file| {
        takes_browser.is_match(files.text(file)) || comes_to_browser(files, file, MAX_STEPS, &mut known)
    });
}

fn comes_to_browser(files: &Files, file: FileId, steps: usize, known: &mut HashMap<(FileId, usize), bool>) -> bool {
    if let Some(answer) = known.get(&(file, steps)) {
        return *answer;
    }
    let is_followed = steps == MAX_STEPS || is_test_path(files.path(file)) || files.path(file).ends_with("conftest.py");
    let answer = files.drives_a_browser(file)
        || (steps > 0
            && (is_followed || files.is_of_a_suite(file))
            && used_by(files, file).into_iter().any(|used| comes_to_browser(files, used, steps - 1, known)));
    known.insert((file, steps), answer);
    answer
}
