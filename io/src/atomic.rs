//! A file that appears whole or not at all, whenever the process dies or the disk fills.

use std::fs::{self, File};
use std::io::{BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Ends the name of a file that is still being written.
pub const PARTIAL: &str = ".partial";

/// A file that takes its name only once it is whole. Dropping it unfinished removes what was written.
pub struct AtomicFile {
    path: PathBuf,
    partial: PathBuf,
    writer: BufWriter<File>,
}

impl AtomicFile {
    /// Begins the file, and makes its folder if that is missing.
    pub fn create(path: &Path) -> Result<Self> {
        let mut partial = path.to_owned();
        partial.as_mut_os_string().push(PARTIAL);
        let create = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            File::create(&partial)
        };
        let file = create().map_err(|cause| Error::writing(path, cause))?;
        Ok(Self { path: path.to_owned(), partial, writer: BufWriter::with_capacity(1 << 18, file) })
    }

    /// Writes a whole file at once.
    pub fn write_all(path: &Path, bytes: &[u8]) -> Result<()> {
        let mut file = Self::create(path)?;
        file.write(bytes)?;
        file.finish()
    }

    /// Goes on after the bytes written last.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).map_err(|cause| Error::writing(&self.path, cause))
    }

    /// Goes on from `offset`.
    pub fn write_at(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.writer.seek(SeekFrom::Start(offset)).map_err(|cause| Error::writing(&self.path, cause))?;
        self.write(bytes)
    }

    /// Gives the file its name, in place of any that had it.
    pub fn finish(mut self) -> Result<()> {
        let done = self.writer.flush().and_then(|()| fs::rename(&self.partial, &self.path));
        done.map_err(|cause| Error::writing(&self.path, cause))
    }

    /// Finishes so that a power cut, too, leaves either the old file or the new.
    pub fn finish_durably(mut self) -> Result<()> {
        let synced = self.writer.flush().and_then(|()| self.writer.get_ref().sync_all());
        synced.map_err(|cause| Error::writing(&self.path, cause))?;
        let folder = self.path.parent().map(Path::to_owned);
        self.finish()?;
        // Not every system can sync a folder, and the file is whole either way.
        let _ = folder.map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(())
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        // After `finish` there is nothing by this name.
        let _ = fs::remove_file(&self.partial);
    }
}
