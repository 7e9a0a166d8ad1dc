//! Finds the corners and edges of two walls that are near each other's faces and edges.

use std::collections::BTreeMap;

use super::features::Features;
use super::{Meeting, Shell};
use crate::mesh::Facet;
use crate::pose::Frame;
use crate::tree::Extent;
use maths::Vec3;

/// A corner or an edge counts as foremost if nothing next to it stands out by more than this sine. A face that lands
/// nearly flat needs all its corners.
const TILT: f64 = 0.17;
/// How far, in depths, a feature must reach over a face or an edge to meet it. A box that has sunk into a table by the
/// solver's error must not catch on the table's side.
const OVERHANG: f64 = 0.1;

pub(super) struct Search<'a> {
    pub shells: [&'a Shell; 2],
    pub frames: [Frame; 2],
    pub margin: f64,
    pub depth: f64,
    pub known: &'a [Meeting],
    pub apart: Vec3,
}

/// A triangle where it is now.
struct Placed<'a> {
    facet: Facet,
    index: usize,
    features: &'a Features,
    frame: &'a Frame,
}

impl<'a> Placed<'a> {
    fn new(features: &'a Features, frame: &'a Frame, index: u32) -> Self {
        let Facet { normal, corners, outward } = features.mesh.facets[index as usize];
        let facet = Facet {
            normal: frame.turn(normal),
            corners: corners.map(|at| frame.place(at)),
            outward: outward.map(|out| frame.turn(out)),
        };
        Self { facet, index: index as usize, features, frame }
    }

    fn part(&self) -> u32 {
        self.features.parts[self.index]
    }

    /// The least and the greatest height of `points` over its plane.
    fn heights(&self, points: impl Iterator<Item = Vec3>) -> [f64; 2] {
        let heights = points.map(|at| self.facet.normal.dot(at - self.facet.corners[0]));
        heights.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], height| [low.min(height), high.max(height)])
    }

    /// How far the part of `other` reaches through its plane, from the side where that is less.
    fn cut_depth(&self, other: &Self) -> f64 {
        let [low, high] =
            self.heights(other.features.points[other.part() as usize].iter().map(|&at| other.frame.place(at)));
        high.min(-low)
    }

    /// Whether an edge of `other` passes through it.
    fn is_pierced_by(&self, other: &Self) -> bool {
        let Facet { normal, corners, outward } = self.facet;
        (0..3).any(|k| {
            let (from, to) = (other.facet.corners[k], other.facet.corners[(k + 1) % 3]);
            let (a, b) = (normal.dot(from - corners[0]), normal.dot(to - corners[0]));
            a * b < 0.0 && (0..3).all(|j| outward[j].dot(from + (to - from) * (a / (a - b)) - corners[j]) <= 0.0)
        })
    }

    fn corner_leads(&self, k: usize, direction: Vec3) -> bool {
        let (corner, direction) =
            (&self.features.corners[self.features.corners_of[self.index][k] as usize], self.frame.unturn(direction));
        corner.sharp && corner.fan.iter().all(|edge| edge.dot(direction) <= TILT)
    }

    fn edge_leads(&self, k: usize, direction: Vec3) -> bool {
        let wing = self.features.edges[self.index][k].wing;
        self.facet.outward[k].dot(direction) >= -TILT
            && wing.is_none_or(|wing| self.frame.turn(wing).dot(direction) <= TILT)
    }
}

