//! The reports folder. Each file or folder in it is one build. It is polled, which also works on a network share.

use super::{Duty, guarded, in_words};
use crate::adapters::store::Store;
use crate::front::service::Service;
use crate::front::service::task::Origin;
use crate::suite::report::TestRun;
use crate::suite::report::artifacts::{files_under, has_extension, modified};
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use tracing::{info, warn};

const REPORTS: [&str; 4] = ["json", "xml", "zip", "html"];
const BETWEEN_LOOKS: Duration = Duration::from_millis(400);
/// A report counts as complete once it has not changed for this long.
const QUIET: Duration = Duration::from_millis(1500);
/// After this, a folder is walked again only if it or its first report changes.
const SETTLED: Duration = Duration::from_mins(10);

#[derive(Default)]
pub struct Watch {
    last_look: Option<Instant>,
    /// By name: its stamp, and since when it has had that.
    changing: HashMap<String, (String, Instant)>,
    read: HashMap<String, Read>,
}

/// A report as it was when it was last read.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Read {
    stamp: String,
    /// Its build, once it could be triaged.
    tag: Option<String>,
    /// Its oldest file, with that one's stamp. While that stands, further files are more of the same build.
    first: Option<(PathBuf, String)>,
}

struct Complete {
    changed_at: SystemTime,
    name: String,
    path: PathBuf,
    stamp: String,
}

impl Read {
    fn is_replaced(&self) -> bool {
        self.first.as_ref().is_some_and(|(file, stamp)| stamp_of(file).0 != *stamp)
    }
}

/// Changes whenever anything in it does.
fn stamp_of(report: &Path) -> (String, SystemTime) {
    let metadata: Vec<_> = files_under(report).filter_map(|file| file.metadata().ok()).collect();
    let latest = metadata.iter().filter_map(|it| it.modified().ok()).max().unwrap_or(SystemTime::UNIX_EPOCH);
    let time = latest.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros();
    (format!("{} {} {time}", metadata.len(), metadata.iter().map(std::fs::Metadata::len).sum::<u64>()), latest)
}

impl Duty for Watch {
    const NAME: &str = "reports";

    fn step(&mut self, service: &Service, store: &Store) -> Result<bool> {
        let folder = &service.settings.serve.reports;
        if folder.is_empty() || self.last_look.is_some_and(|last| last.elapsed() < BETWEEN_LOOKS) {
            return Ok(false);
        }
        let Ok(entries) = std::fs::read_dir(service.root.join(folder)) else { return Ok(false) };
        if self.last_look.is_none() {
            let kept = store.watched_reports()?.into_iter();
            self.read = kept.map(|(name, read)| (name, serde_json::from_str(&read).unwrap_or_default())).collect();
        }
        let (mut complete, mut present) = (Vec::new(), HashSet::new());
        for path in entries.flatten().map(|entry| entry.path()) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            present.insert(name.clone());
            complete.extend(self.if_complete(name, path));
        }
        self.last_look = Some(Instant::now());
        self.changing.retain(|name, _| present.contains(name));
        for (name, _) in self.read.extract_if(|name, _| !present.contains(name)) {
            store.set_watched_report(&name, None)?;
        }
        complete.sort_by_key(|it| (it.changed_at, it.name.clone()));
        for report in &complete {
            crate::base::process::check_interrupt()?;
            self.triage(service, store, report)?;
        }
        Ok(!complete.is_empty())
    }
}

impl Watch {
    fn if_complete(&mut self, name: String, path: PathBuf) -> Option<Complete> {
        let read = self.read.get(&name);
        let is_settled = self.last_look.is_some()
            && !self.changing.contains_key(&name)
            && modified(&path).and_then(|time| time.elapsed().ok()).is_some_and(|age| age > SETTLED)
            && read.is_some_and(|read| read.tag.is_some() && !read.is_replaced());
        if name.starts_with('.') || is_settled || !(path.is_dir() || has_extension(&path, &REPORTS)) {
            return None;
        }
        let (stamp, changed_at) = stamp_of(&path);
        match self.changing.get(&name) {
            _ if read.is_some_and(|read| read.stamp == stamp) => None,
            Some((known, since)) if *known == stamp => {
                (since.elapsed() >= QUIET).then_some(Complete { changed_at, name, path, stamp })
            }
            _ => {
                self.changing.insert(name, (stamp, Instant::now()));
                None
            }
        }
    }

    fn tag_for(&self, store: &Store, Complete { changed_at, name, path, .. }: &Complete) -> Result<String> {
        let stem = name.rsplit_once('.').filter(|_| !path.is_dir()).map_or(name.as_str(), |(stem, _)| stem);
        let time = Timestamp::try_from(*changed_at)?;
        let is_another = match self.read.get(name) {
            Some(read @ Read { tag: Some(tag), .. }) if !read.is_replaced() => return Ok(tag.clone()),
            Some(Read { tag: Some(_), .. }) => true,
            // A run that is later than the file may be its own, from just before a kill.
            _ => store.runs_tagged(stem)?.first().is_some_and(|run| run.at < time),
        };
        Ok(if is_another { format!("{stem}-{}", time.strftime("%Y%m%d-%H%M%S")) } else { stem.to_owned() })
    }

    fn triage(&mut self, service: &Service, store: &Store, report: &Complete) -> Result<()> {
        let (Complete { name, path, stamp, .. }, tag) = (report, self.tag_for(store, report)?);
        let first = files_under(path)
            .filter(|it| has_extension(it, &REPORTS) && it.to_str().is_some())
            .min_by_key(|it| modified(it));
        let first = first.map(|file| (file.clone(), stamp_of(&file).0));
        let origin = Origin { build: tag.clone(), ..Origin::default() };
        let triaged = guarded(|| {
            let reports = [path.clone()];
            let build = service.build(&origin, &reports);
            let mut run = TestRun::read_with_artifacts(&reports, &service.root)?;
            store.forget_mishap(&tag, name)?;
            service.triage(store, &mut run, build)
        });
        let read = match triaged {
            Ok(result) => {
                info!("{name}: {result}");
                Read { stamp: stamp.clone(), tag: Some(tag), first }
            }
            Err(error) => {
                crate::base::process::check_interrupt()?;
                _ = store.note_mishap(&service.build(&origin, &[]), name, &in_words(&error));
                warn!("{name} is left until it changes: {}", in_words(&error));
                Read { stamp: stamp.clone(), ..self.read.get(name).cloned().unwrap_or_default() }
            }
        };
        store.set_watched_report(name, Some(&serde_json::to_string(&read)?))?;
        self.read.insert(name.clone(), read);
        self.changing.remove(name);
        Ok(())
    }
}
