//! Streams the lines of a text file, however it was saved.
//!
//! UTF-16 is known by its byte-order mark or by the zero bytes of its first letter. Otherwise a line is UTF-8 if it
//! can be, and Latin-1 if not. A line ends at LF, CRLF or CR.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Kinds of file that are mistaken for text, by their first bytes.
const BINARY_KINDS: [(&[u8], &str); 4] = [
    (b"PK\x03\x04", "a workbook or a zip archive; save it as CSV"),
    (b"\xd0\xcf\x11\xe0", "a workbook; save it as CSV"),
    (b"\x1f\x8b", "compressed with gzip; unpack it first"),
    (b"\xff\xfe\0\0", "UTF-32; save it as UTF-8"),
];

/// Refuses a kind of file, known by its `start`, that is often mistaken for text.
fn refuse_binary_kinds(path: &Path, start: &[u8]) -> Result<()> {
    let kind: Option<&(&[u8], &str)> = BINARY_KINDS.iter().find(|(magic, _)| start.starts_with(magic));
    kind.map_or(Ok(()), |(_, kind)| Err(Error::refused(format!("{} is {kind}", path.display()))))
}

/// Whether a file with this `start` can be text. Only UTF-16 has zero bytes, and never a whole letter of them.
///
/// One stray zero is left for [`Lines`], which names its line.
pub(crate) fn is_text(path: &Path, start: &[u8]) -> Result<bool> {
    refuse_binary_kinds(path, start)?;
    let is_wide: bool = matches!(start, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, ..] | [0, ..]);
    Ok(if is_wide {
        !start.as_chunks().0.contains(&[0, 0])
    } else {
        start.iter().filter(|&&byte| byte == 0).count() < 2
    })
}

/// The length of the file at `path`. A pipe will not do, since it cannot be read twice.
pub(crate) fn require_ordinary_file(path: &Path) -> Result<u64> {
    match std::fs::metadata(path).map_err(|cause| Error::reading(path, cause))? {
        found if found.is_file() => Ok(found.len()),
        _ => Err(Error::refused(format!("{} is not an ordinary file", path.display()))),
    }
}

pub(crate) struct Lines {
    path: PathBuf,
    source: Box<dyn BufRead>,
    longest: usize,
    number: u64,
    after_carriage_return: bool,
    bytes: Vec<u8>,
}

impl Lines {
    /// Opens a file whose lines may be up to `longest` bytes long.
    pub fn open(path: &Path, longest: usize) -> Result<Self> {
        let file: File = File::open(path).map_err(|cause| Error::reading(path, cause))?;
        Self::new(path, BufReader::with_capacity(1 << 16, file), longest)
    }

