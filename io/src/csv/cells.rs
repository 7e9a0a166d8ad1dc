//! Cuts a line of a table into cells.

use std::ops::Range;

use crate::numbers::parse;
use crate::text::require_unicode;

const COMMENT_MARKS: [&str; 5] = ["#", "%", "//", "!", "```"];

/// What parts the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Separator {
    /// One ASCII character.
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
}

impl Separator {
    /// That of the files which a run writes.
    pub const COMMA: Self = Self::Byte(b',');
    pub(crate) const TAB: Self = Self::Byte(b'\t');
    /// In the order to try them: a comma may be a decimal mark, and spaces may pad any of the others.
    pub(crate) const ALL: [Self; 5] = [Self::Byte(b';'), Self::TAB, Self::COMMA, Self::Byte(b'|'), Self::Spaces];

    fn is(self, byte: u8) -> bool {
        match self {
            Self::Byte(separator) => byte == separator,
            Self::Spaces => is_space(byte),
        }
    }
}

fn is_space(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// The text of `line` if it begins as a comment does. A spreadsheet's `#N/A` is a bad cell, not a comment.
pub(crate) fn comment(line: &str) -> Option<&str> {
    const FAULTS: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];
    let line = line.trim_start();
    let mark = COMMENT_MARKS.iter().find(|&mark| line.starts_with(mark))?;
    (!FAULTS.iter().any(|fault| line.starts_with(fault))).then(|| line.trim_start_matches(mark))
}

/// Where the cell at the start of `rest` ends, given a `#` in it at `first`. After a space, a `#` begins a remark if it
/// follows a number or stands alone; `stone #57` is a name.
fn end_past_hash(rest: &str, first: usize, separator: Separator) -> usize {
    let bytes = rest.as_bytes();
    let begins_remark = |at: usize| {
        let stands_alone = bytes.get(at + 1).is_some_and(|&next| is_space(next) && !separator.is(next));
        at > 0 && is_space(bytes[at - 1]) && (stands_alone || at == first && parse(rest[..at].trim()).is_some())
    };
    (first..bytes.len())
        .find(|&at| separator.is(bytes[at]) || bytes[at] == b'#' && begins_remark(at))
        .unwrap_or(bytes.len())
}

/// The cells of one row, without their quotes and padding. Reused from row to row.
#[derive(Default)]
pub struct Cells {
    text: String,
    spans: Vec<Range<usize>>,
}

impl Cells {
    /// The cells of `line`.
    pub fn of(line: &str, separator: Separator) -> Self {
        let mut cells = Self::default();
        cells.split(line, separator);
        cells
    }

    /// Takes the cells of another `line`. Returns false if the line ends inside quotes.
    pub fn split(&mut self, line: &str, separator: Separator) -> bool {
        self.text.clear();
        self.spans.clear();
        let padding = |letter: char| letter == ' ' || (letter == '\t' && separator != Separator::TAB);
        let mut rest = line;
        loop {
            rest = rest.trim_start_matches(padding);
            if separator == Separator::Spaces && (rest.is_empty() || rest.starts_with('#') && !self.spans.is_empty()) {
                return true;
            }
            let start = self.text.len();
            if let Some(quoted) = rest.strip_prefix('"') {
                let Some(after) = self.push_quoted(quoted) else { return false };
                rest = after;
            }
            let bytes = rest.as_bytes();
            let end = bytes.iter().position(|&byte| separator.is(byte) || byte == b'#').unwrap_or(bytes.len());
            let end = if bytes.get(end) == Some(&b'#') { end_past_hash(rest, end, separator) } else { end };
            self.text.push_str(&rest[..end]);
            self.spans.push(start..self.text.len());
            if !bytes.get(end).is_some_and(|&byte| separator.is(byte)) {
                return true;
            }
            rest = &rest[end + 1..];
        }
    }

    /// Takes the text up to the closing quote, and returns what follows it.
    fn push_quoted<'a>(&mut self, mut rest: &'a str) -> Option<&'a str> {
        loop {
            let (inside, after) = rest.split_once('"')?;
            self.text.push_str(inside);
            let Some(more) = after.strip_prefix('"') else { return Some(after) };
            self.text.push('"');
            rest = more;
        }
    }

    pub(crate) fn require_unicode(&self) -> Result<(), String> {
        if self.text.is_ascii() { Ok(()) } else { self.iter().try_for_each(require_unicode) }
    }

    pub(crate) fn len(&self) -> usize {
        self.spans.len()
    }

    /// The number of cells without the empty ones at the end.
    pub fn used(&self) -> usize {
        (0..self.len()).rev().find(|&index| !self.get(index).is_empty()).map_or(0, |last| last + 1)
    }

    /// Empty beyond the row's end.
    pub fn get(&self, index: usize) -> &str {
        self.spans.get(index).map_or("", |span| self.text[span.clone()].trim())
    }

    /// Each cell, up to the last that is not empty.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.used()).map(|index| self.get(index))
    }
}
