use super::*;
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use serde_json::json;

fn knowing(secret: &str) -> Redactor {
    let mut redactor = Redactor::default();
    redactor.learn([secret]);
    redactor
}

#[test]
fn labelled_shaped_and_typed_secrets_are_masked_without_being_known() {
    for line in [
        "GET /a?access_token=CANARY&b=1",
        "/callback#id_token=CANARY",
        "https://bot:p@CANARY@git.test/x",
        "Authorization: Bearer CANARYCANARYCANARY",
        "Call log:\n    - cookie: theme=dark; sid=CANARY",
        "  - x-api-key: CANARY",
        r#"{"refresh_token": "CANARYCANARYCANARY"}"#,
        r#"- textbox "Password" [ref=e4]: CANARY"#,
        r#"- fill("it's \"CANARY\"")"#,
        "Command: [4f, sendKeysToElement {id=f.1, value=[CANARY]}]",
        "Entering text 'CANARY' in Password field",
        "password=CANARY",
        "glpat-0123456789abcdef.01.CANARY",
        "ghs_0123456789CANARY",
        "https://hooks.slack.com/services/T0/B0/CANARY",
        "eyJhbGciOiJIUzI1NiJ9.eyJCANARY…",
        "-----BEGIN PRIVATE KEY-----\nMIIE\nCANARY\n-----END",
    ] {
        assert!(!Redactor::default().redact_log(line).contains("CANARY"), "{line}");
    }
}

#[test]
fn a_plain_or_short_secret_is_masked_as_a_whole_token() {
    let mut redactor = knowing("sunshine");
    redactor.learn(["7391", "ab", "1", "true"]);
    for (text, left) in [
        ("ada with sunshine, PIN 7391.", "ada with #, PIN #."),
        ("7391", "#"),
        ("ab", "#"),
        (
            r#"/in/sunshine?a=x%20sunshine&b=pin-7391 "a\nsunshine" 密码sunshine"#,
            r#"/in/#?a=x%20#&b=pin-# "a\n#" 密码#"#,
        ),
        ("<p>it is sunshi…", "<p>it is #…"),
        ("sunshines sunshine-menu 173915 tab 1 true", "sunshines sunshine-menu 173915 tab 1 true"),
    ] {
        assert_eq!(redactor.redact(text).replace(MASK, "#"), left);
    }
}

#[test]
fn a_password_that_is_one_of_the_applications_words_is_masked_only_in_prose() {
    let mut redactor = knowing("admin");
    redactor.learn(["password"]);
    redactor.learn_vocabulary(["/admin/users"]);
    let harmless = "waiting for locator('#password').getByTestId('token-list') at /admin/?next=/cart";
    assert_eq!(redactor.redact_log(harmless), harmless);
    assert_eq!(redactor.redact("Forgot your password?"), "Forgot your password?");
    assert_eq!(redactor.redact_log("Signed in with admin."), "Signed in with [redacted].");
}

#[test]
fn personal_data_is_masked_by_its_shape_and_other_numbers_are_not() {
    for personal in [
        "ada.love+shop@mail.example.org",
        "jörg%40müller.de",
        "ada@exam…",
        "4111 1111 1111 1111",
        "5500-0000-0000-0004",
        "378282246310005",
        "GB82 WEST 1234 5698 7654 32",
        "DE89370400440532013000",
        "078-05-1120",
        "QQ 12 34 56 C",
        "12345678Z",
        "529.982.247-25",
        "1 84 12 76 451 089 46",
        "11010519491231002X",
    ] {
        assert_eq!(mask_personal(&format!("<b>{personal}</b>")), "<b>[redacted]</b>");
    }
    assert_eq!(
        mask_personal("Account no. 31926819, sort code 60-16-13"),
        "Account no. [redacted], sort code [redacted]"
    );
    let harmless = "2026-04-02 03:15 http://192.168.100.200:8080/?_=1798175561203 $1,234,567.89 0.30000000000000004 \
                    playwright@1.66.1 logo@2x.png 1 2 3 4 5 6 7 8 9 order 1042 a.ts:120:17 f35cacc1234567890 \
                    12345678-1234-4123-8123-123456789012 Timeout 30000ms ERR_CONNECTION_REFUSED";
    assert_eq!(mask_personal(harmless), harmless);
}

