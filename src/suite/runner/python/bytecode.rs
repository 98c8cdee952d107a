//! Python takes its cache for fresh if the source has the same size and the same second, which an edit may leave it.

use crate::base::process::Program;
use crate::suite::report::artifacts::{files_under, has_extension, modified};
use std::path::Path;

/// The run reads no cache of a file that has changed since, and leaves none of an edit that may be undone.
pub fn without_stale_bytecode(program: Program, root: &Path, scratch: &Path) -> Program {
    for cache in files_under(root).filter(|file| has_extension(file, &["pyc"]) && is_stale(file)) {
        _ = std::fs::remove_file(cache);
    }
    let program = program.env("PYTHONDONTWRITEBYTECODE", "1");
    match crate::base::settings::variable("PYTHONPYCACHEPREFIX") {
        Some(_) => program.env("PYTHONPYCACHEPREFIX", scratch.join("bytecode")),
        None => program,
    }
}

/// Of `__pycache__/cart.cpython-311.pyc`, whose source is `cart.py`.
fn is_stale(cache: &Path) -> bool {
    let Some(folder) = cache.parent().filter(|it| it.ends_with("__pycache__")) else { return false };
    let name = cache.file_name().unwrap_or_default().to_string_lossy();
    let source = folder.with_file_name(format!("{}.py", name.split('.').next().unwrap_or_default()));
    modified(&source) >= modified(cache)
}
