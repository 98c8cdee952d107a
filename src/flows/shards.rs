//! Brings together what the shards of a build left. A shard's folder is laid out as a repository is.

use crate::adapters::checkout::Branches;
use crate::adapters::checkout::git::Git;
use crate::adapters::queue::{Handoff, Queue};
use crate::adapters::store::Store;
use crate::base::files::real_path;
use crate::base::settings::Settings;
use crate::flows::actions::{self, Courier, Report};
use crate::flows::history::analysis::RunAnalysis;
use crate::flows::history::gatekeeper;
use anyhow::{Result, ensure};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use tracing::warn;
use walkdir::WalkDir;

/// CI systems unpack an artifact into a folder of its name, or not, so shards are searched for.
const MAX_DEPTH: usize = 3;

#[derive(Serialize)]
pub struct Merged {
    pub shards: usize,
    pub baselines_kept: usize,
    pub queued: usize,
    pub handoffs: Vec<String>,
    pub actions: Vec<Report>,
}

pub fn queue_in(shard: &Path) -> Queue {
    Queue { folder: shard.join("queue") }
}

pub fn merge(folders: &[PathBuf], root: &Path, settings: &Settings, queue: &Queue, delivers: bool) -> Result<Merged> {
    let shards = find(folders)?;
    if shards.is_empty() {
        warn!("no shard was found; each is a folder that `locmend run --shard` or `locmend triage --shard` filled");
    }
    let (mut store, mut baselines_kept, mut runs) = (Store::open(root)?, 0, BTreeMap::new());
    for shard in &shards {
        match store.absorb(shard) {
            Ok((taken, its_runs)) => {
                baselines_kept += taken;
                runs.extend(its_runs.into_iter().map(|run| (run.key, run)));
            }
            Err(error) => warn!("the baselines and results of {} are left out: {error:#}", shard.display()),
        }
    }
    let branches = Branches::of(Git::discover(root).as_ref(), settings, None);
    store.shrink(settings.baseline_limit_mb.saturating_mul(1 << 20), &branches.default)?;

    store.forget_old_runs(settings.history.max_runs, &branches.default)?;

    let analyses = runs.into_values().map(|run| RunAnalysis::of(&store, run, &branches.default));
    let analyses: Vec<RunAnalysis> = analyses.collect::<Result<_>>()?;
    let hold = |handoff: &mut Handoff| {
        let analysis = analyses.iter().rfind(|analysis| analysis.run.build.tag == handoff.build_tag);
        let keeper = gatekeeper(settings, analysis.map(|analysis| (&store, &analysis.run)))?;
        let classes: HashMap<_, _> =
            analysis.iter().flat_map(|it| it.failures()).map(|it| (it.test.as_str(), it.standing.class)).collect();
        handoff.hold(|test| keeper.objection(test, classes.get(test).copied().flatten()));
        Ok(())
    };
    let written = queue.absorb(shards.iter().map(|shard| queue_in(shard)), hold)?;
    let courier = Courier { root, settings, store: &store, default_branch: &branches.default, is_dry: false };
    let mut actions = Vec::new();
    for analysis in &analyses {
        let is_queued = written.iter().any(|(path, _)| *path == queue.path_of(&analysis.run.build.tag));
        actions.extend(actions::plan(&courier, analysis, is_queued, jiff::Timestamp::now())?);
    }
    if delivers {
        actions.extend(courier.deliver(false)?);
    }
    Ok(Merged {
        shards: shards.len(),
        baselines_kept,
        actions,
        queued: written.iter().map(|(_, failures)| failures).sum(),
        handoffs: written.iter().map(|(path, _)| crate::base::files::shown_from(root, path)).collect(),
    })
}

fn find(folders: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
    let mut shards = BTreeSet::new();
    for folder in folders {
        ensure!(folder.is_dir(), "{} is not a folder; name the one that the shards were copied to", folder.display());
        let inside = WalkDir::new(folder).max_depth(MAX_DEPTH).into_iter().flatten().map(walkdir::DirEntry::into_path);
        let filled = inside.filter(|path| Store::is_present(path) || queue_in(path).folder.is_dir());
        shards.extend(filled.filter_map(|path| real_path(&path).ok()));
    }
    Ok(shards)
}
