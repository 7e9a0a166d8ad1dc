//! Puts the walls in place for one picture, and gives an end to those that have none.

use std::borrow::Cow;

use collide::Pose;
use granular_io::{Bounds, Prop};
use maths::vector::advance;

use super::Poses;
use super::walls::Surface;

/// The margin of a lone plane around the subject, over the subject's size.
const MARGIN: f64 = 0.12;
/// In sizes of the subject. A floor that is no farther below the bodies belongs in the picture.
const FARTHEST_PLANE: f64 = 20.0;

pub(super) struct Placing<'a> {
    /// Each wall with its surface, if that is the same in every picture.
    walls: Vec<(&'a Prop, Option<Surface>)>,
    /// The box around the bodies and the walls that have an end, in all pictures.
    pub subject: Bounds,
    /// The periodic cell, cut to far beyond the subject on its open axes.
    cell: Bounds,
}

impl<'a> Placing<'a> {
    pub fn new(walls: &'a [Prop], poses: &[&Poses], bodies: Bounds, periods: [Option<[f64; 2]>; 3]) -> Self {
        let mut subject = bodies;
        for (index, own) in walls.iter().map(Prop::bounds).enumerate() {
            let placements = poses.iter().filter_map(|poses| *poses.get(index)?);
            subject = placements.fold(subject, |subject, pose| subject.union(own.mapped(|corner| pose.place(corner))));
        }
        if subject.is_empty() {
            subject = Bounds { min: [-1.0; 3], max: [1.0; 3] };
        }
        let mut cell = subject.grown(2.0 * FARTHEST_PLANE * subject.longest_side());
        for (axis, period) in periods.into_iter().enumerate() {
            if let Some([low, high]) = period {
                [subject.min[axis], subject.max[axis], cell.min[axis], cell.max[axis]] = [low, high, low, high];
            }
        }
        let surface = |wall: &'a Prop| {
            let is_endless = !wall.planes().is_empty() || wall.bounds().is_empty();
            (wall, (!is_endless).then(|| Surface::new(&wall.triangles(wall.bounds()), &[])))
        };
        Self { walls: walls.iter().map(surface).collect(), subject, cell }
    }

    /// The walls that exist in `poses`.
    pub fn place(&self, poses: &Poses) -> Vec<(Cow<'_, Surface>, Pose)> {
        let existing = self.walls.iter().zip(poses).filter_map(|((wall, whole), pose)| Some((wall, whole, (*pose)?)));
        let surface = |wall: &Prop, pose: Pose| Cow::Owned(self.piece(wall, pose));
        existing
            .map(|(wall, whole, pose)| (whole.as_ref().map_or_else(|| surface(wall, pose), Cow::Borrowed), pose))
            .collect()
    }

    /// The part of an endless wall that is near the subject.
    fn piece(&self, wall: &Prop, pose: Pose) -> Surface {
        let [mut view, cell] = [self.subject, self.cell].map(|world| world.mapped(|at| pose.locate(at)));
        if let [plane] = wall.planes() {
            let gap = plane.distance(view.centre());
            if gap.abs() < FARTHEST_PLANE * view.longest_side() {
                view.include(advance(view.centre(), plane.normal(), -gap), 0.0);
            }
        }
        if wall.planes().len() <= 1 {
            view = view.grown(MARGIN * view.longest_side());
        }
        Surface::new(&wall.triangles(view.intersection(cell)), wall.planes())
    }
}
