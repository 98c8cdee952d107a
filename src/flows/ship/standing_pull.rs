//! One pull request that gathers changes to one file of locmend's own, for as long as it is open.

use super::Destination;
use crate::adapters::checkout::commit::{Commit, Version};
use crate::adapters::forge::State;
use crate::base::settings::Settings;
use anyhow::{Context, Result};

pub struct StandingPull<'a> {
    /// Names the branch, and marks the pull request.
    pub topic: &'a str,
    pub file: &'a str,
    pub base: &'a str,
    pub title: &'a str,
    pub introduction: &'a str,
}

impl StandingPull<'_> {
    /// `change` gets the file as the pull request has it, and gives `None` to leave it. `entry` tells of it in Markdown.
    /// Gives the address of the pull request, if one is open.
    pub fn add(
        &self,
        to: &Destination,
        settings: &Settings,
        entry: &str,
        change: impl Fn(&[u8]) -> Result<Option<Vec<u8>>>,
    ) -> Result<Option<String>> {
        let Self { topic, file, base, title, introduction } = self;
        let (Destination { forge, remote }, marker) = (to, format!("<!-- locmend:{topic} -->"));
        let oldest_open =
            || anyhow::Ok(forge.pulls(base)?.into_iter().find(|it| it.state == State::Open && it.has_line(&marker)));
        let open = oldest_open()?;
        let onto = open.as_ref().map_or(*base, |pull| &pull.branch);
        let parent = remote.tip(onto)?.with_context(|| format!("the remote has no branch {onto}; push it"))?;
        let version = remote.git.version(&parent, file)?.unwrap_or_else(|| Version::absent(file));
        let Some(content) = change(&version.bytes)? else { return Ok(open.map(|pull| pull.url)) };

        let commit = Commit { files: vec![(&version, content)], message: format!("{title}\n") };
        let commit = remote.git.commit(&parent, &[commit])?.concat();
        if let Some(pull) = open {
            remote.push(&commit, &pull.branch, Some(&parent), &[file])?;
            let body = pull.body.replacen(&marker, &format!("- {entry}\n{marker}"), 1);
            return Ok(Some(forge.update_pull(&pull, &pull.title, &body)?.url));
        }
        let branch = format!("{}/{topic}-{commit:.10}", settings.branch_prefix);
        remote.push(&commit, &branch, None, &[file])?;
        let body = format!("{introduction}\n\n- {entry}\n{marker}\n");
        let pull =
            forge.open_pull(&branch, base, title, &body, false).inspect_err(|_| _ = remote.delete(&branch, &commit))?;
        if let Some(older) = oldest_open().unwrap_or_default().filter(|other| other.number < pull.number) {
            forge.close_in_favour_of(&pull, &older)?;
            _ = remote.delete(&branch, &commit);
            return self.add(to, settings, entry, change);
        }
        forge.route(&pull, settings);
        Ok(Some(pull.url))
    }
}
