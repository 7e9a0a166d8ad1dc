//! The general assembly against mechanics, and the tiled system against the general assembly.

mod assembly;
mod general;
mod impact;
mod pile;
mod rolling;
mod tiled;

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

#[test]
fn the_public_types_can_be_kept_and_shared_by_threads() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    use contact_model::*;
    is_shareable::<(Assembly, AssemblyError, Contact, GlobalProblem, RigidBody, WarmStarts)>();
    is_shareable::<(MaterialError, Materials, SimdLevel, SimdLevelError, Tumbler)>();
}
