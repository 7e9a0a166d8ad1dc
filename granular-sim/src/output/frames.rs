//! Writes frames, and keeps the series that ParaView opens up to date.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;

use partition::Group;
use timestep::{Bodies, Stepper};

use super::{AtomicFile, Folder, Scenery, dump, vtk, write_bodies};
use crate::error::{Error, Result, agree, on_root};
use crate::scene::{FrameFormat, Scene};

pub(crate) struct Frames<'a> {
    scene: &'a Scene,
    group: &'a Group,
    folder: PathBuf,
    series_path: PathBuf,
    /// On rank 0, from the first VTK frame on.
    series: Option<File>,
    /// What this rank has written since the last checkpoint.
    unsynced: Vec<PathBuf>,
}

impl<'a> Frames<'a> {
    /// Writes the scenery, and lists the frames that a prepared folder still holds. Collective.
    pub fn open(scene: &'a Scene, folder: &Folder, group: &'a Group) -> Result<Self> {
        let (frames, series_path) = (folder.join(Folder::FRAMES), folder.join(Folder::SERIES));
        let mut this = Self { scene, group, folder: frames, series_path, series: None, unsynced: Vec::new() };
        let is_vtk = |(_, name): &(u64, String)| name.ends_with("vtu");
        on_root(group, || {
            Scenery::of(scene).write(folder)?;
            folder.frames().into_iter().filter(is_vtk).try_for_each(|(step, name)| this.list(&name, step))
        })?;
        Ok(this)
    }

    /// Writes the frame of the state after `step` steps. Collective.
    pub fn write(&mut self, step: u64, stepper: &Stepper) -> Result<()> {
        let poses: PathBuf = self.folder.join(Folder::frame_name(step)).with_extension(Folder::POSES_ENDING);
        on_root(self.group, || Scenery::write_poses(&poses, &Scenery::poses(stepper.world())))?;
        self.unsynced.extend((self.group.rank() == 0).then_some(poses));
        let bodies: &Bodies = stepper.bodies();
        self.scene.schedule.formats.iter().try_for_each(|format| match format {
            FrameFormat::Vtk => self.write_vtk(step, bodies),
            FrameFormat::Csv => {
                let path: PathBuf = self.folder.join(Folder::frame_name(step) + ".csv");
                write_bodies(&path, bodies, &self.scene.material_names, self.group)?;
                self.unsynced.extend((self.group.rank() == 0).then_some(path));
                Ok(())
            }
            FrameFormat::Lammps => {
                let path: PathBuf = self.folder.join(Folder::frame_name(step) + ".dump");
                dump::write(&path, step, stepper, self.group)?;
                self.unsynced.extend((self.group.rank() == 0).then_some(path));
                Ok(())
            }
        })
    }

    /// Puts the frames on the disk, as a checkpoint that comes after them assumes. Collective.
    pub fn sync(&mut self) -> Result<()> {
        let sync = |path: PathBuf| match OpenOptions::new().write(true).open(&path) {
            Ok(file) => file.sync_data().map_err(|cause| Error::writing(&path, cause)),
            // The user is free to move frames away.
            Err(_) => Ok(()),
        };
        agree(self.group, self.unsynced.drain(..).try_for_each(sync))
    }

    fn write_vtk(&mut self, step: u64, bodies: &Bodies) -> Result<()> {
        let (name, time): (String, f64) = (Folder::frame_name(step), self.scene.schedule.time(step));
        let (group, alone): (&Group, bool) = (self.group, self.group.size() == 1);
        let piece =
            |rank: usize| if alone { format!("{name}.vtu") } else { format!("{name}/{}", Folder::piece_name(rank)) };
        let ours: PathBuf = self.folder.join(piece(group.rank()));
        agree(group, vtk::write_piece(&ours, bodies, time))?;
        self.unsynced.push(ours);
        if alone {
            return self.list(&piece(0), step);
        }
        let join_pieces = || {
            let (file, text) = (format!("{name}.pvtu"), vtk::joined((0..group.size()).map(piece), time));
            AtomicFile::write_all(&self.folder.join(&file), text.as_bytes())?;
            self.unsynced.push(self.folder.join(&file));
            self.list(&file, step)
        };
        on_root(group, join_pieces).map(drop)
    }

    /// Writes the frame's entry over the end of the series, and a new end after it.
    fn list(&mut self, file: &str, step: u64) -> Result<()> {
        let entry: String = vtk::series_entry(&format!("{}/{file}", Folder::FRAMES), self.scene.schedule.time(step));
        let mut append = || -> io::Result<()> {
            let start: String = if self.series.is_none() { vtk::series_start() } else { String::new() };
            let series: &mut File = match &mut self.series {
                Some(series) => series,
                unopened => unopened.insert(File::create(&self.series_path)?),
            };
            series.write_all([&start, &entry, vtk::SERIES_END].concat().as_bytes())?;
            series.seek(SeekFrom::Current(-(vtk::SERIES_END.len() as i64))).map(drop)
        };
        append().map_err(|cause| Error::writing(&self.series_path, cause))
    }
}
