//! Kills, signals and outages. Whatever stops a run, the next one finishes its batch, once.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::github::{Fault, GitHub};
use crate::support::healing::{Healed, text};
use crate::support::process::{isolated, stdout_of, wait_until};
use crate::support::project::{Project, Snapshot};
use crate::support::scripted::{PAGE_OBJECT, healed_line};
use crate::support::slack::Slack;

/// Counts one step, and kills locmend if it is the chosen one. Its own folder holds the count.
const STEP: &str = r#"cd "${0%/*}"; echo >> steps
read -r chosen < chosen; read -r pid < pid
[ "$(wc -l < steps)" -ne "$chosen" ] || kill -9 "$pid""#;

struct Stage {
    project: Project,
    github: GitHub,
    slack: Slack,
}

impl Stage {
    fn new() -> Self {
        let project = Project::scripted();
        Self { github: GitHub::start(&project.add_bare_remote()), slack: Slack::start(), project }
    }

    fn env(&self) -> Vec<(&'static str, String)> {
        [self.github.env().to_vec(), vec![("SLACK_WEBHOOK_URL", self.slack.webhook_url())]].concat()
    }

    fn heal(&self, project: &Project) -> Healed {
        Healed::from(project.locmend(&["heal", "--queue"]).arg(self.project.root().join("queue")).envs(self.env()))
    }

