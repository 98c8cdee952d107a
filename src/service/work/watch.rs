//! The reports folder. Each file or folder in it is one build. It is polled, which also works on a network share.

use super::{guarded, in_words};
use crate::progress::{note, warn};
use crate::report::artifacts::{files_under, has_extension, modified};
use crate::service::Service;
use crate::store::Store;
use anyhow::Result;
use jiff::Timestamp;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

const BETWEEN_LOOKS: Duration = Duration::from_millis(400);
/// A report counts as complete once it has not changed for this long.
const QUIET: Duration = Duration::from_millis(1500);
/// After this, only a change to a folder itself makes it worth walking again.
const SETTLED: Duration = Duration::from_mins(10);

#[derive(Default)]
pub struct Watch {
    last_look: Option<Instant>,
    /// By name: its stamp, and since when it has had that.
    changing: HashMap<String, (String, Instant)>,
    read: Option<HashMap<String, String>>,
}

/// Changes whenever anything in it does.
fn stamp_of(report: &Path) -> (String, SystemTime) {
    let metadata: Vec<_> = files_under(report).filter_map(|file| file.metadata().ok()).collect();
    let latest = metadata.iter().filter_map(|it| it.modified().ok()).max().unwrap_or(SystemTime::UNIX_EPOCH);
    let time = latest.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros();
    (format!("{} {} {time}", metadata.len(), metadata.iter().map(std::fs::Metadata::len).sum::<u64>()), latest)
}

impl Watch {
    /// Gives each report that is complete to `triage`, with its tag. True if there was one.
    pub fn look(
        &mut self,
        service: &Service,
        store: &Store,
        triage: impl Fn(&Path, &str) -> Result<String>,
    ) -> Result<bool> {
        let folder = &service.settings.serve.reports;
        if folder.is_empty() || self.last_look.is_some_and(|last| last.elapsed() < BETWEEN_LOOKS) {
            return Ok(false);
        }
        let is_first_look = self.last_look.replace(Instant::now()).is_none();
        let Ok(entries) = std::fs::read_dir(service.root.join(folder)) else { return Ok(false) };
        let read = match &mut self.read {
            Some(read) => read,
            none => none.insert(store.watched_reports()?),
        };
        let (mut complete, mut present) = (Vec::new(), HashSet::new());
        for path in entries.flatten().map(|entry| entry.path()) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let is_old = modified(&path).and_then(|time| time.elapsed().ok()).is_some_and(|age| age > SETTLED);
            let is_settled = path.is_dir()
                && is_old
                && read.contains_key(&name)
                && !is_first_look
                && !self.changing.contains_key(&name);
            present.insert(name.clone());
            if name.starts_with('.')
                || is_settled
                || !(path.is_dir() || has_extension(&path, &["json", "xml", "zip", "html"]))
            {
                continue;
            }
            let (stamp, latest) = stamp_of(&path);
            match self.changing.get(&name) {
                _ if read.get(&name).is_some_and(|known| known.trim_start_matches('!') == stamp) => {}
                Some((known, since)) if *known == stamp => {
                    complete.extend((since.elapsed() >= QUIET).then_some((latest, name, path, stamp)));
                }
                _ => drop(self.changing.insert(name, (stamp, Instant::now()))),
            }
        }
        self.changing.retain(|name, _| present.contains(name));
        for (name, _) in read.extract_if(|name, _| !present.contains(name)) {
            store.set_watched_report(&name, None)?;
        }
        complete.sort();
        for (latest, name, path, stamp) in &complete {
            let stem = if path.is_dir() {
                name.as_str()
            } else {
                name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem)
            };
            let (was_triaged, time) =
                (read.get(name).is_some_and(|known| !known.starts_with('!')), Timestamp::try_from(*latest)?);
            // More files in a folder are more of its build, and a file that is written anew is another build. A run that is
            // later than the file may be its own, from just before a kill.
            let is_another = if was_triaged {
                !path.is_dir()
            } else {
                store.runs_tagged(stem)?.first().is_some_and(|run| run.at < time)
            };
            let tag = if is_another { format!("{stem}-{}", time.strftime("%Y%m%d-%H%M%S")) } else { stem.to_owned() };
            let triaged = guarded(|| triage(path, &tag));
            match &triaged {
                Ok(result) => note(&format!("{name}: {result}")),
                Err(error) => warn(&format!("{name} is left until it changes: {}", in_words(error))),
            }
            let stamp = if triaged.is_ok() { stamp.clone() } else { format!("!{stamp}") };
            store.set_watched_report(name, Some(&stamp))?;
            read.insert(name.clone(), stamp);
            self.changing.remove(name);
        }
        Ok(!complete.is_empty())
    }
}
