//! Lines of which the first can be looked at before they are read.

use std::collections::VecDeque;
use std::path::Path;

use crate::error::{Error, Result};
use crate::limits::LONGEST_ROW;
use crate::text::Lines;

/// How many lines are looked at to find the format and the layout.
pub(super) const PREVIEW_LINES: usize = 1000;

pub(super) struct Preview {
    pub ahead: VecDeque<String>,
    rest: Lines,
}

impl Preview {
    pub fn open(path: &Path) -> Result<Self> {
        let mut rest = Lines::open(path, LONGEST_ROW)?;
        let (mut ahead, mut line): (VecDeque<String>, String) = Default::default();
        let mut length: usize = 0;
        while ahead.len() < PREVIEW_LINES && length < 4 * LONGEST_ROW && rest.append_to(&mut line)? {
            length += line.len();
            ahead.push_back(std::mem::take(&mut line));
        }
        Ok(Self { ahead, rest })
    }

    /// The same file again, with `line` as the line read last.
    pub fn reopen_after(&self, line: u64) -> Result<Self> {
        let (mut again, mut text): (Self, String) = (Self::open(self.rest.path())?, String::new());
        while again.number() < line && again.append_to(&mut text)? {
            text.clear();
        }
        Ok(again)
    }

    /// The number of the line read last.
    pub fn number(&self) -> u64 {
        self.rest.number() - self.ahead.len() as u64
    }

    /// Whether the file stops within the line read last.
    pub fn stops_short(&self) -> bool {
        self.ahead.is_empty() && self.rest.stops_short()
    }

    pub fn append_to(&mut self, text: &mut String) -> Result<bool> {
        let Some(line) = self.ahead.pop_front() else { return self.rest.append_to(text) };
        text.push_str(&line);
        Ok(true)
    }

    /// Puts the next line that is neither blank nor a `#` comment in `text`. Returns false at the end.
    pub fn next_content(&mut self, text: &mut String) -> Result<bool> {
        loop {
            text.clear();
            if !self.append_to(text)? {
                return Ok(false);
            }
            if text.trim_start().starts_with(|letter| letter != '#' && letter != '\u{1a}') {
                return Ok(true);
            }
        }
    }

    pub fn refuse(&self, line: u64, cause: impl std::fmt::Display) -> Error {
        Error::at_line(self.rest.path(), line, cause)
    }
}
