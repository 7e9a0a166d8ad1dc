//! The one error type.

use std::io;
use std::path::Path;

/// What may end in an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input was refused, and no result was touched.
    Refused,
    /// A step could not be taken, or a result could not be written.
    Failed,
    /// The run was asked to stop before it had started, and the results that it would have replaced are as they were.
    Interrupted,
}

/// Why input was refused or work ended early. The message names the file, the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// Whether the input or the run is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// An error in the input.
    pub fn refused(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Refused, message: message.into() }
    }

    /// An error that arose while running.
    pub fn failed(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Failed, message: message.into() }
    }

    /// The answer to a request to stop.
    pub fn interrupted(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Interrupted, message: message.into() }
    }

    /// Refuses a line of a file, counted from 1.
    pub fn at_line(path: &Path, line: u64, cause: impl std::fmt::Display) -> Self {
        Self::refused(format!("{}, line {line}: {cause}", path.display()))
    }

    /// Refuses a file that cannot be read.
    pub fn reading(path: &Path, cause: io::Error) -> Self {
        Self::refused(format!("cannot read {}: {cause}", path.display()))
    }

    /// The failure to write a file.
    pub fn writing(path: &Path, cause: io::Error) -> Self {
        Self::failed(format!("cannot write {}: {cause}", path.display()))
    }
}
