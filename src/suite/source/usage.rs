//! The suite's own files that a test file draws on: the only ones that a repair may edit.

use super::Suite;
use super::files::{FileId, Files};
use super::ownership::is_test_path;
use super::stack::Stack;
use crate::base::text::regex;

const MAX_FILES: usize = 60;

impl Suite {
    /// The test file and what it imports or names, nearest first.
    pub fn files_used_by(&self, test_file: &str) -> Vec<String> {
        let files = &self.catalog.files;
        let mut found = Vec::from_iter(files.at(test_file));
        for next in 0..MAX_FILES {
            let Some(file) = found.get(next).copied() else { break };
            for named in files.named_in(file) {
                if !found.contains(&named) && files.is_test_code(named) {
                    found.push(named);
                }
            }
        }
        found.into_iter().take(MAX_FILES).map(|file| files.path(file).to_owned()).collect()
    }

    /// The lines of an error's stack that lie in this repository, innermost first.
    pub fn frames_in(&self, error: &str) -> Vec<(String, usize)> {
        let files = &self.catalog.files;
        Stack::read(files, error).frames().map(|(file, line)| (files.path(file).to_owned(), line)).collect()
    }
}

impl Files {
    fn named_in(&self, file: FileId) -> Vec<FileId> {
        let Some(front_end) = self.front_end(file) else { return Vec::new() };
        let data = regex!(r#"([\w./-]+\.json)["'`]"#).captures_iter(self.text(file));
        let data = data.filter_map(|it| self.closest(file, &self.ending_like(&it[1])));
        front_end.files_used_by(self, file).into_iter().chain(data).collect()
    }

    /// In doubt, a file is the application's.
    fn is_test_code(&self, file: FileId) -> bool {
        let path = self.path(file);
        let is_support = regex!(r"(?i)(?:^|[/._-])(?:fixtures?|mocks?|stubs?|test-?data)[/._-]").is_match(path);
        let is_manifest = regex!(r"(?:^|/)(?:package|[jt]sconfig)[\w.-]*\.json$|\.config\.").is_match(path);
        let is_shipped = self.is_application(file) || (path.contains("src/main/") && !self.drives_a_browser(file));
        (is_test_path(path) || is_support || self.drives_a_browser(file)) && !is_manifest && !is_shipped
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_applications_code_is_left_out_even_when_a_test_imports_it() {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            ("package.json", r#"{"dependencies": {"react": "19"}}"#),
            (
                "tests/a.spec.ts",
                "import '../pages/club'; import { price } from '../src/price'; import '../lib/tax'; read('package.json');",
            ),
            ("pages/club.ts", "import { Page } from '@playwright/test'; route({ path: 'fixtures/member.json' });"),
            ("fixtures/member.json", "{}"),
            ("src/price.ts", ""),
            ("lib/tax.js", ""),
            ("src/test/java/ATest.java", "class ATest extends Base { Member member; }"),
            ("src/test/java/Base.java", "class Base {}"),
            ("src/main/java/Member.java", "class Member {}"),
        ];
        for (path, text) in files {
            crate::base::files::write_atomically(&folder.path().join(path), text.as_bytes()).unwrap();
        }
        let suite = Suite::open(folder.path()).unwrap();
        assert_eq!(
            suite.files_used_by("tests/a.spec.ts"),
            ["tests/a.spec.ts", "pages/club.ts", "fixtures/member.json"]
        );
        assert_eq!(
            suite.files_used_by("src/test/java/ATest.java"),
            ["src/test/java/ATest.java", "src/test/java/Base.java"]
        );
    }
}