#[test]
fn a_known_secret_is_masked_when_cut_short_coloured_or_overlapping_another() {
    let mut redactor = knowing("hunter2 & CANARY");
    redactor.learn(["CANARY-and-more"]);
    assert_eq!(redactor.redact("<p>hunter2 & CAN…"), "<p>[redacted]…");
    assert_eq!(redactor.redact("?q=hunter2+%26+CA%4…"), "?q=[redacted]%4…");
    assert_eq!(redactor.redact_log("a hunter2\x1b[7m & \x1b[27mCANARY"), "a [redacted]");
    assert_eq!(redactor.redact("(hunter2 & CANARY-and-more)"), "([redacted])");
    assert_eq!(redactor.redact("a hunter"), "a hunter");
}

#[test]
fn passwords_in_source_are_masked_and_locators_are_not() {
    for source in [
        "const password = 'CANARY';",
        "const PASSWORD: string = \"#CANARY!9\";",
        "const user = { name: 'jo', 'api-key': `CANARY` };",
        "const pw = process.env.PASSWORD ?? 'CANARY';",
        "await login.signIn(\n  'shopper',\n  'CANARY',\n);",
        "loginPage.enterPassword(\"it's CANARY\");",
        "await page.getByLabel('Password', { exact: true })\n  .fill('CANARY');",
        "page.fill(\"#pwd\", \"CANARY\");",
        "driver.findElement(By.id(\"pass\")).sendKeys(\"CANARY\");",
        "cy.get('[type=password]').type('CANARY', { log: false })",
        "// the user's own\nadmin.password=CANARY\r\n",
    ] {
        assert!(!Redactor::default().redact_source(source).contains("CANARY"), "{source}");
    }
    let harmless = "test('logs in with a password', async () => {\n  const PASSWORD = '#password';\n  \
                    this.password = page.getByLabel('Password');\n  await page.fill('#user', 'jo');\n  \
                    await expect(login.status).toHaveText('Wrong password');\n});";
    assert_eq!(Redactor::default().redact_source(harmless), harmless);
}

#[test]
fn requests_and_options_give_up_their_secrets() {
    let mut found = values_in(&json!({
        "httpCredentials": {"username": "jo", "password": "own-key"},
        "headers": [
            {"name": "Authorization", "value": "Basic am86aW5zaWRl"},
            {"name": "X-Api-Key", "value": "header"},
            {"name": ":authority", "value": "shop.test"},
        ],
        "cookies": [
            {"name": "sid", "value": "short"},
            {"name": "_x", "value": "long-enough-cookie"},
            {"name": "back", "value": "https://shop.test/cart"},
        ],
        "jsonData": r#"{"user": "jo", "password": "posted"}"#,
    }));
    found.sort();
    assert_eq!(
        found.join(" "),
        "Basic am86aW5zaWRl am86aW5zaWRl header inside long-enough-cookie own-key posted short"
    );
}

#[test]
fn variables_are_secret_by_their_name_or_by_a_password_in_their_address() {
    let secret = names::secret_of_variable;
    assert_eq!(secret("DATABASE_URL", "postgres://app:s3@cret@db/shop"), Some("s3@cret"));
    for name in ["DB_PASS", "GITLAB_TOKEN", "STRIPE_KEY", "BASIC_AUTH", "SESSION_COOKIE"] {
        assert!(secret(name, "0123456789abcdef").is_some(), "{name}");
    }
    for name in ["PWD", "PATH", "GIT_AUTHOR_NAME", "LOCMEND_PASS_ENV", "BASE_URL"] {
        assert_eq!(secret(name, "http://shop.test:80/@jo"), None, "{name}");
    }
}

proptest! {
    #![proptest_config(crate::base::seeded::seeded(300))]

    #[test]
    fn a_known_secret_is_masked_in_every_spelling(middle in "[ -~é€]{0,12}", user in "[a-z]{0,5}") {
        let secret = format!("Zq7{middle}Xy9");
        let redactor = knowing(&secret);
        let in_address = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
        let in_json = |text: &str| json!(text).to_string();
        for spelling in [
            in_address(&secret),
            in_address(&secret).replace("%20", "+"),
            in_address(&in_address(&secret)),
            in_json(&secret),
            in_json(&in_json(&secret)).replace('é', "\\u00e9"),
            secret.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\'', "&#39;"),
            secret.replace('\\', r"\\").replace('\'', r"\'").replace('\n', r"\n").replace('\t', r"\t"),
            crate::base::text::squash(&secret),
        ] {
            let redacted = redactor.redact(&format!("a {spelling} b"));
            prop_assert!(!redacted.contains("Zq7") && !redacted.contains("Xy9"), "{redacted}");
        }
        let login = format!("{user}:{secret}!");
        for spelling in [BASE64_STANDARD.encode(&login), BASE64_URL_SAFE.encode(&login)] {
            prop_assert!(secret.len() < 7 || redactor.redact(&in_address(&spelling)).contains(MASK), "{spelling}");
        }
    }
}
