//! Gives each open fix an edit that has passed the guard and the page, from a model or from the evidence alone.

use super::Batch;
use super::finding::in_context;
use super::outcome::{Reason, Refusal, Try};
use super::state::{Fix, FixId, Proposal};
use crate::model::budget::Spent;
use crate::model::prompt::{Broken, Prompt, SYSTEM, default_conventions};
use crate::model::{Asked, Question, Reply};
use crate::page::recording::route;
use crate::progress;
use crate::relocate::review;
use crate::secrets::Redactor;
use crate::settings::{Grade, When};
use crate::source::edit::reply::Excerpt;
use crate::text::{self, clip, count};
use anyhow::Result;

/// About 4,000 tokens. A larger file is rewritten by the locator's declaration alone.
const MAX_WHOLE_FILE_BYTES: usize = 16_000;
const CONVENTION_FILES: [&str; 4] = ["CONVENTIONS.md", "CLAUDE.md", "docs/TESTING.md", "TESTING.md"];

/// The fixes of one file that one request asks for, in the file's order.
struct Request {
    fixes: Vec<FixId>,
    is_whole_file: bool,
}

impl Fix {
    /// The proposal that `code` makes, written anew from its links, so that no outside byte reaches the file.
    fn guard(&self, code: &str, evidence: &str, redactor: &Redactor) -> Result<Proposal, String> {
        let plan = &self.plans[0];
        let links = plan.definition.read(code)?;
        let (grade, element) = match plan.search() {
            Some(search) => {
                search.check(plan.replacement_in(&links).ok_or("it changes a link that is not the broken one")?)?
            }
            None => {
                review::objection(plan.definition.old_links(), &links, None).map_or(Ok((Grade::Unseen, None)), Err)?
            }
        };
        let edit = plan.definition.rewrite(&links)?;
        if redactor.count(edit.code()) > redactor.count(plan.definition.code()) {
            return Err("it would write a secret into the source".to_owned());
        }
        if self.tries.iter().any(|earlier| earlier.locator == edit.code()) {
            return Err("it was tried already".to_owned());
        }
        Ok(Proposal {
            edits: vec![(plan.definition.file.clone(), edit)],
            grade,
            evidence: evidence.to_owned(),
            element,
            got_further: false,
        })
    }

    /// The first replacement that holds on the most of the pages that the locator failed on.
    fn proposal_from_evidence(&self, redactor: &Redactor) -> Option<Proposal> {
        let plan = &self.plans[0];
        let others: Vec<_> = self.plans[1..].iter().filter_map(|other| Some((other, other.search()?))).collect();
        let holds_on = |code: &str| {
            let holding = others.iter().filter(|(other, search)| {
                other
                    .definition
                    .read(code)
                    .is_ok_and(|links| other.replacement_in(&links).is_some_and(|links| search.check(links).is_ok()))
            });
            holding.count()
        };
        let edits =
            plan.finding.replacements.iter().filter_map(|it| plan.definition.rewrite(&plan.links_with(&it.links)).ok());
        let mut ranked: Vec<_> = edits.map(|edit| (holds_on(edit.code()), edit)).collect();
        ranked.sort_by_key(|(pages, _)| std::cmp::Reverse(*pages));
        ranked.iter().find_map(|(_, edit)| self.guard(edit.code(), &plan.finding.evidence, redactor).ok())
    }

    fn doubt(&self) -> Refusal {
        let finding = &self.plans[0].finding;
        if finding.replacements.is_empty() || finding.doubt.reason == Reason::NoSoundLocator {
            return finding.doubt.clone();
        }
        Reason::NoSoundLocator.because(format!(
            "An element fits, but no sound locator for it can be written at {}.",
            self.definition().place()
        ))
    }
}

