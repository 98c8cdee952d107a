//! The one way to name a test.

use crate::base::text::regex;
use std::fmt;

const TITLE_SEPARATOR: &str = " › ";

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TestId {
    /// A Java method. The rows of a parameterised test share it; `class` may be simple or empty.
    Method { class: String, method: String },
    /// A test named by its titles, outermost first. `file` is as the runner prints it, and may be empty.
    Titled { project: String, file: String, titles: Vec<String> },
}

impl TestId {
    pub fn method(class: &str, name: &str) -> Self {
        let name = &*crate::base::text::strip_ansi(name);
        let method = name.split(['(', '{', '[']).next().unwrap_or(name).trim();
        Self::Method { class: class.to_owned(), method: if method.is_empty() { name } else { method }.to_owned() }
    }

    /// Reads `pkg.Class.method`, `Class#method`, `[project] › file › describe › title` or pytest's `file::Class::test`.
    pub fn parse(name: &str) -> Self {
        let name = name.trim();
        if let Some(node) = regex!(r"(?s)^([^›\[]+?\.py)::([^\[]*)(.*)$").captures(name) {
            let mut titles: Vec<String> = node[2].split("::").map(str::to_owned).collect();
            titles.iter_mut().next_back().into_iter().for_each(|function| function.push_str(&node[3]));
            return Self::Titled { project: String::new(), file: node[1].replace('\\', "/"), titles };
        }
        if let Some(java) = regex!(r"^(?:([\w.$]+)(?:[.#]|::))?([\w$]+)(?:[(\[{].*)?$").captures(name) {
            return Self::method(java.get(1).map_or("", |class| class.as_str()), &java[2]);
        }
        let mut titles: Vec<String> = name.split(TITLE_SEPARATOR).map(str::to_owned).collect();
        let mut take_first = |pattern: &regex::Regex| {
            let found =
                if titles.len() > 1 { pattern.captures(&titles[0]).map(|found| found[1].to_owned()) } else { None };
            found.inspect(|_| drop(titles.remove(0))).unwrap_or_default()
        };
        let project = take_first(regex!(r"^\[(.*)\]$"));
        let file = take_first(regex!(r"^(.*\.(?:[cm]?[jt]sx?|feature))(?::\d+)*$")).replace('\\', "/");
        Self::Titled { project, file, titles }
    }

    /// Also reads `tests/file.spec.ts:describe > title`, as a test-reporter service and people write it, and Gradle's
    /// `CartTest > pays()`.
    pub fn parse_loosely(name: &str) -> Self {
        if let Some(parts) = regex!(r"^((?:\w+\.)*\p{Lu}[\w$]*) > ([\w$]+)\(.*\)$").captures(name.trim()) {
            return Self::method(&parts[1], &parts[2]);
        }
        match regex!(r"^(\S+?\.[cm]?[jt]sx?)(?::| > )(.+)$").captures(name.trim()).filter(|_| !name.contains('›')) {
            Some(parts) => Self::parse(
                &format!("{} > {}", &parts[1], parts[2].trim_start_matches(':')).replace(" > ", TITLE_SEPARATOR),
            ),
            None => Self::parse(name),
        }
    }

    /// Whether the two may be one test, as two versions of a runner or two kinds of report name it.
    pub fn may_be(&self, other: &Self) -> bool {
        let outer = |id: &Self| match id {
            Self::Method { class, method } => class.split_once('$').map(|(outer, _)| Self::method(outer, method)),
            Self::Titled { .. } => None,
        };
        self.surely_names(other)
            || other.surely_names(self)
            || outer(self).as_ref() == Some(other)
            || outer(other).as_ref() == Some(self)
    }

    /// As `names`, where no person chooses. Runners differ on whether a path starts above the tests' folder, but
    /// `admin/cart.spec.ts` is not `cart.spec.ts`.
    pub fn surely_names(&self, full: &Self) -> bool {
        let is_elsewhere = |long: &str, short: &str| {
            let folder = long.strip_suffix(short).filter(|folder| !folder.is_empty() && !short.is_empty());
            let of_tests =
                regex!(r"(?i)(?:test|spec|e2e|playwright|cypress|feature|integration|src|resources|\.)[^/]*/$");
            folder.is_some_and(|folder| !of_tests.is_match(folder))
        };
        self.names(full)
            && !matches!((self, full), (Self::Titled { file: a, .. }, Self::Titled { file: b, .. })
                if is_elsewhere(a, b) || is_elsewhere(b, a))
    }

    /// The row that a Java test's name singles out, which its id does not keep.
    pub fn row_in(name: &str) -> Option<&str> {
        row_of(name).filter(|_| matches!(Self::parse(name), Self::Method { .. }))
    }

    /// Whether a class and a method name it, and not titles.
    pub fn is_method(&self) -> bool {
        matches!(self, Self::Method { .. })
    }

