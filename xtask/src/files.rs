//! Whole text files, with errors that name them.

use std::fs;
use std::path::Path;

use crate::Result;

pub fn read(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?)
}

/// Makes the file's folder if it is missing.
pub fn write(path: &Path, text: impl AsRef<[u8]>) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    Ok(written.map_err(|error| format!("cannot write {}: {error}", path.display()))?)
}
