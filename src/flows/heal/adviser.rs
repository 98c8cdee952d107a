//! The model as one batch sees it: there until it fails or the budget is spent.

use super::context::Context;
use super::ports::Model;
use crate::adapters::model::budget::Spent;
use crate::adapters::model::{Asked, Reply};
use crate::rules::usage::Usage;
use tracing::warn;

pub struct Adviser<'a> {
    pub model: Option<&'a dyn Model>,
    /// Why it is out of reach.
    pub failure: Option<String>,
    pub usage: Usage,
}

impl<'a> Adviser<'a> {
    pub fn new(model: Option<&'a dyn Model>) -> Self {
        Self { model, failure: None, usage: Usage::default() }
    }

    pub fn is_at_hand(&self) -> bool {
        self.model.is_some()
    }

    /// After an error there is no reply, and the batch goes on without the model.
    pub fn paid_for(&mut self, context: &Context, answer: Asked) -> Option<Reply> {
        let error = match answer {
            Ok((reply, usage)) => {
                self.usage += usage;
                return Some(reply);
            }
            Err(error) => error,
        };
        let (cause, is_spent) = (context.redactor.borrow().redact(&format!("{error:#}")), error.is::<Spent>());
        match self.model.take() {
            Some(_) if is_spent => warn!("{cause}, so locmend goes on without a model"),
            Some(_) => {
                warn!("the model is out of reach, so locmend goes on from the evidence: {cause}");
            }
            None => {}
        }
        self.failure = self.failure.take().or((!is_spent).then_some(cause));
        None
    }
}
