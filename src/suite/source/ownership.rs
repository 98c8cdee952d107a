//! Tells a test suite's files from the application's, which holds the same strings.

use super::files::{FileId, Files, Format, folder};
use crate::base::text::regex;

impl Files {
    /// Whether a file is the application's, even if a test imports it.
    pub fn is_application(&self, file: FileId) -> bool {
        self.front_end(file)
            .map_or_else(|| self.is_outside_suite(file, self.path(file)), |it| it.is_application(self, file))
    }

    /// As if the file lay at `path`.
    pub fn is_outside_suite(&self, file: FileId, path: &str) -> bool {
        let renders_components = regex!(r"@testing-library/(?:react|vue|dom)|@vue/test-utils");
        let is_served =
            regex!(r"\.[jt]sx$|(?:^|/)(?:public|static|webapp|templates|locales?|i18n)/|/messages[^/]*\.properties$");
        let ui_framework =
            regex!(r#""(?:react|preact|vue|svelte|next|nuxt|lit|solid-js|ember-source|@angular/core|express)" *:"#);
        let sources = regex!(r"^/?(?:src|apps?|lib|libs|packages|pages|components|views|client|server|frontend|web)/");
        let builds_pages = |manifest| {
            let within = path.strip_prefix(folder(self.path(manifest))).unwrap_or(path);
            sources.is_match(within) && ui_framework.is_match(self.text(manifest))
        };
        if is_test_path(path) {
            return self.language(file).is_some() && renders_components.is_match(self.text(file));
        }
        (is_served.is_match(path) || self.above(file, "package.json").is_some_and(builds_pages))
            && !self.drives_a_browser(file)
    }

    /// The files that show signs of belonging to a suite, and whose text passes `test`.
    pub fn suite_files(&self, wanted: impl Fn(FileId) -> bool, test: impl Fn(&str) -> bool) -> Vec<FileId> {
        let passing = self.ids().filter(|file| wanted(*file) && self.text_passes(*file, &test));
        passing.filter(|file| self.is_of_a_suite(*file)).collect()
    }

    pub fn is_of_a_suite(&self, file: FileId) -> bool {
        let path = self.path(file);
        let is_named_so = regex!(
            r"(?i)locator|selector|page[-_.]?objects?|object[-_]?repo|(?:^|/)(?:pages|elements?)[/.]|/OR\.properties$"
        );
        let has_signs = self.format(file) == Format::Feature
            || is_test_path(path)
            || is_named_so.is_match(path)
            || self.drives_a_browser(file);
        has_signs && !self.is_application(file)
    }

    pub fn holds_tests(&self, file: FileId) -> bool {
        match self.format(file) {
            Format::Feature => true,
            Format::Code(language) => language.front_end().holds_tests(self, file),
            Format::Json | Format::Properties => false,
        }
    }

    pub fn drives_a_browser(&self, file: FileId) -> bool {
        let framework = regex!(
            r#"org\.openqa\.|com\.codeborne\.|com\.microsoft\.playwright|cucumber[./]|net\.serenitybdd|['"](?:@playwright/|playwright|@wdio/|webdriverio|selenium-webdriver)|(?-u:\bcy\s*\.\w+\()|Cypress\.Commands|page\.(?:locator|getBy[A-Za-z]+|get_by_[a-z_]+)\(|(?:from|import) (?:playwright|selenium|pypom|pytest_playwright)"#
        );
        matches!(self.format(file), Format::Code(_)) && self.text_passes(file, |text| framework.is_match(text))
    }
}

pub fn is_test_path(path: &str) -> bool {
    let word = regex!(
        r"(?i)(?:^|[/._-])(?:e2e|tests?|testing|specs?|cy|cypress|playwright|wdio|selenium|acceptance|automation|qa|page[-_]?objects?|step[-_]?definitions)[/._-]|e2e|(?-i:[a-z]Tests?/)"
    );
    word.is_match(path)
}
