//! A throwaway git repository that holds a copy of an example suite.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::{Rc, Weak};
use std::sync::{Condvar, Mutex};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::process::{isolated, stdout_of};

const GENERATED: &[&str] =
    &[".locmend", ".venv", "__pycache__", "node_modules", "queue", "target", "test-output", "test-results"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Example {
    Playwright,
    Java,
}

#[derive(Clone)]
pub struct Project {
    example: Example,
    base_url: String,
    root: PathBuf,
    scratch: Rc<TempDir>,
    _turn: Option<Rc<BrowserTurn>>,
}

/// Everything that a run must leave as it found it.
#[derive(Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub branch: String,
    pub refs: String,
    pub index: String,
    pub status: String,
    /// Bytes are escaped, so that a failed comparison can be read. A deleted file is `None`.
    pub tracked_files: BTreeMap<String, Option<String>>,
}

impl Project {
    /// Waits for its turn, then commits a copy of the example on `main`.
    pub fn new(example: Example, base_url: &str) -> Self {
        let folder = if example == Example::Java { "examples/java" } else { "examples/playwright" };
        Self { example, ..Self::of_suite(folder, base_url) }
    }

    /// The same for a browserless build of `tests/fixtures/builds`.
    pub fn of_build(name: &str) -> Self {
        Self::of_suite(&format!("tests/fixtures/builds/{name}"), "")
    }

    /// The browserless Playwright build, with the example's packages.
    pub fn of_playwright_build() -> Self {
        let project = Self::of_build("playwright");
        let packages = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/playwright/node_modules");
        symlink(fs::canonicalize(packages).unwrap(), project.root.join("node_modules")).unwrap();
        project
    }

    /// The same for any folder of this repository.
    pub fn of_suite(folder: &str, base_url: &str) -> Self {
        Self::copy_of(folder, base_url, Some(wait_for_browser_turn()))
    }

    /// The suite of `support::scripted`, which is light enough to need no turn.
    pub fn scripted() -> Self {
        Self::copy_of("tests/fixtures/builds/scripted", "", None)
    }

    fn copy_of(folder: &str, base_url: &str, turn: Option<Rc<BrowserTurn>>) -> Self {
        let (example, scratch) = (Example::Java, Rc::new(TempDir::new().unwrap()));
        let root = scratch.path().canonicalize().unwrap().join("suite");
        copy_suite(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &root);

        let project = Self { example, base_url: base_url.to_owned(), root, scratch, _turn: turn };
        project.git(&["init", "--initial-branch", "main"]);
        project.git(&["config", "user.email", "tests@example.invalid"]);
        project.commit_all("Add the shop's UI tests");
        project
    }

