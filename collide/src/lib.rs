//! Parallel broad phase and narrow phase for rigid grains.
