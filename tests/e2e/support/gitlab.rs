//! A stand-in for GitLab's REST API, for a project in a subgroup.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::http::{Request, Response, Server, unknown_field};

const TOKEN: &str = "stand-in-gitlab-token";
const PROJECT: &str = "example/qa/shop-tests";
/// Each with their role. Their ids count from 1, and the token is the first's.
const MEMBERS: [(&str, u32); 3] = [("project-bot", 30), ("ada", 30), ("reporter", 20)];

pub struct GitLab {
    server: Server,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    pub merge_requests: Vec<Value>,
    pub issues: Vec<Value>,
    /// Of the first issue, newest first.
    notes: Vec<Value>,
}

impl GitLab {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let server = Server::start({
            let state = state.clone();
            move |request| state.lock().unwrap().answer(request).unwrap_or_else(|rejection| rejection)
        });
        Self { server, state }
    }

    /// As GitLab CI names them, and the token that a team adds.
    pub fn env(&self) -> [(&'static str, String); 3] {
        let api = format!("{}/api/v4", self.server.url());
        [("CI_API_V4_URL", api), ("CI_PROJECT_PATH", PROJECT.to_owned()), ("GITLAB_TOKEN", TOKEN.to_owned())]
    }

    pub fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

fn user(name: &str) -> Value {
    json!({"id": MEMBERS.iter().position(|(known, _)| *known == name).unwrap() + 1, "username": name})
}

fn error(status: u16, message: &str) -> Response {
    Response::from_json(status, &json!({"message": message}))
}

/// Stricter than GitLab, which ignores an unknown field, and runs a line that starts with a slash.
fn check(body: &Value, required: &[&str], optional: &[&str]) -> Result<(), Response> {
    let missing = required.iter().copied().find(|field| !body[field].is_string());
    let acts = body["description"].as_str().is_some_and(|text| text.lines().any(|line| line.starts_with('/')));
    let bad = unknown_field(body, &[required, optional].concat()).or(missing).or(acts.then_some("description"));
    bad.map_or(Ok(()), |field| Err(error(400, &format!("{field} is invalid"))))
}

fn list(items: &[Value], request: &Request) -> Result<Response, Response> {
    let state = request.query("state").unwrap_or_else(|| "all".to_owned());
    if !["opened", "closed", "merged", "all"].contains(&state.as_str()) {
        return Err(error(400, "state does not have a valid value"));
    }
    let wanted = items.iter().rev().filter(|item| state == "all" || item["state"] == state);
    let wanted = wanted.filter(|item| request.query("target_branch").is_none_or(|name| item["target_branch"] == name));
    Ok(Response::from_json(200, &wanted.cloned().collect()))
}

fn add(items: &mut Vec<Value>, kind: &str, mut item: Value) -> Response {
    let iid = items.len() + 1;
    (item["id"], item["iid"], item["state"]) = (json!(900 + iid), json!(iid), json!("opened"));
    item["author"] = user(MEMBERS[0].0);
    item["web_url"] = json!(format!("https://gitlab.example/{PROJECT}/-/{kind}/{iid}"));
    Response::from_json(201, items.push_mut(item))
}

fn update(items: &mut [Value], iid: &str, body: &Value) -> Result<Response, Response> {
    check(body, &[], &["title", "description", "add_labels", "reviewer_ids"])?;
    let item = items.iter_mut().find(|item| iid.parse::<u64>().is_ok_and(|iid| item["iid"] == iid));
    let item = item.ok_or_else(|| error(404, "404 Not found"))?;
    item.as_object_mut().unwrap().extend(body.as_object().unwrap().clone());
    Ok(Response::from_json(200, item))
}

impl State {
    /// Ticks or clears the first box of the first issue, and writes the note that GitLab does.
    pub fn toggle_as(&mut self, name: &str) {
        let text = self.issues[0]["description"].as_str().unwrap().to_owned();
        let line = text.lines().find(|line| line.starts_with("- [")).unwrap();
        let (mark, state) = if line.starts_with("- [ ]") { ('x', "completed") } else { (' ', "incomplete") };
        self.issues[0]["description"] = json!(text.replace(line, &format!("- [{mark}]{}", &line[5..])));
        let body = format!("marked the checklist item **{}** as {state}", line[6..].replace('`', "\\`"));
        self.notes.insert(0, json!({"system": true, "body": body, "author": user(name)}));
    }

    fn answer(&mut self, request: &Request) -> Result<Response, Response> {
        if request.header("authorization") != Some(&format!("Bearer {TOKEN}")) {
            return Err(error(401, "401 Unauthorized"));
        }
        let (segments, body): (Vec<_>, _) = (request.url.path().split('/').skip(1).collect(), request.json());
        let path = match segments.as_slice() {
            ["api", "v4", "user"] => return Ok(Response::from_json(200, &user(MEMBERS[0].0))),
            ["api", "v4", "users"] => {
                let known = request.query("username").filter(|name| name == "qa-lead").map(|_| json!({"id": 42}));
                return Ok(Response::from_json(200, &known.into_iter().collect()));
            }
            ["api", "v4", "projects", id, path @ ..] if id.replace("%2F", "/").replace("%2D", "-") == PROJECT => path,
            _ => return Err(error(404, "404 Project Not Found")),
        };
        match (request.method.as_str(), path) {
            ("GET", ["merge_requests"]) => list(&self.merge_requests, request),
            ("POST", ["merge_requests"]) => {
                check(&body, &["title", "source_branch", "target_branch"], &["description"])?;
                if self
                    .merge_requests
                    .iter()
                    .any(|it| it["state"] == "opened" && it["source_branch"] == body["source_branch"])
                {
                    return Err(error(409, "Another open merge request already exists for this source branch"));
                }
                Ok(add(&mut self.merge_requests, "merge_requests", body))
            }
            ("PUT", ["merge_requests", iid]) => update(&mut self.merge_requests, iid, &body),
            ("GET", ["members", "all", id]) => {
                let member = MEMBERS.iter().zip(1..).find(|(_, own)| id.parse::<u32>() == Ok(*own));
                let ((_, level), _) = member.ok_or_else(|| error(404, "404 Not found"))?;
                Ok(Response::from_json(200, &json!({"access_level": level})))
            }
            ("GET", ["issues", "1", "notes"]) if request.query("sort").is_some_and(|it| it == "desc") => {
                Ok(Response::from_json(200, &json!(self.notes)))
            }
            ("GET", ["issues"]) => list(&self.issues, request),
            ("POST", ["issues"]) => {
                check(&body, &["title"], &["description"]).map(|()| add(&mut self.issues, "issues", body))
            }
            ("PUT", ["issues", iid]) => update(&mut self.issues, iid, &body),
            _ => Err(error(404, "404 Not Found")),
        }
    }
}
