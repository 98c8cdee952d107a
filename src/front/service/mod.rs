//! `locmend serve`: an HTTP front that only reads and accepts, and four threads that do the work.

mod answers;
mod http;
mod mishaps;
mod pages;
mod task;
mod views;
mod work;

use crate::adapters::checkout::Branches;
use crate::adapters::checkout::git::Git;
use crate::adapters::queue::Queue;
use crate::adapters::store::Store;
use crate::base::settings::Settings;
use crate::flows::actions::Courier;
use crate::flows::quarantine::Quarantine;
use anyhow::{Context, Result};
use http::access::Access;
use std::collections::HashMap;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub struct Service {
    root: PathBuf,
    settings: Settings,
    queue: Queue,
    branches: Branches,
    schedule: croner::Cron,
    address: SocketAddr,
    access: Access,
    /// For requests, so that a slow page does not hold up a webhook. Each thread opens one of its own.
    reader: Mutex<Store>,
    writer: Mutex<Store>,
    /// The tag of the build that is being healed.
    healing: Mutex<Option<String>>,
    /// What came of the last turn of each handoff that still waits.
    turns: Mutex<HashMap<PathBuf, String>>,
    /// Handoffs with a new answer, which are healed again even if they have had their turn.
    answered: Mutex<Vec<PathBuf>>,
    /// The repository's own files in the queue's folder.
    tracked: Vec<PathBuf>,
    /// The command that the dashboard offers for a first build.
    run_command: OnceLock<Option<String>>,
    /// The outbox has news.
    has_mail: AtomicBool,
    /// The forge is to be asked about the open pull requests.
    wants_news: AtomicBool,
    /// Handoffs that could not be healed are to be tried again now.
    wants_retry: AtomicBool,
}

/// What a panic left behind is still good: the store rolls back by itself.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Service {
    /// An error is the user's to mend.
    pub fn new(root: PathBuf, mut settings: Settings, queue: Queue) -> Result<Self> {
        let listen = &settings.serve.listen;
        let with_port = |host: &str| format!("{host}:3001").to_socket_addrs();
        let addresses = listen.parse().map_or_else(
            |_| listen.to_socket_addrs().or_else(|_| with_port(listen)),
            |port: u16| ("127.0.0.1", port).to_socket_addrs(),
        );
        let address = addresses.ok().and_then(|mut all| all.next());
        let address =
            address.with_context(|| format!("cannot listen on {listen:?}; give an address such as 127.0.0.1:3001"))?;
        let access = Access::from_environment(&root, address, settings.serve.requests_per_minute)?;
        let schedule =
            settings.serve.schedule.parse().context("`serve.schedule` is no cron pattern, as \"0 */6 * * *\" is")?;
        crate::adapters::model::Model::connect(&root, &settings, &settings.model)?;

        let branches = Branches::of(Git::discover(&root).as_ref(), &settings, None);
        settings.default_branch.clone_from(&branches.default);
        settings.quarantine.mirror = Some(crate::base::files::state_folder(&root)?.join("quarantine.json"));
        let (reader, writer) = (Store::open(&root)?.into(), Store::open(&root)?.into());
        let (has_mail, wants_news, wants_retry) = (true.into(), false.into(), false.into());
        Ok(Self {
            turns: Mutex::default(),
            run_command: OnceLock::new(),
            answered: Mutex::default(),
            tracked: Git::tracked(&queue.folder),
            root,
            settings,
            queue,
            branches,
            schedule,
            address,
            access,
            reader,
            writer,
            healing: None.into(),
            has_mail,
            wants_news,
            wants_retry,
        })
    }

    /// Serves until a signal comes. `announce` is told the address once requests are taken.
    pub fn run(self, announce: impl FnOnce(SocketAddr)) -> Result<()> {
        let lock = crate::base::files::lock(&self.root, "serve.lock")?;
        let _lock = lock.with_context(|| format!("another locmend is serving {}", self.root.display()))?;
        let listener = TcpListener::bind(self.address);
        let listener = listener
            .with_context(|| format!("cannot listen on {}; choose another address with --listen", self.address))?;
        crate::base::process::catch_interrupts()?;
        self.drop_orphaned_uploads(&locked(&self.writer))?;
        let service = Arc::new(self);
        let threads = work::start(&service)?;
        announce(listener.local_addr()?);
        let served = http::serve(listener, service);
        crate::base::process::interrupt();
        for thread in threads {
            _ = thread.join();
        }
        served
    }

    fn handoffs(&self) -> Vec<PathBuf> {
        self.queue.waiting(None, &self.tracked)
    }

    fn courier<'a>(&'a self, store: &'a Store) -> Courier<'a> {
        Courier {
            root: &self.root,
            settings: &self.settings,
            store,
            default_branch: &self.branches.default,
            is_dry: false,
        }
    }

    fn quarantine<'a>(&'a self, store: &'a Store) -> Quarantine<'a> {
        Quarantine { root: &self.root, settings: &self.settings, store, now: jiff::Timestamp::now() }
    }
}
