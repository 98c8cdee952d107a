//! Ctrl-C and its like, as an error at the next wait, so that edits are undone on the way out.

use anyhow::{Result, ensure};
use signal_hook::consts::signal;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

/// Set by the signal's handler itself. A listening thread may get its turn too late on a busy machine.
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
static LAST_QUIET: Mutex<SystemTime> = Mutex::new(SystemTime::UNIX_EPOCH);
static IS_CATCHING: AtomicBool = AtomicBool::new(false);

pub fn catch_interrupts() -> Result<()> {
    if !IS_CATCHING.swap(true, Ordering::Relaxed) {
        signal_hook::flag::register(signal::SIGINT, &IS_INTERRUPTED)?;
        signal_hook::flag::register(signal::SIGTERM, &IS_INTERRUPTED)?;
        #[cfg(unix)]
        signal_hook::flag::register(signal::SIGHUP, &IS_INTERRUPTED)?;
    }
    Ok(())
}

/// As if a signal had come.
pub fn interrupt() {
    IS_INTERRUPTED.store(true, Ordering::SeqCst);
}

/// If a signal has come, the last time at which a check found none.
pub fn interrupted_after() -> Option<SystemTime> {
    check_interrupt().err().and(LAST_QUIET.lock().ok()).map(|it| *it)
}

/// Lets a short last step run.
pub fn forget_interrupt() {
    IS_INTERRUPTED.store(false, Ordering::SeqCst);
}

pub fn check_interrupt() -> Result<()> {
    let now = SystemTime::now();
    ensure!(!IS_INTERRUPTED.load(Ordering::SeqCst), "interrupted");
    _ = LAST_QUIET.lock().map(|mut it| *it = now);
    Ok(())
}
