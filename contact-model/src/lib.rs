//! Rigid bodies and frictional contacts as a cone complementarity problem.
