//! The list of a track's frames.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;

use super::opening;
use crate::error::{Error, Result};
use crate::folder::{Folder, Track};

const END: &str = "</Collection>\n</VTKFile>\n";

/// A `.pvd` file, which gives ParaView the frames with their times. It is valid after every entry.
pub struct Series {
    path: PathBuf,
    track: Track,
    /// From the first entry on.
    file: Option<File>,
}

impl Series {
    /// The first entry makes the file.
    pub fn new(folder: &Folder, track: Track) -> Self {
        Self { path: folder.join(track.series()), track, file: None }
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.file.is_none()
    }

    /// Writes the entry of the frame called `name` over the end of the series, and a new end after it.
    pub fn add(&mut self, name: &str, time: f64) -> Result<()> {
        let entry = format!("<DataSet timestep=\"{time:?}\" file=\"{}/{name}\"/>\n", self.track.folder());
        let start: String = if self.is_empty() { opening("Collection", "") } else { String::new() };
        let mut append = || -> io::Result<()> {
            let file = match &mut self.file {
                Some(file) => file,
                unopened => unopened.insert(File::create(&self.path)?),
            };
            file.write_all([&start, &entry, END].concat().as_bytes())?;
            file.seek(SeekFrom::Current(-(END.len() as i64))).map(drop)
        };
        append().map_err(|cause| Error::writing(&self.path, cause))
    }
}
