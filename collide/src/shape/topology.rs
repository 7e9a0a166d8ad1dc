//! Which corners make up the faces and edges of a convex body.

use std::array::from_fn;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::polygon::sides;
use maths::Vec3;

/// Faces -x, +x, -y, +y, -z and +z of the corners of [`box_corners`].
pub(crate) static BOX: LazyLock<Topology> = LazyLock::new(|| {
    Topology::new(
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]].map(Vec::from).into(),
    )
});
/// The front and the back of a triangle.
pub(crate) static TRIANGLE: LazyLock<Topology> = LazyLock::new(|| Topology::new(vec![vec![0, 1, 2], vec![0, 2, 1]]));
/// One edge and no faces.
pub(crate) static SEGMENT: LazyLock<Topology> = LazyLock::new(|| Topology {
    faces: Vec::new(),
    edges: vec![Edge { ends: [0, 1], faces: [0; 2] }],
    edges_at: vec![vec![0]; 2],
});

/// The corners of a box. Bit k of a corner's index is set on the high side of axis k.
#[inline]
pub(crate) fn box_corners(size: [f64; 3]) -> [Vec3; 8] {
    from_fn(|corner| Vec3(from_fn(|axis| if corner >> axis & 1 == 1 { 0.5 } else { -0.5 } * size[axis])))
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub ends: [usize; 2],
    /// The faces to the left and to the right, seen from outside.
    pub faces: [usize; 2],
}

#[derive(Debug)]
pub(crate) struct Topology {
    /// The corners of each face, anticlockwise from outside.
    pub faces: Vec<Vec<usize>>,
    pub edges: Vec<Edge>,
    /// The edges that meet at each corner.
    pub edges_at: Vec<Vec<usize>>,
}

impl Topology {
    /// From faces that close up.
    pub fn new(faces: Vec<Vec<usize>>) -> Self {
        let owners: BTreeMap<[usize; 2], usize> =
            faces.iter().enumerate().flat_map(|(face, corners)| sides(corners).map(move |side| (side, face))).collect();
        let mut edges: Vec<Edge> = Vec::new();
        let mut edges_at: Vec<Vec<usize>> = vec![Vec::new(); faces.iter().flatten().max().map_or(0, |last| last + 1)];
        for (&[from, to], &left) in owners.iter().filter(|([from, to], _)| from < to) {
            edges_at[from].push(edges.len());
            edges_at[to].push(edges.len());
            edges.push(Edge { ends: [from, to], faces: [left, owners[&[to, from]]] });
        }
        Self { faces, edges, edges_at }
    }
}
