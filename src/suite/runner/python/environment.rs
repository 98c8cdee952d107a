//! Finds the programs that a Python project has installed.

use crate::base::process::Program;
use std::path::{Path, PathBuf};

/// Each tool's lock file, and what a person types before a program of that tool's environment.
const TOOLS: [(&str, &[&str]); 4] = [
    ("uv.lock", &["uv", "run", "--frozen"]),
    ("poetry.lock", &["poetry", "run"]),
    ("pdm.lock", &["pdm", "run"]),
    ("Pipfile.lock", &["pipenv", "run"]),
];

/// In the nearest virtual environment that has it.
fn installed<'a>(folders: impl IntoIterator<Item = &'a Path>, name: &str) -> Option<PathBuf> {
    let program = if cfg!(windows) { format!("Scripts/{name}.exe") } else { format!("bin/{name}") };
    let places = folders.into_iter().flat_map(|it| [".venv", "venv", "env", ".env"].map(|name| it.join(name)));
    places.map(|environment| environment.join(&program)).find(|program| program.is_file())
}

/// The command, from `folder`. As a module, pytest also imports from that folder.
pub fn pytest(folder: &Path, root: &Path) -> Vec<String> {
    let top = root.ancestors().find(|it| it.join(".git").exists()).unwrap_or(root);
    let folders = || folder.ancestors().take_while(|it| it.starts_with(top));
    let own = folders().enumerate().find_map(|(depth, above)| {
        let python = installed([above], "pytest")?.with_file_name("python");
        Some("../".repeat(depth) + &crate::base::files::shown_from(above, &python))
    });
    let tool = folders()
        .find_map(|it| TOOLS.iter().find(|(lock, words)| it.join(lock).is_file() && on_path(words[0]).is_some()));
    let interpreter = match (own, tool, on_path("pytest")) {
        (Some(python), ..) => vec![python],
        (_, Some((_, words)), _) => words.iter().chain(&["python"]).map(|word| (*word).to_owned()).collect(),
        (.., Some(pytest)) if !pytest.with_file_name("python").exists() => return vec!["pytest".to_owned()],
        _ => vec![if cfg!(windows) { "python" } else { "python3" }.to_owned()],
    };
    [interpreter, vec!["-m".to_owned(), "pytest".to_owned()]].concat()
}

fn on_path(name: &str) -> Option<PathBuf> {
    let (path, name) = (std::env::var_os("PATH")?, format!("{name}{}", std::env::consts::EXE_SUFFIX));
    std::env::split_paths(&path).map(|folder| folder.join(&name)).find(|program| program.is_file())
}

/// Black or Ruff, if the project's settings name it and it is installed.
pub fn formatter(folders: &[PathBuf], file: &Path) -> Option<Program> {
    let settings = ["pyproject.toml", ".pre-commit-config.yaml"];
    let is_named_in = |folder: &Path, name: &str| {
        let signs = [format!("[tool.{name}"), format!("id: {name}")];
        let mut texts = settings.iter().filter_map(|it| std::fs::read_to_string(folder.join(it)).ok());
        texts.any(|text| signs.iter().any(|sign| text.contains(sign)))
            || [format!("{name}.toml"), format!(".{name}.toml")].iter().any(|it| folder.join(it).is_file())
    };
    [("black", "--quiet"), ("ruff", "format")].into_iter().find_map(|(name, word)| {
        let folder = folders.iter().find(|folder| is_named_in(folder, name))?;
        let program = installed(folders.iter().map(PathBuf::as_path), name).or_else(|| on_path(name))?;
        Some(Program::new(program, folder).args([word, "--stdin-filename"]).args([file]).args(["-"]))
    })
}
