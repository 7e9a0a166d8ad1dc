//! `steps.csv` and `walls.csv`, which rank 0 adds to after every step.
//!
//! A checkpoint records how far each had got. Resuming cuts them back to there.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use timestep::StepReport;

use super::Folder;
use super::csv_text::{end_row, name_cell, push_count, push_number};
use crate::error::{Error, Result};
use crate::scene::Scene;

const HEADERS: [&str; 2] = [
    "step,time,bodies,contacts,iterations,residual,converged,max_overlap,kinetic_energy\n",
    "time,wall,fx,fy,fz,tx,ty,tz\n",
];
/// How far behind someone who follows a log may be.
const FLUSH_EVERY: Duration = Duration::from_millis(500);

/// The length and the CRC-32 of a file, or of its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Digest {
    pub length: u64,
    pub checksum: u32,
}

impl Digest {
    /// Of the first `most` bytes.
    pub fn of_file(path: &Path, most: u64) -> io::Result<Self> {
        let (mut reader, mut digest) =
            (BufReader::with_capacity(1 << 16, File::open(path)?.take(most)), Self::default());
        while let bytes @ [_, ..] = reader.fill_buf()? {
            digest.add(bytes);
            let length: usize = bytes.len();
            reader.consume(length);
        }
        Ok(digest)
    }

    pub fn add(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum);
        hasher.update(bytes);
        *self = Self { length: self.length + bytes.len() as u64, checksum: hasher.finalize() };
    }
}

struct Log {
    path: PathBuf,
    file: File,
    written: Digest,
    pending: Vec<u8>,
}

impl Log {
    fn open(path: PathBuf, header: &str, kept: Digest) -> Result<Self> {
        let file: io::Result<File> = OpenOptions::new().append(true).create(true).open(&path);
        let file: io::Result<File> = file.and_then(|file| file.set_len(kept.length).map(|()| file));
        let pending: Vec<u8> = if kept.length == 0 { header.into() } else { Vec::new() };
        Ok(Self { file: file.map_err(|cause| Error::writing(&path, cause))?, path, written: kept, pending })
    }

    fn flush(&mut self) -> Result<()> {
        self.file.write_all(&self.pending).map_err(|cause| Error::writing(&self.path, cause))?;
        self.written.add(&self.pending);
        self.pending.clear();
        Ok(())
    }

    fn sync(&mut self) -> Result<Digest> {
        self.flush()?;
        self.file.sync_data().map_err(|cause| Error::writing(&self.path, cause))?;
        Ok(self.written)
    }
}

pub(crate) struct Logs {
    steps: Log,
    walls: Log,
    wall_names: Vec<String>,
    flushed: Instant,
}

impl Logs {
    /// Checks that the logs still begin as a checkpoint recorded. One that is gone will start afresh.
    pub fn verify(folder: &Folder, mut marks: [Digest; 2], warnings: &mut Vec<String>) -> Result<[Digest; 2]> {
        for (path, mark) in Folder::LOGS.map(|name| folder.join(name)).iter().zip(&mut marks) {
            match Digest::of_file(path, mark.length) {
                Ok(found) if found == *mark => {}
                Ok(_) => {
                    let cause: &str =
                        "has changed since the checkpoint; restore it, or move it away to start a new one";
                    return Err(Error::refused(format!("cannot resume: {} {cause}", path.display())));
                }
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                    warnings.push(format!("{} is gone, so a new one starts at the checkpoint", path.display()));
                    *mark = Digest::default();
                }
                Err(cause) => return Err(Error::reading(path, cause)),
            }
        }
        Ok(marks)
    }

    /// Keeps as much of each log as `kept` says.
    pub fn open(scene: &Scene, folder: &Folder, kept: [Digest; 2]) -> Result<Self> {
        let open = |index: usize| Log::open(folder.join(Folder::LOGS[index]), HEADERS[index], kept[index]);
        let wall_names: Vec<String> = scene.walls.iter().map(|wall| name_cell(&wall.name)).collect();
        Ok(Self { steps: open(0)?, walls: open(1)?, wall_names, flushed: Instant::now() })
    }

    pub fn record(&mut self, step: u64, time: f64, report: &StepReport) -> Result<()> {
        let row: &mut Vec<u8> = &mut self.steps.pending;
        push_count(row, step);
        push_number(row, time);
        [report.bodies, report.contacts, report.iterations].into_iter().for_each(|count| push_count(row, count));
        push_number(row, report.residual);
        push_count(row, report.converged.into());
        push_number(row, report.max_overlap);
        push_number(row, report.kinetic_energy);
        end_row(row);

        let row: &mut Vec<u8> = &mut self.walls.pending;
        for (name, load) in self.wall_names.iter().zip(&report.walls) {
            push_number(row, time);
            row.extend_from_slice(name.as_bytes());
            load.force.into_iter().chain(load.torque).for_each(|value| push_number(row, value));
            end_row(row);
        }
        if self.flushed.elapsed() >= FLUSH_EVERY {
            self.flushed = Instant::now();
            self.steps.flush().and_then(|()| self.walls.flush())?;
        }
        Ok(())
    }

    /// Puts the logs on the disk, and says how far they have got.
    pub fn sync(&mut self) -> Result<[Digest; 2]> {
        Ok([self.steps.sync()?, self.walls.sync()?])
    }
}
