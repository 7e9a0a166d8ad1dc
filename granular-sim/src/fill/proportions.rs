//! How a shape compares with the ball around it.

use timestep::Shape;

/// In radii of that ball.
#[derive(Clone, Copy)]
pub(super) struct Proportions {
    /// The radius of the sphere of equal volume.
    pub equivalent: f64,
    /// How near its centre can come to a wall.
    pub core: f64,
    /// Its mass over its mean moment of inertia, or 0 if it is not to be turned.
    pub turning: f64,
}

impl Proportions {
    pub fn of(shape: &Shape, may_turn: bool) -> Self {
        let (ball, equivalent) = (shape.bounding_radius(), shape.equivalent_radius());
        let moment = (0..3).map(|axis| shape.inertia()[axis][axis]).sum::<f64>() / (3.0 * shape.volume());
        let turns = may_turn && !matches!(shape, Shape::Sphere { .. });
        Self {
            equivalent: equivalent / ball,
            // A clump's centre may lie outside it.
            core: shape.inner_radius().max(0.02 * equivalent) / ball,
            turning: if turns { ball * ball / moment } else { 0.0 },
        }
    }
}
