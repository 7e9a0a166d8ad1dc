//! The smooth parts of a mesh, and what lies behind each of its edges and corners.

use std::collections::BTreeMap;

use crate::Mesh;
use maths::Vec3;

/// Triangles belong to one part if they bend at their edge by an angle whose cosine is above this.
const SMOOTH: f64 = 0.8;
/// Below this sine they lie flat.
const FLAT: f64 = 1e-5;

/// A point of the mesh as a corner of one part.
#[derive(Clone, Debug, Default)]
pub(super) struct Corner {
    /// The directions of its edges within the part.
    pub fan: Vec<Vec3>,
    /// A direction that leads into the whole mesh, or zero.
    pub inward: Vec3,
    /// Whether any of those edges bends or ends the part. Otherwise it never touches first.
    pub sharp: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    /// The direction from the edge into the triangle beyond it, if there is exactly one.
    pub wing: Option<Vec3>,
    pub smooth: bool,
    pub flat: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Features {
    pub mesh: Mesh,
    pub centre: Vec3,
    /// For each triangle: its part, its three edges, and the places of its three corners.
    pub parts: Vec<u32>,
    pub edges: Vec<[Edge; 3]>,
    pub corners_of: Vec<[u32; 3]>,
    pub corners: Vec<Corner>,
    /// The points of each part.
    pub points: Vec<Vec<Vec3>>,
}

fn key(point: Vec3) -> [u64; 3] {
    point.0.map(|x| (x + 0.0).to_bits())
}

impl Features {
    pub fn new(mesh: Mesh) -> Self {
        let facets = &mesh.facets;
        let mut sharing: BTreeMap<[[u64; 3]; 2], Vec<(usize, usize)>> = BTreeMap::new();
        for (index, facet) in facets.iter().enumerate() {
            for k in 0..3 {
                let (a, b) = (key(facet.corners[k]), key(facet.corners[(k + 1) % 3]));
                sharing.entry([a.min(b), a.max(b)]).or_default().push((index, k));
            }
        }
        let (mut edges, mut beyond) = (vec![[Edge::default(); 3]; facets.len()], vec![Vec::new(); facets.len()]);
        for users in sharing.values() {
            let &[a, b] = &users[..] else { continue };
            for ((own, k), (other, j)) in [(a, b), (b, a)] {
                let wing = -facets[other].outward[j];
                let smooth = wing.dot(facets[own].outward[k]) > SMOOTH;
                edges[own][k] =
                    Edge { wing: Some(wing), smooth, flat: smooth && wing.dot(facets[own].normal).abs() < FLAT };
                beyond[own].extend(smooth.then_some(other));
            }
        }
        let (parts, count) = flood(&beyond);

        let (mut numbers, mut inward) = (BTreeMap::new(), BTreeMap::<[u64; 3], Vec3>::new());
        let (mut corners, mut points) = (Vec::<Corner>::new(), vec![Vec::new(); count]);
        let mut corners_of = vec![[0; 3]; facets.len()];
        for (index, facet) in facets.iter().enumerate() {
            for (k, &at) in facet.corners.iter().enumerate() {
                corners_of[index][k] = *numbers.entry((key(at), parts[index])).or_insert_with(|| {
                    points[parts[index] as usize].push(at);
                    corners.push(Corner::default());
                    corners.len() as u32 - 1
                });
                let corner = &mut corners[corners_of[index][k] as usize];
                for (edge, end) in [(k, (k + 1) % 3), ((k + 2) % 3, (k + 2) % 3)] {
                    let along = (facet.corners[end] - at).direction_of_any().unwrap_or_default();
                    corner.fan.push(along);
                    corner.sharp |= !edges[index][edge].flat;
                    let sum = inward.entry(key(at)).or_default();
                    *sum = *sum + along;
                }
            }
        }
        for ((point, _), number) in numbers {
            corners[number as usize].inward = inward[&point].direction().unwrap_or_default();
        }
        Self { centre: Vec3(mesh.mass_properties().shell.centre), mesh, parts, edges, corners_of, corners, points }
    }
}

/// Numbers the connected parts of a graph, and counts them.
fn flood(neighbours: &[Vec<usize>]) -> (Vec<u32>, usize) {
    let (mut parts, mut count) = (vec![u32::MAX; neighbours.len()], 0);
    for seed in 0..neighbours.len() {
        let mut pending = if parts[seed] == u32::MAX { vec![seed] } else { continue };
        while let Some(next) = pending.pop() {
            parts[next] = count;
            pending.extend(neighbours[next].iter().filter(|&&other| parts[other] == u32::MAX));
        }
        count += 1;
    }
    (parts, count as usize)
}
