//! Whole files, with errors that name them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;

pub fn read(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?)
}

/// Makes the file's folder if it is missing. An interruption leaves the old file or the new one, never a part.
pub fn write(path: &Path, text: impl AsRef<[u8]>) -> Result<()> {
    let draft = path.with_added_extension(format!("{}.part", std::process::id()));
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folder.and_then(|()| fs::write(&draft, text)).and_then(|()| fs::rename(&draft, path));
    Ok(written.map_err(|error| format!("cannot write {}: {error}", path.display()))?)
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    write(to, fs::read(from).map_err(|error| format!("cannot read {}: {error}", from.display()))?)
}

pub fn make_folder(path: &Path) -> Result<()> {
    Ok(fs::create_dir_all(path).map_err(|error| format!("cannot make {}: {error}", path.display()))?)
}

/// Removes a file, or a folder with all in it, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(format!("cannot remove {}: {error}", path.display()).into())
        }
        _ => Ok(()),
    }
}

/// The files in `folder` with this extension, by name.
pub fn list(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    Ok(paths)
}
