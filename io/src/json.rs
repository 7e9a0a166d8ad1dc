//! The small JSON files of a run's folder.

use std::fs;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::atomic::AtomicFile;
use crate::error::{Error, Result};

/// Writes one line, whole or not at all.
pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let text: String = serde_json::to_string(value).map_err(|cause| Error::writing(path, cause.into()))?;
    AtomicFile::write_all(path, (text + "\n").as_bytes())
}

/// Refuses a file that does not hold a `T` as damaged.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).map_err(|cause| Error::reading(path, cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| Error::refused(format!("{} is damaged: {cause}", path.display())))
}

/// Looks at the file's `version` first, so that a newer file is not called damaged.
pub fn read_version<T: DeserializeOwned>(path: &Path, known: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    match read::<Versioned>(path)?.version {
        version if version == known => read(path),
        version => Err(Error::refused(format!(
            "{} cannot be used: its version is {version}, and this program reads {known}",
            path.display()
        ))),
    }
}
