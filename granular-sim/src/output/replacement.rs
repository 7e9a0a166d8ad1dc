//! Removes old results in two stages, so that they go all together or not at all.
//!
//! Each file is first renamed where it lies, which needs the same rights as removing it, and can be undone.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Ends the name of a file that has been set aside.
pub(super) const ASIDE: &str = ".granular-sim-old";

/// Files that have been set aside.
#[must_use]
pub(crate) struct Replacement(Vec<PathBuf>);

impl Replacement {
    /// Sets all `files` aside in their order, or none.
    pub(super) fn begin(files: Vec<PathBuf>) -> Result<Self> {
        let mut done = Self(Vec::new());
        for file in files {
            if let Err(cause) = fs::rename(&file, aside(&file)) {
                done.undo();
                return Err(Error::refused(format!("cannot replace {}: {cause}", file.display())));
            }
            done.0.push(file);
        }
        Ok(done)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Puts the files back. One that will not go back keeps its content under its other name.
    pub(super) fn undo(self) {
        for file in self.0.iter().rev() {
            let _ = fs::rename(aside(file), file);
        }
    }
}

fn aside(file: &Path) -> PathBuf {
    let mut name = file.to_owned();
    name.as_mut_os_string().push(ASIDE);
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_moved_brings_back_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let files = ["a", "b"].map(|name| folder.path().join(name));
        files.iter().for_each(|file| fs::write(file, "old").unwrap());
        // Unlike missing rights, this stops an administrator too.
        fs::create_dir(aside(&files[1])).unwrap();
        let message = Replacement::begin(files.to_vec()).err().unwrap().to_string();
        assert!(message.starts_with(&format!("cannot replace {}", files[1].display())), "{message}");
        assert!(files.iter().all(|file| fs::read(file).unwrap() == b"old") && !aside(&files[0]).exists());
    }
}
