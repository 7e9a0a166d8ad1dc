//! Works out from a table's first lines where its rows begin, how they are cut and what each column holds.

use super::cell::Cell;
use super::columns::Column;
use super::heading::{Heading, bare_unit, names};
use super::preview::PREVIEW_LINES;
use super::row::RowParser;
use super::{ReadOptions, titles, units, yade};
use crate::csv::{Cells, Separator, comment};
use crate::numbers::parse;
use crate::text::{blame, require_unicode};
use crate::wording::excerpt;

const NAME_THE_COLUMNS: &str = "add a header such as `x,y,z,radius`, or give `columns` in the scene";
/// The columns of a file that names none. The last needs more evidence.
const PLAIN: [Column; 5] = [Column::X, Column::Y, Column::Z, Column::Radius, Column::Clump];

/// A line's index from 0, and what is wrong there.
pub(super) type Fault = (usize, String);

pub(super) struct Layout {
    pub separator: Separator,
    pub parser: RowParser,
    /// The number of lines that cannot be rows.
    pub preamble: usize,
    pub cell: Option<Cell>,
    /// The words of the line that names the columns.
    header: Vec<String>,
}

/// A layout whose columns have not been checked.
struct Draft {
    separator: Separator,
    headings: Vec<Heading>,
    /// The line that names the columns, if one does.
    header: Option<usize>,
    /// The line to blame for the headings.
    line: usize,
    preamble: usize,
}

impl Layout {
    pub fn find(lines: &[String], options: &ReadOptions) -> Result<Self, Fault> {
        let find = || {
            let cell = |(index, line): (usize, &String)| Some(yade::cell(line)?.map_err(|cause| (index, cause)));
            let cell = lines.iter().enumerate().find_map(cell).transpose()?;
            let draft = draft(lines, options, cell.is_some())?;
            for (index, line) in lines[..draft.preamble].iter().enumerate() {
                if comment(line).is_none() || [draft.header, Some(draft.line)].contains(&Some(index)) {
                    require_unicode(line.split(" # ").next().unwrap_or(line)).map_err(|cause| (index, cause))?;
                }
            }
            if options.scale.is_none() {
                require_no_stray_unit(&draft, lines)?;
            }
            let Draft { separator, headings, line, preamble, header } = draft;
            let header = header.map_or_else(Vec::new, |index| words(&lines[index]));
            let parser = RowParser::new(headings, options).map_err(|cause| (line, cause))?;
            Ok(Self { separator, parser, preamble, cell, header })
        };
        find().map_err(|(index, cause): Fault| (index, blame(lines.get(index).map_or("", String::as_str), cause)))
    }

    /// Whether a `remark` among the rows heads them with other columns or units, as where two files were joined.
    pub fn is_contradicted_by(&self, remark: &str) -> bool {
        let same =
            |(place, heading): (usize, &Heading)| heading.unit.is_none() && heading.column == self.parser.column(place);
        commented_header(remark, 0, self.parser.width()).is_some_and(|named| {
            let agrees = self.header.is_empty() && named.headings.iter().enumerate().all(same);
            named.headings.len() == self.parser.width() && !agrees && words(remark) != self.header
        })
    }
}

