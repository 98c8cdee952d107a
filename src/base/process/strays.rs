//! Processes that a signal to the group misses: those in a group of their own, orphans, and what a killed run left.

use std::collections::HashSet;
use std::ffi::OsString;
use std::sync::LazyLock;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// Holds [`run_id`] in the environment of the user's programs, and so of all that they start.
pub(super) const MARK: &str = "LOCMEND_RUN_ID";

/// Names this start of locmend, in its children and its temporary files.
pub fn run_id() -> &'static str {
    static ID: LazyLock<String> =
        LazyLock::new(|| format!("{:016x}", std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0)));
    &ID
}

/// Whether this process is among the tests or commands that a healer started.
pub fn is_a_healers_child() -> bool {
    std::env::var_os(MARK).is_some()
}

/// Some processes with all their descendants. The start time tells each from a later one that got its id.
#[derive(Default)]
pub(super) struct Family(HashSet<(Pid, u64)>);

fn processes(details: ProcessRefreshKind) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details.without_tasks());
    Some(system)
}

impl Family {
    pub(super) fn of(child: u32) -> Self {
        Self::from(ProcessRefreshKind::nothing(), |process| process.pid().as_u32() == child)
    }

    fn from(details: ProcessRefreshKind, is_root: impl Fn(&Process) -> bool) -> Self {
        let Some(system) = processes(details) else { return Self::default() };
        let is_member = |process: &&Process| {
            let line = std::iter::successors(Some(*process), |process| system.process(process.parent()?));
            line.take(system.processes().len()).any(&is_root)
        };
        Self(system.processes().values().filter(is_member).map(|it| (it.pid(), it.start_time())).collect())
    }

    /// Gives the number that were alive.
    pub(super) fn kill(&self) -> usize {
        if self.0.is_empty() {
            return 0;
        }
        let Some(system) = processes(ProcessRefreshKind::nothing()) else { return 0 };
        let members = system.processes().values().filter(|it| self.0.contains(&(it.pid(), it.start_time())));
        members
            .filter(|it| it.status() != ProcessStatus::Zombie && it.pid().as_u32() != std::process::id() && it.kill())
            .count()
    }
}

/// Ends all that the run of this id started. Chromium overwrites its environment, and is found by its ancestors.
pub fn end_strays(run: &str) {
    let mark = OsString::from(format!("{MARK}={run}"));
    // One may have forked between the look and the kill.
    for _ in 0..20 {
        let details = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
        if Family::from(details, |process| process.environ().contains(&mark)).kill() == 0 {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}
