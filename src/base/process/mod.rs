//! The one way to start a child: no shell unless asked for, a deadline, and nothing left running.

mod interrupts;
mod strays;

pub use interrupts::{catch_interrupts, check_interrupt, forget_interrupt, interrupt, interrupted_after};
pub use strays::{end_strays, is_a_healers_child, run_id};

use anyhow::{Context, Result};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Pages and source files are walked recursively, to depths that are capped but large.
pub const STACK_BYTES: usize = 256 << 20;
const KEPT_OUTPUT_BYTES: u64 = 4 << 20;

static STARTED_MARKED: AtomicBool = AtomicBool::new(false);

/// Ends whatever the marked programs of this run have left behind.
pub fn end_own_strays() {
    if STARTED_MARKED.swap(false, Ordering::Relaxed) {
        end_strays(run_id());
    }
}

pub struct Program {
    command: Command,
    input: Vec<u8>,
}

pub struct Finished {
    pub succeeded: bool,
    pub timed_out: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// The last lines of both streams, but for stack frames.
    pub fn tail(&self, lines: usize) -> String {
        let both = format!("{}\n{}", self.stdout, self.stderr);
        let plain = crate::base::text::strip_ansi(&both);
        let filled: Vec<&str> =
            plain.lines().filter(|line| !line.trim().is_empty() && !line.contains("\tat ")).collect();
        filled[filled.len().saturating_sub(lines)..].join("\n")
    }
}

impl Program {
    pub fn new(program: impl AsRef<OsStr>, folder: &Path) -> Self {
        let mut command = Command::new(program);
        command.current_dir(folder);
        Self { command, input: Vec::new() }
    }

    /// For commands from the settings, and for nothing else.
    pub fn shell(line: &str, folder: &Path) -> Self {
        #[cfg(windows)]
        {
            // `cmd` does not read the quoting that other programs get. With /S it takes off the outer quotes alone.
            let mut program = Self::new("cmd", folder);
            std::os::windows::process::CommandExt::raw_arg(&mut program.command, format!("/D /S /C \"{line}\""));
            program
        }
        #[cfg(not(windows))]
        Self::new("sh", folder).args(["-c", line])
    }

    /// For a name that a person typed. On Windows `npx` and `mvn` are scripts, which only a shell finds without `.cmd`.
    pub fn typed(name: impl AsRef<OsStr>, folder: &Path) -> Self {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let found = cfg!(windows).then(|| with_extension(name.as_ref(), folder, &path)).flatten();
        Self::new(found.as_deref().map_or(name.as_ref(), Path::as_os_str), folder)
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(mut self, bytes: &[u8]) -> Self {
        self.input = bytes.to_vec();
        self
    }

    /// Keeps locmend's own credentials from the user's programs, but for those in `passed`.
    pub fn without_credentials(mut self, passed: &[String]) -> Self {
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        for name in names.filter(|name| crate::base::secrets::is_our_credential(name) && !passed.contains(name)) {
            self.command.env_remove(name);
        }
        self
    }

    /// Lets [`end_strays`] find whatever it starts.
    pub fn marked(self) -> Self {
        STARTED_MARKED.store(true, Ordering::Relaxed);
        self.env(strays::MARK, run_id())
    }

    /// Runs it to its end or its limit, then ends whatever it left behind.
    pub fn run(self, limit: Duration) -> Result<Finished> {
        self.start()?.wait(limit)
    }

    pub fn start(mut self) -> Result<Running> {
        // Files rather than pipes: a grandchild that keeps a pipe open would block the reader.
        let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(&self.input)?;
        stdin.rewind()?;
        self.command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut self.command, 0);
        Ok(Running { child: self.spawn()?, stdout, stderr })
    }

    /// Runs it on locmend's own terminal with no limit, and gives its status as a shell would.
    pub fn run_in_foreground(mut self, keep_stdout_clear: bool) -> Result<u8> {
        if keep_stdout_clear {
            self.command.stdout(std::io::stderr());
        }
        let mut child = self.spawn()?;
        let mut polls_since_signal = 0_u32;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            std::thread::sleep(Duration::from_millis(10));
            polls_since_signal = polls_since_signal.saturating_add(check_interrupt().is_err().into());
            // Ctrl-C reaches the child by itself, and it gets a moment to act on that; a signal to locmend alone does not.
            #[cfg(unix)]
            if let (100, Ok(id)) = (polls_since_signal, i32::try_from(child.id())) {
                _ = nix::sys::signal::kill(nix::unistd::Pid::from_raw(id), nix::sys::signal::Signal::SIGTERM);
            }
        };
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Ok(u8::try_from(128 + signal).unwrap_or(1));
        }
        Ok(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
    }

    fn line(&self) -> String {
        let words = std::iter::once(self.command.get_program()).chain(self.command.get_args());
        words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
    }

    fn spawn(&mut self) -> Result<Child> {
        tracing::debug!("starting {}", self.line());
        let child = self.command.spawn();
        child.with_context(|| {
            format!("cannot start `{}`; is it installed and on PATH?", self.command.get_program().display())
        })
    }
}

