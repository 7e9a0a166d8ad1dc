//! Who may write in an output folder, and what a run that starts there replaces.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use granular_io::folder::{Folder, names_in};
use granular_io::{AtomicFile, PARTIAL};

use super::replacement::{ASIDE, Replacement};
use crate::error::{Error, Result};
use crate::scene::Scene;

/// How long to wait for the ranks of a killed run to let go of the folder.
const LOCK_PATIENCE: Duration = Duration::from_secs(3);

/// What to do about results that are already in the output folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Existing {
    /// Refuse a folder that holds anything.
    #[default]
    Refuse,
    /// Remove the files that a run writes, and no others, once the new run has started.
    Overwrite,
    /// Go on from the checkpoint. Without one, start from the beginning if the folder is empty or holds only this same
    /// run's unfinished start, and refuse it otherwise.
    Resume,
}

/// Where a run starts from.
#[derive(Clone, Copy)]
pub(crate) enum Outset<'a> {
    /// With bytes that tell its scene from any other.
    Beginning(&'a [u8]),
    /// The checkpoint after the frame with this number.
    Checkpoint(u64),
}

/// Rank 0's hold on the output folder.
pub(crate) struct Claim {
    folder: Folder,
    existing: Existing,
    /// Once the folder exists, if its file system has locks.
    lock: Option<File>,
    /// The last frame whose files stay.
    kept: Option<u64>,
}

impl Claim {
    /// Locks the folder if it exists, and refuses it if `existing` says so. Changes nothing.
    pub fn new(folder: &Folder, existing: Existing) -> Result<Self> {
        let mut claim = Self { folder: folder.clone(), existing, lock: None, kept: None };
        claim.renew().map(|()| claim)
    }

    fn renew(&mut self) -> Result<()> {
        match fs::read_dir(self.folder.path()) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            Err(cause) => return Err(self.refuse(&format!("cannot be used: {cause}"))),
            Ok(_) => {}
        }
        if self.lock.is_none() {
            self.lock = lock(self.folder.path()).map_err(|()| self.refuse("is in use by another run"))?;
        }
        if self.existing == Existing::Refuse && !names_in(self.folder.path()).is_empty() {
            let can_resume = self.has(Folder::CHECKPOINT) || self.has(Folder::START);
            let resume = if can_resume { "--resume to go on, " } else { "" };
            let ways = format!("pass {resume}--overwrite to replace the results, or another --out");
            return Err(self.refuse(&format!("is not empty; {ways}")));
        }
        Ok(())
    }

    /// Refuses to resume from the beginning over anything but the unfinished start of the scene with this `signature`.
    pub fn admit_beginning(&self, signature: &[u8]) -> Result<()> {
        let (start, root) = (self.folder.join(Folder::START), self.folder.path());
        // A run that was killed while it wrote its very first file.
        let is_stillborn = |name: &String| {
            let inside = root.join(name);
            start.parent() == Some(&inside)
                && inside.is_dir()
                && names_in(&inside).iter().all(|name| name.strip_suffix(PARTIAL).is_some_and(|it| start.ends_with(it)))
        };
        if self.existing != Existing::Resume || names_in(root).iter().all(is_stillborn) {
            return Ok(());
        }
        let has_ended = [Folder::FINAL, Folder::SUMMARY, Folder::REPORT].into_iter().any(|name| self.has(name));
        let holds = match fs::read(start).ok().filter(|_| !has_ended) {
            Some(found) if found == signature => return Ok(()),
            Some(_) => "the start of another scene",
            None => "other files",
        };
        Err(self.refuse(&format!(
            "has no checkpoint to resume from, and holds {holds}; pass another --out, or --overwrite to replace the results"
        )))
    }

    /// Makes the folder, and sets aside what the run replaces. [`commit`](Self::commit) or
    /// [`roll_back`](Self::roll_back) must follow.
    pub fn prepare(&mut self, scene: &Scene, outset: Outset<'_>) -> Result<Replacement> {
        fs::create_dir_all(self.folder.path()).map_err(|cause| self.refuse(&format!("cannot be used: {cause}")))?;
        // Another run may have come and gone while this one was set up.
        self.renew()?;
        match outset {
            Outset::Beginning(signature) => self.admit_beginning(signature)?,
            Outset::Checkpoint(step) => self.kept = Some(step),
        }
        let mut stale = self.folder.results_after(self.kept, "");
        if self.existing == Existing::Overwrite {
            stale.extend(self.folder.pictures(""));
        }
        if let Some(obstacle) = stale.iter().find(|file| file.is_dir() && !file.is_symlink()) {
            return Err(Error::refused(format!("cannot replace {}: it is a folder", obstacle.display())));
        }
        for (input, place) in scene.files().chain(scene.shape_files.iter().map(|(path, place)| (path, place))) {
            let input = input.canonicalize().ok();
            if let Some(doomed) = stale.iter().find(|file| input.is_some() && file.canonicalize().ok() == input) {
                return Err(place
                    .refuse(format!("names {}, which this run would replace; pick another --out", doomed.display())));
            }
        }
        Replacement::begin(stale)
    }

    /// Makes sure that checkpoints can be written, and notes whose start the folder holds until the first says so.
    pub fn sign(&self, outset: Outset<'_>) -> Result<()> {
        let Outset::Beginning(signature) = outset else {
            return AtomicFile::create(&self.folder.join(Folder::CHECKPOINT)).map(drop);
        };
        let mut file = AtomicFile::create(&self.folder.join(Folder::START))?;
        file.write(signature)?;
        file.finish_durably()
    }

    /// Removes what was set aside, by this run or by one that was killed as it started.
    pub fn commit(&self) {
        self.remove([self.folder.results_after(None, ASIDE), self.folder.pictures(ASIDE)].concat());
    }

    /// Removes what the run has written, and brings back what was there.
    pub fn roll_back(&self, replacement: Replacement) {
        self.remove(self.folder.results_after(self.kept, ""));
        replacement.undo();
    }

    /// A file that stays is only litter, and no reason to stop.
    fn remove(&self, files: Vec<PathBuf>) {
        for file in files {
            let _ = fs::remove_file(&file);
            // This fails, as it should, while a folder holds anything.
            let mut folders = file.ancestors().skip(1).take_while(|&folder| folder != self.folder.path());
            let _ = folders.try_for_each(fs::remove_dir);
        }
    }

    fn has(&self, name: &str) -> bool {
        self.folder.join(name).exists()
    }

    fn refuse(&self, predicate: &str) -> Error {
        Error::refused(format!("the output folder {} {predicate}", self.folder.path().display()))
    }
}

/// Fails only if another process holds the lock: many cluster file systems have no locks at all.
fn lock(folder: &Path) -> Result<Option<File>, ()> {
    const TRIES: u32 = 30;
    let Ok(handle) = File::open(folder) else { return Ok(None) };
    for _ in 0..TRIES {
        match handle.try_lock() {
            Ok(()) => return Ok(Some(handle)),
            Err(TryLockError::Error(_)) => return Ok(None),
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PATIENCE / TRIES),
        }
    }
    Err(())
}
