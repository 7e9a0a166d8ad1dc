//! The narrow phase, checked against known geometry and slow independent methods.

mod cylinders;
mod domain;
mod grains_on_walls;
mod meshes;
mod pairs;
mod shapes;
mod solids;
mod spheres;
mod support;
