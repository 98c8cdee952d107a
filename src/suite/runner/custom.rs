//! The user's own command, from `runner_command`.

use super::Entry;
use super::{About, Context, Purpose, Runner, Test, fresh_reports};
use crate::base::process::Program;
use crate::base::test_id::TestId;
use crate::base::text::regex;
use crate::suite::report::TestRun;
use crate::suite::source::Suite;
use crate::suite::source::language::Language;
use anyhow::{Context as _, Result, ensure};
use std::path::{Path, PathBuf};
use tracing::warn;

struct Custom;

pub(super) const ENTRY: Entry = Entry {
    detect,
    manifests: &[],
    frameworks: &[("Cypress", "\"cypress\""), ("Selenium for JavaScript", "selenium-webdriver")],
};

pub fn detect(context: &Context, _: &Test) -> Option<Box<dyn Runner>> {
    (!context.settings.runner_command.is_empty()).then(|| Box::new(Custom) as _)
}

impl Runner for Custom {
    fn about(&self, context: &Context) -> About {
        About { name: "`runner_command`", folder: context.root.to_owned(), command: Vec::new() }
    }

    fn key(&self) -> PathBuf {
        PathBuf::new()
    }

    /// One start for each distinct command line, so a command with no placeholder runs once.
    fn run(&self, context: &Context, tests: &[&Test], _: Purpose, scratch: &Path) -> Result<TestRun> {
        let words = shlex::split(&context.settings.runner_command)
            .context("`runner_command` has a quote that is not closed")?;
        ensure!(
            !words.first().is_some_and(|program| placeholder().is_match(program)),
            "`runner_command` has a placeholder in its program's name"
        );
        let names_one_test = regex!(r"\{(?:test_name|method)\}").is_match(&context.settings.runner_command);
        ensure!(
            names_one_test || context.settings.never_rerun.is_empty(),
            "`never_rerun` needs {{method}} or {{test_name}} in `runner_command`, which would otherwise run every test"
        );
        let mut lines: Vec<(Vec<String>, Vec<&Test>)> = Vec::new();
        let barred = barred_tests(context)?;
        for test in tests {
            if let Some(other) = barred.iter().find(|other| may_also_choose(&words, test, other)) {
                let (test, other) = (&test.id, &other.id);
                warn!("{test} is not run: `runner_command` may also run {other}, which `never_rerun` names");
                continue;
            }
            match command_line(&words, test) {
                Ok(line) => match lines.iter_mut().find(|(known, _)| *known == line) {
                    Some((_, sharers)) => sharers.push(test),
                    None => lines.push((line, vec![test])),
                },
                Err(danger) => warn!("{} is not run, since {danger}", test.id),
            }
        }
        let (mut run, mut unreported) = (TestRun::default(), Vec::new());
        for (line, tests) in &lines {
            let (program, arguments) = line.split_first().context("`runner_command` names no program")?;
            let program = if program.contains('/') { context.root.join(program) } else { program.into() };
            let reports = tempfile::Builder::new().prefix("reports-").tempdir_in(scratch)?.keep();
            let report = reports.join("report.json");
            let program =
                super::playwright::reporting_to(Program::typed(program, context.root).args(arguments), &report);
            let mut program = program.env("LOCMEND_REPORT_DIR", &reports);
            if tests.iter().any(|test| test.file.as_deref().and_then(Language::of) == Some(Language::Python)) {
                program = super::python::without_stale_bytecode(program, context.root, scratch);
            }
            let mut part = fresh_reports::run(context, program, "`runner_command`", tests, scratch)?;
            keep_traces(&mut part, scratch)?;
            // A passing test's display name hides its method, but a command for one test reports no other.
            if let ([only], TestId::Method { class, .. }) = (&mut part.results[..], &tests[0].id)
                && names_one_test
                && matches!(&only.id, TestId::Titled { project, .. } if project == class)
            {
                only.id = tests[0].id.clone();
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

fn barred_tests(context: &Context) -> Result<Vec<Test>> {
    if context.settings.never_rerun.is_empty() {
        return Ok(Vec::new());
    }
    let written = Suite::open(context.root)?.tests().into_iter().map(|(id, file)| Test { id, file: Some(file) });
    Ok(written.filter(|test| !context.settings.may_rerun(&test.id.to_string())).collect())
}

/// Whether the line for `wanted` fits `other` too. Script runners search for a title, so `pays` also runs `pays twice`.
fn may_also_choose(words: &[String], wanted: &Test, other: &Test) -> bool {
    let names = words.iter().flat_map(|word| placeholder().captures_iter(word));
    let values = |name: &str| [wanted, other].map(|test| value_of(name, test));
    names.into_iter().all(|name| match (&name[1], &other.id, values(&name[1])) {
        ("method", TestId::Titled { titles, .. }, [title, _]) => {
            titles.join(" ").to_lowercase().contains(&title.to_lowercase())
        }
        (_, _, [wanted, other]) => wanted == other,
    })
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

fn placeholder() -> &'static regex::Regex {
    regex!(r"\{(test_name|class|class_simple|method|file)\}")
}

/// Placeholders are filled after the split, so a test's name is never more than part of one argument.
fn command_line(words: &[String], test: &Test) -> Result<Vec<String>, &'static str> {
    // A shell would split that argument again, under quotes that only it can judge.
    let shell = regex!(
        r"(?i)(?:^|[/\\])(?:(?:ba|z|da|k|a|fi|s)?sh|cmd|powershell|pwsh|su)(?:\.exe)?$|^(?:-l?c|--call|--command|--eval)$"
    );
    let is_script_file = |word: &String| regex!(r"^[\w./-]+\.(?:sh|bash)$").is_match(word);
    let reaches_shell =
        |place: usize| (0..place).any(|at| shell.is_match(&words[at]) && !is_script_file(&words[at + 1]));
    let filled = words.iter().enumerate().map(|(place, word)| {
        let mut values = placeholder().captures_iter(word).map(|found| value_of(&found[1], test));
        if reaches_shell(place) && values.any(|value| regex!(r"[^\w .,:/@=+›\[\]-]|(?:^| )-").is_match(&value)) {
            return Err("a shell in `runner_command` could read its name as code; call the runner without a shell");
        }
        let filled = placeholder().replace_all(word, |found: &regex::Captures| value_of(&found[1], test));
        if filled.starts_with('-') && !word.starts_with('-') || filled.contains('\0') {
            return Err("its name would be read as an option of `runner_command`");
        }
        Ok(filled.into_owned())
    });
    filled.collect()
}

fn value_of(placeholder: &str, test: &Test) -> String {
    let class = if let TestId::Method { class, .. } = &test.id { class } else { "" };
    match placeholder {
        "test_name" => test.id.to_string(),
        "class" => class.to_owned(),
        "class_simple" => class.rsplit('.').next().unwrap_or_default().to_owned(),
        "file" => test.file.clone().unwrap_or_default(),
        _ => test.id.short_name().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(command: &str, title: &str) -> Option<Vec<String>> {
        command_line(&shlex::split(command).unwrap(), &Test { id: TestId::parse(title), file: None }).ok()
    }

    #[test]
    fn a_name_is_one_argument_and_never_an_option() {
        let title = "it's $(odd); {file}";
        assert_eq!(line("npx playwright test -g {method}", title).unwrap()[4..], [title]);
        assert_eq!(line("bash ci/one.sh {method}", title).unwrap()[2..], [title]);
        assert_eq!(line("npx playwright test {method}", "--config=a b"), None);
    }

    #[test]
    fn a_line_may_choose_a_namesake_or_a_longer_title() {
        let chooses = |command: &str, wanted: &str, other: &str| {
            let test = |name: &str| Test { id: TestId::parse(name), file: name.split(' ').next().map(Into::into) };
            may_also_choose(&shlex::split(command).unwrap(), &test(wanted), &test(other))
        };
        assert!(chooses("run -g {method}", "a.spec.ts › pays", "b.spec.ts › Pays for real › twice"));
        assert!(!chooses("run {file} -g {method}", "a.spec.ts › pays", "b.spec.ts › pays"));
        assert!(chooses("mvn -Dtest=*#{method}", "shop.Fake.pays", "shop.Real.pays"));
        assert!(!chooses("mvn -Dtest={class}#{method}", "shop.Cart.pays", "shop.Cart.paysForReal"));
    }

    #[test]
    fn a_shell_gets_only_names_that_it_cannot_take_for_code() {
        for command in
            [r#"sh -c 'run "{method}"'"#, "docker exec ci /bin/bash -lc 'run {method}'", "cmd /C run {method}"]
        {
            assert!(line(command, "paie à 10.50 [guest]").is_some(), "{command}");
            for title in ["a; b", "a $(b)", "a `b`", "a\nb c", "a\" b", "a' b", "a & b", "a %B%", "a --config=b"] {
                assert_eq!(line(command, title), None, "{command}: {title}");
            }
        }
    }
}
