//! Delivers what waits in the outbox. What a limit or a failure holds back stays there for the next time.

use super::{Report, State};
use crate::adapters::chat::Message;
use crate::adapters::checkout::Checkout;
use crate::adapters::checkout::git::Git;
use crate::adapters::forge::{self, Item};
use crate::adapters::store::{Build, PlannedAction, Store};
use crate::base::secrets::Redactor;
use crate::base::settings::Settings;
use crate::flows::quarantine::Quarantine;
use crate::flows::ship::Destination;
use crate::rules::policy::actions::ActionKind;
use crate::rules::policy::actions::Channel;
use crate::rules::policy::actions::{Action, Issue, may_reopen};
use crate::rules::policy::limits::{Counted, DAY, Limits, lifetime};
use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use std::cell::{Cell, OnceCell};
use std::path::Path;
use std::time::{Duration, Instant};

/// For another process that is delivering. What it leaves waits for the next time.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const CAUSE_MARKER: &str = "<!-- locmend:cause ";

pub struct Courier<'a> {
    pub root: &'a Path,
    pub settings: &'a Settings,
    /// In a dry run, a rehearsal.
    pub store: &'a Store,
    pub default_branch: &'a str,
    pub is_dry: bool,
}

/// One delivery of everything. The forge is looked at once, and only if it is needed.
struct Round<'a> {
    courier: &'a Courier<'a>,
    workspace: Option<Workspace<'a>>,
    destination: OnceCell<Result<Destination>>,
    issues: OnceCell<Result<Vec<Item>>>,
    /// The issues that are newer than that listing.
    opened: Cell<usize>,
}

/// Gives a locked checkout in which a build's tests may be run again.
pub type Workspace<'a> = &'a dyn Fn(&Build) -> Result<Checkout>;

/// An error means that the action waits, and says why.
type Delivered = Result<(State, String)>;

fn shared<T>(result: &Result<T>) -> Result<&T> {
    result.as_ref().map_err(|error| anyhow!("{error:#}"))
}