impl Batch<'_> {
    /// A reply that the guard rejects spends a try, so this asks again until each fix has an edit or has ended.
    pub(super) fn propose(&mut self) -> Result<()> {
        self.reuse_proposed();
        if self.settings.model_when == When::Unsure {
            self.use_decisive_evidence();
        }
        loop {
            let open: Vec<FixId> = (0..self.fixes.len()).filter(|id| self.fixes[*id].needs_proposal()).collect();
            if let Some(id) = open.iter().copied().find(|id| self.fixes[*id].repair.is_some()) {
                let (timings, fix) = (self.timings, &self.fixes[id]);
                timings.step("propose", &format!("{} at {}", fix.subject(), fix.site()), || self.propose_repair(id))?;
                continue;
            } else if open.is_empty() {
                return Ok(());
            }
            let source = if self.model.is_some() { "with the model" } else { "from the evidence" };
            let timings = self.timings;
            timings.step("propose", &format!("{} {source}", count(open.len(), "locator")), || {
                if self.model.is_some() {
                    return self.ask_model(&open);
                }
                for id in &open {
                    self.use_evidence(*id);
                }
                Ok(())
            })?;
        }
    }

    /// An open pull request's locator goes first, so that a repeated build costs no request and gives no rival.
    fn reuse_proposed(&mut self) {
        for id in 0..self.fixes.len() {
            let fix = &self.fixes[id];
            let code =
                fix.plans.first().filter(|_| fix.needs_proposal()).and_then(|it| self.proposed_at(&it.definition));
            let proposal =
                code.and_then(|code| fix.guard(code, "An open pull request has it.", &self.redactor.borrow()).ok());
            if let Some(proposal) = proposal {
                self.accept(id, proposal);
            }
        }
    }

    /// Where the last green run shows which element it is, a model has nothing to add to a first try.
    fn use_decisive_evidence(&mut self) {
        for id in 0..self.fixes.len() {
            let fix = Some(&self.fixes[id])
                .filter(|fix| fix.needs_proposal() && fix.tries.is_empty() && fix.repair.is_none());
            let proposal = fix.and_then(|fix| fix.proposal_from_evidence(&self.redactor.borrow()));
            if let Some(proposal) = proposal.filter(|proposal| proposal.grade == Grade::Matched) {
                self.accept(id, proposal);
            }
        }
    }

    fn use_evidence(&mut self, id: FixId) {
        let fix = &self.fixes[id];
        let proposal = fix.proposal_from_evidence(&self.redactor.borrow());
        match (proposal, &self.model_failure) {
            (Some(proposal), _) => self.accept(id, proposal),
            (None, _) if !fix.tries.is_empty() => self.end(id, self.out_of_tries(id)),
            (None, Some(cause)) => self.end(
                id,
                Reason::ModelUnreachable
                    .because(format!("The model was out of reach ({cause}). {}", fix.doubt().detail)),
            ),
            (None, None) => self.end(id, fix.doubt()),
        }
    }

    pub(super) fn accept(&mut self, id: FixId, proposal: Proposal) {
        let (fix, lowest, code) = (&self.fixes[id], self.settings.min_grade, proposal.code());
        if proposal.grade < lowest && fix.repair.is_none() {
            let detail = format!("{code} would be graded {}, and `min_grade` is {lowest}.", proposal.grade);
            return self.end(id, Reason::BelowMinGrade.because(detail));
        }
        let spans = self.spans(id, &proposal);
        if let Some(refusal) =
            spans.iter().find_map(|span| self.precedents.objection(&self.fingerprint(id, &proposal, span)))
        {
            return self.end(id, refusal);
        }
        self.note(&format!("{}: {} → {} ({})", fix.site(), fix.subject(), code.trim(), proposal.grade));
        self.fixes[id].proposal = Some(proposal);
    }

    pub(super) fn reject(&mut self, id: FixId, locator: String, outcome: &str) {
        self.note(&format!("{}: rejected, since {outcome}", self.fixes[id].site()));
        self.fixes[id].tries.push(Try { locator, outcome: format!("Not run, since {outcome}.") });
        if self.fixes[id].tries.len() >= self.settings.max_attempts {
            self.end(id, self.out_of_tries(id));
        }
    }

    fn ask_model(&mut self, open: &[FixId]) -> Result<()> {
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
            Some(_) if is_spent => progress::warn(&format!("{cause}, so locmend goes on without a model")),
            Some(_) => {
                progress::warn(&format!("the model is out of reach, so locmend goes on from the evidence: {cause}"));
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
        let numbered = |search: super::finding::Search| {
            let entries = plan
                .finding
                .shortlist
                .iter()
                .zip(1..)
                .map(|(id, number)| format!("{number}. {}", search.describe(*id)));
            entries.map(|entry| redactor.redact(&entry)).collect()
        };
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
            candidates: plan.search().map(numbered),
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
                Err(cause) => self.reject(id, String::new(), cause),
                Ok(code) if definition.read(code).is_ok_and(|links| links == definition.old_links()) => {
                    self.end(id, Reason::ModelDeclined.because(explanation.clone()));
                }
                Ok(code) => match fix.guard(code, &explanation, &redactor) {
                    Ok(proposal) => self.accept(id, proposal),
                    Err(objection) => self.reject(id, clip(code, 300), &objection),
                },
            }
        }
    }
}
