use super::*;
use crate::base::secrets::Redactor;
use crate::rules::observation::observe;
use crate::web::recording::trace::sample;
use crate::web::recording::{Request, RequestKind};

const MISS: &str = "locator.click: Timeout 1500ms exceeded.\nCall log:\n  - waiting for ";

fn seen<T>(
    error: &str,
    red: Option<&Recording>,
    green: Option<&Recording>,
    real: &Shapes,
    read: impl Fn(&Scene) -> T,
) -> T {
    let green = green.map(|it| GreenRun::from_recording(it, &mut Redactor::default()));
    let (symptom, step) = observe(error, red);
    read(&Scene {
        error,
        test_name: "",
        symptom: &symptom,
        passed_on_retry: false,
        recording: red,
        step,
        green: green.as_ref(),
        contracts: real,
        mended: &[],
        redactor: &crate::base::secrets::Redactor::default(),
    })
}

fn kind(error: &str, red: Option<&Recording>, green: Option<&Recording>) -> FailureKind {
    seen(error, red, green, &Shapes::new(), |scene| scene.diagnose().kind)
}

#[test]
fn one_error_text_gets_the_diagnosis_that_its_recording_shows() {
    let traced = |locator: &str, red: &str, green: Option<&str>| {
        kind(&format!("{MISS}{locator}"), Some(&sample(red)), green.map(sample).as_ref())
    };
    assert_eq!(traced("getByTestId('add-to-cart')", "fail-01", Some("pass-01")), FailureKind::SelectorDrift);
    assert_eq!(traced("getByTestId('cancel-order')", "fail-10", Some("pass-10")), FailureKind::Regression);
    assert_eq!(traced("getByTestId('cancel-order')", "fail-10", None), FailureKind::Unknown);
    assert_eq!(kind(&format!("{MISS}getByTestId('add-to-cart')"), None, None), FailureKind::Unknown);
}

/// A test that calls one endpoint and has no page.
fn calling(status: i64, body: &str, is_mocked: bool) -> Recording {
    let mut request =
        Request { is_mocked, ..Request::new("http://shop.test/api/member".into(), status, RequestKind::Data, 1.0) };
    request.take_body(body.as_bytes());
    let page = Request::new("http://shop.test/".into(), 200, RequestKind::Document, 0.0);
    Recording { requests: vec![page, request], is_playwright: true, ..Recording::default() }
}

#[test]
fn a_changed_shape_is_blamed_only_for_a_failure_that_bears_its_marks() {
    let green = calling(200, r#"{"points": 120}"#, false);
    let received =
        |value: &str| format!("Error: expect(received).toBe(expected)\n\nExpected: 120\nReceived: {value}\n");
    let cases = [
        (200, r#"{"bonus": 120}"#, "undefined", FailureKind::ContractDrift),
        (200, r#"{"bonus": 90}"#, "90", FailureKind::Regression),
        (200, r#"{"points": "120"}"#, "\"120\"", FailureKind::ContractDrift),
        (200, r#"{"points": "90"}"#, "\"90\"", FailureKind::Regression),
        (200, r#"{"points": null}"#, "null", FailureKind::Regression),
        (200, r#"{"error": "no database"}"#, "undefined", FailureKind::Regression),
        (500, r#"{"bonus": 120}"#, "undefined", FailureKind::Regression),
        (404, "", "undefined", FailureKind::Regression),
        (429, "", "undefined", FailureKind::Environment),
    ];
    for (status, body, value, expected) in cases {
        assert_eq!(
            kind(&received(value), Some(&calling(status, body, false)), Some(&green)),
            expected,
            "{status} {body}"
        );
    }
    let (mocked, real) =
        (calling(200, r#"{"points": 120}"#, true), calling(200, r#"{"bonus": 7}"#, false).shapes(false));
    let evidence = seen(&received("undefined"), Some(&mocked), None, &real, |scene| scene.diagnose().evidence);
    assert_eq!(evidence, ["The mock of /api/member does not have the shape of the real answer:", "~ points → bonus"]);
    assert_eq!(kind(&received("undefined"), Some(&calling(500, "", true)), None), FailureKind::Unknown);
}

#[test]
fn an_open_request_is_timing_only_if_the_test_was_hasty_or_the_answer_came() {
    let error = format!("{MISS}getByTestId('cancel-order')");
    let with_open_request = |waited: f64, ended: f64| {
        let mut red = sample("fail-10");
        let (url, step) = (red.requests[0].url.clone(), red.steps.last_mut().unwrap());
        step.ended = step.started + waited;
        red.requests
            .push(Request { ended: step.started + ended, ..Request::new(url, -1, RequestKind::Data, step.started) });
        kind(&error, Some(&red), None)
    };
    assert_eq!(with_open_request(1500.0, f64::INFINITY), FailureKind::Timing);
    assert_eq!(with_open_request(30_000.0, 31_000.0), FailureKind::Timing);
    assert_eq!(with_open_request(30_000.0, f64::INFINITY), FailureKind::Unknown);
}

#[test]
fn an_outage_names_the_whole_host() {
    let request = Request::new("http://qa:secret@10.0.0.7:8080/api".into(), 503, RequestKind::Data, 0.0);
    let red = Recording { requests: vec![request], is_playwright: true, ..Recording::default() };
    let told = seen("Error: no", Some(&red), None, &Shapes::new(), |scene| scene.diagnose().evidence);
    assert_eq!(told, ["10.0.0.7:8080 was out of reach (503)."]);
}

#[test]
fn an_element_is_called_hidden_only_where_its_page_shows_it_to_be() {
    let told = |head: &str| {
        let page = crate::web::page::Page::from_html(&format!("{head}<button class=a>Pay</button>"));
        veto::still_there(&page, &crate::web::locator::Locator::parse("getByRole('button', { name: 'Pay' })"))
            .unwrap()
            .detail
    };
    assert!(told("<style>.a { display: none }</style>").starts_with("The element is on the page, but hidden"));
    assert!(told("<link rel=stylesheet href=a.css>").starts_with(veto::MAY_BE_HIDDEN));
    assert!(told("").contains("came late"));
}

#[test]
fn a_lost_field_explains_a_missing_element_and_a_moved_translation_does_not() {
    let told = |path: &str| {
        let [green, red] = [("pass-10", r#"{"orders": {"cancel": "Cancel"}}"#), ("fail-10", r#"{"orders": {}}"#)].map(
            |(name, body)| {
                let mut recording = sample(name);
                let mut request = Request::new(format!("http://shop.test{path}"), 200, RequestKind::Data, 0.0);
                request.take_body(body.as_bytes());
                recording.requests.push(request);
                recording
            },
        );
        kind(&format!("{MISS}getByTestId('cancel-order')"), Some(&red), Some(&green))
    };
    assert_eq!(
        ["/api/labels", "/locales/en/common.json"].map(told),
        [FailureKind::ContractDrift, FailureKind::Regression]
    );
}
