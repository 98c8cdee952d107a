//! Asks a model for the open fixes of each file, and puts each answer before the judge.

use super::Batch;
use super::outcome::{Reason, Try};
use super::state::{Candidate, Fix, FixId};
use crate::adapters::model::budget::Spent;
use crate::adapters::model::prompt::{Broken, Prompt, SYSTEM, default_conventions};
use crate::adapters::model::{Asked, Question, Reply};
use crate::base::settings::Grade;
use crate::base::text::{self, clip};
use crate::rules::edit::reply::Excerpt;
use crate::rules::finding::allowed_for;
use crate::rules::judge::Proposer;
use crate::web::page::Node;
use crate::web::recording::route;
use anyhow::Result;
use tracing::warn;

/// About 4,000 tokens. A larger file is rewritten by the locator's declaration alone.
const MAX_WHOLE_FILE_BYTES: usize = 16_000;
const CONVENTION_FILES: [&str; 4] = ["CONVENTIONS.md", "CLAUDE.md", "docs/TESTING.md", "TESTING.md"];

/// The fixes of one file that one request asks for, in the file's order.
struct Request {
    fixes: Vec<FixId>,
    is_whole_file: bool,
}

/// The elements that a model may choose, each with a locator that the judge would allow. `None` without a page.
fn choices(fix: &Fix) -> Option<Vec<String>> {
    let plan = &fix.plans[0];
    let judge = plan.judge();
    let described = judge.seen()?.shortlist().into_iter().filter_map(|element| {
        let links = allowed_for(&judge, element, &|links| plan.spell(links).is_some())?;
        let locator = plan.miss.locator.splice(judge.replaced(), &links);
        Some(format!("{}\n   matched by: {locator}", in_context(element)))
    });
    Some(described.zip(1..).map(|(entry, number)| format!("{number}. {entry}")).collect())
}

/// The element with its role, and its nearest named ancestors.
fn in_context(element: Node) -> String {
    let role =
        element.role().map(|role| format!(" (role {role}, name {:?})", clip(element.name(), 70))).unwrap_or_default();
    let is_named =
        |above: &Node| above.tag() != "html" && (!above.attributes().is_empty() || above.tag().contains('-'));
    let named = element.ancestors().filter(is_named).take(2);
    let around: Vec<String> = named.map(|above| format!("\n   in {}", clip(&above.summary(), 160))).collect();
    format!("{}{role}{}", element.summary(), around.concat())
}

