//! Works out from a table's first lines where its rows begin, how they are cut and what each column holds.

use super::ReadOptions;
use super::cells::{Cells, Separator, comment};
use super::columns::{Column, Heading, bare_unit};
use super::numbers::parse;
use super::row::RowParser;
use crate::wording::excerpt;

const NAME_THE_COLUMNS: &str = "add a header such as `x,y,z,radius`, or give `columns` in the scene";

/// A line's index from 0, and what is wrong there.
pub(super) type Fault = (usize, String);

pub(super) struct Layout {
    pub separator: Separator,
    pub parser: RowParser,
    /// The number of lines before the first row.
    pub preamble: usize,
}

/// A layout whose columns have not been checked.
struct Draft {
    separator: Separator,
    headings: Vec<Heading>,
    /// The line to blame for the headings.
    line: usize,
    preamble: usize,
}

impl Layout {
    pub fn find(lines: &[String], options: &ReadOptions) -> Result<Self, Fault> {
        let Draft { separator, headings, line, preamble } = draft(lines, options)?;
        Ok(Self { separator, parser: RowParser::new(headings, options).map_err(|cause| (line, cause))?, preamble })
    }
}

fn draft(lines: &[String], options: &ReadOptions) -> Result<Draft, Fault> {
    let content = || lines.iter().enumerate().filter(|(_, line)| !is_blank(line) && comment(line).is_none());
    let first_row: Option<(usize, Separator)> = content().find_map(|(index, line)| Some((index, row_separator(line)?)));
    let above = || content().take_while(|&(index, _)| first_row.is_none_or(|(first, _)| index < first));
    if let Some(mut draft) = above().find_map(|(index, line)| header(line, index)) {
        read_units_row(&mut draft, lines);
        return Ok(draft);
    }
    let Some((first, separator)) = first_row else {
        return Err(match content().next() {
            Some((index, line)) => {
                (index, format!("`{}` is neither a header with x, y and z nor a row of numbers", excerpt(line)))
            }
            None if lines.is_empty() => (0, "the file is empty".to_owned()),
            None => (0, "the file holds no bodies".to_owned()),
        });
    };
    let row = Cells::of(&lines[first], separator);
    let mut draft = Draft { separator, headings: vec![Heading::default(); row.used()], line: first, preamble: first };

    // Text above the rows is a title, unless it could be a damaged row or a header in unknown words.
    for (index, line) in above() {
        let cells = Cells::of(line, separator);
        let numbers: usize = cells.iter().filter_map(parse).count();
        if numbers > 0 && 2 * numbers >= cells.used() {
            return Err((index, format!("`{}` is not a row of {} numbers", excerpt(line), row.used())));
        }
        if cells.used() == row.used() && options.columns.is_none() {
            let cause: String = format!("`{}` does not name the columns x, y and z", excerpt(line));
            return Err((index, cause + "; rename them, make the line a # comment, or give `columns` in the scene"));
        }
    }
    let remarks = lines[..first].iter().enumerate().rev().filter_map(|(index, line)| Some((index, comment(line)?)));
    if let Some(named) = remarks.filter_map(|(index, text)| commented_header(text, index, row.used())).next() {
        if named.headings.len() == row.used() {
            return Ok(Draft { separator, preamble: first, ..named });
        }
        let columns = named.headings.iter().filter_map(|heading| heading.column);
        if options.columns.is_none() && !columns.eq(PLAIN) {
            let cause: String = format!("this comment does not fit the {} columns below it", row.used());
            return Err((named.line, format!("{cause}; {NAME_THE_COLUMNS}")));
        }
    }
    if options.columns.is_none() {
        if row.used() > 4 && !is_yade_packing(&lines[first..], separator) {
            return Err((first, format!("{} columns without names are ambiguous; {NAME_THE_COLUMNS}", row.used())));
        }
        draft.headings.iter_mut().zip(PLAIN).for_each(|(heading, column)| heading.column = Some(column));
    }
    Ok(draft)
}

/// The columns of a file that names none.
const PLAIN: [Column; 4] = [Column::X, Column::Y, Column::Z, Column::Radius];

fn is_blank(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || ",;\"".contains(letter))
}

/// What cuts `line` into a row: at least three numbers, and more of them than of anything else.
fn row_separator(line: &str) -> Option<Separator> {
    // With no header to match, tabs may as well be padding.
    Separator::ALL.into_iter().filter(|&separator| separator != Separator::TAB).find(|&separator| {
        let cells = Cells::of(line, separator);
        let numbers: usize = cells.iter().filter_map(parse).count();
        numbers >= 3 && 4 * numbers >= 3 * cells.used()
    })
}

fn header(line: &str, index: usize) -> Option<Draft> {
    Separator::ALL.into_iter().find_map(|separator| {
        let mut names: Vec<String> = Vec::new();
        for cell in Cells::of(line, separator).iter() {
            match names.last_mut() {
                Some(name) if separator == Separator::Spaces && cell.starts_with(['(', '[']) => name.push_str(cell),
                _ => names.push(cell.to_owned()),
            }
        }
        let headings: Vec<Heading> = names.iter().map(|name| Heading::parse(name)).collect();
        let has = |column: &Column| headings.iter().any(|heading| heading.column == Some(*column));
        Column::POSITION.iter().all(has).then_some(Draft { separator, headings, line: index, preamble: index + 1 })
    })
}

/// Reads NumPy's `# x y z r`, `# columns: x y z r` and Yade's `#format x_y_z_r`, above rows of `width` cells.
fn commented_header(text: &str, index: usize, width: usize) -> Option<Draft> {
    if let Some(format) = text.trim().strip_prefix("format ") {
        let mut draft: Draft = header(&format.replace('_', " "), index)?;
        if format.ends_with("_attrs") {
            draft.headings.resize(width, Heading::default());
        }
        return Some(draft);
    }
    text.split_once(": ").and_then(|(_, names)| header(names, index)).or_else(|| header(text, index))
}

/// Takes units from the row under the header, if that is what it holds.
fn read_units_row(draft: &mut Draft, lines: &[String]) {
    let Some(line) = lines.get(draft.preamble) else { return };
    let cells = Cells::of(line, draft.separator);
    let units: Vec<Option<String>> = (0..draft.headings.len()).map(|index| bare_unit(cells.get(index))).collect();
    let is_unit = |(heading, unit): (&Heading, &Option<String>)| match (heading.column, unit) {
        (Some(column), Some(unit)) if column.is_length() => column.exponent(unit).is_some(),
        _ => false,
    };
    let only_dashes: bool = cells.used() > 0 && units.iter().all(Option::is_none);
    if (only_dashes || draft.headings.iter().zip(&units).any(is_unit))
        && !cells.iter().any(|cell| parse(cell).is_some())
    {
        draft.headings.iter_mut().zip(units).for_each(|(heading, unit)| heading.unit = unit.or(heading.unit.take()));
        draft.line = draft.preamble;
        draft.preamble += 1;
    }
}

/// Yade writes `x y z r clump`. It cannot be `id x y z r` if the first column is not whole or the last is no radius.
fn is_yade_packing(lines: &[String], separator: Separator) -> bool {
    let rows: Vec<Vec<f64>> = lines
        .iter()
        .filter(|line| !is_blank(line) && comment(line).is_none())
        .map(|line| Cells::of(line, separator).iter().filter_map(parse).collect::<Vec<f64>>())
        .filter(|row| row.len() == 5)
        .collect();
    rows.iter().all(|row| row[4].fract() == 0.0) && rows.iter().any(|row| row[0].fract() != 0.0 || row[4] <= 0.0)
}
