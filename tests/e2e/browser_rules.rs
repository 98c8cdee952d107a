//! Our rules for roles, names, texts and styles against real Playwright in Chromium, on saved HTML and on traces.

use std::io::Read;

use serde_json::{Value, json};

use crate::support::http::{Response, Server};
use crate::support::process::stdout_of;
use crate::support::project::{Example, Project};

/// `unknown` lists the kinds of saved page that cannot tell, and `needs` names the only one that holds the case.
const CASES: &str = include_str!("../fixtures/pages/match-counts.jsonl");
const SITE_CSS: &str = r#"@import "parts/more.css"; .row { display: flex } .icon::before { content: "\f0c7" }"#;

fn serve(cases: Vec<Value>) -> Server {
    Server::start(move |request| {
        let (kind, body) = match &request.url.path()[1..] {
            "site.css" => ("css", SITE_CSS.to_owned()),
            "parts/more.css" => ("css", ".gone { display: none }".to_owned()),
            number => ("html", number.parse().map_or_else(|_| String::new(), |number: usize| page_of(&cases[number]))),
        };
        Response::from_text(200, &body).with_header("content-type", &format!("text/{kind}; charset=utf-8"))
    })
}

fn page_of(case: &Value) -> String {
    format!("<!doctype html>{}", case["html"].as_str().unwrap())
}

/// Null if it cannot tell. `relocate` wants one element, and says how many there are instead.
fn count_in_html(project: &Project, case: &Value) -> Value {
    project.write("page.html", page_of(case));
    let mut relocate = project.locmend(&["relocate", "--old", "page.html", "--new", "page.html", "--locator"]);
    let output = relocate.arg(case["locator"].as_str().unwrap()).output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    match error.split_once("` matches ").and_then(|(_, rest)| rest.split(' ').next()) {
        Some("nothing") => json!(0),
        Some(number) => number.parse().unwrap(),
        None if error.contains("it needs a browser") => Value::Null,
        None if output.status.success() => json!(1),
        None => panic!("{error}"),
    }
}

/// A count leaves no marks in a trace, so its baseline holds what our rules match.
fn hits_in_baselines(project: &Project) -> Vec<Value> {
    let database = rusqlite::Connection::open(project.root().join(".locmend/locmend.db")).unwrap();
    let query = "SELECT run FROM green_runs WHERE test LIKE '%counts'";
    let (packed, mut run): (Vec<u8>, _) = (database.query_row(query, [], |row| row.get(0)).unwrap(), String::new());
    flate2::read::GzDecoder::new(&packed[..]).read_to_string(&mut run).unwrap();
    serde_json::from_str::<Value>(&run).unwrap()["hits"].as_array().unwrap().clone()
}

#[test]
fn saved_pages_match_what_playwright_matches_or_cannot_tell() {
    let cases: Vec<Value> = CASES.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let site = serve(cases.clone());
    let project = Project::new(Example::Playwright, site.url());
    project.git(&["rm", "-rq", "tests"]);
    project.write("tests/rules.spec.cjs", include_str!("browser_rules.spec.cjs"));
    project.write("cases.jsonl", CASES);
    project.write("look.js", include_str!("../../probes/browser/look.js"));
    project.write("watch.js", include_str!("../../probes/browser/watch.js"));
    stdout_of(&mut project.locmend(&["triage", project.run_suite(&[]).to_str().unwrap(), "--build", "1"]));

    let (counts, hits): (Value, _) = (project.read("counts.json").parse().unwrap(), hits_in_baselines(&project));
    let mut disagreements = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        let mut compare = |source: &str, ours: Value, wanted: &Value| {
            disagreements
                .extend((ours != *wanted).then(|| format!("{} in {source}: {ours}, not {wanted}", case["name"])));
        };
        let is_unknown = |source: &str| case["unknown"].as_array().is_some_and(|all| all.contains(&json!(source)));
        compare("the list of cases", case["matches"].clone(), &counts[number]);
        if case["needs"] != "trace" {
            let wanted = if is_unknown("html") { &Value::Null } else { &counts[number] };
            compare("HTML", count_in_html(&project, case), wanted);
        }
        if !is_unknown("trace") {
            let hit = hits.iter().find(|hit| hit["locator"].as_str().unwrap().contains(&format!("case {number}.")));
            compare("the trace", json!(hit.map_or(0, |hit| hit["targets"].as_array().unwrap().len())), &counts[number]);
        }
    }
    assert_eq!(disagreements, [""; 0]);

    let look: Value = project.read("look.json").parse().unwrap();
    let drawn = |tag: &str| &look["nodes"].as_array().unwrap().iter().find(|node| node[1] == tag).unwrap()[3];
    assert_eq!(*drawn("a"), json!({"display": "flex", "before": ["\"*\"", "block"], "text": "CART"}));
    assert_eq!(*drawn("b"), json!({"display": "inline", "visible": true, "flat": true}));
    assert_eq!(*drawn("input"), json!({"display": "inline-block", "value": "typed"}));
}
