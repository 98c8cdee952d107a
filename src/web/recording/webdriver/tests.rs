use super::*;
use serde_json::json;

/// `<ul><li><b></b></li><li><b></b></li></ul>`, whose second item a style hides.
fn look(url: &str, targets: &[usize]) -> String {
    let nodes = json!([
        [0, "ul", [], {}],
        [1, "li", [], {}],
        [2, "b", [], {}],
        [1, "li", [], {"display": "none"}],
        [4, "b", [], {}]
    ]);
    let description = json!({"time": 5, "url": url, "isTop": true, "page": url, "nodes": nodes, "targets": targets,
        "loads": [[4, "fetch", "http://shop/api/7", 500]], "errors": [], "cookies": "theme=dark; sid=0123456789abcdef"});
    json!({"value": {"description": description.to_string()}}).to_string()
}

fn lookup(name: &str, on: &str, selector: &str, ids: &[&str], looks: &[String]) -> Command {
    let found: Value = ids.iter().map(|id| json!({"element-6066-11e4-a52e-4f735466cecf": id})).collect();
    Command {
        name: name.to_owned(),
        on: on.to_owned(),
        request: json!({"using": "css selector", "value": selector}).to_string(),
        response: json!({"value": found}).to_string(),
        looks: looks.to_vec(),
        caller: Vec::new(),
    }
}

fn action(name: &str, on: &str, request: &Value) -> Command {
    Command { name: name.to_owned(), on: on.to_owned(), request: request.to_string(), ..Command::default() }
}

fn recorded(commands: impl IntoIterator<Item = Command>) -> Recording {
    let mut reader = Reader::default();
    for command in commands {
        reader.add(command);
    }
    reader.recording
}

#[test]
fn a_wait_is_one_step_and_a_child_lookup_is_a_chain() {
    let recording = recorded([
        lookup("elements", "", "li", &[], &[look("/", &[])]),
        lookup("elements", "", "li", &["one", "two"], &[look("/", &[2, 4])]),
        lookup("elements", "", "li", &["one", "two"], &[]),
        lookup("element", "two", "b", &["bold"], &[look("/", &[5])]),
        action("click", "bold", &json!({})),
        lookup("element", "", r"#pay\-now", &[], &[look("/", &[])]),
    ]);
    let steps: Vec<_> =
        recording.steps.iter().map(|it| (it.locator.to_string(), it.action.name(), it.outcome)).collect();
    assert_eq!(
        steps,
        [
            ("li".to_owned(), "querySelectorAll", StepStatus::Passed),
            ("locator('li').nth(1).locator('b')".to_owned(), "click", StepStatus::Passed),
            ("By.id: pay-now".to_owned(), "", StepStatus::Missed),
        ]
    );
    assert!(recording.steps[1].hits()[0].is_hidden() && !recording.steps[0].hits()[0].is_hidden());
    assert!(recording.miss_of(&Locator::parse("#pay-now")).is_some());
}

#[test]
fn a_look_tells_of_redirects_server_errors_and_sessions() {
    let recording = recorded([
        action("url", "", &json!({"url": "http://shop/account"})),
        lookup("element", "", "#log-out", &[], &[look("http://shop/login", &[])]),
    ]);
    assert_eq!(recording.requests[0].redirect.as_deref(), Some("http://shop/login"));
    assert_eq!(recording.faults().map(|fault| fault.key).collect::<Vec<_>>(), ["/api/:id answered 500"]);
    assert_eq!(Vec::from_iter(&recording.secrets), ["0123456789abcdef"]);
}

#[test]
fn a_look_that_is_no_tree_gives_no_page() {
    for answer in [look("/", &[99]), look("/", &[]).replace("[4,\\\"b", "[2,\\\"b"), "<html>502".to_owned()] {
        assert!(recorded([lookup("element", "", "b", &[], &[answer])]).steps[0].sight().is_none());
    }
}

#[test]
fn names_and_visibility_follow_what_the_browser_computed() {
    let nodes = json!([
        [0, "a", [["href", "/"]], {"display": "flex", "before": ["\"*\"", "block"], "text": "CART\n3"}],
        [1, "b", [], {"display": "block"}],
        [2, "Cart"],
        [1, "b", [], {"display": "block"}],
        [4, "3"],
        [0, "p", [], {"display": "block", "visible": false}],
        [6, "button", [], {"display": "inline-block", "visible": true, "flat": true}],
    ]);
    let description = json!({"time": 5, "url": "/", "isTop": true, "page": "a", "nodes": nodes, "targets": [],
        "loads": [], "errors": [], "cookies": ""});
    let answer = json!({"value": {"description": description.to_string()}}).to_string();
    let page = Look::parse(&answer).unwrap().take_page().unwrap();
    for (locator, count) in [
        ("getByRole('link', { name: '* Cart 3', exact: true })", 1),
        ("By.linkText: CART 3", 1),
        ("By.partialLinkText: Cart", 0),
        ("getByRole('button')", 1),
        ("button:visible", 0),
    ] {
        assert_eq!(page.find(&Locator::parse(locator).links).unwrap().len(), count, "{locator}");
    }
}
