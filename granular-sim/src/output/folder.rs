//! The output folder: the names in it, and which files there are ours.

use std::fs;
use std::path::{Path, PathBuf};

use super::atomic::PARTIAL;
use crate::shapes::Catalogue;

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

#[derive(Clone)]
pub(crate) struct Folder {
    path: PathBuf,
}

impl Folder {
    pub const CHECKPOINT: &str = "checkpoint/state.bin";
    /// Says whose run this is, until its first checkpoint does.
    pub const START: &str = "checkpoint/start.json";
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
        Self { path: path.to_owned() }
    }

    pub fn path(&self) -> &Path {
        &self.path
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

    /// The step and the name of each frame, finished or not, and of each folder of pieces, in order.
    pub fn frames(&self) -> Vec<(u64, String)> {
        self.frames_of(Track::Bodies)
    }

    pub(super) fn frames_of(&self, track: Track) -> Vec<(u64, String)> {
        names_in(&self.join(track.folder())).into_iter().filter_map(|name| Some((frame_step(&name)?, name))).collect()
    }

    /// The files, finished or not, that a run writes anew after the step `kept`, with `suffix` after their names.
    ///
    /// The checkpoint comes first: if the process dies while it replaces these, nothing must resume from it.
    pub(super) fn results_after(&self, kept: Option<u64>, suffix: &str) -> Vec<PathBuf> {
        let whole_run = [Self::CHECKPOINT, Self::START].into_iter().chain(Self::LOGS).filter(|_| kept.is_none());
        let ending = [Self::FINAL, Self::SUMMARY, Self::REPORT, Self::SCENERY, Self::FINAL_POSES, Catalogue::FILE];
        let whole = whole_run.chain(ending).chain(Track::ALL.map(Track::series)).map(str::to_owned);
        let partial = ending.into_iter().chain([Self::CHECKPOINT, Self::START]).map(|name| format!("{name}{PARTIAL}"));
        let mut files: Vec<PathBuf> = whole.chain(partial).map(|name| self.join(name + suffix)).collect();
        files.retain(|file| file.symlink_metadata().is_ok());

        let is_wall = |name: &str| number_in(name).is_some_and(|wall| self.wall_mesh(wall as usize).ends_with(name));
        files.extend(files_in(&self.join(Self::SCENERY).with_file_name(""), suffix, is_wall));
        let is_piece = |name: &str| number_in(name).is_some_and(|rank| name == Self::piece_name(rank as usize));
        let is_later = |name: &str| frame_step(name) > kept;
        for folder in Track::ALL.map(|track| self.join(track.folder())) {
            files.extend(files_in(&folder, suffix, |name| is_later(name) && name.contains('.')));
            for pieces in files_in(&folder, "", |name| is_later(name) && !name.contains('.')) {
                files.extend(files_in(&pieces, suffix, is_piece));
            }
        }
        files
    }

    /// The files that `render` has written by default, with `suffix` after their names.
    pub(super) fn pictures(&self, suffix: &str) -> Vec<PathBuf> {
        let is_frame = |name: &str| number_in(name).is_some_and(|step| name == Self::frame_name(step) + ".png");
        files_in(&self.join(Self::PICTURES), suffix, |name| {
            [Self::STILL, Self::ANIMATION].contains(&name) || is_frame(name)
        })
    }
}

fn frame_step(name: &str) -> Option<u64> {
    let step = number_in(name)?;
    let ending = name.strip_suffix(PARTIAL).unwrap_or(name).strip_prefix(&Folder::frame_name(step))?;
    ["", ".csv", ".dump", ".hdf5", ".json", ".vtu", ".pvtu"].contains(&ending).then_some(step)
}

/// The 7 of `wall-7.stl`.
fn number_in(name: &str) -> Option<u64> {
    name.split(['-', '.']).nth(1)?.parse().ok()
}

/// Those whose names end with `suffix`, and are `wanted` without it once they are finished.
fn files_in(folder: &Path, suffix: &str, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let is_wanted =
        |name: &String| name.strip_suffix(suffix).is_some_and(|it| wanted(it.strip_suffix(PARTIAL).unwrap_or(it)));
    names_in(folder).into_iter().filter(is_wanted).map(|name| folder.join(name)).collect()
}

/// Sorted; none if `folder` is not one.
pub(super) fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort_unstable();
    names
}
