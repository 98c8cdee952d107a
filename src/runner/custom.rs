//! The user's own command, from `runner_command`.

use super::{Context, Purpose, Runner, Test, fresh_reports};
use crate::process::Program;
use crate::report::TestRun;
use crate::test_id::TestId;
use crate::text::regex;
use anyhow::{Context as _, Result, ensure};
use std::path::{Path, PathBuf};

struct Custom;

pub fn detect(context: &Context, _: &Test) -> Option<Box<dyn Runner>> {
    (!context.settings.runner_command.is_empty()).then(|| Box::new(Custom) as _)
}

impl Runner for Custom {
    fn key(&self) -> PathBuf {
        PathBuf::new()
    }

    /// One start for each distinct command line, so a command with no placeholder runs once.
    fn run(&self, context: &Context, tests: &[&Test], _: Purpose, scratch: &Path) -> Result<TestRun> {
        let words = shlex::split(&context.settings.runner_command)
            .context("`runner_command` has a quote that is not closed")?;
        let names_one_test = regex!(r"\{(?:test_name|method)\}").is_match(&context.settings.runner_command);
        ensure!(
            names_one_test || context.settings.never_rerun.is_empty(),
            "`never_rerun` needs {{method}} or {{test_name}} in `runner_command`, which would otherwise run every test"
        );
        let mut lines: Vec<(Vec<String>, &Test)> = Vec::new();
        for test in tests {
            let line = words.iter().map(|word| fill(word, test)).collect::<Result<_>>()?;
            if lines.iter().all(|(known, _)| *known != line) {
                lines.push((line, test));
            }
        }
        let (mut run, mut unreported) = (TestRun::default(), Vec::new());
        for (line, test) in &lines {
            let (program, arguments) = line.split_first().context("`runner_command` names no program")?;
            let program = if program.contains('/') { context.root.join(program) } else { program.into() };
            let report = scratch.join("report.json");
            let program = super::playwright::reporting_to(Program::new(program, context.root).args(arguments), &report);
            let mut part =
                fresh_reports::run(context, program, "`runner_command`", tests.len() / lines.len(), scratch)?;
            keep_traces(&mut part, scratch)?;
            // A passing test's display name hides its method, but a command for one test reports no other.
            if let ([only], TestId::Method { class, .. }) = (&mut part.results[..], &test.id)
                && names_one_test
                && matches!(&only.id, TestId::Titled { project, .. } if project == class)
            {
                only.id = test.id.clone();
            }
            if part.results.is_empty() { unreported.extend(part.errors) } else { run.absorb(part) }
        }
        // One test that no longer exists does not stop the others.
        if run.results.is_empty() {
            run.errors = unreported;
        }
        Ok(run)
    }
}

/// The next start may wipe the runner's output folder.
fn keep_traces(run: &mut TestRun, scratch: &Path) -> Result<()> {
    for trace in run.results.iter_mut().filter_map(|result| result.trace.as_mut()) {
        let copy = tempfile::NamedTempFile::new_in(scratch)?.into_temp_path().keep()?;
        std::fs::copy(&trace, &copy)?;
        *trace = copy;
    }
    Ok(())
}

/// Placeholders are filled after the split, so a test's name is never more than part of one argument.
fn fill(word: &str, test: &Test) -> Result<String> {
    let class = if let TestId::Method { class, .. } = &test.id { class } else { "" };
    let filled =
        regex!(r"\{(test_name|class|class_simple|method|file)\}").replace_all(word, |found: &regex::Captures| {
            match &found[1] {
                "test_name" => test.id.to_string(),
                "class" => class.to_owned(),
                "class_simple" => class.rsplit('.').next().unwrap_or_default().to_owned(),
                "file" => test.file.clone().unwrap_or_default(),
                _ => test.id.short_name().to_owned(),
            }
        });
    ensure!(
        word.starts_with('-') || !filled.starts_with('-'),
        "the test name {} would be read as an option of `runner_command`",
        test.id
    );
    Ok(filled.into_owned())
}
