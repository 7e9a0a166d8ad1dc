//! VTK's XML formats for ParaView: a vertex a body, with raw little-endian arrays appended.

use std::path::Path;

use rayon::prelude::*;
use timestep::{Bodies, Body};

use super::AtomicFile;
use crate::error::Result;
use crate::funnel::id_order;

/// How many bodies are copied out at a time.
const CHUNK: usize = 1 << 15;

struct Array {
    /// The element that holds it.
    section: &'static str,
    name: &'static str,
    /// VTK's name for a component's type, and its size in bytes.
    kind: (&'static str, usize),
    components: usize,
    /// Appends the entry of a body, given its place in the file.
    encode: fn(&Body, u64, &mut Vec<u8>),
}

const FLOAT: (&str, usize) = ("Float64", 8);
const INDEX: (&str, usize) = ("Int64", 8);
const VERTEX: u8 = 1;

const fn array(
    section: &'static str,
    name: &'static str,
    kind: (&'static str, usize),
    components: usize,
    encode: fn(&Body, u64, &mut Vec<u8>),
) -> Array {
    Array { section, name, kind, components, encode }
}

const ARRAYS: [Array; 10] = [
    array("PointData", "id", ("UInt64", 8), 1, |body, _, out| out.extend(body.id.to_le_bytes())),
    array("PointData", "radius", FLOAT, 1, |body, _, out| floats(&[body.shape.equivalent_radius()], out)),
    array("PointData", "velocity", FLOAT, 3, |body, _, out| floats(&body.velocity, out)),
    array("PointData", "spin", FLOAT, 3, |body, _, out| floats(&body.spin, out)),
    array("PointData", "orientation", FLOAT, 4, |body, _, out| floats(&body.orientation, out)),
    array("PointData", "material", ("UInt32", 4), 1, |body, _, out| out.extend((body.material as u32).to_le_bytes())),
    array("Points", "position", FLOAT, 3, |body, _, out| floats(&body.position, out)),
    array("Cells", "connectivity", INDEX, 1, |_, place, out| out.extend(place.to_le_bytes())),
    array("Cells", "offsets", INDEX, 1, |_, place, out| out.extend((place + 1).to_le_bytes())),
    array("Cells", "types", ("UInt8", 1), 1, |_, _, out| out.push(VERTEX)),
];

fn floats(values: &[f64], out: &mut Vec<u8>) {
    values.iter().for_each(|value| out.extend(value.to_le_bytes()));
}

impl Array {
    fn bytes(&self, bodies: usize) -> u64 {
        (self.kind.1 * self.components) as u64 * bodies as u64
    }

    fn attributes(&self) -> String {
        format!(r#"type="{}" Name="{}" NumberOfComponents="{}""#, self.kind.0, self.name, self.components)
    }
}

/// Writes this rank's bodies as a `.vtu` file, by ascending id.
pub(super) fn write_piece(path: &Path, bodies: &Bodies, time: f64) -> Result<()> {
    let count: usize = bodies.len();
    // Each array follows its length in bytes.
    let offset = |index: usize| ARRAYS[..index].iter().map(|array| 8 + array.bytes(count)).sum::<u64>();
    let element = |index: usize| {
        format!(r#"<DataArray {} format="appended" offset="{}"/>"#, ARRAYS[index].attributes(), offset(index))
    };
    let head: String = format!(
        "{}{}<Piece NumberOfPoints=\"{count}\" NumberOfCells=\"{count}\">\n{}</Piece>\n</UnstructuredGrid>\n\
         <AppendedData encoding=\"raw\">\n_",
        opening("UnstructuredGrid", ""),
        time_field(time),
        sections(&["PointData", "Points", "Cells"], "", element),
    );
    let start = |index: usize| head.len() as u64 + offset(index);
    let mut file = AtomicFile::create(path)?;
    file.write(head.as_bytes())?;
    for (index, array) in ARRAYS.iter().enumerate() {
        file.write_at(start(index), &array.bytes(count).to_le_bytes())?;
    }
    for (number, chunk) in id_order(bodies).chunks(CHUNK).enumerate() {
        let (first, chunk): (usize, Vec<Body>) =
            (number * CHUNK, chunk.par_iter().map(|&(_, at)| bodies.get(at)).collect());
        let encode = |array: &Array| {
            let mut bytes: Vec<u8> = Vec::with_capacity(array.bytes(chunk.len()) as usize);
            chunk.iter().zip(first as u64..).for_each(|(body, place)| (array.encode)(body, place, &mut bytes));
            bytes
        };
        for (index, bytes) in ARRAYS.par_iter().map(encode).collect::<Vec<Vec<u8>>>().iter().enumerate() {
            file.write_at(start(index) + 8 + ARRAYS[index].bytes(first), bytes)?;
        }
    }
    file.write_at(start(ARRAYS.len()), b"\n</AppendedData>\n</VTKFile>\n")?;
    file.finish()
}

/// The `.pvtu` file that joins `pieces`, which are paths relative to it.
pub(super) fn joined(pieces: impl Iterator<Item = String>, time: f64) -> String {
    format!(
        "{}{}{}{}</PUnstructuredGrid>\n</VTKFile>\n",
        opening("PUnstructuredGrid", r#" GhostLevel="0""#),
        time_field(time),
        sections(&["PointData", "Points"], "P", |index| format!("<PDataArray {}/>", ARRAYS[index].attributes())),
        pieces.map(|piece| format!("<Piece Source=\"{piece}\"/>\n")).collect::<String>(),
    )
}

/// A `.pvd` series is this, its entries and [`SERIES_END`].
pub(super) fn series_start() -> String {
    opening("Collection", "")
}

pub(super) const SERIES_END: &str = "</Collection>\n</VTKFile>\n";

pub(super) fn series_entry(file: &str, time: f64) -> String {
    format!("<DataSet timestep=\"{time:?}\" file=\"{file}\"/>\n")
}

fn opening(kind: &str, attributes: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n\
         <VTKFile type=\"{kind}\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n\
         <{kind}{attributes}>\n"
    )
}

fn time_field(time: f64) -> String {
    let attributes: &str = r#"type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii""#;
    format!("<FieldData><DataArray {attributes}>{time:?}</DataArray></FieldData>\n")
}

fn sections(names: &[&str], prefix: &str, element: impl Fn(usize) -> String) -> String {
    let section = |name: &&str| {
        let inside = (0..ARRAYS.len()).filter(|&index| ARRAYS[index].section == *name);
        let elements: String = inside.map(|index| format!("  {}\n", element(index))).collect();
        let active: &str = if *name == "PointData" { r#" Scalars="radius" Vectors="velocity""# } else { "" };
        format!("<{prefix}{name}{active}>\n{elements}</{prefix}{name}>\n")
    };
    names.iter().map(section).collect()
}
