//! Gradle, steered by an init script, since only the build knows which task runs a class.

use super::{Build, Start, editor_hook, launcher, sources, typed_name};
use crate::base::process::Program;
use crate::suite::runner::Context;
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub const WRAPPER: [&str; 2] = ["gradlew", "gradlew.bat"];

pub struct Gradle {
    folder: PathBuf,
}

/// The nearest settings file, as Gradle itself would take; or a build of one project. `folders` lead outwards.
pub fn find(folders: &[PathBuf]) -> Option<Gradle> {
    let holding =
        |name: &str| folders.iter().find(|it| it.join(name).is_file() || it.join(format!("{name}.kts")).is_file());
    Some(Gradle { folder: holding("settings.gradle").or_else(|| holding("build.gradle"))?.clone() })
}

impl Build for Gradle {
    fn folder(&self) -> &Path {
        &self.folder
    }

    fn name(&self) -> &'static str {
        "Gradle"
    }

    /// A test task that is up to date would run nothing.
    fn usual_command(&self) -> Vec<String> {
        vec![typed_name(self, WRAPPER, "gradle"), "test".into(), "--rerun-tasks".into()]
    }

    fn program(&self, context: &Context, start: &Start) -> Result<Option<Program>> {
        if start.previous_folder.is_some_and(|folder| !folder.join("has-more-tasks").exists()) {
            return Ok(None);
        }
        let order = serde_json::json!({
            "picks": start.selection.picks,
            "systemProperties": start.selection.properties.iter().cloned().collect::<BTreeMap<_, _>>(),
            "skipsCucumberEngine": start.selection.skips_cucumber_engine,
            "attempt": start.attempt,
            "listeners": start.listeners,
        });
        std::fs::write(start.folder.join("order.json"), order.to_string())?;
        let script = start.folder.join("init.gradle");
        std::fs::write(&script, include_str!("init.gradle"))?;
        // A daemon would outlive the run, and could hand the tests an earlier start's environment.
        let program = launcher(self, WRAPPER, ["gradle", "gradle.bat"])
            .args(&context.settings.runner_args)
            .args([":locmendTests", "--no-daemon", "--continue", "--console=plain", "--no-configure-on-demand"])
            .args(["-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.unsafe.isolated-projects=false"])
            .args(["-Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process", "--init-script"])
            .args([script]);
        Ok(Some(program))
    }

    fn spotless(&self, file: &Path) -> Option<Program> {
        let folders = file.ancestors().filter(|folder| folder.starts_with(&self.folder));
        let mut scripts = folders.flat_map(|it| ["build.gradle", "build.gradle.kts"].map(|name| it.join(name)));
        scripts.find(|script| sources::read(script).contains("spotless"))?;
        let gradle = launcher(self, WRAPPER, ["gradle", "gradle.bat"]);
        Some(gradle.args(["spotlessApply", "--quiet", "--no-daemon"]).args(editor_hook("-P", file)))
    }
}
