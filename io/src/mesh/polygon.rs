//! Splits a face into triangles.

use maths::vector::{add, cross, dot, sub};

use super::Triangle;
use crate::limits::MOST_CORNERS;

/// Adds n − 2 triangles that turn as the n `corners` do: a fan if that covers the face, and ears if not.
pub(super) fn split(corners: &[[f64; 3]], triangles: &mut Vec<Triangle>) -> Result<(), String> {
    if corners.len() > MOST_CORNERS {
        return Err(format!("the face passes the limit of {MOST_CORNERS} corners"));
    }
    let fan = || corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]);
    let normal = fan().map(area).fold([0.0; 3], add);
    let along = |triangle: Triangle| dot(area(triangle), normal);
    if fan().all(|triangle| along(triangle) >= 0.0) {
        triangles.extend(fan());
        return Ok(());
    }
    let up: usize = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs())).unwrap_or(2);
    let flat = corners.iter().map(|corner| [corner[(up + 1) % 3], corner[(up + 2) % 3]]);
    let mut indices: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut indices);
    // Corners in a straight line give no ear. A fan would have given triangles of no area for them.
    indices.resize(3 * (corners.len() - 2), 0);
    for ear in indices.as_chunks::<3>().0 {
        let [a, b, c] = ear.map(|index| corners[index]);
        triangles.push(if along([a, b, c]) < 0.0 { [a, c, b] } else { [a, b, c] });
    }
    Ok(())
}

/// Twice the area, along the normal.
pub(super) fn area([a, b, c]: Triangle) -> [f64; 3] {
    cross(sub(b, a), sub(c, a))
}
