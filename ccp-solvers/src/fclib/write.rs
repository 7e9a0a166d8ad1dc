//! Writes an FCLIB file, with its matrices in compressed columns.

use super::{COMPRESSED_COLUMNS, Form, Record};
use crate::SparseMatrix;
use hdf5_pure::{FileBuilder, GroupBuilder};

type Named<'a, T> = &'a [(&'a str, &'a T)];

pub(super) fn record(record: &Record) -> Result<Vec<u8>, String> {
    let mut file = FileBuilder::new();
    let (name, matrices, vectors): (&str, Named<'_, SparseMatrix>, Named<'_, [f64]>) = match &record.form {
        Form::Local { w, q } => ("fclib_local", &[("W", w)], &[("q", q)]),
        Form::Global { m, h, f, w } => ("fclib_global", &[("M", m), ("H", h)], &[("f", f), ("w", w)]),
    };
    let mut root = file.create_group(name);
    root.create_dataset("spacedim").with_i32_data(&[3]);
    for (name, values) in matrices {
        let mut group = root.create_group(name);
        matrix(&mut group, values).ok_or(format!("{name} is too large for the format's 32-bit indices"))?;
        root.add_group(group.finish());
    }
    let mut group = root.create_group("vectors");
    for (name, values) in vectors.iter().chain(&[("mu", &record.cones.friction[..])]) {
        group.create_dataset(name).with_f64_data(values);
    }
    root.add_group(group.finish());
    let mut info = root.create_group("info");
    for (name, text) in [("title", record.title.replace('\0', " ").as_str()), ("description", ""), ("math_info", "")] {
        // libfclib reads past a string that leaves no room for a final NUL.
        let width = u32::try_from(text.len() + 1).map_err(|_| "the title is too long")?;
        info.create_dataset(name)
            .with_strings_sized(&[text], width)
            .map_err(|error| error.to_string())?
            .with_shape(&[]);
    }
    root.add_group(info.finish());
    file.add_group(root.finish());
    file.finish().map_err(|error| error.to_string())
}

fn matrix(group: &mut GroupBuilder, matrix: &SparseMatrix) -> Option<()> {
    let columns = matrix.transpose();
    let count = columns.entries().count();
    for (name, size) in [("m", matrix.rows()), ("n", matrix.columns()), ("nzmax", count)] {
        group.create_dataset(name).with_i32_data(&[i32::try_from(size).ok()?]);
    }
    let mut pointers = vec![0];
    (0..columns.rows()).for_each(|column| pointers.push(pointers[column] + columns.row(column).len() as i32));
    let (rows, values): (Vec<i32>, Vec<f64>) = columns.entries().map(|(_, row, value)| (row as i32, value)).unzip();
    group.create_dataset("nz").with_i32_data(&[COMPRESSED_COLUMNS as i32]);
    group.create_dataset("p").with_i32_data(&pointers);
    group.create_dataset("i").with_i32_data(&rows);
    group.create_dataset("x").with_f64_data(&values);
    Some(())
}
