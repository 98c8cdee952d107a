//! GitHub and Gitea. One client serves both by using only what they share.

use crate::http::{self, Answer};
use crate::settings::{Settings, variable};
use crate::text::{clip, regex};
use anyhow::{Context, Result, bail};
use reqwest::{Method, Url};
use serde_json::{Value, json};
use std::time::Duration;

const ISSUE_MARKER: &str = "<!-- locmend:needs-review -->";
const ISSUE_TITLE: &str = "Test failures that locmend could not heal";
const PAGE_SIZE: usize = 50;
const MAX_PAGES: usize = 40;

pub struct Forge {
    client: reqwest::Client,
    /// Up to and including `/repos/owner/name`.
    url: String,
    owner: String,
    token: String,
    /// The remote's origin, if it is this forge's and so may be given the token.
    push_origin: Option<String>,
}

pub struct Item {
    pub number: u64,
    pub url: String,
}

impl Item {
    fn from(json: &Value) -> Result<Self> {
        let (number, url) = json["number"]
            .as_u64()
            .zip(json["html_url"].as_str())
            .context("the forge's answer has no number or address")?;
        Ok(Self { number, url: url.to_owned() })
    }
}

impl Forge {
    /// The error says what is missing.
    pub fn detect(settings: &Settings, remote_url: &str) -> Result<Self> {
        let remote = regex!(
            r"^(?:(https?)://|ssh://)?(?:[^@/]+@)?([\w.-]+)(:\d+)?[:/](?:(.*)/)?([\w.-]+/[\w.-]+?)(?:\.git)?/?$"
        )
        .captures(remote_url);
        let part = |index: usize| remote.as_ref().and_then(|remote| remote.get(index)).map_or("", |part| part.as_str());
        let origin = if part(1).is_empty() {
            format!("https://{}", part(2))
        } else {
            format!("{}://{}{}", part(1), part(2), part(3))
        };
        let (gitea_token, github_token) =
            (variable("GITEA_TOKEN"), variable("GITHUB_TOKEN").or_else(|| variable("GH_TOKEN")));
        let (api, token) = match settings.forge_api_url.trim_end_matches('/') {
            "" if part(2) == "github.com" => ("https://api.github.com".to_owned(), github_token),
            "" if gitea_token.is_some() && remote.is_some() => {
                (format!("{}/api/v1", format!("{origin}/{}", part(4)).trim_end_matches('/')), gitea_token)
            }
            "" => bail!("the remote is not on github.com, and neither GITEA_TOKEN nor `forge_api_url` is set"),
            api if api.ends_with("/api/v1") => (api.to_owned(), gitea_token.or(github_token)),
            api => (api.to_owned(), github_token),
        };
        let token = token.context("neither GITHUB_TOKEN nor GITEA_TOKEN is set")?;
        let host =
            Url::parse(&api).context("`forge_api_url` is not an address")?.host_str().unwrap_or_default().to_owned();
        let is_its_remote = host == part(2) || host.strip_prefix("api.") == Some(part(2));
        let pipeline = variable("GITHUB_REPO_AUTOMATION").map(|name| {
            variable("GITHUB_ORG").filter(|_| !name.contains('/')).map_or(name.clone(), |org| format!("{org}/{name}"))
        });
        let names = [
            Some(settings.repository.clone()),
            pipeline,
            is_its_remote.then(|| part(5).to_owned()),
            variable("GITHUB_REPOSITORY"),
            Some(part(5).to_owned()),
        ];
        let repository = names.into_iter().flatten().find(|name| regex!(r"^[\w.-]+/[\w.-]+$").is_match(name));
        let repository =
            repository.context("the remote does not tell the repository's name; set `repository` to owner/name")?;
        Ok(Self {
            client: http::client(Duration::from_mins(1))?,
            url: format!("{api}/repos/{repository}"),
            owner: repository.split('/').next().unwrap_or_default().to_owned(),
            token,
            push_origin: (is_its_remote && !part(1).is_empty()).then_some(origin),
        })
    }

    pub fn push_credential(&self) -> Option<(&str, &str)> {
        Some((self.push_origin.as_ref()?, &self.token))
    }

