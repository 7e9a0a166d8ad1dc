//! Everything but MPI itself, on in-process ranks.

mod checks;
mod exact_sum;
mod group;
mod halo;
mod plan;
mod spy;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2013), failure_persistence: None, ..Config::default() }
}

#[test]
fn the_public_types_can_be_kept_and_shared_by_threads() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    use partition::*;
    is_shareable::<(CoreShare, ExactSum, Group, Halo, Migration, Partition)>();
}
