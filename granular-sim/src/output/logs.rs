//! `steps.csv`, `walls.csv`, `sinks.csv`, `regions.csv` and `yields.csv`, which rank 0 adds to after every step.
//!
//! A checkpoint records how far each had got. Resuming cuts them back to there.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use granular_io::csv::{end_row, name_cell, push_count, push_number};
use granular_io::folder::Folder;
use serde::{Deserialize, Serialize};
use timestep::{Partner, StepReport, Wall, Yield};

use crate::error::{Error, Result};
use crate::measure::{Reading, Tally};
use crate::scene::Scene;

const HEADERS: [&str; 5] = [
    "step,time,bodies,contacts,iterations,residual,converged,max_overlap,kinetic_energy,step_length\n",
    "time,wall,fx,fy,fz,tx,ty,tz,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz,power\n",
    "time,sink,count,mass\n",
    "time,region,bodies,rattlers,solid_fraction,coordination,coordination_without_rattlers,vx,vy,vz,\
     sxx,sxy,sxz,syx,syy,syz,szx,szy,szz\n",
    "time,body,other,wall,x,y,z,force,depth\n",
];
/// How far behind someone who follows a log may be.
const FLUSH_EVERY: Duration = Duration::from_millis(500);

/// How far each log has got.
pub(crate) type LogMarks = [Digest; 5];

/// A checkpoint has no marks for the logs that came after its release.
pub(crate) fn read_marks<'de, D: serde::Deserializer<'de>>(from: D) -> Result<LogMarks, D::Error> {
    Vec::<Digest>::deserialize(from).map(|marks| std::array::from_fn(|log| marks.get(log).copied().unwrap_or_default()))
}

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
            let length = bytes.len();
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
    /// The cell that names each wall, sink or region.
    names: Vec<String>,
    /// Those of its header. A log that an earlier release began goes on with the columns that it has.
    columns: usize,
}

impl Log {
    fn open(path: PathBuf, header: &str, kept: Digest, names: Vec<String>) -> Result<Self> {
        let file: io::Result<File> = OpenOptions::new().read(true).append(true).create(true).open(&path);
        let file = file.and_then(|file| file.set_len(kept.length).map(|()| file));
        let pending: Vec<u8> = if kept.length == 0 { header.into() } else { Vec::new() };
        let (file, mut first) = (file.map_err(|cause| Error::writing(&path, cause))?, String::new());
        BufReader::new(&file).read_line(&mut first).map_err(|cause| Error::reading(&path, cause))?;
        let columns = if kept.length == 0 { header } else { &first }.split(',').count();
        Ok(Self { file, path, written: kept, pending, names, columns })
    }