/// As `cmd` looks for it: in the folder, and then along the path.
fn with_extension(name: &OsStr, folder: &Path, path: &OsStr) -> Option<PathBuf> {
    let folders = std::iter::once(folder.to_owned()).chain(std::env::split_paths(path));
    let mut files =
        folders.flat_map(|folder| ["exe", "bat", "cmd"].map(|it| folder.join(name).with_added_extension(it)));
    std::path::absolute(files.find(|file| file.is_file())?).ok()
}

/// Dropping it ends the child, its process group and its descendants.
pub struct Running {
    child: Child,
    stdout: File,
    stderr: File,
}

impl Running {
    pub fn has_failed(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(Some(status)) if !status.success())
    }

    pub fn whole_stdout(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.stdout.rewind()?;
        self.stdout.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn wait(&mut self, limit: Duration) -> Result<Finished> {
        self.wait_doing(limit, &|| {})
    }

    /// Calls `meanwhile` many times a second.
    pub fn wait_doing(&mut self, limit: Duration, meanwhile: &dyn Fn()) -> Result<Finished> {
        let started = Instant::now();
        let status = loop {
            check_interrupt()?;
            meanwhile();
            match self.child.try_wait()? {
                None if started.elapsed() < limit => std::thread::sleep(
                    (started.elapsed() / 10).clamp(Duration::from_micros(300), Duration::from_millis(25)),
                ),
                status => break status,
            }
        };
        let succeeded = status.is_some_and(|status| status.success());
        Ok(Finished {
            succeeded,
            timed_out: status.is_none(),
            stdout: read_end(&mut self.stdout)?,
            stderr: read_end(&mut self.stderr)?,
        })
    }
}

fn read_end(file: &mut File) -> Result<String> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(KEPT_OUTPUT_BYTES)))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Drop for Running {
    fn drop(&mut self) {
        // Taken first, since the orphans of a killed child no longer tell whose they were.
        let family = matches!(self.child.try_wait(), Ok(None)).then(|| strays::Family::of(self.child.id()));
        // Playwright starts browsers in groups of their own, and closes them only when asked politely.
        #[cfg(unix)]
        if let Ok(group) = i32::try_from(self.child.id()).map(nix::unistd::Pid::from_raw) {
            use nix::sys::signal::{Signal, killpg};
            for (signal, grace) in [(Signal::SIGINT, 5), (Signal::SIGTERM, 2), (Signal::SIGKILL, 0)] {
                let deadline = Instant::now() + Duration::from_secs(grace);
                _ = killpg(group, signal);
                while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
                    std::thread::sleep(Duration::from_millis(20));
                }
            }
        }
        if let Some(family) = family {
            family.kill();
        }
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_name_finds_its_windows_script_and_not_the_shell_script_beside_it() {
        let (suite, tools) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        for file in [tools.path().join("npx"), tools.path().join("npx.cmd"), suite.path().join("mvnw.cmd")] {
            std::fs::write(file, "").unwrap();
        }
        let found = |name: &str| with_extension(name.as_ref(), suite.path(), tools.path().as_os_str());
        assert_eq!(found("npx"), Some(tools.path().join("npx.cmd")));
        assert_eq!(found("mvnw"), Some(suite.path().join("mvnw.cmd")));
        assert_eq!(found("gradle"), None);
    }

    #[test]
    fn a_settings_line_keeps_its_quotes_on_the_way_to_the_shell() {
        let line = r#"git -c "a.b=two words" config a.b"#;
        assert_eq!(
            Program::shell(line, Path::new(".")).run(Duration::from_mins(1)).unwrap().stdout.trim(),
            "two words"
        );
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_time_out_ends_a_grandchild_that_left_the_group() {
        let finished = Program::shell("setsid env -i sleep 600 & echo $!; wait", Path::new("."))
            .run(Duration::from_secs(1))
            .unwrap();
        assert!(finished.timed_out);
        let probe = format!(
            "for i in $(seq 100); do ps -o stat= -p {} | grep -qv Z || exit 0; sleep 0.1; done; exit 1",
            finished.stdout.trim()
        );
        assert!(Program::shell(&probe, Path::new(".")).run(Duration::from_mins(1)).unwrap().succeeded);
    }
}
