//! Gives a repair its edits: first what the changed fields say by themselves, then a model's, through the guard.

use super::Repair;
use crate::adapters::model::prompt::data;
use crate::adapters::model::{Answer, Question, Reply};
use crate::base::secrets::Redactor;
use crate::base::settings::Grade;
use crate::base::text::{clip, squash, unfenced};
use crate::flows::heal::adviser::Adviser;
use crate::flows::heal::board::Board;
use crate::flows::heal::context::Context;
use crate::flows::heal::outcome::Reason;
use crate::flows::heal::propose::{adopt, reject};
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
                if self.tests[0].is_empty() {
                    None
                } else {
                    file.text.find(&self.tests[0]).map(|at| at..at + self.tests[0].len())
                }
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

pub fn propose_repair(context: &Context, board: &mut Board, adviser: &mut Adviser, id: FixId) -> Result<()> {
    let Some(repair) = board.fixes[id].repair.clone() else { return Ok(()) };
    let (is_first, told) = (board.fixes[id].tries.is_empty(), repair.diagnosis.evidence.join("\n"));
    let plain = repair.plain_edits();
    if is_first && !plain.is_empty() {
        offer_repair(context, board, id, plain, told);
        return Ok(());
    }
    let Some(model) = adviser.model.as_ref().filter(|_| !repair.shown().is_empty()) else {
        let refusal = match &adviser.failure {
            _ if !is_first => board.out_of_tries(id),
            Some(cause) => Reason::ModelUnreachable.because(format!("The model was out of reach ({cause}).")),
            None if adviser.is_at_hand() => {
                Reason::SiteNotFound.because("The test's files are too large to show to a model.")
            }
            None => Reason::NeedsModel.because(format!("Only a model can propose this repair.\n{told}")),
        };
        board.end(id, refusal);
        return Ok(());
    };
    let question = Question::for_choice_of_file("repair", SYSTEM, repair_prompt(context, board, id, &repair));
    let answer = model.ask(&[question], &context.redactor.borrow())?.pop();
    match answer.and_then(|answer| adviser.paid_for(context, answer)) {
        None => {}
        Some(Reply::CutOff) => reject(context, board, id, String::new(), "the reply was cut off"),
        Some(Reply::Unusable(cause)) => reject(context, board, id, String::new(), &cause),
        Some(Reply::Answer(answer)) => {
            let says = format!("The model says: {}", clip(&squash(&answer.explanation), 500));
            let guarded = repair.guard(&answer, &context.redactor.borrow());
            match guarded {
                _ if !answer.fixable => board.end(id, Reason::ModelDeclined.because(says)),
                Ok(edits) => offer_repair(context, board, id, edits, format!("{told}\n{says}")),
                Err(objection) => reject(context, board, id, String::new(), &objection),
            }
        }
    }
    Ok(())
}

fn offer_repair(context: &Context, board: &mut Board, id: FixId, edits: Edits, evidence: String) {
    let proposal = Proposal::new(edits, Grade::Inferred, evidence);
    let code = proposal.code();
    let dirty = proposal.edits.iter().find_map(|(file, _)| context.uncommitted(&file.path));
    let others = || board.fixes.iter().flat_map(crate::flows::heal::state::Fix::edits);
    let clashes = proposal
        .edits
        .iter()
        .any(|(file, edit)| others().any(|(its, other)| its.path == file.path && other.overlaps(edit)));
    match dirty {
        Some(refusal) => board.end(id, refusal),
        None if proposal.edits.is_empty() => reject(context, board, id, code, "the reply changes nothing"),
        None if clashes => reject(context, board, id, code, "another fix changes the same code"),
        None if board.fixes[id].tries.iter().any(|earlier| earlier.locator == code) => {
            reject(context, board, id, code, "it was tried already");
        }
        None => adopt(context, board, id, proposal),
    }
}

fn repair_prompt(context: &Context, board: &Board, id: FixId, repair: &Repair) -> String {
    let redactor = context.redactor.borrow();
    let told = |kind: &str, text: &str| data(kind, &redactor.redact_log(text), 1500);
    let mut parts = vec![
        format!("# Task \"{}\"", repair.diagnosis.kind),
        told("failing test", &format!("{}, at {}:{}", repair.test_name, repair.site.file, repair.site.line)),
        told("diagnosis", &repair.diagnosis.evidence.join("\n")),
        told("error", &repair.error),
    ];
    parts.extend((!repair.elements.is_empty()).then(|| told("its last look at the page", &repair.elements.join("\n"))));
    parts.extend(
        board.fixes[id]
            .tries
            .iter()
            .map(|it| told("an earlier try, which failed", &format!("{}\n{}", it.locator, it.outcome))),
    );
    let earlier = board.cases[repair.stops[0].0].path.iter().filter_map(|other| board.fixes[*other].proposal.as_ref());
    parts.extend(earlier.map(|it| told("already mended; leave it as the source shows it", &it.code())));
    parts.extend(repair.shown().into_iter().map(|(file, part)| {
        format!("\n# File: {}\n<source>\n{}\n</source>", file.path, redactor.redact_source(&file.text[part]).trim_end())
    }));
    parts.join("\n")
}