impl Batch<'_> {
    /// No request is paid for whose every answer would be refused.
    pub(super) fn is_worth_asking(&self, id: FixId) -> bool {
        let (fix, lowest) = (&self.fixes[id], self.settings.min_grade);
        if fix.proposal_from_evidence(&self.redactor.borrow()).is_some() {
            // Once the model has had a try, the built-in proposal stands.
            return fix.tries.is_empty();
        }
        match choices(fix) {
            Some(choices) => !choices.is_empty() && lowest <= Grade::Judged,
            None => lowest <= Grade::Unseen,
        }
    }

    pub(super) fn ask_model(&mut self, open: &[FixId]) -> Result<()> {
        let requests = self.requests(open);
        let questions: Vec<_> =
            requests.iter().map(|it| Question::for_rewrite("heal", SYSTEM, self.prompt(it))).collect();
        let Some(model) = &self.model else { return Ok(()) };
        let answers = model.ask_all(&questions, &self.redactor.borrow())?;
        for (request, answer) in requests.iter().zip(answers) {
            if let Some(reply) = self.paid_for(answer) {
                self.take_reply(request, reply);
            }
        }
        Ok(())
    }

    /// After an error there is no reply, and the batch goes on without the model.
    pub(super) fn paid_for(&mut self, answer: Asked) -> Option<Reply> {
        let error = match answer {
            Ok((reply, usage)) => {
                self.model_usage += usage;
                return Some(reply);
            }
            Err(error) => error,
        };
        let (cause, is_spent) = (self.redactor.borrow().redact(&format!("{error:#}")), error.is::<Spent>());
        match self.model.take() {
            Some(_) if is_spent => warn!("{cause}, so locmend goes on without a model"),
            Some(_) => {
                warn!("the model is out of reach, so locmend goes on from the evidence: {cause}");
            }
            None => {}
        }
        self.model_failure = self.model_failure.take().or((!is_spent).then_some(cause));
        None
    }

    fn requests(&self, open: &[FixId]) -> Vec<Request> {
        let mut open = open.to_vec();
        open.sort_by_key(|id| (&self.fixes[*id].definition().file.path, self.fixes[*id].definition().range.start));
        let file = |id: &FixId| &self.fixes[*id].definition().file;
        let of_file = open.chunk_by(|a, b| file(a).path == file(b).path).flat_map(|fixes| {
            let is_whole_file = file(&fixes[0]).text.len() <= MAX_WHOLE_FILE_BYTES
                && !fixes.iter().any(|id| self.fixes[*id].wants_excerpt);
            fixes
                .chunks(if is_whole_file { fixes.len() } else { 1 })
                .map(move |fixes| Request { fixes: fixes.to_vec(), is_whole_file })
        });
        of_file.collect()
    }

    fn excerpt(&self, request: &Request) -> Excerpt<'_> {
        let definitions: Vec<_> = request.fixes.iter().map(|id| self.fixes[*id].definition()).collect();
        Excerpt::new(&definitions, request.is_whole_file, &self.redactor.borrow())
    }

    fn prompt(&self, request: &Request) -> String {
        let first = &self.fixes[request.fixes[0]].plans[0];
        let names = std::iter::once(self.settings.conventions_file.as_str()).chain(CONVENTION_FILES);
        let own = names
            .filter_map(|name| std::fs::read(self.checkout.root.join(name)).ok())
            .map(|bytes| text::decode(&bytes).0.into_owned())
            .next();
        let prompt = Prompt {
            conventions: &self
                .redactor
                .borrow()
                .redact_source(own.as_deref().unwrap_or(default_conventions(first.miss.is_playwright))),
            file: &first.definition.file.path,
            source: &self.excerpt(request).text,
            is_whole_file: request.is_whole_file,
            locators: request.fixes.iter().map(|id| self.describe(&self.fixes[*id])).collect(),
        };
        prompt.render()
    }

    fn describe(&self, fix: &Fix) -> Broken {
        let (plan, redactor) = (&fix.plans[0], self.redactor.borrow());
        let case = &self.cases[plan.miss.case];
        Broken {
            line: plan.definition.site.line,
            code: redactor.redact(plan.definition.code()),
            may_change_call: plan.definition.may_change_call(),
            full_locator: redactor.redact(&plan.miss.locator.to_string()),
            test_name: redactor.redact(&case.issue.test_name),
            test_source: redactor.redact_source(&case.source),
            error: redactor.redact_log(&plan.miss.error),
            page: plan
                .miss
                .page
                .as_ref()
                .map(|page| redactor.redact(&format!("{} {:?}", route(&page.url), page.headline()))),
            element_before: plan
                .miss
                .baseline
                .as_ref()
                .map(|baseline| redactor.redact(&in_context(baseline.elements()[0]))),
            application_change: plan.rename.as_ref().map(|it| {
                redactor.redact(&format!("{} replaced {:?} with {:?}: {}", it.file, it.old, it.new, it.subject))
            }),
            candidates: choices(fix).map(|entries| entries.iter().map(|entry| redactor.redact(entry)).collect()),
            failed_tries: fix
                .tries
                .iter()
                .map(|it| (redactor.redact(&it.locator), redactor.redact_log(&it.outcome)))
                .collect(),
        }
    }

    fn take_reply(&mut self, request: &Request, reply: Reply) {
        let (replacements, explanation) = match reply {
            Reply::Answer(answer) if answer.fixable => {
                (self.excerpt(request).replacements(&answer.fixed_content), answer.explanation)
            }
            Reply::Answer(answer) => (
                Ok(request.fixes.iter().map(|id| self.fixes[*id].definition().code().to_owned()).collect()),
                answer.explanation,
            ),
            Reply::Unusable(cause) => (Err(cause), String::new()),
            Reply::CutOff => {
                request.fixes.iter().for_each(|id| self.fixes[*id].wants_excerpt = true);
                (Err("the reply was cut off".to_owned()), String::new())
            }
        };
        let redactor = self.redactor.borrow().clone();
        let explanation = format!("The model says: {}", clip(&text::squash(&explanation), 500));
        for (index, id) in request.fixes.iter().copied().enumerate() {
            let (fix, definition) = (&self.fixes[id], self.fixes[id].definition());
            match replacements.as_ref().map(|codes| &codes[index]) {
                Err(cause) => self.turn_down(id, String::new(), cause),
                Ok(code) if definition.read(code).is_ok_and(|links| links == definition.old_links()) => {
                    let own = fix.proposal_from_evidence(&redactor);
                    let own = own.map(|it| Candidate { code: it.code(), element: it.element });
                    self.ask(id, own, Reason::ModelDeclined.because(explanation.clone()));
                }
                Ok(code) => match fix.guard(code, Proposer::Model, &redactor) {
                    Ok(mut proposal) => {
                        proposal.evidence = format!("{} {explanation}", proposal.evidence);
                        self.accept(id, proposal);
                    }
                    Err(rejection) => {
                        self.fixes[id].models_candidates.extend(rejection.candidate);
                        self.turn_down(id, clip(code, 300), &rejection.why);
                    }
                },
            }
        }
    }

    /// After its last try, the fix gets whatever it would have got without a model.
    fn turn_down(&mut self, id: FixId, locator: String, why: &str) {
        self.note(&format!("{}: rejected, since {why}", self.fixes[id].site()));
        let fix = &mut self.fixes[id];
        fix.tries.push(Try { locator, outcome: format!("Not run, since {why}.") });
        fix.turned_down += 1;
        if fix.tries.len() >= self.settings.max_attempts {
            self.use_evidence(id);
        }
    }
}