impl Search<'_> {
    pub fn run(&self) -> Vec<Meeting> {
        let mut found = Vec::new();
        match self.shells.map(|shell| shell.features.as_ref()) {
            [Some(first), Some(second)] => self.meshes([first, second], &mut found),
            [None, Some(mesh)] => self.planes_and_mesh(0, mesh, &mut found),
            [Some(mesh), None] => self.planes_and_mesh(1, mesh, &mut found),
            [None, None] => self.planes(&mut found),
        }
        found
    }

    fn is_known(&self, parts: [u32; 2]) -> bool {
        self.known.iter().any(|known| known.parts == parts)
    }

    /// Each plane of a wall as its point, its normal and its number.
    fn planes_of(&self, end: usize) -> impl Iterator<Item = (Vec3, Vec3, u32)> {
        let (frame, planes) = (self.frames[end], self.shells[end].planes.iter().zip(0..));
        planes.map(move |(plane, part)| (frame.place(Vec3(plane.point())), frame.turn(Vec3(plane.normal())), part))
    }

    /// Planes cross somewhere, unless they face each other squarely.
    fn planes(&self, found: &mut Vec<Meeting>) {
        for (on_first, normal, first) in self.planes_of(0) {
            for (on_second, _, second) in self.planes_of(1).filter(|&(_, other, _)| (other + normal).length() < 1e-9) {
                let (gap, parts) = (normal.dot(on_second - on_first), [first, second]);
                if gap <= self.margin && (gap >= -1e-9 * on_second.largest() || self.is_known(parts)) {
                    found.push(Meeting { parts, point: (on_second - normal * (0.5 * gap)).0, normal: normal.0, gap });
                }
            }
        }
    }

    fn planes_and_mesh(&self, end: usize, mesh: &Features, found: &mut Vec<Meeting>) {
        let frame = &self.frames[1 - end];
        for (point, normal, plane) in self.planes_of(end) {
            let (own_point, own_normal) = (frame.unplace(point), frame.unturn(normal));
            let reaches = |extent: &Extent| {
                let lowest = Vec3([0, 1, 2].map(|k| if own_normal[k] > 0.0 { extent.min[k] } else { extent.max[k] }));
                own_normal.dot(lowest - own_point) <= self.margin
            };
            let (first, mut crossed) = (found.len(), Vec::new());
            mesh.mesh.tree.search(reaches, |index| {
                let placed = Placed::new(mesh, frame, index);
                let parts = if end == 0 { [plane, placed.part()] } else { [placed.part(), plane] };
                for (k, &corner) in placed.facet.corners.iter().enumerate() {
                    let gap = normal.dot(corner - point);
                    if gap < -self.depth && !crossed.contains(&parts) && !self.is_known(parts) {
                        crossed.push(parts);
                    }
                    if gap <= self.margin && placed.corner_leads(k, -normal) {
                        let rounded = self.onto_tube(1 - end, corner, -normal);
                        found.push(meeting(parts, 1 - end, rounded, -normal, normal.dot(rounded - point)));
                    }
                }
            });
            found.extract_if(first.., |meeting| crossed.contains(&meeting.parts)).for_each(drop);
        }
    }

    fn meshes(&self, meshes: [&Features; 2], found: &mut Vec<Meeting>) {
        let ([first, second], mut crossed) = (&self.frames, BTreeMap::<[u32; 2], bool>::new());
        let axes = first.axes.map(|axis| Vec3(second.unturn(axis).0.map(f64::abs)));
        let near = |a: &Extent, b: &Extent| {
            let (middle, half) = (second.unplace(first.place(a.middle())), (a.max - a.min) * 0.5);
            let half = axes[0] * half[0] + axes[1] * half[1] + axes[2] * half[2];
            Extent { min: middle - half, max: middle + half }.grown(self.margin).meets(b)
        };
        meshes[0].mesh.tree.pairs(&meshes[1].mesh.tree, near, |a, b| {
            let parts = [meshes[0].parts[a as usize], meshes[1].parts[b as usize]];
            if crossed.get(&parts) == Some(&true) {
                return;
            }
            let (a, b) = (Placed::new(meshes[0], first, a), Placed::new(meshes[1], second, b));
            let clear = |[low, high]: [f64; 2]| low > self.margin || high < -self.margin;
            if clear(a.heights(b.facet.corners.into_iter())) || clear(b.heights(a.facet.corners.into_iter())) {
                return;
            }
            if !crossed.contains_key(&parts) && (a.is_pierced_by(&b) || b.is_pierced_by(&a)) {
                crossed.insert(parts, !self.is_known(parts) && a.cut_depth(&b).min(b.cut_depth(&a)) > self.depth);
            }
            for k in 0..3 {
                found.extend(self.corner_on_face(parts, 0, &a, k, &b));
                found.extend(self.corner_on_face(parts, 1, &b, k, &a));
                found.extend((0..3).filter_map(|j| self.edge_on_edge(parts, (&a, k), (&b, j))));
            }
        });
        found.retain(|meeting| crossed.get(&meeting.parts) != Some(&true));
    }

    /// `normal` or its opposite: the one that leads from the first wall to the second, whose feature lies `offset` along
    /// `normal` from the first's at `point`.
    fn oriented(&self, parts: [u32; 2], point: Vec3, normal: Vec3, offset: f64) -> Vec3 {
        let level = |known: &&Meeting| {
            let along = normal.dot(Vec3(known.point) - point).abs();
            normal.dot(Vec3(known.normal)).abs() > 0.9
                && along <= self.margin
                && (known.parts == parts || offset.abs() <= self.depth)
        };
        let distance = |known: &&Meeting| (Vec3(known.point) - point).squared();
        let small = usize::from(self.shells[1].size < self.shells[0].size);
        let centre =
            self.shells[small].features.as_ref().map_or(point, |features| self.frames[small].place(features.centre));
        let of_centre = normal.dot(centre - point) * if small == 1 { 1.0 } else { -1.0 };
        let sign = match self.known.iter().filter(level).min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            Some(known) => normal.dot(Vec3(known.normal)),
            None if offset.abs() > self.depth => offset,
            None if of_centre.abs() > offset.abs() + 1e-6 * self.depth => of_centre,
            None if offset.abs() > 1e-6 * self.depth => offset,
            None => normal.dot(self.apart),
        };
        if sign < 0.0 { -normal } else { normal }
    }

    fn corner_on_face(
        &self,
        parts: [u32; 2],
        end: usize,
        own: &Placed<'_>,
        k: usize,
        face: &Placed<'_>,
    ) -> Option<Meeting> {
        let (corner, sign) = (own.facet.corners[k], if end == 0 { 1.0 } else { -1.0 });
        let height = face.facet.normal.dot(face.facet.corners[0] - corner);
        let features = &own.features.corners[own.features.corners_of[own.index][k] as usize];
        let probe = corner + own.frame.turn(features.inward) * (OVERHANG * self.depth);
        let beyond = |j: usize| face.facet.outward[j].dot(probe - face.facet.corners[j]);
        if !features.sharp || height.abs() > self.margin || (0..3).any(|j| beyond(j) > 1e-3 * self.depth) {
            return None;
        }
        let mut towards = self.oriented(parts, corner, face.facet.normal, sign * height) * sign;
        let is_open = face.features.mesh.mass_properties().solid.is_none();
        let within = |j: usize| {
            let edge = face.features.edges[face.index][j];
            // In the corner of a cup, even a sheet that lies on the bottom meets the side.
            let hollow = is_open && edge.wing.is_some_and(|wing| face.frame.turn(wing).dot(towards) < 0.0);
            edge.smooth || hollow || beyond(j) <= -0.1 * OVERHANG * self.depth
        };
        if !((0..3).all(within) && own.corner_leads(k, towards)) {
            return None;
        }
        let Some((tube, frame)) =
            self.tube(1 - end).filter(|(tube, frame)| frame.turn(tube.axis).dot(towards).abs() < 0.5)
        else {
            let corner = self.onto_tube(end, corner, towards);
            return Some(meeting(parts, end, corner, towards, towards.dot(face.facet.corners[0] - corner)));
        };
        let radial = |at: Vec3| frame.turn(tube.radial(frame.unplace(at)));
        let (outwards, mut corner) = (radial(corner).dot(towards).signum(), corner);
        // Between two tubes, each one's normal moves the other's point.
        for _ in 0..8 {
            towards = radial(corner) * outwards;
            corner = self.onto_tube(end, corner, towards);
        }
        let gap = outwards * (tube.radius - tube.split(frame.unplace(corner)).1.length());
        Some(meeting(parts, end, corner, towards, gap))
    }

    fn edge_on_edge(
        &self,
        parts: [u32; 2],
        (a, k): (&Placed<'_>, usize),
        (b, j): (&Placed<'_>, usize),
    ) -> Option<Meeting> {
        if a.features.edges[a.index][k].flat || b.features.edges[b.index][j].flat {
            return None;
        }
        let (p, q) = (a.facet.corners[k], b.facet.corners[j]);
        let (u, v) = (a.facet.corners[(k + 1) % 3] - p, b.facet.corners[(j + 1) % 3] - q);
        let across = u.cross(v);
        if across.squared() < 1e-6 * u.squared() * v.squared() {
            return None;
        }
        let [s, t] = [v, u].map(|other| (q - p).cross(other).dot(across) / across.squared());
        let within =
            |share: f64, edge: Vec3| share.min(1.0 - share) >= (OVERHANG * self.depth / edge.length()).min(0.01);
        let (first, second, normal) = (p + u * s, q + v * t, across.direction_of_any()?);
        if !(within(s, u) && within(t, v)) || normal.dot(second - first).abs() > self.margin {
            return None;
        }
        let normal = self.oriented(parts, first, normal, normal.dot(second - first));
        (a.edge_leads(k, normal) && b.edge_leads(j, -normal)).then(|| {
            let (first, second) = (self.onto_tube(0, first, normal), self.onto_tube(1, second, -normal));
            let gap = normal.dot(second - first);
            // A rolling cylinder bears beneath its axis.
            if self.shells[0].cylinder.is_some() {
                meeting(parts, 0, first, normal, gap)
            } else {
                meeting(parts, 1, second, -normal, gap)
            }
        })
    }

    fn tube(&self, end: usize) -> Option<(&crate::Cylinder, &Frame)> {
        Some((self.shells[end].cylinder.as_ref()?, &self.frames[end]))
    }

    /// Moves a point of a cylinder's facets round its axis to where the true surface leads along `direction`, if that
    /// is near.
    fn onto_tube(&self, end: usize, point: Vec3, direction: Vec3) -> Vec3 {
        let Some((tube, frame)) = self.tube(end) else { return point };
        let (offset, out) = (tube.split(frame.unplace(point)).1, frame.unturn(direction).across(tube.axis));
        let near = out.length() > TILT && offset.dot(out) > 0.9 * tube.radius * out.length();
        if near { point + frame.turn(out * (tube.radius / out.length()) - offset) } else { point }
    }
}

/// The meeting whose feature on the wall at `end` is at `point`, and lies `gap` from the other along `towards`.
fn meeting(parts: [u32; 2], end: usize, point: Vec3, towards: Vec3, gap: f64) -> Meeting {
    let normal = if end == 0 { towards } else { -towards };
    Meeting { parts, point: (point + towards * (0.5 * gap)).0, normal: normal.0, gap }
}