fn words(line: &str) -> Vec<String> {
    line.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// The lines that are neither blank nor comments, each with its index.
fn content(lines: &[String]) -> impl Iterator<Item = (usize, &String)> {
    lines.iter().enumerate().filter(|(_, line)| !is_blank(line) && comment(line).is_none())
}

fn draft(lines: &[String], options: &ReadOptions, is_yade: bool) -> Result<Draft, Fault> {
    let first_row = content(lines).find_map(|(index, line)| Some((index, row_separator(line)?)));
    let above = &lines[..first_row.map_or(lines.len(), |(first, _)| first)];
    if let Some(draft) = content(above).find_map(|(index, line)| header(line, index)) {
        return with_units_row(draft, lines);
    }
    let Some((first, separator)) = first_row else {
        return Err(match content(lines).next() {
            Some((index, line)) => {
                (index, format!("`{}` is neither a header with x, y and z nor a row of numbers", excerpt(line)))
            }
            None if lines.is_empty() => (0, "the file is empty".to_owned()),
            None => (0, "the file holds no bodies".to_owned()),
        });
    };
    let width = Cells::of(&lines[first], separator).used();
    if width > 3 && Cells::of(&lines[first], separator).iter().eq((0..width).map(|column| column.to_string())) {
        let cause = format!("`{}` may number the columns, as pandas does, or be a row", excerpt(&lines[first]));
        return Err((first, format!("{cause}; put a header such as `x,y,z,radius` in its place, or above it")));
    }
    let remarks = || above.iter().enumerate().rev().filter_map(|(index, line)| Some((index, comment(line)?)));
    let mut plain_header = None;
    if let Some(named) = remarks().find_map(|(index, text)| commented_header(text, index, width)) {
        if named.headings.len() == width {
            return with_units_row(Draft { separator, ..named }, lines);
        }
        let columns = named.headings.iter().filter_map(|heading| heading.column);
        if options.columns.is_none() && !columns.eq(PLAIN.into_iter().take(4)) {
            let cause = format!("this comment does not fit the {width} columns below it");
            return Err((named.line, format!("{cause}; {NAME_THE_COLUMNS}")));
        }
        plain_header = named.header;
    }

    // Text above the rows is a title, unless it could be a damaged row or a header in unknown words.
    let unknown = |index: usize| {
        let cause = format!("`{}` does not name the columns in words that are known", excerpt(&lines[index]));
        Err((index, format!("{cause}; {NAME_THE_COLUMNS}")))
    };
    for (index, line) in content(above) {
        let cells = Cells::of(line, separator);
        let numbers = cells.iter().filter_map(parse).count();
        if numbers > 0 && 2 * numbers >= cells.used() {
            return Err((index, format!("`{}` is not a row of {width} numbers", excerpt(line))));
        }
        if options.columns.is_none() && (cells.used() == width || titles::may_name_columns(line, width)) {
            return unknown(index);
        }
    }
    let mut headings = vec![Heading::default(); width];
    if options.columns.is_none() {
        let is_unknown =
            |&(index, text): &(usize, &str)| Some(index) != plain_header && titles::may_name_columns(text, width);
        if let Some((index, _)) = remarks().find(is_unknown) {
            return unknown(index);
        }
        let rows = || content(&lines[first..]).map(|(_, line)| Cells::of(line, separator)).collect::<Vec<Cells>>();
        if width > 5 || width == 5 && !is_yade && !yade::numbers_clumps(&rows(), lines.len() < PREVIEW_LINES) {
            let yade = if width == 5 { ". Yade's are `[\"x\", \"y\", \"z\", \"radius\", \"clump\"]`" } else { "" };
            return Err((first, format!("{width} columns without names are ambiguous; {NAME_THE_COLUMNS}{yade}")));
        }
        headings.iter_mut().zip(PLAIN).for_each(|(heading, column)| heading.column = Some(column));
    }
    // What looks like a comment under the last title may be a row, which the table will tell.
    let preamble = content(above).last().map_or(0, |(index, _)| index + 1);
    Ok(Draft { separator, headings, header: None, line: first, preamble })
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || ",;\"".contains(letter))
}

/// What cuts `line` into a row: at least three numbers, and more of them than of anything else.
fn row_separator(line: &str) -> Option<Separator> {
    // With no header to match, tabs may as well be padding.
    Separator::ALL.into_iter().filter(|&separator| separator != Separator::TAB).find(|&separator| {
        let cells = Cells::of(line, separator);
        let numbers = cells.iter().filter_map(parse).count();
        numbers >= 3 && 4 * numbers >= 3 * cells.used()
    })
}

fn header(line: &str, index: usize) -> Option<Draft> {
    Separator::ALL.into_iter().find_map(|separator| {
        let headings = Heading::all(&names(line, separator));
        let has = |column: &Column| headings.iter().any(|heading| heading.column == Some(*column));
        let is_header = Column::POSITION.iter().all(has);
        is_header.then_some(Draft { separator, headings, header: Some(index), line: index, preamble: index + 1 })
    })
}

