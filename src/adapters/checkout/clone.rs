//! The service's own clone, so that it never moves the checkout that it was started in.

use super::Checkout;
use super::git::Git;
use super::remote::Remote;
use crate::base::files::real_path;
use crate::base::settings::{Settings, variable};
use crate::base::text::regex;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use tracing::warn;

/// Outside the repository, where its own test runner would find each test a second time.
fn place_for(home: &Path, settings: &Settings) -> Result<PathBuf> {
    let cache = || variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let clones = match settings.serve.clone_dir.as_str() {
        "" => cache().context("there is no home folder; set `serve.clone_dir`")?.join("locmend"),
        named => home.join(named),
    };
    let place = clones.join(crate::base::files::digest(&[home.as_os_str().as_encoded_bytes()]));
    std::fs::create_dir_all(&place)
        .with_context(|| format!("cannot make {}; set `serve.clone_dir`", place.display()))?;
    // Node looks upwards, so without an install command the clone uses the checkout's packages.
    #[cfg(unix)]
    if let Some(packages) = home.ancestors().map(|it| it.join("node_modules")).find(|it| it.is_dir()) {
        _ = std::os::unix::fs::symlink(packages, place.join("node_modules"));
    }
    Ok(place.join("clone"))
}

impl Checkout {
    /// Opens `home`'s clone, and makes it if needed. State is still kept in `home`.
    pub fn open_clone(home: &Path, settings: &Settings) -> Result<Self> {
        let git = Git::discover(home)
            .with_context(|| format!("{} is no git repository, so it cannot be cloned", home.display()))?;
        let (folder, remote) = (place_for(home, settings)?, &settings.remote);
        if !folder.join(".git").is_dir() {
            // Made aside, so that a killed run leaves no half of one.
            let draft = folder.with_extension("new");
            _ = std::fs::remove_dir_all(&draft);
            let format = format!("--object-format={}", git.run(&["rev-parse", "--show-object-format"])?);
            git.run(&["init", "--quiet", &format, &draft.to_string_lossy()])?;
            std::fs::rename(&draft, &folder).with_context(|| format!("cannot make {}; delete it", folder.display()))?;
        }
        let root = folder.join(&git.prefix);
        std::fs::create_dir_all(&root)?;
        let mut clone = Self::open(&real_path(&root)?)?;
        home.clone_into(&mut clone.home);
        let (own, top) =
            (clone.git.as_ref().context("the clone is damaged")?, git.run(&["rev-parse", "--show-toplevel"])?);
        // Whatever a killed git left behind; the clone's lock is ours.
        _ = std::fs::remove_file(own.folder.join("index.lock"));
        let is_relative_path = |url: &String| !url.contains(':') && Path::new(url).is_relative();
        let url = git.remote_url(remote).map(|url| if is_relative_path(&url) { format!("{top}/{url}") } else { url });
        let copied = ["user.name", "user.email"].map(|key| (key.to_owned(), git.ask(&["config", "--get", key])));
        for (key, value) in
            copied.into_iter().chain([(format!("remote.{remote}.url"), url), ("locmend.home".to_owned(), Some(top))])
        {
            value.map(|value| own.run(&["config", &key, &value])).transpose()?;
        }
        Ok(clone)
    }

    /// Checks out the commit, or else the branch's tip. A commit counts only if a branch holds it: anyone may be able
    /// to get one of their own onto the forge, and its tests would run here.
    pub fn bring_to(&self, remote: Option<&Remote>, commit: Option<&str>, branch: &str) -> Result<()> {
        let git = self.git.as_ref().context("the clone is damaged")?;
        let fetch = |git: &Git, source: &str, space: &str| {
            let refspec = format!("+refs/heads/*:refs/built/{space}/*");
            git.run(&["fetch", "--quiet", "--prune", "--no-tags", "--update-shallow", "--", source, &refspec])
        };
        fetch(git, &git.run(&["config", "--get", "locmend.home"])?, "home")?;
        remote.map(|remote| fetch(&remote.git, &remote.name, "remote").context("cannot fetch")).transpose()?;

        let is_on_a_branch = |commit: &&str| {
            regex!("^[0-9a-fA-F]{7,64}$").is_match(commit)
                && git.ask(&["for-each-ref", "--count=1", "--contains", commit, "refs/built"]).is_some()
        };
        let built = commit.filter(is_on_a_branch).map(str::to_owned);
        if built.is_none()
            && let Some(commit) = commit
        {
            warn!("no branch holds commit {commit:.10}, so the tip of {branch} stands in for it");
        }
        let tip = |space| git.ask(&["show-ref", "--verify", "--hash", &format!("refs/built/{space}/{branch}")]);
        let target = built
            .or_else(|| tip("remote"))
            .or_else(|| tip("home"))
            .with_context(|| format!("there is no branch {branch}"))?;
        git.run(&["checkout", "--quiet", "--force", "--detach", &target])?;
        git.run(&["clean", "--force", "-d", "--quiet", "--exclude=node_modules"]).map(drop)
    }
}
