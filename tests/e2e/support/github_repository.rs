//! The pull requests, issues and labels of the GitHub stand-in, and the rules that they obey.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::http::{Request, Response, unknown_field};
use super::process::{isolated, stdout_of};

pub const OWNER: &str = "example";
pub const NAME: &str = "shop-tests";

const AUTHOR: &str = "github-actions[bot]";
const VISIBLE_TEAM: &str = "qa";
const DOCUMENTATION: &str = "https://docs.github.com/rest";

pub type Answer = Result<Response, Response>;

pub struct Repository {
    git_dir: PathBuf,
    /// Issues and pull requests share one sequence of numbers, from 1.
    items: Vec<Value>,
    labels: BTreeSet<String>,
    /// By node id: every text that an item has had, with its editor, oldest first.
    edits: HashMap<String, Vec<Value>>,
}

impl Repository {
    pub fn new(git_dir: &Path) -> Self {
        Self { git_dir: git_dir.to_owned(), items: Vec::new(), labels: BTreeSet::new(), edits: HashMap::new() }
    }

    pub fn pulls(&self) -> impl DoubleEndedIterator<Item = &Value> {
        self.items.iter().filter(|item| is_pull(item))
    }

    pub fn issues(&self) -> impl Iterator<Item = &Value> {
        self.items.iter().filter(|item| !is_pull(item))
    }

    pub fn list_pulls(&self, request: &Request) -> Response {
        // Without the owner in front, the real filter is silently ignored too.
        let head = request.query("head").filter(|head| head.contains(':'));
        let base = request.query("base");
        let pulls = self.pulls().filter(|pull| {
            head.as_ref().is_none_or(|head| pull["head"]["label"] == *head)
                && base.as_ref().is_none_or(|base| pull["base"]["ref"] == *base)
        });
        page_of(pulls, request)
    }

    pub fn create_pull(&mut self, body: &Value) -> Answer {
        check_fields(body, &["title", "head", "base"], &["body", "draft", "maintainer_can_modify"])?;
        let (head, base) = (self.branch(body, "head")?, self.branch(body, "base")?);
        let is_duplicate =
            |pull: &Value| pull["state"] == "open" && pull["head"]["ref"] == head && pull["base"]["ref"] == base;
        if self.pulls().any(is_duplicate) {
            return Err(refused(&format!("A pull request already exists for {OWNER}:{head}.")));
        }
        if self.git(&["rev-list", &format!("refs/heads/{base}..refs/heads/{head}")]).is_empty() {
            return Err(refused(&format!("No commits between {base} and {head}")));
        }
        let pull = self.add_item("pull", body);
        pull["head"] = json!({"ref": head, "label": format!("{OWNER}:{head}"), "repo": {"id": 1}});
        pull["base"] = json!({"ref": base, "repo": {"id": 1}});
        pull["draft"] = json!(body["draft"] == true);
        pull["requested_reviewers"] = json!([]);
        pull["requested_teams"] = json!([]);
        Ok(Response::from_json(201, pull))
    }

    pub fn update_pull(&mut self, number: &str, body: &Value) -> Answer {
        check_fields(body, &[], &["title", "body", "state", "base"])?;
        let base = body.get("base").map(|_| self.branch(body, "base")).transpose()?;
        self.note_edit(number, AUTHOR, &body["body"]);
        let pull = self.pull(number)?;
        copy_text_and_state(body, pull);
        if let Some(base) = base {
            pull["base"] = json!({"ref": base});
        }
        Ok(Response::from_json(200, pull))
    }

    pub fn request_reviewers(&mut self, number: &str, body: &Value) -> Answer {
        check_fields(body, &[], &["reviewers", "team_reviewers"])?;
        if strings(&body["reviewers"]).any(|login| login == AUTHOR) {
            return Err(error(422, "Review cannot be requested from pull request author."));
        }
        // A workflow's token cannot read the organisation's teams, and the whole request is refused.
        if strings(&body["team_reviewers"]).any(|team| team != VISIBLE_TEAM) {
            return Err(error(422, "Could not resolve to a node with the global id of 'T_kwDOA'."));
        }
        let pull = self.pull(number)?;
        add_named(&mut pull["requested_reviewers"], "login", &body["reviewers"]);
        add_named(&mut pull["requested_teams"], "slug", &body["team_reviewers"]);
        Ok(Response::from_json(201, pull))
    }

    pub fn list_issues(&self, request: &Request) -> Response {
        let labels = request.query("labels").unwrap_or_default();
        let creator = request.query("creator");
        let issues: Vec<_> = self
            .items
            .iter()
            .filter(|item| labels.split_terminator(',').all(|name| has_label(item, name)))
            .filter(|item| creator.as_ref().is_none_or(|login| item["user"]["login"] == *login))
            .map(as_issue)
            .collect();
        page_of(issues.iter(), request)
    }

