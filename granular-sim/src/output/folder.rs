//! The output folder: the names in it, who may write there, and which files are ours to remove.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::atomic::PARTIAL;
use crate::error::{Error, Result};
use crate::scene::Scene;
use crate::shapes::Catalogue;

/// What to do about results that are already in the output folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Existing {
    /// Refuse a folder that holds anything.
    #[default]
    Refuse,
    /// Remove the files that a run writes, and no others.
    Overwrite,
    /// Go on from the checkpoint, or start from the beginning if there is none yet.
    Resume,
}

/// What a frame holds, each in a folder and a series of its own.
#[derive(Clone, Copy)]
pub(super) enum Track {
    Bodies,
    Contacts,
    Walls,
    Shapes,
}

impl Track {
    pub const ALL: [Self; 4] = [Self::Bodies, Self::Contacts, Self::Walls, Self::Shapes];

    pub fn folder(self) -> &'static str {
        [Folder::FRAMES, "frames/contacts", "frames/walls", "frames/shapes"][self as usize]
    }

    pub fn series(self) -> &'static str {
        ["frames.pvd", "contacts.pvd", "walls.pvd", "shapes.pvd"][self as usize]
    }
}

/// How long to wait for the ranks of a killed run to let go of the folder.
const LOCK_PATIENCE: Duration = Duration::from_secs(3);

pub(crate) struct Folder {
    path: PathBuf,
    /// Held by rank 0 while it runs.
    lock: Option<File>,
}

