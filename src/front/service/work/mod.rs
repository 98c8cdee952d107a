//! The threads. A long heal holds up neither triage nor a message.

mod clerk;
mod healer;
mod intake;
mod record;
mod watch;

use super::Service;
use crate::adapters::store::Store;
use crate::base::process::check_interrupt;
use crate::base::secrets::Redactor;
use anyhow::{Result, anyhow};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use tracing::warn;

const PAUSE: Duration = Duration::from_millis(200);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(10);

trait Duty: Default {
    const NAME: &str;

    /// Does one piece of work. False if there was none.
    fn step(&mut self, service: &Service, store: &Store) -> Result<bool>;
}

pub fn start(service: &Arc<Service>) -> Result<[JoinHandle<()>; 4]> {
    Ok([
        spawn::<intake::Intake>(service)?,
        spawn::<watch::Watch>(service)?,
        spawn::<healer::Healer>(service)?,
        spawn::<clerk::Clerk>(service)?,
    ])
}

fn spawn<D: Duty>(service: &Arc<Service>) -> Result<JoinHandle<()>> {
    let (service, store) = (service.clone(), Store::open(&service.root)?);
    let work = move || {
        let (mut duty, mut resumes) = (D::default(), Instant::now());
        while check_interrupt().is_ok() {
            match (Instant::now() >= resumes).then(|| guarded(|| duty.step(&service, &store))) {
                Some(Ok(true)) => {}
                Some(Err(error)) if check_interrupt().is_ok() => {
                    warn!("{}: {}", D::NAME, in_words(&error));
                    resumes = Instant::now() + PAUSE_AFTER_ERROR;
                }
                _ => std::thread::sleep(PAUSE),
            }
        }
    };
    Ok(std::thread::Builder::new()
        .name(D::NAME.to_owned())
        .stack_size(crate::base::process::STACK_BYTES)
        .spawn(work)?)
}

/// One input that meets a bug must not end the service.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("this is a bug in locmend; please report it")))
}

fn in_words(error: &anyhow::Error) -> String {
    crate::base::text::clip(&Redactor::from_environment().redact_log(&format!("{error:#}")), 2000)
}
