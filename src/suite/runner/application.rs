//! Brings the application under test back, and resets its data.

use crate::base::http::{self, Health};
use crate::base::process::{Program, Running, check_interrupt};
use crate::base::settings::Settings;
use anyhow::{Context, Result, bail, ensure};
use std::path::Path;
use std::time::{Duration, Instant};

/// Keeps alive whatever `setup_command` started, until it is dropped.
pub struct Application {
    _setup: Option<Running>,
}

impl Application {
    pub fn start(root: &Path, settings: &Settings) -> Result<Self> {
        let deadline =
            Instant::now() + Duration::from_secs(settings.test_timeout_s.min(settings.batch_timeout_s).min(86_400));
        let mut setup = Some(&settings.setup_command)
            .filter(|line| !line.is_empty())
            .map(|line| shell(line, root, settings).start())
            .transpose()?;
        if settings.ready_url.is_empty()
            && let Some(setup) = setup.as_mut()
        {
            let finished = setup.wait(deadline - Instant::now())?;
            ensure!(
                finished.succeeded,
                "`setup_command` did not succeed; one that keeps running needs `ready_url`:\n{}",
                finished.tail(15)
            );
        }
        while !settings.ready_url.is_empty()
            && let Health::Down(last) = http::health(&settings.ready_url).context("`ready_url` cannot be asked")?
        {
            check_interrupt()?;
            if let Some(setup) = setup.as_mut().and_then(|setup| setup.has_failed().then_some(setup)) {
                bail!("`setup_command` failed:\n{}", setup.wait(Duration::ZERO)?.tail(15));
            }
            ensure!(
                Instant::now() < deadline,
                "`ready_url` did not answer within `test_timeout_s`; is the application up? Its last try gave: {last}"
            );
            std::thread::sleep(Duration::from_millis(250));
        }
        Ok(Self { _setup: setup })
    }
}

pub fn reset(root: &Path, settings: &Settings) -> Result<()> {
    if !settings.before_run.is_empty() {
        let finished = shell(&settings.before_run, root, settings).run(Duration::from_secs(settings.test_timeout_s))?;
        ensure!(finished.succeeded, "`before_run` failed:\n{}", finished.tail(15));
    }
    Ok(())
}

fn shell(line: &str, root: &Path, settings: &Settings) -> Program {
    Program::shell(line, root).without_credentials(&settings.pass_env).marked()
}