    pub fn new(path: &Path, mut source: impl BufRead + 'static, longest: usize) -> Result<Self> {
        let start: &[u8] = source.fill_buf().map_err(|cause| Error::reading(path, cause))?;
        refuse_binary_kinds(path, start)?;
        let source: Box<dyn BufRead> = match start {
            [0xff, 0xfe, ..] | [1..=255, 0, ..] => Box::new(BufReader::new(Utf16 { source, unit: u16::from_le_bytes })),
            [0xfe, 0xff, ..] | [0, 1..=255, ..] => Box::new(BufReader::new(Utf16 { source, unit: u16::from_be_bytes })),
            _ => Box::new(source),
        };
        Ok(Self { path: path.to_owned(), source, longest, number: 0, after_carriage_return: false, bytes: Vec::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of the line read last, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Adds the next line to `text`, without its ending. Returns false at the end of the file.
    pub fn append_to(&mut self, text: &mut String) -> Result<bool> {
        let found: io::Result<bool> = self.read_bytes();
        if !found.map_err(|cause| Error::at_line(&self.path, self.number + 1, cause))? {
            return Ok(false);
        }
        self.number += 1;
        // Not only on the first line: files get joined.
        let bytes: &[u8] = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        match str::from_utf8(bytes) {
            Ok(line) => text.push_str(line),
            Err(_) => text.extend(bytes.iter().map(|&byte| char::from(byte))),
        }
        Ok(true)
    }

    fn read_bytes(&mut self) -> io::Result<bool> {
        self.bytes.clear();
        if std::mem::take(&mut self.after_carriage_return) && self.source.fill_buf()?.first() == Some(&b'\n') {
            self.source.consume(1);
        }
        loop {
            let ahead: &[u8] = self.source.fill_buf()?;
            if ahead.is_empty() {
                return Ok(!self.bytes.is_empty());
            }
            let end: Option<usize> = memchr::memchr3(b'\n', b'\r', 0, ahead);
            let length: usize = end.unwrap_or(ahead.len());
            let ending: Option<u8> = end.map(|end| ahead[end]);
            self.bytes.extend_from_slice(&ahead[..length]);
            self.source.consume(length + usize::from(end.is_some()));
            if self.bytes.len() > self.longest {
                return Err(io::Error::other(format!("the line is longer than the limit of {} bytes", self.longest)));
            }
            match ending {
                None => {}
                Some(0) => return Err(io::Error::other("there is a zero byte, so the file is damaged or is not text")),
                Some(ending) => {
                    self.after_carriage_return = ending == b'\r';
                    return Ok(true);
                }
            }
        }
    }
}

/// Turns UTF-16 into UTF-8, a character at a time.
struct Utf16<R> {
    source: R,
    unit: fn([u8; 2]) -> u16,
}

impl<R: BufRead> Utf16<R> {
    fn next_unit(&mut self) -> io::Result<u16> {
        let mut pair: [u8; 2] = [0; 2];
        self.source.read_exact(&mut pair).map_err(|_| io::Error::other("the UTF-16 text is cut short"))?;
        Ok((self.unit)(pair))
    }
}

impl<R: BufRead> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled: usize = 0;
        while buffer.len() - filled >= 4 && !self.source.fill_buf()?.is_empty() {
            let first: u16 = self.next_unit()?;
            let second: Option<u16> = (0xd800..0xdc00).contains(&first).then(|| self.next_unit()).transpose()?;
            let letter: Option<char> =
                char::decode_utf16([first].into_iter().chain(second)).next().and_then(Result::ok);
            filled += letter.unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut buffer[filled..]).len();
            // Stopping here lets an error name the right line.
            if letter == Some('\n') {
                break;
            }
        }
        Ok(filled)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(bytes: Vec<u8>) -> Result<Vec<String>> {
        // A tiny buffer puts every line ending and character across a refill.
        let mut source = Lines::new(Path::new("f"), BufReader::with_capacity(4, io::Cursor::new(bytes)), 20)?;
        let (mut all, mut line) = (Vec::new(), String::new());
        while source.append_to(&mut line)? {
            all.push(std::mem::take(&mut line));
        }
        Ok(all)
    }

    #[test]
    fn every_encoding_and_line_ending_gives_the_same_lines() {
        for ending in ["\n", "\r\n", "\r"] {
            for mark in ["", "\u{feff}"] {
                let text = format!("{mark}abc{ending}{ending}µ 𝛾{ending}end");
                let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
                let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
                for bytes in [little, big, text.into_bytes()] {
                    assert_eq!(lines(bytes).unwrap(), ["abc", "", "µ 𝛾", "end"]);
                }
            }
        }
        assert_eq!(lines(b"5 \xb5m\n".to_vec()).unwrap(), ["5 µm"]);
    }

    #[test]
    fn what_is_not_text_is_refused_with_its_line() {
        for (bytes, cause) in [
            (&b"one\ntwo\0"[..], "line 2: there is a zero byte"),
            (b"one\n123456789012345678901", "line 2: the line is longer"),
            (b"a\0\n\0b", "line 2: the UTF-16 text is cut short"),
            (b"PK\x03\x04", "workbook"),
        ] {
            let message = lines(bytes.to_vec()).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
