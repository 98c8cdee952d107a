//! Notes the builds that did not get in, since their sender's log is not where people look.

use super::Service;
use super::task::Origin;
use crate::adapters::store::Store;
use crate::base::secrets::Redactor;
use crate::base::text::{clip, squash};
use tracing::warn;

pub const UPLOAD: &str = "upload";
pub const WEBHOOK: &str = "webhook";
pub const QUEUE: &str = "queue";

impl Service {
    /// `error` is redacted. A branch or a workflow with a bad name is taken for the service's own.
    pub(super) fn note_mishap(&self, store: &Store, said: &Origin, source: &str, error: &str) {
        let name = clip(&squash(&Redactor::from_environment().redact(&said.build)), 200);
        let unnamed = Origin { build: "(unnamed)".to_owned(), ..Origin::default() };
        let is_valid = |origin: Origin| origin.check().is_ok();
        let origin = Origin {
            workflow: said
                .workflow
                .clone()
                .filter(|it| is_valid(Origin { workflow: Some(it.clone()), ..unnamed.clone() })),
            branch: said.branch.clone().filter(|it| is_valid(Origin { branch: Some(it.clone()), ..unnamed.clone() })),
            build: if name.is_empty() { unnamed.build } else { name },
            commit: None,
        };
        let noted = store.note_mishap(&self.build(&origin, &[]), source, error);
        noted.unwrap_or_else(|error| warn!("the failure is not recorded: {error:#}"));
    }
}
