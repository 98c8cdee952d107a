//! Each layer of `src/` imports only those below it, and the modules of one layer form no circle.

use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Lowest first.
const LAYERS: [&str; 7] = ["base", "web", "suite", "rules", "adapters", "flows", "front"];

/// A layer and one of its modules.
type Module = (String, String);

/// The modules that a file names. `path` is the file's own module path.
fn imports(path: &[&str], source: &str) -> BTreeSet<Module> {
    let mention = Regex::new(r"\b(crate::|(?:super::)+)((?:\w+::)*)(\{[^;]*?\};|\w+)").unwrap();
    let (own, tests) = source.split_once("\nmod tests {").unwrap_or((source, ""));
    let mut found = BTreeSet::new();
    for (text, depth) in [(own, path.len()), (tests, path.len() + 1)] {
        for it in mention.captures_iter(text) {
            let kept = if &it[1] == "crate::" { 0 } else { depth.saturating_sub(it[1].matches("super").count()) };
            for item in it[3].trim_matches(['{', '}', ';']).split(',') {
                let written = it[2].split_terminator("::").chain(item.trim().split("::"));
                let mut parts = path.iter().copied().take(kept).chain(written).filter(|part| !part.is_empty());
                found.extend(parts.next().zip(parts.next()).map(|(layer, name)| (layer.to_owned(), name.to_owned())));
            }
        }
    }
    found
}

fn faults(graph: &BTreeMap<Module, BTreeSet<Module>>) -> Vec<String> {
    let height = |module: &Module| LAYERS.iter().position(|layer| *layer == module.0);
    let mut faults = Vec::new();
    for (module, imported) in graph {
        let upward = imported.iter().filter(|other| height(other) > height(module));
        faults.extend(upward.map(|other| format!("{module:?} imports {other:?}, which lies above it")));

        let mut pending: Vec<&Module> = imported.iter().filter(|other| *other != module).collect();
        let mut reached = BTreeSet::new();
        while let Some(next) = pending.pop() {
            if next.0 == module.0 && reached.insert(next) {
                pending.extend(graph.get(next).into_iter().flatten());
            }
        }
        if reached.contains(module) {
            faults.push(format!("{module:?} is part of a circle"));
        }
    }
    faults
}

#[test]
fn the_source_keeps_to_its_layers() {
    let (source, mut graph) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), BTreeMap::<_, BTreeSet<_>>::new());
    for entry in walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(&source).unwrap().to_str().unwrap().replace('\\', "/");
        let Some(name) = name.strip_suffix(".rs").filter(|name| !matches!(*name, "lib" | "main")) else { continue };
        let path: Vec<&str> = name.trim_end_matches("/mod").split('/').collect();
        assert!(LAYERS.contains(&path[0]), "{name} lies in no layer");
        let module = (path[0].to_owned(), path.get(1).copied().unwrap_or_default().to_owned());
        graph.entry(module).or_default().extend(imports(&path, &std::fs::read_to_string(entry.path()).unwrap()));
    }
    assert!(graph[&("flows".into(), "heal".into())].contains(&("rules".into(), "judge".into())));
    assert_eq!(faults(&graph), [""; 0]);
}

#[test]
fn an_upward_import_and_a_circle_are_both_found() {
    let file = |path: &[&str], source| ((path[0].to_owned(), path[1].to_owned()), imports(path, source));
    let upward = [file(&["web", "page"], "fn a() { crate::rules::judge::decide(); }")];
    assert_eq!(faults(&upward.into()).len(), 1);
    let circle = [
        file(&["rules", "judge", "green"], "use super::super::cause::Cause;"),
        file(&["rules", "cause"], "use super::policy::Class;"),
        file(&["rules", "policy"], "use crate::rules::{edit, judge::Judge};"),
    ];
    assert_eq!(faults(&circle.into()).len(), 3);
}
