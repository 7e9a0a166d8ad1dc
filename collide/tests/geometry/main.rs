//! The narrow phase, checked against known geometry and slow independent methods.

mod cuts;
mod cylinders;
mod domain;
mod grains_on_walls;
mod meshes;
mod pairs;
mod paths;
mod shapes;
mod solids;
mod spheres;
mod support;

#[test]
fn the_public_types_can_be_kept_and_shared_by_threads() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    use collide::*;
    is_shareable::<(Ball, BroadPhase<'static>, Domain, Pose, Shape, ShapeError)>();
    is_shareable::<(ContactPoint, Mesh, Obstacle, Touch)>();
}
