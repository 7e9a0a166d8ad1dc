//! CSV and plain columns: a body a row.

use super::cells::{Cells, comment};
use super::layout::Layout;
use super::preview::Preview;
use super::{About, Particle, ReadOptions, Reader};
use crate::error::Result;

/// How many lines a quoted cell may run over.
const LONGEST_QUOTE: u64 = 50;

pub(super) struct Table {
    source: Preview,
    layout: Layout,
    text: String,
    cells: Cells,
    /// Where the current row begins; 0 before the first.
    line: u64,
    may_be_empty: bool,
}

impl Table {
    pub fn new(mut source: Preview, options: &ReadOptions) -> Result<Self> {
        let layout: Layout = Layout::find(source.ahead.make_contiguous(), options)
            .map_err(|(index, cause)| source.refuse(index as u64 + 1, cause))?;
        source.ahead.drain(..layout.preamble);
        Ok(Self {
            source,
            layout,
            text: String::new(),
            cells: Cells::default(),
            line: 0,
            may_be_empty: options.may_be_empty,
        })
    }

    /// Moves to the next row that holds anything. Returns false at the end.
    fn advance(&mut self) -> Result<bool> {
        loop {
            self.text.clear();
            if !self.source.append_to(&mut self.text)? {
                return Ok(false);
            }
            if comment(&self.text).is_some() {
                continue;
            }
            let line: u64 = self.source.number();
            while !self.cells.split(&self.text, self.layout.separator) {
                self.text.push('\n');
                if !self.source.append_to(&mut self.text)? || self.source.number() > line + LONGEST_QUOTE {
                    return Err(self.source.refuse(line, "a quote is never closed"));
                }
            }
            if self.cells.used() > 0 {
                self.line = line;
                return Ok(true);
            }
        }
    }
}

impl Reader for Table {
    fn next(&mut self) -> Result<Option<Particle<'_>>> {
        if !self.advance()? {
            return Ok(None);
        }
        let (first, refuse) = (self.cells.get(0), |cause: String| self.source.refuse(self.line, cause));
        if ["total", "sum", "mean", "average"].iter().any(|word| first.eq_ignore_ascii_case(word)) {
            return Err(refuse(format!("a row of `{first}` is not a body; remove it")));
        }
        self.layout.parser.parse(&self.cells, self.line).map(Some).map_err(refuse)
    }

    fn finish(&self) -> Result<()> {
        if self.line == 0 && !self.may_be_empty {
            return Err(self.source.refuse(self.source.number(), "the file holds no bodies"));
        }
        self.layout.parser.finish(&self.source)
    }

    fn about(&self) -> About {
        self.layout.parser.about("table")
    }
}
