//! Tables with named columns, read from CSV and written as CSV, Markdown or HTML.

use std::path::Path;

use crate::wording::html_text;
use crate::{Result, files};

pub struct Table {
    /// What errors call it.
    name: String,
    header: Vec<String>,
    /// Each row knows its line if it came from a file.
    rows: Vec<csv::StringRecord>,
}

impl Table {
    pub fn new(header: &[&str]) -> Self {
        Self {
            name: "table".to_owned(),
            header: header.iter().map(|&name| name.to_owned()).collect(),
            rows: Vec::new(),
        }
    }

    /// The names have commas between them.
    pub fn with_columns(names: &str) -> Self {
        Self::new(&names.split(',').collect::<Vec<&str>>())
    }

    pub fn of_numbers<const N: usize>(header: [&str; N], rows: &[[f64; N]]) -> Self {
        let mut table = Self::new(&header);
        rows.iter().for_each(|row| table.push(row));
        table
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    /// Pushes a row whose last cell is a remark. Cells that are missing before it stay empty.
    pub fn push_remarked(&mut self, mut cells: Vec<String>, remark: impl ToString) {
        cells.resize(self.header.len() - 1, String::new());
        self.push(cells.into_iter().chain([remark.to_string()]));
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&path.display().to_string(), &files::read(path)?)
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let named = |error: csv::Error| -> String { format!("{name}: {error}") };
        let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(text.as_bytes());
        let header: Vec<String> = reader.headers().map_err(named)?.iter().map(str::to_owned).collect();
        let rows = reader.records().collect::<csv::Result<_>>().map_err(named)?;
        Ok(Self { name: name.to_owned(), header, rows })
    }

    /// The rows that have `value` in `column`. It is an error if there are none.
    pub fn select(&self, column: &str, value: &str) -> Result<Self> {
        let index = self.index(column)?;
        let rows: Vec<csv::StringRecord> = self.rows.iter().filter(|row| &row[index] == value).cloned().collect();
        if rows.is_empty() {
            return Err(format!("{}: no row has `{value}` in the column `{column}`", self.name).into());
        }
        Ok(Self { name: self.name.clone(), header: self.header.clone(), rows })
    }

    /// The finite numbers in these columns, row by row. It is an error if there are no rows.
    pub fn numbers<const N: usize>(&self, columns: [&str; N]) -> Result<Vec<[f64; N]>> {
        if self.rows.is_empty() {
            return Err(format!("{}: it has no rows", self.name).into());
        }
        let mut numbers = vec![[0.0; N]; self.rows.len()];
        for (place, column) in columns.into_iter().enumerate() {
            let index = self.index(column)?;
            for (row, parsed) in self.rows.iter().zip(&mut numbers) {
                parsed[place] = finite(&row[index]).ok_or_else(|| {
                    let line: u64 = row.position().map_or(0, csv::Position::line);
                    format!("{}, line {line}: `{column}` is `{}`; it must be a finite number", self.name, &row[index])
                })?;
            }
        }
        Ok(numbers)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(&self.header)?;
        self.rows.iter().try_for_each(|row| writer.write_record(row.iter().map(inert)))?;
        files::write(path, writer.into_inner()?)
    }

    pub fn markdown(&self) -> String {
        let line = |cells: Vec<&str>| -> String {
            format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<String>>().join(" | "))
        };
        let rule = format!("|{}\n", "---|".repeat(self.header.len()));
        let rows = self.rows.iter().map(|row| line(row.iter().collect()));
        [line(self.header.iter().map(String::as_str).collect()), rule].into_iter().chain(rows).collect()
    }

    pub fn html(&self) -> String {
        let line = |tag: &str, cells: Vec<&str>| -> String {
            format!("<tr>{}\n", cells.iter().map(|cell| format!("<{tag}>{}", html_text(cell))).collect::<String>())
        };
        let rows: String = self.rows.iter().map(|row| line("td", row.iter().collect())).collect();
        format!("<table>\n{}{rows}</table>", line("th", self.header.iter().map(String::as_str).collect()))
    }

    fn index(&self, column: &str) -> Result<usize> {
        let index = self.header.iter().position(|name| name == column);
        Ok(index.ok_or_else(|| format!("{}: it has no column `{column}`", self.name))?)
    }
}

/// With an apostrophe before text that a spreadsheet would run as a formula.
fn inert(cell: &str) -> String {
    let is_formula = cell.starts_with(['=', '@', '+', '-']) && cell.len() > 1 && finite(cell).is_none();
    if is_formula { format!("'{cell}") } else { cell.to_owned() }
}

pub fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_written_table_reads_back_exactly() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut table) = (folder.path().join("new/table.csv"), Table::new(&["name", "value"]));
        table.push(["a, \"b\"", &(0.1 + 0.2).to_string()]);
        table.push(["c", "7"]);
        table.write(&path).unwrap();
        let selected = Table::read(&path).unwrap().select("name", "a, \"b\"").unwrap();
        assert_eq!(selected.numbers(["value"]).unwrap(), [[0.1 + 0.2]]);
    }

    #[test]
    fn errors_name_the_file_the_place_and_the_cause() {
        let error = |text, column| Table::parse("a.csv", text).and_then(|table| table.numbers([column])).unwrap_err();
        assert_eq!(error("t,z\n1,2\n", "x").to_string(), "a.csv: it has no column `x`");
        assert_eq!(error("t,z\n", "z").to_string(), "a.csv: it has no rows");
        assert_eq!(
            error("t,z\n1,2\n3,nan\n", "z").to_string(),
            "a.csv, line 3: `z` is `nan`; it must be a finite number"
        );
        assert!(error("t,z\n1,2\n3\n", "t").to_string().contains("line: 3"));
    }

    #[test]
    fn a_name_is_no_formula_and_a_number_stays_one() {
        assert_eq!(["=1+1", "-a()", "-1e-3", "a=b"].map(inert), ["'=1+1", "'-a()", "-1e-3", "a=b"]);
    }

    #[test]
    fn a_bar_in_a_cell_makes_no_markdown_column() {
        let mut table = Table::new(&["a", "b"]);
        table.push(["|v|", "2"]);
        assert_eq!(table.markdown(), "| a | b |\n|---|---|\n| \\|v\\| | 2 |\n");
    }
}
