//! The stepper's promises, tested through its public items.

mod impacts;
mod interior;
mod machines;
mod overlaps;
mod periodic;
mod physics;
mod same_bits;
mod scenes;
mod shapes;
mod surfaces;
mod walls;

#[test]
fn the_public_types_can_be_kept_and_shared_by_threads() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    use timestep::*;
    is_shareable::<(Bodies, Body, Settings, Stepper, World)>();
    is_shareable::<(BodySnapshot, ContactForce, Profile, SetupError, StepError, StepReport)>();
}