    /// Adds a row about the wall, sink or region at `index`.
    fn add(&mut self, time: f64, index: usize, counts: &[u64], numbers: &[&[f64]]) {
        let row = &mut self.pending;
        push_number(row, time);
        row.extend_from_slice(self.names[index].as_bytes());
        counts.iter().for_each(|&count| push_count(row, count));
        numbers
            .iter()
            .copied()
            .flatten()
            .take(self.columns - 2 - counts.len())
            .for_each(|&value| push_number(row, value));
        end_row(row);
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
    /// If the scene has any.
    sinks: Option<Log>,
    regions: Option<Log>,
    /// Once a contact has yielded.
    yields: Option<Log>,
    folder: Folder,
    flushed: Instant,
}

impl Logs {
    /// Checks that the logs still begin as a checkpoint recorded. One that is gone will start afresh.
    pub fn verify(folder: &Folder, mut marks: LogMarks, warnings: &mut Vec<String>) -> Result<LogMarks> {
        for (path, mark) in Folder::LOGS.map(|name| folder.join(name)).iter().zip(&mut marks) {
            match Digest::of_file(path, mark.length) {
                _ if mark.length == 0 => {}
                Ok(found) if found == *mark => {}
                Ok(_) => {
                    let cause = "has changed since the checkpoint; restore it, or move it away to start a new one";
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
    pub fn open(scene: &Scene, folder: &Folder, kept: LogMarks) -> Result<Self> {
        let open = |index: usize, names: Vec<&String>| {
            let cells: Vec<String> = names.into_iter().map(|name| name_cell(name)).collect();
            Log::open(folder.join(Folder::LOGS[index]), HEADERS[index], kept[index], cells)
        };
        let open_if_any =
            |index: usize, names: Vec<&String>| (!names.is_empty()).then(|| open(index, names)).transpose();
        if kept[4].length == 0 {
            // It can only hold rows from after the checkpoint.
            let _ = std::fs::remove_file(folder.join(Folder::LOGS[4]));
        }
        Ok(Self {
            steps: open(0, Vec::new())?,
            walls: open(1, scene.walls.iter().map(|wall| &wall.name).collect())?,
            sinks: open_if_any(2, scene.sinks.iter().map(|sink| &sink.name).collect())?,
            regions: open_if_any(3, scene.probes.iter().map(|probe| &probe.name).collect())?,
            yields: (kept[4].length > 0).then(|| open(4, Vec::new())).transpose()?,
            folder: folder.clone(),
            flushed: Instant::now(),
        })
    }

    /// `readings` come with the index of their region.
    pub fn record(
        &mut self,
        (step, time): (u64, f64),
        (report, walls): (&StepReport, &[Wall]),
        tallies: &[Tally],
        readings: &[(usize, Reading)],
    ) -> Result<()> {
        let (row, has_length) = (&mut self.steps.pending, self.steps.columns == HEADERS[0].split(',').count());
        push_count(row, step);
        push_number(row, time);
        [report.bodies, report.contacts, report.iterations].into_iter().for_each(|count| push_count(row, count));
        push_number(row, report.residual);
        push_count(row, report.converged.into());
        push_number(row, report.max_overlap);
        push_number(row, report.kinetic_energy);
        if has_length {
            push_number(row, report.step);
        }
        end_row(row);
        report.yields.iter().try_for_each(|found| self.add_yield(time, found))?;

        for (index, (load, Wall { pivot, orientation, velocity, spin, .. })) in
            report.walls.iter().zip(walls).enumerate()
        {
            self.walls.add(
                time,
                index,
                &[],
                &[&load.force, &load.torque, pivot, orientation, velocity, spin, &[load.power]],
            );
        }
        if let Some(log) = &mut self.sinks {
            tallies
                .iter()
                .enumerate()
                .for_each(|(index, tally)| log.add(time, index, &[tally.count], &[&[tally.mass]]));
        }
        if let Some(log) = &mut self.regions {
            for (index, Reading { bodies, rattlers, solid_fraction, coordination, velocity, stress }) in readings {
                let numbers: [&[f64]; 4] = [&[*solid_fraction], coordination, velocity, stress.as_flattened()];
                log.add(time, *index, &[*bodies, *rattlers], &numbers);
            }
        }
        if self.flushed.elapsed() >= FLUSH_EVERY {
            self.flushed = Instant::now();
            self.all().into_iter().flatten().try_for_each(Log::flush)?;
        }
        Ok(())
    }

    fn add_yield(&mut self, time: f64, &Yield { body, other, position, force, depth, .. }: &Yield) -> Result<()> {
        let log = match &mut self.yields {
            Some(log) => log,
            none => {
                none.insert(Log::open(self.folder.join(Folder::LOGS[4]), HEADERS[4], Digest::default(), Vec::new())?)
            }
        };
        let row = &mut log.pending;
        push_number(row, time);
        push_count(row, body);
        match other {
            Partner::Wall(wall) => row.extend([b",", self.walls.names[wall].as_bytes()].concat()),
            Partner::Body(id) => row.extend(format!("{id},,").bytes()),
            _ => unreachable!("a scene has only bodies and walls"),
        }
        position.into_iter().chain([force, depth]).for_each(|value| push_number(row, value));
        end_row(row);
        Ok(())
    }

    /// Puts the logs on the disk, and says how far they have got.
    pub fn sync(&mut self) -> Result<LogMarks> {
        let mut marks = LogMarks::default();
        for (mark, log) in marks.iter_mut().zip(self.all()) {
            *mark = log.map(Log::sync).transpose()?.unwrap_or_default();
        }
        Ok(marks)
    }

    fn all(&mut self) -> [Option<&mut Log>; 5] {
        [Some(&mut self.steps), Some(&mut self.walls), self.sinks.as_mut(), self.regions.as_mut(), self.yields.as_mut()]
    }
}
