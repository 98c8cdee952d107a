//! Gives a repair its edits: first what the changed fields say by themselves, then a model's, through the guard.

use super::Repair;
use crate::adapters::model::prompt::data;
use crate::adapters::model::{Answer, Question, Reply};
use crate::base::secrets::Redactor;
use crate::base::settings::Grade;
use crate::base::text::{clip, squash, unfenced};
use crate::flows::heal::Batch;
use crate::flows::heal::outcome::Reason;
use crate::flows::heal::state::{FixId, Proposal};
use crate::rules::diagnosis::FailureKind;
use crate::rules::edit::wait::added_waits;
use crate::rules::edit::{Edit, SourceFile};
use anyhow::Result;
use std::ops::Range;
use std::rc::Rc;

const SYSTEM: &str = include_str!("system.txt");
/// A larger file is shown by its failing test alone.
const MAX_WHOLE_FILE_BYTES: usize = 12_000;
const MAX_SHOWN_FILES: usize = 4;

type Edits = Vec<(Rc<SourceFile>, Edit)>;

impl Repair {
    fn plain_edits(&self) -> Edits {
        let following = self.following();
        self.files
            .iter()
            .flat_map(|file| following.plain_edits(file).into_iter().map(|edit| (file.clone(), edit)))
            .collect()
    }

    /// The files that a model may change, each with the part of it that is shown.
    fn shown(&self) -> Vec<(&Rc<SourceFile>, Range<usize>)> {
        let following = self.following();
        let wanted =
            self.files.iter().filter(|file| self.diagnosis.kind == FailureKind::Timing || following.concerns(file));
        let parts = wanted.filter_map(|file| {
            let test = || {
                file.text
                    .find(&self.tests[0])
                    .filter(|_| !self.tests[0].is_empty())
                    .map(|at| at..at + self.tests[0].len())
            };
            Some((file, (file.text.len() <= MAX_WHOLE_FILE_BYTES).then_some(0..file.text.len()).or_else(test)?))
        });
        parts.take(MAX_SHOWN_FILES).collect()
    }

    fn guard(&self, answer: &Answer, redactor: &Redactor) -> Result<Edits, String> {
        let named = self.shown().into_iter().find(|(file, _)| answer.file.is_empty() || file.path == answer.file);
        let (file, part) = named.ok_or("the reply changes a file that is not the test's own")?;
        let within = |text: &str| format!("{}{text}{}", &file.text[..part.start], &file.text[part.end..]);
        let (shown, reply) =
            (within(&redactor.redact_source(&file.text[part.clone()])), within(unfenced(&answer.fixed_content)));
        let (edits, mut others) = match self.diagnosis.kind {
            FailureKind::Timing => (added_waits(file, &shown, &reply)?, Vec::new()),
            _ => (self.following().chosen_edits(file, &shown, &reply)?, self.plain_edits()),
        };
        if edits.iter().any(|edit| redactor.count(edit.code()) > redactor.count(&file.text[edit.range()])) {
            return Err("it would write a secret into the source".to_owned());
        }
        others.retain(|(other, _)| other.path != file.path);
        Ok(edits.into_iter().map(|edit| (file.clone(), edit)).chain(others).collect())
    }
}

impl Batch<'_> {
    pub(in crate::flows::heal) fn propose_repair(&mut self, id: FixId) -> Result<()> {
        let Some(repair) = self.fixes[id].repair.clone() else { return Ok(()) };
        let (is_first, told) = (self.fixes[id].tries.is_empty(), repair.diagnosis.evidence.join("\n"));
        let plain = repair.plain_edits();
        if is_first && !plain.is_empty() {
            self.offer(id, plain, told);
            return Ok(());
        }
        let Some(model) = self.model.as_ref().filter(|_| !repair.shown().is_empty()) else {
            let refusal = match &self.model_failure {
                _ if !is_first => self.out_of_tries(id),
                Some(cause) => Reason::ModelUnreachable.because(format!("The model was out of reach ({cause}).")),
                None if self.model.is_some() => {
                    Reason::SiteNotFound.because("The test's files are too large to show to a model.")
                }
                None => Reason::NeedsModel.because(format!("Only a model can propose this repair.\n{told}")),
            };
            self.end(id, refusal);
            return Ok(());
        };
        let question = Question::for_choice_of_file("repair", SYSTEM, self.repair_prompt(id, &repair));
        let answer = model.ask_all(&[question], &self.redactor.borrow())?.pop();
        match answer.and_then(|answer| self.paid_for(answer)) {
            None => {}
            Some(Reply::CutOff) => self.reject(id, String::new(), "the reply was cut off"),
            Some(Reply::Unusable(cause)) => self.reject(id, String::new(), &cause),
            Some(Reply::Answer(answer)) => {
                let says = format!("The model says: {}", clip(&squash(&answer.explanation), 500));
                let guarded = repair.guard(&answer, &self.redactor.borrow());
                match guarded {
                    _ if !answer.fixable => self.end(id, Reason::ModelDeclined.because(says)),
                    Ok(edits) => self.offer(id, edits, format!("{told}\n{says}")),
                    Err(objection) => self.reject(id, String::new(), &objection),
                }
            }
        }
        Ok(())
    }

    fn offer(&mut self, id: FixId, edits: Edits, evidence: String) {
        let proposal = Proposal::new(edits, Grade::Inferred, evidence);
        let code = proposal.code();
        let dirty = proposal.edits.iter().find_map(|(file, _)| self.uncommitted(&file.path));
        let others = || self.fixes.iter().flat_map(crate::flows::heal::state::Fix::edits);
        let clashes = proposal
            .edits
            .iter()
            .any(|(file, edit)| others().any(|(its, other)| its.path == file.path && other.overlaps(edit)));
        match dirty {
            Some(refusal) => self.end(id, refusal),
            None if proposal.edits.is_empty() => self.reject(id, code, "the reply changes nothing"),
            None if clashes => self.reject(id, code, "another fix changes the same code"),
            None if self.fixes[id].tries.iter().any(|earlier| earlier.locator == code) => {
                self.reject(id, code, "it was tried already");
            }
            None => self.accept(id, proposal),
        }
    }

    fn repair_prompt(&self, id: FixId, repair: &Repair) -> String {
        let redactor = self.redactor.borrow();
        let told = |kind: &str, text: &str| data(kind, &redactor.redact_log(text), 1500);
        let mut parts = vec![
            format!("# Task \"{}\"", repair.diagnosis.kind),
            told("failing test", &format!("{}, at {}:{}", repair.test_name, repair.site.file, repair.site.line)),
            told("diagnosis", &repair.diagnosis.evidence.join("\n")),
            told("error", &repair.error),
        ];
        parts.extend(
            (!repair.elements.is_empty()).then(|| told("its last look at the page", &repair.elements.join("\n"))),
        );
        parts.extend(
            self.fixes[id]
                .tries
                .iter()
                .map(|it| told("an earlier try, which failed", &format!("{}\n{}", it.locator, it.outcome))),
        );
        let earlier =
            self.cases[repair.stops[0].0].path.iter().filter_map(|other| self.fixes[*other].proposal.as_ref());
        parts.extend(earlier.map(|it| told("already mended; leave it as the source shows it", &it.code())));
        parts.extend(repair.shown().into_iter().map(|(file, part)| {
            format!(
                "\n# File: {}\n<source>\n{}\n</source>",
                file.path,
                redactor.redact_source(&file.text[part]).trim_end()
            )
        }));
        parts.join("\n")
    }
}
