//! Who is signed in. The file lets a session outlast a restart, and holds nothing that would sign anyone in.

use super::access::signature;
use crate::base::files::{state_folder, write_atomically};
use crate::front::service::locked;
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub const SESSION_SECONDS: i64 = 7 * 24 * 3600;
const FORMAT_VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    version: u32,
    /// When each ends, by its cookie's signature. So a new token ends them all.
    ends: HashMap<String, i64>,
}

pub struct Sessions {
    path: PathBuf,
    token: String,
    contents: Mutex<Contents>,
}

impl Sessions {
    /// A file that cannot be read only signs everyone out.
    pub fn open(root: &Path, token: &str) -> Result<Self> {
        let path = state_folder(root)?.join("sessions.json");
        let kept = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Contents>(&bytes).ok());
        let ends = kept.filter(|it| it.version == FORMAT_VERSION).unwrap_or_default().ends;
        Ok(Self { path, token: token.to_owned(), contents: Contents { version: FORMAT_VERSION, ends }.into() })
    }

    /// Gives the cookie's value.
    pub fn start(&self) -> Result<String> {
        let (mut contents, now) = (locked(&self.contents), Timestamp::now());
        let cookie = signature(&self.token, format!("session {} at {now}", contents.ends.len()).as_bytes());
        contents.ends.retain(|_, end| *end > now.as_second());
        contents.ends.insert(self.key(&cookie), now.as_second() + SESSION_SECONDS);
        self.save(&contents).map(|()| cookie)
    }

    pub fn holds(&self, cookie: &str) -> bool {
        locked(&self.contents).ends.get(&self.key(cookie)).is_some_and(|end| *end > Timestamp::now().as_second())
    }

    pub fn end(&self, cookie: &str) -> Result<()> {
        let mut contents = locked(&self.contents);
        contents.ends.remove(&self.key(cookie)).map_or(Ok(()), |_| self.save(&contents))
    }

    fn key(&self, cookie: &str) -> String {
        signature(&self.token, cookie.as_bytes())
    }

    fn save(&self, contents: &Contents) -> Result<()> {
        write_atomically(&self.path, &serde_json::to_vec(contents)?)
    }
}
