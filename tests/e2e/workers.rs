//! Many workers on one queue folder.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::support::healing::{Healed, text};
use crate::support::process::{Daemon, wait_until};
use crate::support::project::Project;

const HANDOFFS: usize = 1000;

fn files_in(project: &Project, folder: &str) -> usize {
    let entries = std::fs::read_dir(project.root().join(folder)).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().contains(".json")).count()
}

#[test]
fn eight_workers_finish_a_thousand_handoffs_once_each_though_some_are_killed() {
    let project = Project::scripted();
    project.add_bare_remote();
    for number in 0..HANDOFFS {
        project.write(format!("queue/{number}.json"), json!({"automation_issues": []}).to_string());
    }
    let (clones, log) =
        ([0, 1, 2, 3, 4, 5, 6, 7].map(|at| project.clone_as(&at.to_string(), &[])), project.beside("log"));
    let start = |clone: &Project| {
        let mut heal = clone.locmend(&["heal", "--all", "--queue"]);
        heal.arg(project.root().join("queue")).env("LOCMEND_MAX_CRASHES", "100").stderr(Stdio::null());
        Daemon(heal.stdout(File::options().create(true).append(true).open(&log).unwrap()).spawn().unwrap())
    };
    let mut workers = clones.each_ref().map(start);
    let (mut random, kills) = (fastrand::Rng::with_seed(7), 12);
    for kill in 1..=kills {
        wait_until(|| files_in(&project, "queue/processed") >= kill * 60);
        let victim = random.usize(..workers.len());
        workers[victim].stop();
        workers[victim] = start(&clones[victim]);
    }
    assert!(workers.iter_mut().all(|worker| worker.0.wait().unwrap().success()));

    assert_eq!([files_in(&project, "queue"), files_in(&project, "queue/processed")], [0, HANDOFFS]);
    let log = project.read(log);
    let told: Vec<&str> =
        log.split("locator failures in build ").skip(1).filter_map(|it| it.split('.').next()).collect();
    assert_eq!(told.iter().collect::<BTreeSet<_>>().len(), told.len());
    // A worker may die between finishing a handoff and saying so.
    assert!(told.len() >= HANDOFFS - kills);
}

#[test]
fn a_handoff_that_keeps_killing_its_worker_is_set_aside_and_the_rest_are_drained() {
    let project = Project::scripted();
    project.rename("1", &["pay"]);
    for _ in 0..3 {
        let killed = Healed::from(project.locmend(&["heal", "--all"]).env("LOCMEND_BEFORE_RUN", "kill -9 $PPID"));
        assert_eq!(killed.status, None);
    }
    project.rename("2", &["cart"]);
    project.write("queue/3.json", "<html>");
    let drained = project.heal(&["--all", "--no-push"]);
    assert_eq!(
        (drained.status, text(&drained.json["batches"][0]["fixes"][0]["new"])),
        (Some(2), "locator('#cart-button')")
    );
    assert!(project.read("queue/failed/1.error.txt").contains("stopped 3 workers"));
    assert_eq!(
        ["queue", "queue/processed", "queue/failed", "queue/claims"].map(|it| files_in(&project, it)),
        [0, 1, 2, 0]
    );
}

#[test]
fn a_half_written_handoff_is_waited_for() {
    let project = Project::scripted();
    project.rename("1", &["pay"]);
    let whole = project.read("queue/1.json");
    let mut writer = File::create(project.root().join("queue/1.json")).unwrap();
    writer.write_all(&whole.as_bytes()[..40]).unwrap();
    let log = File::create(project.beside("log")).unwrap();
    let mut heal = project.locmend(&["heal", "--no-push"]).stdout(Stdio::null()).stderr(log).spawn().unwrap();
    wait_until(|| project.read("../log").contains("waiting for its writer"));
    writer.write_all(&whole.as_bytes()[40..]).unwrap();
    assert!(heal.wait().unwrap().success() && project.has("queue/processed/1.json"));
}

#[test]
fn tracked_files_in_the_queue_folder_are_never_moved() {
    let project = Project::scripted();
    project.rename("example", &["pay"]);
    project.write("queue/package.json", "{\"name\": \"queue\"}");
    project.git(&["add", "--force", "queue"]);
    project.commit_all("Add a folder of the same name");
    let before = project.snapshot();
    assert_eq!(project.heal(&["--all", "--no-push"]).json["batches"].as_array().unwrap().len(), 1);
    assert_eq!(project.heal(&["queue/package.json"]).status, Some(2));
    assert_eq!(project.snapshot().tracked_files, before.tracked_files);
}
