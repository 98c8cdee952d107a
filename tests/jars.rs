//! The committed jars hold their sources, so one that was not rebuilt shows.

use std::io::Read;
use std::path::Path;

#[test]
fn each_jar_was_built_from_todays_sources() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (jar, sources, package) in [
        ("probes/probe.jar", "probes/browser", "locmend/probe"),
        ("probes/probe.jar", "probes/java/src/main/java/locmend/probe", "locmend/probe"),
        ("src/suite/runner/java/listeners.jar", "src/suite/runner/java/listeners/locmend/runner", "locmend/runner"),
    ] {
        let mut jar = zip::ZipArchive::new(std::fs::File::open(root.join(jar)).unwrap()).unwrap();
        for source in std::fs::read_dir(root.join(sources)).unwrap().map(Result::unwrap) {
            let (name, mut packed) = (format!("{package}/{}", source.file_name().display()), Vec::new());
            jar.by_name(&name).unwrap().read_to_end(&mut packed).unwrap();
            assert!(packed == std::fs::read(source.path()).unwrap(), "{name} has changed: run scripts/build-jars");
        }
    }
}