    fn call(&self, method: &Method, path: &str, body: Option<&Value>) -> Result<Value> {
        let mut request = self.client.request(method.clone(), format!("{}{path}", self.url)).bearer_auth(&self.token);
        request = request.header("accept", "application/vnd.github+json").header("x-github-api-version", "2022-11-28");
        if let Some(body) = body {
            request = request.json(body);
        }
        // After a server error a POST may have taken effect, so only its caller may repeat it.
        let is_passing = |answer: &Answer| {
            let is_limited =
                answer.header("retry-after").is_some() || answer.header("x-ratelimit-remaining") == Some("0");
            answer.status == 429
                || (answer.status == 403 && is_limited)
                || (answer.status.is_server_error() && method != Method::POST)
        };
        let answer = http::block_on(http::send(request, is_passing))?.context("the forge is out of reach")?;
        if !answer.status.is_success() {
            let json = answer.json();
            let cause = json["message"].as_str().map_or(answer.text.clone(), |message| {
                format!("{message} {}", json.get("errors").map(Value::to_string).unwrap_or_default())
            });
            bail!(
                "the forge answered {} to {method} {}: {}",
                answer.status.as_u16(),
                path.split('?').next().unwrap_or(path),
                clip(cause.trim(), 400)
            );
        }
        Ok(answer.json())
    }

    /// Each forge ignores the other's name for the page size, and Gitea ignores most filters.
    fn find(&self, path: &str, is_wanted: impl Fn(&Value) -> bool) -> Result<Option<Value>> {
        for page in 1..=MAX_PAGES {
            let Value::Array(items) =
                self.call(&Method::GET, &format!("{path}&per_page={PAGE_SIZE}&limit={PAGE_SIZE}&page={page}"), None)?
            else {
                break;
            };
            let is_last = items.len() < PAGE_SIZE;
            if let found @ Some(_) = items.into_iter().find(&is_wanted) {
                return Ok(found);
            } else if is_last {
                break;
            }
        }
        Ok(None)
    }

    /// Posts once more only if the first request is seen to have had no effect.
    fn create(&self, path: &str, body: &Value, existing: impl Fn() -> Result<Option<Value>>) -> Result<Item> {
        let post = || self.call(&Method::POST, path, Some(body));
        let created = post().or_else(|error| match existing() {
            Ok(Some(found)) => Ok(found),
            Ok(None) => post(),
            Err(_) => Err(error),
        });
        Item::from(&created?)
    }

    pub fn open_pull_request(&self, branch: &str, base: &str, title: &str, body: &str) -> Result<Item> {
        let existing = || {
            self.find(&format!("/pulls?state=open&head={}:{branch}", self.owner), |pull| pull["head"]["ref"] == branch)
        };
        self.create("/pulls", &json!({"title": title, "head": branch, "base": base, "body": body}), existing)
    }

    pub fn add_labels(&self, pull: &Item, labels: &[String]) -> Result<()> {
        self.call(&Method::POST, &format!("/issues/{}/labels", pull.number), Some(&json!({"labels": labels}))).map(drop)
    }

    pub fn request_reviewers(&self, pull: &Item, reviewers: &[String]) -> Result<()> {
        self.call(
            &Method::POST,
            &format!("/pulls/{}/requested_reviewers", pull.number),
            Some(&json!({"reviewers": reviewers})),
        )
        .map(drop)
    }

    /// The standing issue is known by a hidden marker, so that people may retitle it.
    pub fn update_standing_issue(&self, text: &str) -> Result<Item> {
        let body = format!("{text}\n{ISSUE_MARKER}\n");
        let is_ours = |issue: &Value| {
            issue["pull_request"].is_null()
                && issue["body"].as_str().is_some_and(|body| body.trim_end().ends_with(ISSUE_MARKER))
        };
        let existing = || self.find("/issues?state=open", is_ours);
        match existing()? {
            Some(issue) => Item::from(&self.call(
                &Method::PATCH,
                &format!("/issues/{}", Item::from(&issue)?.number),
                Some(&json!({"body": body})),
            )?),
            None => self.create("/issues", &json!({"title": ISSUE_TITLE, "body": body}), existing),
        }
    }
}
