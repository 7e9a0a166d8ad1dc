//! The narrow phase, checked against known geometry and slow independent methods.

mod cylinders;
mod domain;
mod meshes;
mod spheres;
mod support;