    pub fn create_issue(&mut self, body: &Value) -> Answer {
        check_fields(body, &["title"], &["body", "labels"])?;
        self.learn_labels(body);
        let issue = self.add_item("issues", body);
        add_named(&mut issue["labels"], "name", &body["labels"]);
        Ok(Response::from_json(201, issue))
    }

    pub fn update_issue(&mut self, number: &str, body: &Value) -> Answer {
        check_fields(body, &[], &["title", "body", "state", "state_reason", "labels"])?;
        self.learn_labels(body);
        self.note_edit(number, AUTHOR, &body["body"]);
        let issue = self.item(number)?;
        copy_text_and_state(body, issue);
        if let Some(labels) = body.get("labels") {
            issue["labels"] = json!([]);
            add_named(&mut issue["labels"], "name", labels);
        }
        Ok(Response::from_json(200, &as_issue(issue)))
    }

    pub fn add_labels(&mut self, number: &str, body: &Value) -> Answer {
        check_fields(body, &["labels"], &[])?;
        self.learn_labels(body);
        let labels = &mut self.item(number)?["labels"];
        add_named(labels, "name", &body["labels"]);
        Ok(Response::from_json(200, labels))
    }

    pub fn create_label(&mut self, body: &Value) -> Answer {
        check_fields(body, &["name"], &["color", "description"])?;
        if !self.labels.insert(body["name"].as_str().unwrap().to_owned()) {
            return Err(invalid("name", "already_exists"));
        }
        Ok(Response::from_json(201, body))
    }

    pub fn note_edit(&mut self, number: &str, login: &str, text: &Value) {
        let (name, kind) = login.strip_suffix("[bot]").map_or((login, "User"), |name| (name, "Bot"));
        let edit = json!({"diff": text, "editor": {"login": name, "__typename": kind}});
        self.edits.entry(format!("node{number}")).or_default().extend(text.is_string().then_some(edit));
    }

    /// It knows two requests, and answers any other as GitHub does a bad one.
    pub fn graphql(&mut self, body: &Value) -> Response {
        let [query, id] = [&body["query"], &body["variables"]["id"]].map(|it| it.as_str().unwrap_or_default());
        let data = match self.items.iter_mut().find(|item| item["node_id"] == id) {
            Some(_)
                if query.contains("userContentEdits(first: 100) { nodes { diff editor { login __typename } } }") =>
            {
                // An item that was never edited has no history.
                let edits: Vec<_> = self.edits[id].iter().rev().filter(|_| self.edits[id].len() > 1).collect();
                json!({"node": {"userContentEdits": {"nodes": edits}}})
            }
            Some(pull) if is_pull(pull) && query.contains("convertPullRequestToDraft(input: {pullRequestId: $id})") => {
                pull["draft"] = json!(true);
                json!({"convertPullRequestToDraft": {"clientMutationId": null}})
            }
            _ => return Response::from_json(200, &json!({"errors": [{"message": "Could not resolve the request"}]})),
        };
        Response::from_json(200, &json!({"data": data}))
    }

    /// Using a label creates it.
    fn learn_labels(&mut self, body: &Value) {
        self.labels.extend(strings(&body["labels"]).map(str::to_owned));
    }

    pub fn add_item(&mut self, kind: &str, body: &Value) -> &mut Value {
        let number = self.items.len() + 1;
        self.note_edit(&number.to_string(), AUTHOR, &body["body"]);
        self.items.push_mut(json!({
            "node_id": format!("node{number}"),
            "created_at": jiff::Timestamp::now(),
            "id": 1000 + number,
            "number": number,
            "html_url": format!("https://github.example/{OWNER}/{NAME}/{kind}/{number}"),
            "state": "open",
            "title": body["title"],
            "body": body["body"],
            "user": {"login": AUTHOR},
            "labels": [],
        }))
    }

    pub fn item(&mut self, number: &str) -> Result<&mut Value, Response> {
        let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        index.and_then(|index| self.items.get_mut(index)).ok_or_else(|| error(404, "Not Found"))
    }

    fn pull(&mut self, number: &str) -> Result<&mut Value, Response> {
        self.item(number).ok().filter(|item| is_pull(item)).ok_or_else(|| error(404, "Not Found"))
    }