    /// A path outside the repository that ends with the test.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.scratch.path().canonicalize().unwrap().join(name)
    }

    pub fn at(&self, root: &Path) -> Self {
        Self { root: root.to_owned(), ..self.clone() }
    }

    /// A clone of the bare remote.
    pub fn clone_as(&self, name: &str, options: &[&str]) -> Self {
        let (remote, root) = (format!("file://{}", self.beside("origin.git").display()), self.beside(name));
        self.git(&[&["clone"], options, &[&remote, root.to_str().unwrap()]].concat());
        self.at(&root)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        stdout_of(self.command("git").args(arguments))
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.root.join(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn commit_all(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message", message]);
    }

    /// Makes a bare repository the `origin`, pushes `main` to it, and returns its path.
    pub fn add_bare_remote(&self) -> PathBuf {
        let remote = self.beside("origin.git");
        let path = remote.to_str().unwrap();
        self.git(&["init", "--bare", "--initial-branch", "main", path]);
        self.git(&["remote", "add", "origin", path]);
        self.git(&["push", "--set-upstream", "origin", "main"]);
        remote
    }

    /// Runs the suite, red or green, with every test traced, and returns the path of its report.
    pub fn run_suite(&self, extra_arguments: &[&str]) -> PathBuf {
        let (program, arguments, output_folder): (_, &[&str], _) = match self.example {
            Example::Playwright => ("npx", &["playwright", "test", "--trace", "on"], "test-results"),
            Example::Java => ("mvn", &["--batch-mode", "test"], "test-output"),
        };
        let output_folder = self.root.join(output_folder);
        if output_folder.exists() {
            fs::remove_dir_all(&output_folder).unwrap();
        }
        let output = self
            .command(program)
            .args(arguments)
            .args(extra_arguments)
            .env("LOCMEND_TRACE", "on")
            .output()
            .unwrap_or_else(|error| panic!("cannot start {program}: {error}"));
        let report = output_folder.join("report.json");
        assert!(
            report.exists(),
            "the suite wrote no report:\n{}{}",
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr)
        );
        report
    }

    pub fn locmend(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_locmend"));
        command.args(arguments);
        command
    }

    pub fn snapshot(&self) -> Snapshot {
        let escaped_bytes = |path| Some(fs::read(self.root.join(path)).ok()?.escape_ascii().to_string());
        Snapshot {
            branch: self.git(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]),
            refs: self.git(&["for-each-ref"]),
            index: self.git(&["ls-files", "--stage", "-v"]),
            status: self.git(&["status", "--porcelain", "--untracked-files=all"]),
            tracked_files: self
                .git(&["ls-files", "-z"])
                .split_terminator('\0')
                .map(|path| (path.to_owned(), escaped_bytes(path)))
                .collect(),
        }
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = isolated(program);
        command
            .current_dir(&self.root)
            .env("BASE_URL", &self.base_url)
            .env("CHROMIUM", installed("chromium"))
            .env("CHROMEDRIVER", installed("chromedriver"));
        // Every JVM here is short-lived, and starts in half the time without the optimising compiler.
        command.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        command
    }
}

fn copy_suite(source: &Path, destination: &Path) {
    copy_tree(source, destination);
    if source.join("package-lock.json").exists() {
        let packages = source.join("node_modules");
        assert!(packages.exists(), "{} is missing: run scripts/test", packages.display());
        symlink(packages, destination.join("node_modules")).unwrap();
    } else if source.join("pytest.ini").exists() {
        let environment = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/python/.venv");
        assert!(environment.exists(), "{} is missing: run scripts/test", environment.display());
        symlink(environment, destination.join(".venv")).unwrap();
    }
}

fn copy_tree(source: &Path, destination: &Path) {
    let entries =
        WalkDir::new(source).into_iter().filter_entry(|entry| !GENERATED.iter().any(|name| entry.file_name() == *name));
    for entry in entries {
        let entry = entry.unwrap();
        let copy = destination.join(entry.path().strip_prefix(source).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).unwrap();
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}

/// The path in the variable of the program's name, or else on `PATH`.
fn installed(program: &str) -> PathBuf {
    let on_path = || {
        std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
    };
    let named = std::env::var_os(program.to_uppercase()).map(PathBuf::from);
    named.or_else(on_path).unwrap_or_else(|| panic!("{program} is missing: run scripts/test"))
}

static TURNS_TAKEN: (Mutex<usize>, Condvar) = (Mutex::new(0), Condvar::new());

struct BrowserTurn;

impl Drop for BrowserTurn {
    fn drop(&mut self) {
        *TURNS_TAKEN.0.lock().unwrap() -= 1;
        TURNS_TAKEN.1.notify_one();
    }
}

/// Many browsers at once miss the suites' short timeouts, so tests take turns, two at a time.
/// Projects of one test share its turn, or two such tests would wait for each other for ever.
fn wait_for_browser_turn() -> Rc<BrowserTurn> {
    thread_local! {
        static HELD: RefCell<Weak<BrowserTurn>> = const { RefCell::new(Weak::new()) };
    }
    HELD.with_borrow_mut(|held| {
        held.upgrade().unwrap_or_else(|| {
            *TURNS_TAKEN.1.wait_while(TURNS_TAKEN.0.lock().unwrap(), |taken| *taken >= 2).unwrap() += 1;
            let turn = Rc::new(BrowserTurn);
            *held = Rc::downgrade(&turn);
            turn
        })
    })
}
