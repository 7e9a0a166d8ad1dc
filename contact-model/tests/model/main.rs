//! The general assembly against mechanics, and the tiled system against the general assembly.

mod assembly;
mod pile;
mod tiled;

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
