//! The container of a checkpoint: a signature, then blocks that each carry their length and a CRC-32.
//!
//! The first block holds the format's version and nothing else. That much of the layout never changes, so any release
//! can tell a newer file from a damaged one.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use granular_io::AtomicFile;

use crate::error::{Error, Result};

const SIGNATURE: &[u8; 8] = b"GRANULAR";
pub(super) const VERSION: u32 = 1;
/// Records are gathered into blocks of about this size.
const BLOCK_BYTES: usize = 1 << 15;

pub(super) struct BlockWriter {
    file: AtomicFile,
    pending: Vec<u8>,
}

impl BlockWriter {
    pub fn create(path: &Path, version: u32) -> Result<Self> {
        let mut writer = Self { file: AtomicFile::create(path)?, pending: Vec::new() };
        writer.file.write(SIGNATURE)?;
        writer.block(&version.to_le_bytes())?;
        Ok(writer)
    }

    pub fn block(&mut self, payload: &[u8]) -> Result<()> {
        self.file.write(&(payload.len() as u64).to_le_bytes())?;
        self.file.write(&crc32fast::hash(payload).to_le_bytes())?;
        self.file.write(payload)
    }

    /// A record is never split between blocks.
    pub fn record(&mut self, record: &[u8]) -> Result<()> {
        self.pending.extend_from_slice(record);
        if self.pending.len() >= BLOCK_BYTES { self.flush() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<()> {
        if !self.pending.is_empty() {
            self.flush()?;
        }
        self.file.finish_durably()
    }

    fn flush(&mut self) -> Result<()> {
        let mut payload = std::mem::take(&mut self.pending);
        self.block(&payload)?;
        payload.clear();
        self.pending = payload;
        Ok(())
    }
}

pub(super) struct BlockReader {
    path: PathBuf,
    file: BufReader<File>,
    left: u64,
}

impl BlockReader {
    /// `None` if there is no such file.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let file = match File::open(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened.map_err(|cause| Error::reading(path, cause))?,
        };
        let left = file.metadata().map_err(|cause| Error::reading(path, cause))?.len();
        let mut reader = Self { path: path.to_owned(), file: BufReader::with_capacity(1 << 18, file), left };
        if reader.bytes(8)? != SIGNATURE {
            return Err(damaged(path, "it does not begin as a checkpoint does"));
        }
        match reader.next()?.and_then(|block| Some(u32::from_le_bytes(block.try_into().ok()?))) {
            Some(VERSION) => Ok(Some(reader)),
            Some(version) if version > VERSION => Err(Error::refused(format!(
                "the checkpoint {} is of version {version}, from a newer program; this one reads version {VERSION}",
                path.display()
            ))),
            _ => Err(damaged(path, "it has no version")),
        }
    }

    /// The next block's payload, verified.
    pub fn next(&mut self) -> Result<Option<Vec<u8>>> {
        if self.left == 0 {
            return Ok(None);
        }
        let (length, checksum): (Vec<u8>, Vec<u8>) = (self.bytes(8)?, self.bytes(4)?);
        let payload: Vec<u8> = self.bytes(u64::from_le_bytes(bytemuck::pod_read_unaligned(&length)))?;
        if crc32fast::hash(&payload).to_le_bytes() != checksum[..] {
            return Err(damaged(&self.path, "a checksum does not match"));
        }
        Ok(Some(payload))
    }

    /// Never allocates more than the file holds, whatever a damaged length says.
    fn bytes(&mut self, count: u64) -> Result<Vec<u8>> {
        self.left = self.left.checked_sub(count).ok_or_else(|| damaged(&self.path, "it is cut short"))?;
        let mut bytes: Vec<u8> = vec![0; count as usize];
        self.file.read_exact(&mut bytes).map_err(|cause| Error::reading(&self.path, cause))?;
        Ok(bytes)
    }
}

pub(super) fn damaged(path: &Path, cause: &str) -> Error {
    Error::refused(format!(
        "the checkpoint {} is damaged: {cause}; restore it, or start again with --overwrite",
        path.display()
    ))
}