impl Courier<'_> {
    /// Retries run the user's tests, so they wait unless `may_retry`.
    pub fn deliver(&self, may_retry: bool) -> Result<Vec<Report>> {
        if self.store.waiting_actions()?.is_empty() {
            return Ok(Vec::new());
        }
        // In this order, since each kind may post one of the later ones.
        let mut reports = self.in_turn("actions.lock", LONGEST_WAIT, || {
            self.round(&[ActionKind::Issue, ActionKind::Proposal, ActionKind::Quarantine], None)
        })?;
        let here: Workspace = &|_| Checkout::open(self.root);
        reports.extend(self.deliver_retries(may_retry.then_some(here))?);
        reports.extend(self.in_turn("actions.lock", LONGEST_WAIT, || self.send_messages())?);
        Ok(reports)
    }

    /// They take minutes, so they have a lock of their own, and nobody waits for it.
    pub fn deliver_retries(&self, workspace: Option<Workspace>) -> Result<Vec<Report>> {
        self.in_turn("retries.lock", Duration::ZERO, || self.round(&[ActionKind::Retry], workspace))
    }

    /// One process at a time, or two could each use the last of a limit.
    fn in_turn(
        &self,
        lock: &str,
        patience: Duration,
        work: impl FnOnce() -> Result<Vec<Report>>,
    ) -> Result<Vec<Report>> {
        if self.is_dry {
            return work();
        }
        let started = Instant::now();
        loop {
            if let Some(_held) = crate::base::files::lock(self.root, lock)? {
                return work();
            } else if started.elapsed() >= patience {
                return Ok(Vec::new());
            }
            crate::base::process::check_interrupt()?;
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    fn round(&self, kinds: &[ActionKind], workspace: Option<Workspace>) -> Result<Vec<Report>> {
        let round = Round {
            courier: self,
            workspace,
            destination: OnceCell::new(),
            issues: OnceCell::new(),
            opened: Cell::new(0),
        };
        let mut reports = Vec::new();
        for kind in kinds {
            for planned in self.waiting(*kind)? {
                crate::base::process::check_interrupt()?;
                let delivered = self.lapse_of(&planned).map_or_else(|| round.deliver(&planned.action), Ok);
                reports.push(self.record(planned, delivered)?);
            }
        }
        Ok(reports)
    }

    fn waiting(&self, kind: ActionKind) -> Result<Vec<PlannedAction>> {
        Ok(self.store.waiting_actions()?.into_iter().filter(|planned| planned.action.kind() == kind).collect())
    }

    fn limits(&self) -> Limits<'_> {
        Limits { settings: &self.settings.actions, log: self.store, now: Timestamp::now() }
    }

    fn lapse_of(&self, planned: &PlannedAction) -> Option<(State, String)> {
        let is_late = lifetime(&planned.action).is_some_and(|it| planned.planned_at + it < self.limits().now);
        is_late.then(|| (State::Dropped, format!("it waited too long: {}", planned.note)))
    }

    fn record(&self, mut planned: PlannedAction, delivered: Delivered) -> Result<Report> {
        let (state, note) = delivered.unwrap_or_else(|error| (State::Waits, format!("{error:#}")));
        let (now, kind) = (Timestamp::now(), planned.action.kind());
        planned.note = crate::base::text::clip(&Redactor::from_environment().redact_log(&note), 600);
        (planned.ended_at, planned.is_dropped) = ((state != State::Waits).then_some(now), state == State::Dropped);
        self.store.atomically(|| {
            if state == State::Done {
                planned
                    .action
                    .tests()
                    .iter()
                    .try_for_each(|test| self.store.count_action(Counted::ActionOn(test), now))?;
                self.store.add_to_counter("actions", &kind.to_string(), 1.0)?;
            }
            self.store.update_action(&planned)
        })?;
        let state = if self.is_dry && state == State::Done { State::Would } else { state };
        Ok(Report { state, ..planned.into() })
    }

    /// All that wait go out as one message to each channel.
    fn send_messages(&self) -> Result<Vec<Report>> {
        let (late, mut pending): (Vec<_>, Vec<_>) =
            self.waiting(ActionKind::Message)?.into_iter().partition(|it| self.lapse_of(it).is_some());
        let channels = Channel::set_up(self.settings, true);
        let mut obstacle =
            pending.first().map(|planned| self.limits().objection(&planned.action)).transpose()?.flatten();
        if channels.is_empty() {
            obstacle = Some("neither Slack, Discord nor e-mail is set up".to_owned());
        }
        let is_due = obstacle.is_none();
        for channel in channels.iter().filter(|_| is_due) {
            let (mut message, mut receipts) = (Message { is_alert: true, ..Message::default() }, Vec::new());
            for planned in &mut pending {
                if let Action::Message { text, proposal, sent_to } = &mut planned.action
                    && !sent_to.contains(channel)
                {
                    message.lines.push(text.clone());
                    message
                        .proposals
                        .extend(proposal.clone().filter(|_| !self.settings.quarantine.approvers.is_empty()));
                    receipts.push(sent_to);
                }
            }
            if receipts.is_empty() {
                continue;
            }
            match if self.is_dry { Ok(()) } else { channel.send(self.settings, &message) } {
                Ok(()) => {
                    for sent_to in receipts {
                        sent_to.push(*channel);
                    }
                    self.store.count_action(Counted::Message, Timestamp::now())?;
                }
                Err(error) => obstacle = Some(format!("{error:#}")),
            }
        }
        let sent = || {
            obstacle.clone().map_or_else(
                || Ok((State::Done, format!("to {channels:?}").replace(['[', ']'], ""))),
                |it| Err(anyhow!(it)),
            )
        };
        let settled = late.into_iter().chain(pending).map(|planned| {
            let delivered = self.lapse_of(&planned).map_or_else(sent, Ok);
            self.record(planned, delivered)
        });
        self.store.atomically(|| settled.collect())
    }
}

