//! The semi-implicit Euler step for rigid grains with frictional contact.
