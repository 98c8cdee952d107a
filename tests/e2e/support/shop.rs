//! The application under test.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use super::process::{Daemon, isolated};

pub struct Shop {
    script: PathBuf,
    address: SocketAddr,
    server: Daemon,
    url: String,
}

impl Shop {
    /// Serves release `v1`, `v2` or `v3` of the example shop.
    pub fn start(release: &str) -> Self {
        Self::start_script("examples/shop/server.js", release)
    }

    /// Serves release `old` or `new` of the benchmark's shop.
    pub fn of_benchmark(release: &str) -> Self {
        Self::start_script("bench/drift/shop/app", release)
    }

    fn start_script(script: &str, release: &str) -> Self {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join(script);
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        Self { server: serve(&script, release, address), script, address, url: format!("http://{address}") }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Deploys another release at the same address.
    pub fn switch_to(&mut self, release: &str) {
        self.server.stop();
        self.server = serve(&self.script, release, self.address);
    }
}

fn serve(script: &Path, release: &str, address: SocketAddr) -> Daemon {
    let mut node = isolated("node");
    node.arg(script).args([release, &address.port().to_string(), "no-cache"]).stdout(Stdio::null());
    let mut server = Daemon(node.spawn().expect("node is installed"));
    while TcpStream::connect(address).is_err() {
        assert!(server.0.try_wait().unwrap().is_none(), "{node:?} ended instead of listening");
        std::thread::sleep(Duration::from_millis(20));
    }
    server
}
