//! The public behaviour of the crate, checked against plain, slow methods.

mod grid;
mod octree;
mod sort;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 64, ..Config::default() }
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn the_public_types_can_be_kept_and_shared_by_threads() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    use morton::*;
    is_shareable::<(Bounds, Grid, GridError, Key, Octree<'static, Bounds>)>();
}
