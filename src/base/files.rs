//! Writing files so that a crash or a reader never sees half of one.

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

pub const STATE_FOLDER: &str = ".locmend";

/// Creates the folder if needed. An existing file keeps its permissions and gets a new modification time.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .prefix(&format!(".{}", temporary_prefix()))
            .make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(bytes)?;
        if let Ok(existing) = path.metadata() {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A pipe or a device tells no size, so the bytes are counted too.
pub fn read_up_to(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    let fits = file.metadata()?.len() <= limit && file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit;
    ensure!(fits, "it is larger than {} MiB", limit >> 20);
    Ok(bytes)
}

/// `.locmend/`, which ignores itself.
pub fn state_folder(repository: &Path) -> Result<PathBuf> {
    let folder = repository.join(STATE_FOLDER);
    if !folder.join(".gitignore").exists() {
        write_atomically(&folder.join(".gitignore"), b"*\n")?;
    }
    Ok(folder)
}

/// A lock in the state folder, held until the file is dropped. `None` if someone else has it.
pub fn lock(repository: &Path, name: &str) -> Result<Option<std::fs::File>> {
    let path = state_folder(repository)?.join(name);
    let file = std::fs::File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(file.try_lock().is_ok().then_some(file))
}

/// With links resolved. On Windows the standard library would add `\\?\`, which Node.js and `cmd` cannot take.
pub fn real_path(path: impl AsRef<Path>) -> std::io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// A path for people: from the repository's root if it lies there, with forward slashes.
pub fn shown_from(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/")
}

/// A temporary folder that other users cannot read.
pub fn private_folder() -> std::io::Result<tempfile::TempDir> {
    private_folder_in(&std::env::temp_dir())
}

pub fn private_folder_in(parent: &Path) -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(&temporary_prefix()).tempdir_in(parent)
}

/// Starts the name of each temporary file, so that the next run can tell what a killed one left.
pub fn temporary_prefix() -> String {
    format!("locmend-{}-", crate::base::process::run_id())
}

/// Deletes the temporary files of a killed run, from these folders and the system's. Recordings hold what tests typed.
pub fn delete_temporaries(run: &str, repository: &Path, private: &Path) {
    let prefix = format!("locmend-{run}-");
    let shallow = |folder: PathBuf| {
        walkdir::WalkDir::new(folder).max_depth(1).into_iter().flatten().map(walkdir::DirEntry::into_path)
    };
    let in_repository = ignore::WalkBuilder::new(repository)
        .hidden(false)
        .filter_entry(|entry| ![".git", "node_modules", STATE_FOLDER].iter().any(|name| entry.file_name() == *name))
        .build();
    let paths = [std::env::temp_dir(), private.to_owned()].into_iter().flat_map(shallow);
    for path in paths.chain(in_repository.flatten().map(ignore::DirEntry::into_path)) {
        if path.file_name().is_some_and(|name| name.to_string_lossy().trim_start_matches('.').starts_with(&prefix)) {
            _ = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
        }
    }
}

/// Sixteen hexadecimal digits that stand for these parts.
pub fn digest(parts: &[impl AsRef<[u8]>]) -> String {
    let hash = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0])).finalize();
    format!("{hash:x}")[..16].to_owned()
}
