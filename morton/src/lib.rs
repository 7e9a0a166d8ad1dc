//! 3D Morton keys, a parallel sort and a linear octree.