impl Round<'_> {
    fn deliver(&self, action: &Action) -> Delivered {
        let (Courier { root, settings, store, default_branch, is_dry }, now) = (self.courier, Timestamp::now());
        self.courier.limits().objection(action)?.map_or(Ok(()), |objection| Err(anyhow!(objection)))?;
        let note = match action {
            Action::Issue(issue) => return self.file(issue),
            Action::Proposal { test, reason, flakiness_score } => {
                Quarantine { root, settings, store, now }.propose(test, reason, *flakiness_score)?.to_owned()
            }
            Action::Quarantine(_) if *is_dry => self.destination().map(|_| "by pull request".to_owned())?,
            Action::Quarantine(change) => {
                let pull = change.publish(self.destination()?, settings, default_branch, now)?;
                pull.unwrap_or_else(|| format!("{default_branch} has it already"))
            }
            Action::Retry { run, test, has_longer_limit } => {
                let workspace = self
                    .workspace
                    .context("retries run under `run`, `serve`, `triage --retry` and `actions deliver`")?;
                let told = if *is_dry { "" } else { self.courier.retry(workspace, *run, test, *has_longer_limit)? };
                told.to_owned()
            }
            Action::Message { .. } => anyhow::bail!("messages go out together"),
        };
        Ok((State::Done, note))
    }

    fn destination(&self) -> Result<&Destination> {
        shared(self.destination.get_or_init(|| {
            ensure!(!crate::flows::ship::is_fork_build(), "a fork's build only reports");
            Destination::of(
                &Git::discover(self.courier.root).context("this is no git repository")?,
                self.courier.settings,
            )
        }))
    }

    /// The forge is the record of which causes have an issue, since the store may be lost.
    fn file(&self, issue: &Issue) -> Delivered {
        let (Courier { settings, store, is_dry, .. }, now) = (self.courier, Timestamp::now());
        let (forge, marker) = (&self.destination()?.forge, format!("{CAUSE_MARKER}{} -->", issue.cause));
        let listed = shared(self.issues.get_or_init(|| forge.issues()))?;
        let known = listed
            .iter()
            .filter(|it| it.has_line(&marker))
            .max_by_key(|it| (it.state == forge::State::Open, it.number));
        let (word, url) = match known {
            Some(known)
                if known.state != forge::State::Open && !may_reopen(issue, known.closed_at, known.is_declined) =>
            {
                return Ok((
                    State::Dropped,
                    format!("{} was closed after this build started, or as not planned", known.url),
                ));
            }
            Some(known) => {
                // People may have written below the marker.
                let below = known.body.split_once(&marker).map_or("\n", |(_, below)| below);
                if !is_dry {
                    forge.update_issue(known, &format!("{}\n{marker}{below}", issue.body))?;
                }
                (if known.state == forge::State::Open { "updated" } else { "reopened" }, known.url.clone())
            }
            None => {
                self.courier.limits().objection_to_new_issue()?.map_or(Ok(()), |objection| Err(anyhow!(objection)))?;
                // A job that has lost the store must not start the count anew.
                let recent =
                    listed.iter().filter(|it| it.body.contains(CAUSE_MARKER) && it.created_at > Some(now - DAY));
                let (recent, most) = (recent.count() + self.opened.get(), settings.actions.issues_per_day);
                ensure!(
                    recent < most as usize,
                    "`actions.issues_per_day` is {most}, and the forge has that many from the last 24 hours"
                );
                let opened = (!is_dry)
                    .then(|| forge.open_issue(&issue.title, &format!("{}\n{marker}\n", issue.body), &marker))
                    .transpose()?;
                self.opened.update(|count| count + 1);
                store.count_action(Counted::NewIssue, now)?;
                ("opened", opened.inspect(|it| forge.route(it, settings)).map(|it| it.url).unwrap_or_default())
            }
        };
        if word != "updated" {
            let message = Action::message(format!("Issue {word}: {} {url}", issue.title));
            store.post(&format!("message on issue {}", issue.cause), &message, None, now)?;
        }
        Ok((State::Done, format!("{word} {url}").trim_end().to_owned()))
    }
}