    /// The branch that a field names, if it has been pushed.
    fn branch<'a>(&self, body: &'a Value, field: &str) -> Result<&'a str, Response> {
        let name = body[field].as_str().unwrap_or_default();
        let name = name.strip_prefix(&format!("{OWNER}:")).unwrap_or(name);
        let branches = self.git(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]);
        if branches.lines().any(|branch| branch == name) { Ok(name) } else { Err(invalid(field, "invalid")) }
    }

    fn git(&self, arguments: &[&str]) -> String {
        stdout_of(isolated("git").arg("--git-dir").arg(&self.git_dir).args(arguments))
    }
}

pub fn error(status: u16, message: &str) -> Response {
    Response::from_json(status, &json!({"message": message, "documentation_url": DOCUMENTATION}))
}

fn invalid(field: &str, code: &str) -> Response {
    validation_failed(&json!({"field": field, "code": code}))
}

fn refused(message: &str) -> Response {
    validation_failed(&json!({"resource": "PullRequest", "code": "custom", "message": message}))
}

fn validation_failed(cause: &Value) -> Response {
    let body = json!({"message": "Validation Failed", "errors": [cause], "documentation_url": DOCUMENTATION});
    Response::from_json(422, &body)
}

/// Stricter than GitHub, which ignores an unknown field and so hides a misspelt one.
fn check_fields(body: &Value, required: &[&str], optional: &[&str]) -> Result<(), Response> {
    if let Some(field) = unknown_field(body, &[required, optional].concat()) {
        return Err(invalid(field, "unprocessable"));
    }
    if let Some(field) = required.iter().find(|field| body.get(field).is_none()) {
        return Err(invalid(field, "missing_field"));
    }
    let bad = body.as_object().into_iter().flatten().find(|(field, value)| !is_valid(field, value));
    bad.map_or(Ok(()), |(field, _)| Err(invalid(field, "invalid")))
}

fn is_valid(field: &str, value: &Value) -> bool {
    let has_length = |least, most| value.as_str().is_some_and(|text| (least..=most).contains(&text.chars().count()));
    match field {
        "title" => has_length(1, 256),
        "body" => value.is_null() || has_length(0, 65_536),
        "name" => has_length(1, 50),
        "description" => has_length(0, 100),
        "color" => has_length(6, 6) && value.as_str().is_some_and(|hex| u32::from_str_radix(hex, 16).is_ok()),
        "state" => value == "open" || value == "closed",
        "draft" | "maintainer_can_modify" => value.is_boolean(),
        "labels" | "reviewers" | "team_reviewers" => {
            value.as_array().is_some_and(|names| names.iter().all(Value::is_string))
        }
        _ => value.is_string(),
    }
}

/// The requested page of the items in the requested state, newest first.
fn page_of<'a>(items: impl DoubleEndedIterator<Item = &'a Value>, request: &Request) -> Response {
    let number = |name| request.query(name)?.parse::<usize>().ok().filter(|number| *number > 0);
    let (page, size) = (number("page").unwrap_or(1), number("per_page").unwrap_or(30).min(100));
    let state = request.query("state").unwrap_or_else(|| "open".to_owned());
    let mut rest = items.rev().filter(|item| state == "all" || item["state"] == state).skip((page - 1) * size);
    let response = Response::from_json(200, &rest.by_ref().take(size).cloned().collect());
    if rest.next().is_none() {
        return response;
    }
    let mut next = request.url.clone();
    next.query_pairs_mut()
        .clear()
        .extend_pairs(request.url.query_pairs().filter(|(name, _)| name != "page"))
        .append_pair("page", &(page + 1).to_string());
    response.with_header("link", &format!("<{next}>; rel=\"next\""))
}

fn is_pull(item: &Value) -> bool {
    item.get("head").is_some()
}

/// The issue routes show pull requests too, marked only by a `pull_request` key.
fn as_issue(item: &Value) -> Value {
    let mut issue = item.clone();
    if is_pull(item) {
        let pull_fields = ["head", "base", "requested_reviewers", "requested_teams"];
        issue.as_object_mut().unwrap().retain(|field, _| !pull_fields.contains(&field.as_str()));
        issue["pull_request"] = json!({"html_url": item["html_url"]});
    }
    issue
}

fn has_label(item: &Value, name: &str) -> bool {
    item["labels"].as_array().into_iter().flatten().any(|label| label["name"] == name)
}

fn copy_text_and_state(body: &Value, item: &mut Value) {
    for field in ["title", "body", "state", "state_reason"] {
        if let Some(value) = body.get(field) {
            item[field] = value.clone();
        }
    }
}

fn add_named(list: &mut Value, key: &str, names: &Value) {
    let list = list.as_array_mut().unwrap();
    for entry in strings(names).map(|name| json!({key: name})) {
        if !list.contains(&entry) {
            list.push(entry);
        }
    }
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}