impl Folder {
    pub const CHECKPOINT: &str = "checkpoint/state.bin";
    pub const FINAL: &str = "final.csv";
    pub const SUMMARY: &str = "summary.json";
    pub const LOGS: [&str; 4] = ["steps.csv", "walls.csv", "sinks.csv", "regions.csv"];
    pub const FRAMES: &str = "frames";
    pub const REPORT: &str = "report.html";
    pub const SCENERY: &str = "scenery/scenery.json";
    /// Where the walls are at the end, and in each frame, if any has left its place.
    pub const FINAL_POSES: &str = "scenery/final.json";
    pub const POSES_ENDING: &str = "json";
    /// What `render` writes by default.
    pub const PICTURES: &str = "pictures";
    pub const STILL: &str = "final.png";
    pub const ANIMATION: &str = "animation.gif";

    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), lock: None }
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }

    /// The name of a frame, without its extension.
    pub fn frame_name(step: u64) -> String {
        format!("frame-{step:010}")
    }

    /// The name of a rank's piece, within the folder that has its frame's name.
    pub fn piece_name(rank: usize) -> String {
        format!("rank-{rank:04}.vtu")
    }

    /// The file of a mesh wall's triangles.
    pub fn wall_mesh(&self, wall: usize) -> PathBuf {
        self.join(Self::SCENERY).with_file_name(format!("wall-{wall}.stl"))
    }

    /// Locks the folder if it exists, and refuses it if `existing` says so. Changes nothing.
    pub fn claim(&mut self, existing: Existing) -> Result<()> {
        let refuse = |path: &Path, cause: &str| Error::refused(format!("the output folder {} {cause}", path.display()));
        match fs::read_dir(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            Err(cause) => return Err(refuse(&self.path, &format!("cannot be used: {cause}"))),
            Ok(_) => {}
        }
        if self.lock.is_none() {
            self.lock = lock(&self.path).map_err(|()| refuse(&self.path, "is in use by another run"))?;
        }
        if existing == Existing::Refuse && !names_in(&self.path).is_empty() {
            let ways: &str = "pass --resume to go on, --overwrite to replace the results, or another --out";
            return Err(refuse(&self.path, &format!("is not empty; {ways}")));
        }
        Ok(())
    }

    /// Makes the folder ready for a run from the beginning, or for one that goes on after the step `kept`.
    pub fn prepare(&mut self, scene: &Scene, existing: Existing, kept: Option<u64>) -> Result<()> {
        let cannot = |path: &Path, cause: io::Error| Error::refused(format!("cannot use {}: {cause}", path.display()));
        fs::create_dir_all(&self.path).map_err(|cause| cannot(&self.path, cause))?;
        self.claim(existing)?;
        let stale: Vec<PathBuf> = self.stale_files(kept);
        for (input, place) in scene.files() {
            let input: Option<PathBuf> = input.canonicalize().ok();
            if let Some(doomed) = stale.iter().find(|file| input.is_some() && file.canonicalize().ok() == input) {
                return Err(place
                    .refuse(format!("names {}, which this run would replace; pick another --out", doomed.display())));
            }
        }
        for file in stale {
            match fs::remove_file(&file) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cannot(&file, cause)),
                _ => {}
            }
            // This fails, as it should, while a folder holds anything.
            let _ = file.ancestors().skip(1).take_while(|&folder| folder != self.path).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    /// The step and the name of each frame, finished or not, and of each folder of pieces, in order.
    pub fn frames(&self) -> Vec<(u64, String)> {
        self.frames_of(Track::Bodies)
    }

    pub(super) fn frames_of(&self, track: Track) -> Vec<(u64, String)> {
        let step = |name: &str| {
            let (digits, ending) = name.strip_prefix("frame-")?.split_at_checked(10)?;
            let ending: &str = ending.strip_suffix(PARTIAL).unwrap_or(ending);
            number(digits).filter(|_| ["", ".csv", ".dump", ".hdf5", ".json", ".vtu", ".pvtu"].contains(&ending))
        };
        names_in(&self.join(track.folder())).into_iter().filter_map(|name| Some((step(&name)?, name))).collect()
    }

    /// The checkpoint comes first: if the process dies while removing these, nothing must resume from it.
    fn stale_files(&self, kept: Option<u64>) -> Vec<PathBuf> {
        let whole_run = [Self::CHECKPOINT].into_iter().chain(Self::LOGS).filter(|_| kept.is_none());
        let finished = whole_run
            .chain([Self::FINAL, Self::SUMMARY, Self::REPORT, Self::SCENERY, Self::FINAL_POSES, Catalogue::FILE])
            .chain(Track::ALL.map(Track::series))
            .map(str::to_owned);
        let partial =
            [Self::CHECKPOINT, Self::FINAL, Self::SUMMARY, Self::REPORT].map(|name| format!("{name}{PARTIAL}"));
        let mut files: Vec<PathBuf> = finished.chain(partial).map(|name| self.join(name)).collect();
        let shown = |name: &str| number(name.strip_prefix("frame-")?.strip_suffix(".png")?);
        let is_outdated = |name: &String| [Self::STILL, Self::ANIMATION].contains(&name.as_str()) || shown(name) > kept;
        let pictures: PathBuf = self.join(Self::PICTURES);
        files.extend(names_in(&pictures).into_iter().filter(is_outdated).map(|name| pictures.join(name)));
        let wall = |name: &String| number(name.strip_prefix("wall-")?.strip_suffix(".stl")?);
        let scenery: Vec<String> = names_in(&self.join(Self::SCENERY).with_file_name(""));
        files.extend(scenery.iter().filter_map(wall).map(|wall| self.wall_mesh(wall as usize)));
        let frames =
            Track::ALL.into_iter().flat_map(|track| self.frames_of(track).into_iter().map(move |it| (track, it)));
        for (track, (_, name)) in frames.filter(|&(_, (step, _))| Some(step) > kept) {
            let frame: PathBuf = self.join(track.folder()).join(&name);
            let is_piece = |name: &String| {
                let name: &str = name.strip_suffix(PARTIAL).unwrap_or(name);
                name.strip_prefix("rank-").and_then(|rest| rest.strip_suffix(".vtu")).and_then(number).is_some()
            };
            files.extend(names_in(&frame).into_iter().filter(is_piece).map(|piece| frame.join(piece)));
            files.extend(name.contains('.').then_some(frame));
        }
        files
    }
}

fn number(digits: &str) -> Option<u64> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

/// Sorted; none if `folder` is not one.
fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort_unstable();
    names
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
