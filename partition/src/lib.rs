//! Morton-curve partitions, migration and ghost exchange over MPI ranks.
