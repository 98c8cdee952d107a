//! The one way to keep secrets out of prompts, pull requests, messages, logs and stores.

use crate::text::regex;
use std::cmp::Reverse;

const MASK: &str = "[redacted]";

/// Variables that locmend itself signs in with. The tests that it starts do not inherit them.
pub fn is_our_credential(name: &str) -> bool {
    regex!("^(?:ANTHROPIC_|CLAUDE|OPENAI_|SLACK_|(?:GITHUB|GH|GITEA)_TOKEN$)").is_match(name)
}

pub fn is_secret_name(name: &str) -> bool {
    regex!(r"(?i)passw|passphrase|pwd\b|_pass\b|secret|token|api.?key|private.?key|access.?key|credential|webhook")
        .is_match(name)
}

#[derive(Debug, Clone, Default)]
pub struct Redactor {
    /// Longest first, so that no secret is left half masked.
    values: Vec<String>,
}

impl Redactor {
    pub fn from_environment() -> Self {
        let variables =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let mut redactor = Self::default();
        redactor.learn(
            variables
                .filter(|(name, _)| is_secret_name(name) && !matches!(name.as_str(), "PWD" | "OLDPWD"))
                .map(|(_, value)| value),
        );
        redactor
    }

    /// Plain short words such as "admin" are not learnt: masking them would wreck pages and hide nothing.
    pub fn learn(&mut self, values: impl IntoIterator<Item = impl AsRef<str>>) {
        for value in values {
            let value = value.as_ref().trim();
            let is_plain_word = value.len() <= 8 && value.chars().all(char::is_alphabetic);
            if value.len() >= 5 && !is_plain_word && !self.values.iter().any(|known| known == value) {
                self.values.push(value.to_owned());
            }
        }
        self.values.sort_by_key(|value| Reverse(value.len()));
    }

    pub fn redact(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for value in &self.values {
            if text.contains(value.as_str()) {
                text = text.replace(value.as_str(), MASK);
            }
        }
        let labelled = regex!(
            r#"(?i)((?:bearer|basic) +)[\w.~+/=-]{16,}|([?&;](?:\w*token|\w*secret|\w*password|api_?key|j?session_?id|sig(?:nature)?)=)[^&\s"'#]+|(://[^/\s:@]+:)[^/\s@]+(@)|(textbox "[^"\n]*pass[^"\n]*"[^:\n]*: ).+"#
        );
        let shaped =
            regex!(r"\b(?:sk-ant-|gh[pousr]_|github_pat_|xox[abp]-)[\w-]{12,}|\beyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+");
        let text = labelled.replace_all(&text, format!("$1$2$3$5{MASK}$4"));
        shaped.replace_all(&text, MASK).into_owned()
    }

    /// For source code, where a password may stand as a literal that the failing test never typed.
    pub fn redact_source(&self, source: &str) -> String {
        let literal = regex!(
            r#"(?i)((?:passw(?:or)?d|secret|token|api_?key)\w*(?:["']\))?(?:\.(?:fill|type|sendKeys|setValue)\(|["']?\s*[:=]\s*)["'])[^"'#./\[\n][^"'\n]*"#
        );
        literal.replace_all(&self.redact(source), format!("$1{MASK}")).into_owned()
    }

    /// For logs and errors, which also tell in prose what was typed into a field.
    pub fn redact_log(&self, log: &str) -> String {
        let typed = regex!(
            r#"(?i)(\b(?:fill|type|sendKeys|pressSequentially)\(\s*["'])[^"'\n]+|(\b(?:enter|typ|fill)\w*[^'"\n]{0,20}["'])[^"'\n]+(["'].{0,30}pass)|(\bpass(?:word|wd)\w*["']?(?: field)?(?: with(?: value| text)?:? | ?[:=] ?)["']?)[^\s"']{4,}"#
        );
        typed.replace_all(&self.redact(log), format!("$1$2$4{MASK}$3")).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn learnt_labelled_and_typed_secrets_are_masked() {
        let mut redactor = Redactor::default();
        redactor.learn(["hunter2-CANARY", "admin"]);
        for line in [
            "typed hunter2-CANARY",
            "GET /a?access_token=CANARY&b=1",
            "https://bot:CANARY@git.test/x",
            "Authorization: Bearer CANARYCANARYCANARY",
            r#"- textbox "Password" [ref=e4]: CANARY"#,
            r#"- fill("CANARY")"#,
            "Entering text 'CANARY' in Password field",
            "password=CANARY",
        ] {
            assert!(!redactor.redact_log(line).contains("CANARY"), "{line}");
        }
        let harmless = "waiting for locator('#password') at /admin/";
        assert_eq!(redactor.redact_log(harmless), harmless);
    }
}
