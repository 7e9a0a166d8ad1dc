//! How ranks come to share an error.

pub(crate) use granular_io::Result;
pub use granular_io::{Error, ErrorKind};
use partition::Group;

/// Gives every rank the error of the lowest rank that has one, so that all leave together. Collective.
pub fn agree<T>(group: &Group, result: Result<T, Error>) -> Result<T, Error> {
    let encode = |error: &Error| [&[error.kind() as u8], error.to_string().as_bytes()].concat();
    let Some(bytes) = group.first_error(result.as_ref().err().map(encode)) else { return result };
    let of_kind = [Error::refused, Error::failed, Error::interrupted][usize::from(bytes[0])];
    Err(of_kind(String::from_utf8_lossy(&bytes[1..])))
}

/// Does `work` on rank 0 alone, which gets `Some` of its answer. Every rank gets its error. Collective.
pub(crate) fn on_root<T>(group: &Group, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    agree(group, (group.rank() == 0).then(work).transpose())
}
