//! Repository rules and experiments.

fn main() {}
