//! `locmend serve`

use super::{CouldNot, Place};
use crate::front::service::Service;
use anyhow::{Context, Result};
use std::path::PathBuf;

/// Keep running: heal what is queued, triage what arrives, take webhooks, and show a dashboard
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locmend serve --reports /shared/reports\n  LOCMEND_TOKEN=… WEBHOOK_SECRET=… locmend serve --listen 0.0.0.0:3001"
)]
pub struct Args {
    /// Any other host than loopback needs a token [default: 127.0.0.1:3001]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// Triage each file or folder that appears here, as a build of its name
    #[arg(long, value_name = "DIR")]
    reports: Option<PathBuf>,
    #[command(flatten)]
    place: Place,
}

pub fn run(args: &Args) -> Result<()> {
    let (root, mut settings, queue) = args.place.open()?;
    settings.serve.listen = args.listen.clone().unwrap_or(settings.serve.listen);
    if let Some(folder) = &args.reports {
        settings.serve.reports = std::path::absolute(folder)?.to_string_lossy().into_owned();
    }
    let reports = root.join(&settings.serve.reports);
    std::fs::create_dir_all(&reports).with_context(|| format!("cannot watch {} for reports", reports.display()))?;
    let service = Service::new(root, settings, queue)?;
    Ok(service.run(|address| super::print(format!("Listening on http://{address}"))).map_err(CouldNot)?)
}
