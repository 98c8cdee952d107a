//! Tells from the remote and the environment which forge this is, and how to sign in.

use super::{Forge, Platform};
use crate::base::settings::{Settings, variable};
use crate::base::text::regex;
use anyhow::{Context, Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;

/// The parts of a remote's address. All are empty for a local path.
#[derive(Default)]
struct Address {
    is_http: bool,
    host: String,
    origin: String,
    /// Between the host and `owner/name`: a Gitea's root, or GitLab's parent groups.
    folder: String,
    name: String,
}

impl Address {
    fn parse(url: &str) -> Self {
        let pattern = regex!(
            r"^(?:(https?)://|ssh://)?(?:[^@/]+@)?([\w.-]+)(:\d+)?[:/](?:(.*)/)?([\w.-]+/[\w.-]+?)(?:\.git)?/?$"
        );
        let Some(parts) = pattern.captures(url) else { return Self::default() };
        let [scheme, host, port, folder, name] = [1, 2, 3, 4, 5].map(|at| parts.get(at).map_or("", |it| it.as_str()));
        let (is_http, host) = (!scheme.is_empty(), host.to_lowercase());
        let origin = if is_http { format!("{scheme}://{host}{port}") } else { format!("https://{host}") };
        Self { is_http, host, origin, folder: folder.to_owned(), name: name.to_owned() }
    }

    fn api(&self, settings: &Settings) -> Result<(Platform, String)> {
        let has = |token: &str| variable(token).is_some();
        let named = Some(settings.forge_api_url.clone()).filter(|url| !url.is_empty());
        let named = named.or_else(|| variable("CI_API_V4_URL").filter(|_| has("GITLAB_TOKEN"))).unwrap_or_default();
        Ok(match named.trim_end_matches('/') {
            "" if self.host == "github.com" => (Platform::GitHub, "https://api.github.com".to_owned()),
            "" if self.host == "gitlab.com" => (Platform::GitLab, "https://gitlab.com/api/v4".to_owned()),
            "" if has("GITEA_TOKEN") && !self.host.is_empty() => (
                Platform::Gitea,
                format!("{}/api/v1", format!("{}/{}", self.origin, self.folder).trim_end_matches('/')),
            ),
            "" if has("GITLAB_TOKEN") && !self.host.is_empty() => (Platform::GitLab, format!("{}/api/v4", self.origin)),
            "" => bail!(
                "the remote is not on github.com, and none of GITEA_TOKEN, GITLAB_TOKEN and `forge_api_url` is set"
            ),
            api if api.ends_with("/api/v1") => (Platform::Gitea, api.to_owned()),
            api if api.ends_with("/api/v4") => (Platform::GitLab, api.to_owned()),
            api => (Platform::GitHub, api.to_owned()),
        })
    }

    fn repository(&self, kind: Platform, settings: &Settings, is_on_forge: bool) -> Result<String> {
        let is_nested = kind == Platform::GitLab && !self.folder.is_empty();
        let own = if is_nested { format!("{}/{}", self.folder, self.name) } else { self.name.clone() };
        let of_pipeline = variable("GITHUB_REPO_AUTOMATION").map(|name| {
            variable("GITHUB_ORG").filter(|_| !name.contains('/')).map_or(name.clone(), |org| format!("{org}/{name}"))
        });
        let of_ci = variable(if kind == Platform::GitLab { "CI_PROJECT_PATH" } else { "GITHUB_REPOSITORY" });
        let names =
            [Some(settings.repository.clone()), of_pipeline, is_on_forge.then(|| own.clone()), of_ci, Some(own)];
        let name = names.into_iter().flatten().find(|name| regex!(r"^[\w.-]+(?:/[\w.-]+)+$").is_match(name));
        name.context("the remote does not tell the repository's name; set `repository` to owner/name")
    }
}

impl Forge {
    /// The error says what is missing.
    pub fn detect(settings: &Settings, remote_url: &str) -> Result<Self> {
        let remote = Address::parse(remote_url);
        let (kind, api) = remote.api(settings)?;
        let names: &[&str] = match kind {
            Platform::GitHub => &["GITHUB_TOKEN", "GH_TOKEN"],
            Platform::Gitea => &["GITEA_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"],
            Platform::GitLab => &["GITLAB_TOKEN"],
        };
        let token = names.iter().copied().find_map(variable).with_context(|| format!("{} is not set", names[0]))?;
        let address = Url::parse(&api).context("`forge_api_url` is not an address")?;
        let host = address.host_str().unwrap_or_default();
        let is_on_forge = host == remote.host || host.strip_prefix("api.") == Some(&remote.host);
        let name = remote.repository(kind, settings, is_on_forge)?;
        let repository = match kind {
            Platform::GitLab => format!("/projects/{}", utf8_percent_encode(&name, NON_ALPHANUMERIC)),
            _ => format!("/repos/{name}"),
        };
        let push_origin = (is_on_forge && remote.is_http).then_some(remote.origin);
        let api = super::api::Api::new(api, token, kind)?;
        Ok(Self { kind, api, repository, push_origin, answers: std::cell::RefCell::default() })
    }
}
