//! CSV and plain columns: a body a row.

use super::layout::Layout;
use super::preview::Preview;
use super::{About, Column, Particle, ReadOptions, Reader};
use crate::csv::{Cells, Separator, comment};
use crate::error::Result;
use crate::numbers::parse;
use crate::wording::excerpt;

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
        let layout = Layout::find(source.ahead.make_contiguous(), options)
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

    /// Whether a line that begins as a comment does is a row, like those of `#57 stone` and of a spreadsheet's `#####`.
    fn is_marked_row(&mut self) -> Result<bool, String> {
        let Layout { separator, parser, .. } = &self.layout;
        self.cells.split(&self.text, *separator);
        let (cells, width, is_spaced) = (&self.cells, parser.width(), *separator == Separator::Spaces);
        let (first, column) = (cells.get(0), parser.column(0));
        let fits = (cells.used()..=cells.len()).contains(&width);
        let is_overflow = |cell: &str| cell.len() > 2 && cell.bytes().all(|byte| byte == b'#');
        if is_overflow(first) {
            let words = || self.text.split_whitespace();
            let fits_spaced = || words().count() == width && words().any(|word| parse(word).is_some());
            return Ok(if is_spaced { fits_spaced() } else { fits });
        }
        let is_named = column == Some(Column::Material);
        if cells.iter().skip(1).filter_map(parse).count() < 2 || !(fits || is_named && !is_spaced) {
            return Ok(false);
        }
        let unmarked = comment(first).unwrap_or(first);
        let (is_set_off, is_number) = (unmarked.starts_with(' '), parse(unmarked.trim()).is_some());
        match column {
            _ if unmarked.is_empty() => Ok(!is_spaced),
            _ if is_named && !is_spaced && !is_set_off => Ok(true),
            _ if is_named => Err(first),
            // A row that was commented out.
            _ if is_number && (is_spaced || is_set_off) => Ok(false),
            Some(Column::Id) if is_set_off => Ok(false),
            Some(Column::Id | Column::Type | Column::TypeLabel | Column::Shape) | None => Err(first),
            Some(_) => Ok(!is_number && !is_spaced && !is_set_off),
        }
        .map_err(|first| {
            let cause = format!("`{}` may begin a row or a comment", excerpt(first));
            format!("{cause}; put the cell in quotes to keep the row, or delete the line")
        })
    }

    /// Moves to the next row that holds anything. Returns false at the end.
    fn advance(&mut self) -> Result<bool> {
        loop {
            self.text.clear();
            if !self.source.append_to(&mut self.text)? {
                return Ok(false);
            }
            let line = self.source.number();
            if comment(&self.text).is_some()
                && !self.is_marked_row().map_err(|cause| self.source.refuse(line, cause))?
            {
                if comment(&self.text).is_some_and(|remark| self.layout.is_contradicted_by(remark)) {
                    return Err(self
                        .source
                        .refuse(line, "this names other columns than those above; split the file here"));
                }
                continue;
            }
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
        About { cell: self.layout.cell, ..self.layout.parser.about("table") }
    }
}
