//! The application under test.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::process::{Daemon, isolated};

pub struct Shop {
    script: PathBuf,
    server: Daemon,
    url: String,
}

impl Shop {
    /// Serves release `v1`, `v2` or `v3` of the example shop.
    pub fn start(release: &str) -> Self {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/shop/server.js");
        Self::start_script(&script, &[release])
    }

    /// Runs `node SCRIPT ARGUMENTS... PORT`. Given port 0 the script must pick one, and it must
    /// print its URL once it listens.
    pub fn start_script(script: &Path, arguments: &[&str]) -> Self {
        let (server, url) = serve(script, arguments, "0");
        Self { script: script.to_owned(), server, url }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Deploys another release at the same address.
    pub fn switch_to(&mut self, release: &str) {
        self.server.stop();
        let (_, port) = self.url.rsplit_once(':').expect("the URL has a port");
        self.server = serve(&self.script, &[release], port).0;
    }
}

fn serve(script: &Path, arguments: &[&str], port: &str) -> (Daemon, String) {
    let mut node = isolated("node");
    node.arg(script).args(arguments).arg(port).stdout(Stdio::piped());
    let mut server = Daemon(node.spawn().expect("node is installed"));
    let mut url = String::new();
    let stdout = server.0.stdout.as_mut().expect("stdout is piped");
    BufReader::new(stdout).read_line(&mut url).unwrap();
    assert!(url.starts_with("http://127.0.0.1:"), "{node:?} printed {url:?} instead of its URL");
    (server, url.trim_end().to_owned())
}
