//! A stand-in for GitHub's REST API: its door (headers, token, limits) and its routes.

use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::github_repository::{Answer, Repository, error};
use super::http::{Exchange, Request, Response, Server};

pub use super::github_repository::{NAME, OWNER};

pub const TOKEN: &str = "stand-in-github-token";
/// Everyone else may only read.
pub const WRITER: &str = "ada";

#[derive(Clone, Copy)]
pub enum Fault {
    /// GitHub reports a rate limit with status 403 or 429.
    RateLimited { status: u16, retry_after_seconds: u32 },
    /// A 500, with nothing done.
    ServerError,
    /// A 500 after the request took effect, so that a blind retry makes a duplicate.
    ServerErrorAfterWrite,
    /// The answer of a plan without draft pull requests.
    NoDrafts,
    /// A 403 to a token without the right, or a 410 where issues are turned off.
    Refused(u16),
}

pub struct GitHub {
    server: Server,
    state: Arc<Mutex<State>>,
}

struct State {
    repository: Repository,
    /// Each waits for the next request with its method.
    faults: Vec<(String, Fault)>,
}

impl GitHub {
    /// Serves the repository `OWNER/NAME`, whose branches are those of the bare repository.
    pub fn start(bare_repository: &Path) -> Self {
        let state = Arc::new(Mutex::new(State { repository: Repository::new(bare_repository), faults: Vec::new() }));
        let server = Server::start({
            let state = state.clone();
            move |request| state.lock().unwrap().answer(request).unwrap_or_else(|rejection| rejection)
        });
        Self { server, state }
    }

    pub fn url(&self) -> &str {
        self.server.url()
    }

    /// The variables that point a client here, as GitHub Actions names them.
    pub fn env(&self) -> [(&'static str, String); 3] {
        [
            ("GITHUB_API_URL", self.url().to_owned()),
            ("GITHUB_REPOSITORY", format!("{OWNER}/{NAME}")),
            ("GITHUB_TOKEN", TOKEN.to_owned()),
        ]
    }

    /// A valid request to a path under the repository, for a test that plays another user.
    pub fn request(&self, method: &str, path: &str) -> Request {
        Request::new(method, &format!("{}/repos/{OWNER}/{NAME}{path}", self.url()))
            .with_header("authorization", &format!("Bearer {TOKEN}"))
            .with_header("user-agent", "locmend-tests")
    }

    /// Fails the next request that has this method, once.
    pub fn fail_next(&self, method: &str, fault: Fault) {
        self.state.lock().unwrap().faults.push((method.to_owned(), fault));
    }

    /// Sets fields of a pull request, as merging or closing it would.
    pub fn edit(&self, number: usize, fields: &Value) {
        let mut state = self.state.lock().unwrap();
        let item = state.repository.item(&number.to_string()).unwrap();
        item.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    }

    /// Changes an item's text as that person's browser would.
    pub fn rewrite_as(&self, login: &str, number: usize, change: impl Fn(&str) -> String) {
        let (repository, number) = (&mut self.state.lock().unwrap().repository, number.to_string());
        let body = &mut repository.item(&number).unwrap()["body"];
        *body = json!(change(body.as_str().unwrap()).replace("\r\n", "\n").replace('\n', "\r\n"));
        let text = body.clone();
        repository.note_edit(&number, login, &text);
    }

    /// Other people's, against `main`.
    pub fn add_closed_pulls(&self, count: usize) {
        let repository = &mut self.state.lock().unwrap().repository;
        for _ in 0..count {
            let pull = repository.add_item("pull", &json!({"title": "Other work"}));
            (pull["state"], pull["head"], pull["base"]) =
                (json!("closed"), json!({"ref": "other"}), json!({"ref": "main"}));
        }
    }

    /// Every pull request, oldest first, as the API shows it.
    pub fn pulls(&self) -> Vec<Value> {
        self.state.lock().unwrap().repository.pulls().cloned().collect()
    }

    /// Every issue that is not a pull request, oldest first.
    pub fn issues(&self) -> Vec<Value> {
        self.state.lock().unwrap().repository.issues().cloned().collect()
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    pub fn exchanges(&self) -> Vec<Exchange> {
        self.server.exchanges()
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> Answer {
        check_headers(request)?;
        let waiting = self.faults.iter().position(|(method, _)| *method == request.method);
        match waiting.map(|index| self.faults.remove(index).1) {
            None => self.route(request),
            Some(Fault::RateLimited { status, retry_after_seconds }) => {
                Err(error(status, "You have exceeded a secondary rate limit.")
                    .with_header("retry-after", &retry_after_seconds.to_string()))
            }
            Some(Fault::NoDrafts) => Err(error(422, "Draft pull requests are not supported in this repository.")),
            Some(Fault::Refused(status)) => Err(error(status, "Not permitted")),
            Some(Fault::ServerError) => Err(error(500, "Server Error")),
            Some(Fault::ServerErrorAfterWrite) => self.route(request).and(Err(error(500, "Server Error"))),
        }
    }

    fn route(&mut self, request: &Request) -> Answer {
        let segments: Vec<_> = request.url.path().split('/').skip(1).collect();
        match (request.method.as_str(), segments.as_slice()) {
            ("POST", ["graphql"]) => return Ok(self.repository.graphql(&request.json())),
            ("GET", ["user"]) => return Err(error(403, "Resource not accessible by integration")),
            _ => {}
        }
        let ["repos", OWNER, NAME, path @ ..] = segments.as_slice() else {
            return Err(error(404, "Not Found"));
        };
        let body = request.json();
        if request.method != "GET" && !body.is_object() {
            return Err(error(400, "Problems parsing JSON"));
        }
        let repository = &mut self.repository;
        match (request.method.as_str(), path) {
            ("GET", []) => Ok(Response::from_json(200, &json!({"id": 1, "permissions": {"pull": true, "push": true}}))),
            ("GET", ["collaborators", login, "permission"]) => {
                Ok(Response::from_json(200, &json!({"permission": if *login == WRITER { "write" } else { "read" }})))
            }
            ("GET", ["pulls"]) => Ok(repository.list_pulls(request)),
            ("POST", ["pulls"]) => repository.create_pull(&body),
            ("PATCH", ["pulls", number]) => repository.update_pull(number, &body),
            ("POST", ["pulls", number, "requested_reviewers"]) => repository.request_reviewers(number, &body),
            ("GET", ["issues"]) => Ok(repository.list_issues(request)),
            ("POST", ["issues"]) => repository.create_issue(&body),
            ("PATCH", ["issues", number]) => repository.update_issue(number, &body),
            ("POST", ["issues", number, "labels"]) => repository.add_labels(number, &body),
            ("POST", ["labels"]) => repository.create_label(&body),
            _ => Err(error(404, "Not Found")),
        }
    }
}

fn check_headers(request: &Request) -> Result<(), Response> {
    if request.header("user-agent").is_none_or(str::is_empty) {
        return Err(Response::from_text(
            403,
            "Request forbidden by administrative rules. Please make sure your request has a User-Agent header.",
        ));
    }
    if !matches!(request.header("x-github-api-version"), None | Some("2022-11-28" | "2026-03-10")) {
        return Err(error(400, "Unsupported 'X-GitHub-Api-Version' header"));
    }
    match request.header("authorization").map(|value| value.split_once(' ')) {
        Some(Some(("Bearer" | "token", TOKEN))) => Ok(()),
        Some(_) => Err(error(401, "Bad credentials")),
        None => Err(error(401, "Requires authentication")),
    }
}