    fn script(&self, path: &str, text: &str) {
        self.project.write(path, format!("#!/bin/sh\n{text}\n"));
        std::fs::set_permissions(self.project.root().join(path), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// Heals until the end of step `chosen`: a git command, a test run, or a request. False if there are fewer.
    fn heal_until(&self, chosen: usize) -> bool {
        let (tools, real_git) =
            (self.project.beside("tools"), stdout_of(isolated("sh").args(["-c", "command -v git"])));
        let step = tools.join("step");
        self.script("../tools/step", STEP);
        self.script(
            "../tools/git",
            &format!(
                "'{real_git}' \"$@\"; status=$?; [ $PPID != $(cat '{0}/pid') ] || '{0}/step'; exit $status",
                tools.display()
            ),
        );
        self.script("../tools/runner", &format!("sh suite.sh; '{}'", step.display()));
        self.project.write("../tools/chosen", format!("{chosen}\n"));
        let after_request = move || _ = isolated("sh").arg(&step).status();
        self.github.server().after_each(Some(Box::new(after_request.clone())));
        self.slack.server().after_each(Some(Box::new(after_request)));
        let mut heal = self.project.command("sh");
        heal.args(["-c", "echo $$ > ../tools/pid; exec \"$0\" heal", env!("CARGO_BIN_EXE_locmend")]).envs(self.env());
        heal.env("PATH", format!("{}:{}", tools.display(), std::env::var("PATH").unwrap()));
        let output = heal.env("LOCMEND_RUNNER_COMMAND", tools.join("runner")).output().unwrap();
        self.github.server().after_each(None);
        self.slack.server().after_each(None);
        assert!(output.status.success() || output.status.signal() == Some(9), "{output:?}");
        !output.status.success()
    }

    #[track_caller]
    fn check_shipped_once(&self, buttons: &[&str], messages: usize) {
        let ([pull], [branch]) = (&self.github.pulls()[..], &self.project.pushed_branches()[..]) else {
            panic!("expected one pull request and one branch: {:?}", self.project.pushed_branches())
        };
        assert_eq!((text(&pull["head"]["ref"]), self.slack.messages().len()), (branch.as_str(), messages));
        assert_eq!(
            self.project.added_lines("main", branch),
            buttons.iter().copied().map(healed_line).collect::<Vec<_>>()
        );
        assert_eq!(
            self.project.on_remote(&["rev-list", "--count", &format!("main..{branch}")]),
            buttons.len().to_string()
        );
        assert_eq!(text(&pull["body"]).matches("| inferred |").count(), buttons.len());
        assert!(self.project.git(&["branch", "--list", "chore/*"]).lines().count() <= 1);
        assert!(self.project.has("queue/processed/2.json") && !self.project.has("queue/2.json"));
    }

    /// Starts a heal whose runner leaves a stray process and hangs once the edit is in place. Gives the stray's id.
    fn start_hanging(&self, timeout: &str) -> (Child, String) {
        let hang = "(setsid sleep 600 & echo $! > ../stray.new); mv ../stray.new ../stray; sleep 600";
        self.script("../runner", &format!("if grep -q pay-button {PAGE_OBJECT}; then {hang}; fi; sh suite.sh"));
        self.project.rename("2", &["pay"]);
        let mut heal = self.project.locmend(&["heal"]);
        heal.env("LOCMEND_RUNNER_COMMAND", "../runner").env("LOCMEND_TEST_TIMEOUT_S", timeout).stderr(Stdio::null());
        let child = heal.spawn().unwrap();
        wait_until(|| self.project.has("../stray"));
        (child, self.project.read("../stray").trim().to_owned())
    }
}

fn is_alive(pid: &str) -> bool {
    let state = isolated("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    !state.is_empty() && !state.contains(&b'Z')
}

/// The seed decides for each step whether the same checkout carries on, or another worker's fresh clone.
fn kill_at_every_step(first_step: usize, has_open_pull: bool) -> usize {
    let seed = std::env::var("CRASH_SEED").map_or(7, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    for step in first_step.. {
        let (stage, is_elsewhere) = (Stage::new(), random.bool());
        eprintln!("seed {seed}, step {step}, elsewhere: {is_elsewhere}");
        if has_open_pull {
            stage.project.rename("1", &["pay"]);
            stage.heal(&stage.project);
        }
        stage.project.rename("2", &["pay", "cart"]);
        let before = stage.project.snapshot();
        if !stage.heal_until(step) {
            return step;
        }
        if is_elsewhere {
            let other = stage.project.clone_as("other", &[]);
            other.rename("2", &["pay", "cart"]);
            assert_eq!(stage.heal(&other).status, Some(0));
        }
        assert_eq!(stage.heal(&stage.project).status, Some(0));
        stage.check_shipped_once(&["pay", "cart"], 1 + usize::from(has_open_pull));
        assert_eq!(Snapshot { refs: before.refs.clone(), ..stage.project.snapshot() }, before);
    }
    unreachable!("a run has only so many steps")
}

#[test]
fn after_a_kill_at_any_step_the_next_run_opens_one_pull_request_and_sends_one_message() {
    assert!(kill_at_every_step(1, false) > 30);
}

#[test]
fn the_same_holds_while_adding_to_an_open_pull_request() {
    // The earlier steps are those of the test above.
    assert!(kill_at_every_step(34, true) > 40);
}

#[test]
fn a_signal_or_a_time_out_restores_at_once_and_leaves_no_process() {
    for signal in [Some(Signal::SIGINT), Some(Signal::SIGTERM), None] {
        let stage = Stage::new();
        let before = stage.project.snapshot();
        let (mut heal, stray) = stage.start_hanging(if signal.is_some() { "300" } else { "3" });
        kill(Pid::from_raw(heal.id().try_into().unwrap()), signal).unwrap();
        assert_eq!(heal.wait().unwrap().code(), Some(1));
        assert_eq!((stage.project.snapshot(), is_alive(&stray)), (before, false));
        assert!(stage.project.has("queue/2.json"));
    }
}

#[test]
fn the_next_run_ends_what_a_killed_one_left_and_keeps_a_persons_later_edit() {
    let stage = Stage::new();
    let original = stage.project.read(PAGE_OBJECT);
    let (mut heal, stray) = stage.start_hanging("300");
    let rival = stage.heal(&stage.project);
    assert!(rival.status == Some(1) && rival.log.contains("another locmend"));
    heal.kill().unwrap();
    heal.wait().unwrap();
    stage.project.replace_in(PAGE_OBJECT, "export class", "// Mine\nexport class");
    assert!(is_alive(&stray));

    stage.project.heal(&["--dry-run"]);

    let theirs = original.replace("export class", "// Mine\nexport class");
    assert_eq!((stage.project.read(PAGE_OBJECT), is_alive(&stray)), (theirs, false));
}

#[test]
fn a_killed_runs_edit_that_a_person_has_committed_is_theirs() {
    let stage = Stage::new();
    let original = stage.project.read(PAGE_OBJECT);
    let (mut heal, _) = stage.start_hanging("300");
    heal.kill().unwrap();
    heal.wait().unwrap();
    stage.project.commit_all("Take the edit");

    let next = stage.project.heal(&["--dry-run"]);

    assert_eq!(stage.project.git(&["status", "--porcelain"]), "");
    let copy = next.log.split_once("earlier bytes are in ").unwrap().1.lines().next().unwrap();
    assert_eq!(stage.project.read(copy), original);
}

#[test]
fn run_waits_for_a_heal_that_has_an_edit_in_the_checkout() {
    let stage = Stage::new();
    let (mut heal, _) = stage.start_hanging("300");
    let mut search = stage.project.locmend(&["run", "--", "grep", "pay-button", PAGE_OBJECT]);
    let mut search = search.stderr(std::fs::File::create(stage.project.beside("log")).unwrap()).spawn().unwrap();
    wait_until(|| stage.project.read("../log").contains('\n'));
    kill(Pid::from_raw(heal.id().try_into().unwrap()), Signal::SIGTERM).unwrap();
    heal.wait().unwrap();
    assert!(search.wait().unwrap().code() == Some(1) && stage.project.read("../log").contains("Waiting for"));
}

#[test]
fn tests_started_by_run_never_see_a_killed_heals_edit() {
    let stage = Stage::new();
    let (mut heal, _) = stage.start_hanging("300");
    heal.kill().unwrap();
    heal.wait().unwrap();
    let search = stage.project.locmend(&["run", "--", "grep", "pay-button", PAGE_OBJECT]).output().unwrap();
    assert_eq!(search.status.code(), Some(1));
}

#[test]
fn a_rejected_push_and_a_forge_outage_lose_no_fix_and_repeat_no_test() {
    let stage = Stage::new();
    stage.project.rename("2", &["pay"]);
    stage.script("../origin.git/hooks/pre-receive", "echo 'pushes are frozen'; exit 1");
    let rejected = stage.heal(&stage.project);
    assert!(rejected.status == Some(1) && rejected.log.contains("pushes are frozen"));
    assert!(stage.project.read(".locmend/batches/2/fixes.patch").contains(&healed_line("pay")));

    stage.script("../origin.git/hooks/pre-receive", "true");
    (0..2).for_each(|_| stage.github.fail_next("POST", Fault::ServerError));
    assert_eq!(stage.heal(&stage.project).status, Some(1));

    let last = stage.heal(&stage.project);
    assert_eq!((last.fixes().len(), &last.json["runner_starts"]), (1, &0.into()));
    stage.check_shipped_once(&["pay"], 1);
}