    /// Of a row of a pytest test: that test, as its source names it.
    pub fn without_row(&self) -> Option<Self> {
        let Self::Titled { project, file, titles } = self else { return None };
        let (function, _) = titles.last().filter(|_| is_python(file))?.split_once('[')?;
        let titles = [&titles[..titles.len() - 1], &[function.to_owned()]].concat();
        Some(Self::Titled { project: project.clone(), file: file.clone(), titles })
    }

    /// The same in every browser.
    pub fn without_project(&self) -> Self {
        let mut id = self.clone();
        if let Self::Titled { project, .. } = &mut id {
            project.clear();
        }
        id
    }

    /// The method or the innermost title.
    pub fn short_name(&self) -> &str {
        match self {
            Self::Method { method, .. } => method,
            Self::Titled { titles, .. } => titles.last().map_or("", String::as_str),
        }
    }

    /// Whether `full`, from a report, is this test, whose name may lack its package, project, file, groups or row.
    pub fn names(&self, full: &Self) -> bool {
        self.names_as_it_is(full) || full.without_row().is_some_and(|test| self.names_as_it_is(&test))
    }

    fn names_as_it_is(&self, full: &Self) -> bool {
        match (self, full) {
            (Self::Method { class, method }, Self::Method { class: full_class, method: full_method }) => {
                method == full_method && (class.is_empty() || ends_with_part(full_class, class, '.'))
            }
            (Self::Method { class, method }, Self::Titled { .. }) => class.is_empty() && method == full.short_name(),
            (
                Self::Titled { project, file, titles },
                Self::Titled { project: in_project, file: in_file, titles: all },
            ) => {
                let same_file = ends_with_part(in_file, file, '/') || ends_with_part(file, in_file, '/');
                (project.is_empty() || project == in_project)
                    && match (file.is_empty(), in_file.is_empty()) {
                        (true, _) => all.ends_with(titles),
                        // Such a report has the groups' titles elsewhere, or in front of the test's own.
                        (false, true) => [self.short_name(), &titles.join(" ")].contains(&full.short_name()),
                        (false, false) => same_file && all == titles,
                    }
            }
            (Self::Titled { .. }, Self::Method { .. }) => false,
        }
    }
}

/// The label of a parameterised test's row, from `pays(String)[2]`, `pays[visa, 12](1)` or Gradle's `[2] visa`.
pub fn row_of(name: &str) -> Option<&str> {
    let found = regex!(r"(?s)^\[(\d+)\]|\[([^\]].*)\]").captures(name)?;
    Some(found.get(1).or(found.get(2))?.as_str())
}

fn is_python(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| extension == "py")
}

fn ends_with_part(whole: &str, end: &str, separator: char) -> bool {
    whole.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with(separator))
}

impl fmt::Display for TestId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Method { class, method } if class.is_empty() => out.write_str(method),
            Self::Method { class, method } => write!(out, "{class}.{method}"),
            Self::Titled { file, titles, .. } if is_python(file) => write!(out, "{file}::{}", titles.join("::")),
            Self::Titled { project, file, titles } => {
                let project = if project.is_empty() { String::new() } else { format!("[{project}]") };
                let parts = [&project, file].into_iter().filter(|part| !part.is_empty()).chain(titles);
                out.write_str(&parts.map(String::as_str).collect::<Vec<_>>().join(TITLE_SEPARATOR))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back_as_themselves() {
        for name in ["shop.CartTest$Guest.buys", "pays", "[chromium] › cart.spec.ts › cart › adds [x]", "adds an item"]
        {
            assert_eq!(TestId::parse(name).to_string(), name);
        }
    }

    #[test]
    fn a_node_id_keeps_its_row_and_the_bare_test_names_every_row() {
        let row = TestId::parse("tests/test_a.py::TestCart::test_pays[x::y/z.py]");
        assert_eq!(row.to_string(), "tests/test_a.py::TestCart::test_pays[x::y/z.py]");
        assert_eq!(row.short_name(), "test_pays[x::y/z.py]");
        let names = |short: &str| TestId::parse(short).names(&row);
        assert!(names("test_a.py::TestCart::test_pays") && names("test_pays"));
        assert!(!names("test_a.py::TestCart::test_pays[x]") && !names("test_a.py::test_pays"));
    }

    #[test]
    fn a_short_name_finds_the_full_one_and_no_other() {
        let names = |short: &str, full: &str| TestId::parse(short).names(&TestId::parse(full));
        assert!(names("CartTest#each(String)[2]", "shop.CartTest.each"));
        assert!(names("tests/cart.spec.ts:3:1 › adds", "[a] › cart.spec.ts › adds"));
        assert!(names("adds it", "cart.spec.ts › cart › adds it"));
        assert!(!names("CartTest.each", "shop.BigCartTest.each"));
        assert!(!names("t.spec.ts › adds", "cart.spec.ts › adds"));
        assert!(!names("[b] › cart.spec.ts › adds", "[a] › cart.spec.ts › adds"));
    }
}
