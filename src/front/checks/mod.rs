//! What must hold for any input. The seeded property tests and the fuzzer share these checks, which panic on a breach.

mod guard;
mod locators;
#[cfg(test)]
mod properties;
mod readers;

type Check = fn(&[u8]);

const TARGETS: [(&str, Check); 9] = [
    ("locator", |bytes| locators::reads_back(&String::from_utf8_lossy(bytes))),
    ("error", |bytes| locators::reads_error(&String::from_utf8_lossy(bytes))),
    ("guard", |bytes| guard::with_every_site(&String::from_utf8_lossy(bytes))),
    ("report", readers::report),
    ("trace", readers::trace),
    ("page", readers::page),
    ("handoff", readers::handoff),
    ("source", readers::source),
    ("secret", readers::secret),
];

/// Runs one of `scripts/fuzz`'s targets on one input.
///
/// # Panics
/// When the input shows a bug, or there is no such target.
pub fn fuzz(target: &str, bytes: &[u8]) {
    let (_, check) = TARGETS.iter().find(|(name, _)| *name == target).expect("the target exists");
    check(bytes);
}

#[cfg(test)]
mod tests {
    /// Each file is named after its target, and the fuzzer starts from them too.
    #[test]
    fn the_fuzzers_seeds_and_past_findings_pass() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz/cases");
        let files: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(files.len() >= super::TARGETS.len());
        for file in files {
            let name = file.file_name().unwrap().to_str().unwrap();
            eprintln!("{name}");
            super::fuzz(name.split('-').next().unwrap(), &std::fs::read(&file).unwrap());
        }
    }
}
