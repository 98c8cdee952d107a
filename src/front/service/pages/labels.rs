//! What is said beside a test's name: that it is in quarantine, or that healing is off for it.

use crate::adapters::quarantine_file::File;
use crate::adapters::store::Store;
use crate::base::test_id::TestId;
use crate::front::service::Service;
use anyhow::Result;
use jiff::Timestamp;
use maud::{Markup, html};

pub struct Labels {
    /// Each with the end of its quarantine.
    quarantined: Vec<(TestId, Timestamp)>,
    /// Approved for quarantine, and not yet in the file.
    approved: Vec<String>,
    switched_off: Vec<(TestId, String)>,
}

impl Labels {
    /// A quarantine file that cannot be read is told of on its own page, and does not take the others down.
    pub fn read(service: &Service, store: &Store) -> Result<Self> {
        let entries = File::read(&service.root, &service.settings).unwrap_or_default().quarantined;
        let mut approved = service.quarantine(store).listed().unwrap_or_default();
        approved.retain(|test| entries.iter().all(|entry| entry.test_id != *test));
        let active = entries.iter().filter(|entry| entry.is_active(Timestamp::now()));
        Ok(Self {
            quarantined: active.map(|entry| (TestId::parse_loosely(&entry.test_id), entry.ends_at())).collect(),
            approved,
            switched_off: store.switched_off()?.into_iter().map(|test| (TestId::parse(&test), test)).collect(),
        })
    }

    pub fn quarantine_end(&self, test: &str) -> Option<Timestamp> {
        let test = TestId::parse(test);
        self.quarantined.iter().find(|(name, _)| name.surely_names(&test)).map(|(_, end)| *end)
    }

    pub fn is_approved(&self, test: &str) -> bool {
        self.approved.iter().any(|it| it == test)
    }

    /// The name that healing was turned off under. It is matched as triage matches it.
    pub fn switch_of(&self, test: &str) -> Option<&str> {
        let test = TestId::parse(test);
        self.switched_off.iter().find(|(off, _)| off.may_be(&test)).map(|(_, name)| name.as_str())
    }

    pub fn of(&self, test: &str) -> Markup {
        html! {
            @if self.quarantine_end(test).is_some() { " " span.label { "in quarantine" } }
            @else if self.is_approved(test) { " " span.label { "quarantine awaits merge" } }
            @if self.switch_of(test).is_some() { " " span.label { "healing off" } }
        }
    }
}