/// Reads NumPy's `# x y z r`, `# columns: x y z r` and Yade's `#format x_y_z_r`, above rows of `width` cells.
fn commented_header(text: &str, index: usize, width: usize) -> Option<Draft> {
    if let Some((word, format)) = text.trim().split_once(char::is_whitespace)
        && word.eq_ignore_ascii_case("format")
    {
        let mut draft = header(&format.replace('_', " "), index)?;
        if format.to_lowercase().ends_with("_attrs") {
            draft.headings.resize(width, Heading::default());
        }
        return Some(draft);
    }
    text.split_once(": ").and_then(|(_, names)| header(names, index)).or_else(|| header(text, index))
}

/// Takes units from the next line under the header, if that is what it holds. It may be a comment.
fn with_units_row(mut draft: Draft, lines: &[String]) -> Result<Draft, Fault> {
    let Some((index, line)) = lines.iter().enumerate().skip(draft.preamble).find(|(_, line)| !is_blank(line)) else {
        return Ok(draft);
    };
    let text = comment(line).unwrap_or(line);
    let cells = Cells::of(text.split_once(": ").map_or(text, |(_, units)| units), draft.separator);
    let units: Vec<Option<String>> = (0..draft.headings.len()).map(|index| bare_unit(cells.get(index))).collect();
    let is_unit = |(heading, unit): (&Heading, &Option<String>)| {
        heading.column.is_some_and(Column::is_length) && unit.as_deref().and_then(units::length).is_some()
    };
    let known = draft.headings.iter().zip(&units).filter(|&pair| is_unit(pair)).count();
    let only_dashes = cells.used() > 0 && units.iter().all(Option::is_none);
    let [x, y, z] = Column::POSITION.map(|axis| {
        draft.headings.iter().position(|heading| heading.column == Some(axis)).and_then(|at| units[at].as_deref())
    });
    // One word under all three coordinates is their unit, known or not.
    let is_repeated = x.is_some_and(|unit| unit.contains(char::is_alphabetic)) && x == y && y == z;
    let holds_units = if comment(line).is_some() { is_repeated || known >= 3 } else { only_dashes || known >= 1 };
    if !holds_units || cells.iter().any(|cell| parse(cell).is_some_and(|number| number != 1.0)) {
        return Ok(draft);
    }
    // Between spaces a column without a unit leaves no trace, and those after it would slip.
    if draft.separator == Separator::Spaces && cells.used() != units.len() {
        let cause = format!("there are {} units for {} columns", cells.used(), units.len());
        return Err((index, format!("{cause}; write `-` for a column that has none")));
    }
    draft.headings.iter_mut().zip(units).for_each(|(heading, unit)| heading.unit = unit.or(heading.unit.take()));
    Ok(Draft { line: index, preamble: index + 1, ..draft })
}

/// Refuses a table whose lengths have no unit, though a line above them or a column called `unit` declares one.
fn require_no_stray_unit(draft: &Draft, lines: &[String]) -> Result<(), Fault> {
    if draft.headings.iter().any(|heading| heading.column.is_some_and(Column::is_length) && heading.unit.is_some()) {
        return Ok(());
    }
    let first = content(lines).map(|(index, _)| index).find(|&index| index >= draft.preamble).unwrap_or(lines.len());
    let is_unit = |name: &String| ["unit", "units"].contains(&name.to_lowercase().as_str());
    let has_column = draft.header.is_some_and(|index| names(&lines[index], draft.separator).iter().any(is_unit));
    for (index, line) in lines.iter().enumerate().take(first + usize::from(has_column)) {
        // A header's own cells give the units of other columns.
        let text = if draft.header == Some(index) { remark_in_header(line) } else { line };
        let in_row = || Cells::of(line, draft.separator).iter().find_map(titles::declared_unit);
        if let Some(unit) = if index == first { in_row() } else { titles::declared_unit(text) } {
            let cause = format!("the lengths may be in `{}`, but their columns have no unit", excerpt(&unit));
            let way_out = "write the header like `x (mm)`, or give `scale` in the scene: 1 keeps the numbers";
            return Err((index, format!("{cause}; {way_out}")));
        }
    }
    Ok(())
}

/// The caption before a commented header's names, as in `# in mm: x y z r`, or else the comment after them.
fn remark_in_header(line: &str) -> &str {
    let text = comment(line).unwrap_or(line);
    let caption = text.split_once(": ").map(|(caption, _)| caption);
    text.split_once(" #").map(|(_, remark)| remark).or(caption).unwrap_or("")
}
