//! Keeps a few of the meetings between two parts.

use super::Meeting;
use maths::Vec3;

/// Meetings whose normals have this cosine are one patch.
const ALIKE: f64 = 0.97;
/// The meetings that bear a patch are those within this share of the depth from its deepest.
const BEARING: f64 = 0.1;

/// Of each patch: the deepest, the outermost of those that bear it, and the outermost of all, which it tips onto.
pub(super) fn reduce(mut all: Vec<Meeting>, depth: f64) -> Vec<Meeting> {
    all.sort_by(|a, b| a.gap.total_cmp(&b.gap));
    let mut kept = Vec::new();
    while let Some(&lead) = all.first() {
        let (normal, first) = (Vec3(lead.normal), kept.len());
        let alike = |other: &mut Meeting| other.parts == lead.parts && normal.dot(Vec3(other.normal)) > ALIKE;
        let patch: Vec<Meeting> = all.extract_if(.., alike).collect();
        let bearing = patch.partition_point(|other| other.gap <= lead.gap + BEARING * depth);
        let u = normal.perpendicular();
        let v = normal.cross(u);
        kept.push(lead);
        for some in [&patch[..bearing], &patch] {
            // No likely outline has a side square to one of these.
            for (a, b) in [(1.0, 0.31), (0.69, 1.31), (-0.31, 1.0), (-1.31, 0.69)]
                .into_iter()
                .flat_map(|(a, b)| [(a, b), (-a, -b)])
            {
                let out = |meeting: &&Meeting| (u * a + v * b).dot(Vec3(meeting.point));
                let outermost = *some.iter().max_by(|p, q| out(p).total_cmp(&out(q))).unwrap_or(&lead);
                let apart = |other: &Meeting| (Vec3(other.point) - Vec3(outermost.point)).length() > 1e-3 * depth;
                if kept[first..].iter().all(apart) {
                    kept.push(outermost);
                }
            }
        }
    }
    kept
}
