//! The one error type, and how ranks come to share it.

use std::io;
use std::path::Path;

use partition::Group;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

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

/// Why a scene was refused or a run ended early. The message names the file, the place and the cause.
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

    pub(crate) fn interrupted(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Interrupted, message: message.into() }
    }

    pub(crate) fn at_line(path: &Path, line: u64, cause: impl std::fmt::Display) -> Self {
        Self::refused(format!("{}, line {line}: {cause}", path.display()))
    }

    pub(crate) fn reading(path: &Path, cause: io::Error) -> Self {
        Self::refused(format!("cannot read {}: {cause}", path.display()))
    }

    pub(crate) fn writing(path: &Path, cause: io::Error) -> Self {
        Self::failed(format!("cannot write {}: {cause}", path.display()))
    }
}

/// Gives every rank the error of the lowest rank that has one, so that all leave together. Collective.
pub fn agree<T>(group: &Group, result: Result<T, Error>) -> Result<T, Error> {
    let encode = |error: &Error| [&[error.kind as u8], error.message.as_bytes()].concat();
    let Some(bytes) = group.first_error(result.as_ref().err().map(encode)) else { return result };
    let kind = [ErrorKind::Refused, ErrorKind::Failed, ErrorKind::Interrupted][usize::from(bytes[0])];
    Err(Error { kind, message: String::from_utf8_lossy(&bytes[1..]).into_owned() })
}

/// Does `work` on rank 0 alone, which gets `Some` of its answer. Every rank gets its error. Collective.
pub(crate) fn on_root<T>(group: &Group, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    agree(group, (group.rank() == 0).then(work).transpose())
}
