//! VTK's XML formats for ParaView: cells that share no points, with raw little-endian arrays appended.

mod series;

use std::path::Path;

use rayon::prelude::*;

pub use self::series::Series;
use crate::atomic::AtomicFile;
use crate::error::Result;

/// How many items are best encoded at a time.
pub const CHUNK: usize = 1 << 15;

/// VTK's name for a component's type, and its size in bytes.
pub type Kind = (&'static str, usize);

/// An `f64`.
pub const FLOAT: Kind = ("Float64", 8);
/// A `u64`.
pub const ID: Kind = ("UInt64", 8);
/// An `i64`.
pub const INDEX: Kind = ("Int64", 8);
/// VTK's numbers for a vertex, a line and a triangle.
const CELL_TYPES: [u8; 3] = [1, 3, 5];
const SECTIONS: [&str; 4] = ["PointData", "CellData", "Points", "Cells"];

/// One quantity of items of type `T`.
pub struct Array<T> {
    /// The element that holds it.
    section: &'static str,
    name: &'static str,
    kind: Kind,
    components: usize,
    /// Appends the entries of an item: one for the cell, or one for each of its points.
    encode: fn(&T, &mut Vec<u8>),
}

/// An array in the `section` `PointData`, `CellData` or `Points`. `encode` appends the entries of one item.
pub const fn array<T>(
    section: &'static str,
    name: &'static str,
    kind: Kind,
    components: usize,
    encode: fn(&T, &mut Vec<u8>),
) -> Array<T> {
    Array { section, name, kind, components, encode }
}

/// Appends `values` as entries of the kind [`FLOAT`].
pub fn floats(values: &[f64], out: &mut Vec<u8>) {
    values.iter().for_each(|value| out.extend(value.to_le_bytes()));
}

/// How items of one kind become cells.
pub struct Layout<T: 'static> {
    /// Of each cell, from 1 to 3.
    pub points: usize,
    /// The attributes of the first array's section, which name the arrays that ParaView starts with.
    pub active: &'static str,
    /// One of them is in the section `Points`.
    pub arrays: &'static [Array<T>],
}

/// An array as the file declares it.
struct Column {
    section: &'static str,
    attributes: String,
    bytes_per_item: u64,
}

impl<T: Sync> Layout<T> {
    /// The arrays, and then the three that make the cells.
    fn columns(&self) -> Vec<Column> {
        let column = |section: &'static str, name: &str, (kind, size): Kind, components: usize| {
            let entries: usize = if section.starts_with("Point") || name == "connectivity" { self.points } else { 1 };
            let attributes = format!(r#"type="{kind}" Name="{name}" NumberOfComponents="{components}""#);
            Column { section, attributes, bytes_per_item: (size * components * entries) as u64 }
        };
        let cells = [("connectivity", INDEX), ("offsets", INDEX), ("types", ("UInt8", 1))];
        let arrays = self.arrays.iter().map(|array| column(array.section, array.name, array.kind, array.components));
        arrays.chain(cells.map(|(name, kind)| column("Cells", name, kind, 1))).collect()
    }

    /// One column of the `items` from the place `first` on.
    fn encode(&self, column: usize, first: u64, items: &[T]) -> Vec<u8> {
        let (points, end, mut bytes): (u64, u64, Vec<u8>) =
            (self.points as u64, first + items.len() as u64, Vec::new());
        match column.checked_sub(self.arrays.len()) {
            None => items.iter().for_each(|item| (self.arrays[column].encode)(item, &mut bytes)),
            Some(0) => bytes.extend((first * points..end * points).flat_map(u64::to_le_bytes)),
            Some(1) => bytes.extend((first..end).flat_map(|cell| ((cell + 1) * points).to_le_bytes())),
            Some(_) => bytes.resize(items.len(), CELL_TYPES[self.points - 1]),
        }
        bytes
    }

