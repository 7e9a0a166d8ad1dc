//! The files of Dosta and others: a line of titles, and then rows of numbers between spaces.

use std::path::Path;

use crate::table::finite;
use crate::{Result, files};

/// The first `count` rows. Whatever follows is not read, as one file ends with a line that is no grain.
pub fn rows<const N: usize>(path: &Path, count: usize) -> Result<Vec<[f64; N]>> {
    let parse = |(index, line): (usize, &str)| -> Result<[f64; N]> {
        let numbers: Option<Vec<f64>> = line.split_whitespace().map(finite).collect();
        let row: Option<[f64; N]> = numbers.and_then(|numbers| numbers.try_into().ok());
        Ok(row.ok_or_else(|| format!("{}, line {}: it must hold {N} finite numbers", path.display(), index + 1))?)
    };
    let text = files::read(path)?;
    let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    let rows: Vec<[f64; N]> = lines.skip(1).take(count).map(parse).collect::<Result<_>>()?;
    if rows.len() < count {
        return Err(format!("{}: it has {} rows; it must have {count}", path.display(), rows.len()).into());
    }
    Ok(rows)
}

/// An OBJ file of triangles that are each given as three corners in a row.
pub fn obj(triangles: &[[f64; 9]]) -> String {
    let face = |[a, b, c, d, e, f, g, h, i]: &[f64; 9]| -> String {
        format!("v {a} {b} {c}\nv {d} {e} {f}\nv {g} {h} {i}\nf -3 -2 -1\n")
    };
    triangles.iter().map(face).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read<const N: usize>(text: &str, count: usize) -> Result<Vec<[f64; N]>> {
        let folder = tempfile::tempdir().unwrap();
        files::write(&folder.path().join("rows.txt"), text).unwrap();
        rows(&folder.path().join("rows.txt"), count)
    }

    #[test]
    fn triangles_become_faces() {
        let triangles = read("corners\r\n0 0 0\t1 0 0\t0 2.5 0\r\n\r\nnot a triangle\r\n", 1).unwrap();
        assert_eq!(obj(&triangles), "v 0 0 0\nv 1 0 0\nv 0 2.5 0\nf -3 -2 -1\n");
    }

    #[test]
    fn a_bad_row_or_a_short_file_is_refused() {
        let error = |text| read::<2>(text, 2).unwrap_err().to_string();
        assert!(error("a b\n1 2\n\n3 4 5\n").ends_with("rows.txt, line 4: it must hold 2 finite numbers"));
        assert!(error("a b\n1 inf\n").ends_with("rows.txt, line 2: it must hold 2 finite numbers"));
        assert!(error("a b\n1 2\n").ends_with("rows.txt: it has 1 rows; it must have 2"));
    }
}
