//! Solvers for the cone complementarity problems of frictional contact.