    /// Declares the arrays in the reverse of their order in the file. meshio gives each array in turn a new offset, and
    /// finds the next by the first declaration with its old one, which a new one may happen to equal.
    fn sections(&self, names: &[&str], prefix: &str, element: impl Fn(usize, &Column) -> String) -> String {
        let columns = self.columns();
        let section = |name: &&str| {
            let inside = columns.iter().enumerate().rev().filter(|(_, column)| column.section == *name);
            let elements: String = inside.map(|(index, column)| format!("  {}\n", element(index, column))).collect();
            let active = if *name == columns[0].section { self.active } else { "" };
            (!elements.is_empty()).then(|| format!("<{prefix}{name}{active}>\n{elements}</{prefix}{name}>\n"))
        };
        names.iter().rev().filter_map(section).collect()
    }

    /// The `.pvtu` file that joins `pieces`, which are paths relative to it.
    pub fn joined(&self, pieces: impl Iterator<Item = String>, time: f64) -> String {
        format!(
            "{}{}{}{}</PUnstructuredGrid>\n</VTKFile>\n",
            opening("PUnstructuredGrid", r#" GhostLevel="0""#),
            time_field(time),
            self.sections(&SECTIONS[..3], "P", |_, column| format!("<PDataArray {}/>", column.attributes)),
            pieces.map(|piece| format!("<Piece Source=\"{piece}\"/>\n")).collect::<String>(),
        )
    }
}

/// A `.vtu` file that is being written.
pub struct Grid<T: 'static> {
    layout: &'static Layout<T>,
    file: AtomicFile,
    /// Where each array goes on.
    cursors: Vec<u64>,
    written: u64,
}

impl<T: Sync> Grid<T> {
    /// Begins the file. Exactly `count` items must follow.
    pub fn create(path: &Path, layout: &'static Layout<T>, count: u64, time: f64) -> Result<Self> {
        let columns = layout.columns();
        let lengths: Vec<u64> = columns.iter().map(|column| column.bytes_per_item * count).collect();
        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by_key(|&index| SECTIONS.iter().position(|&section| section == columns[index].section));
        // The arrays lie section by section, each after its length in bytes.
        let offset = |index: usize| order.iter().take_while(|&&it| it != index).map(|&it| 8 + lengths[it]).sum::<u64>();
        let element = |index: usize, column: &Column| {
            format!(r#"<DataArray {} format="appended" offset="{}"/>"#, column.attributes, offset(index))
        };
        let head = format!(
            "{}{}<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{count}\">\n{}</Piece>\n</UnstructuredGrid>\n\
             <AppendedData encoding=\"raw\">\n_",
            opening("UnstructuredGrid", ""),
            time_field(time),
            count * layout.points as u64,
            layout.sections(&SECTIONS, "", element),
        );
        let start = |index: usize| head.len() as u64 + offset(index);
        let mut file = AtomicFile::create(path)?;
        file.write(head.as_bytes())?;
        for (index, length) in lengths.iter().enumerate() {
            file.write_at(start(index), &length.to_le_bytes())?;
        }
        file.write_at(start(lengths.len()), b"\n</AppendedData>\n</VTKFile>\n")?;
        Ok(Self { layout, file, cursors: (0..lengths.len()).map(|index| start(index) + 8).collect(), written: 0 })
    }

    /// Adds items, on the current rayon pool.
    pub fn write(&mut self, items: &[T]) -> Result<()> {
        let encode = |column: usize| self.layout.encode(column, self.written, items);
        let columns: Vec<Vec<u8>> = (0..self.cursors.len()).into_par_iter().map(encode).collect();
        for (cursor, bytes) in self.cursors.iter_mut().zip(columns) {
            self.file.write_at(*cursor, &bytes)?;
            *cursor += bytes.len() as u64;
        }
        self.written += items.len() as u64;
        Ok(())
    }

    /// Gives the file its name.
    pub fn finish(self) -> Result<()> {
        self.file.finish()
    }
}

fn opening(kind: &str, attributes: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n\
         <VTKFile type=\"{kind}\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n\
         <{kind}{attributes}>\n"
    )
}

fn time_field(time: f64) -> String {
    let attributes = r#"type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii""#;
    format!("<FieldData><DataArray {attributes}>{time:?}</DataArray></FieldData>\n")
}
