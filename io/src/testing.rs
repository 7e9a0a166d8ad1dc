//! What the tests of several readers share, here and in granular-sim.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

/// Seeded, and `cases` long. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn the same tests into a fuzzer.
pub fn quick(cases: u32) -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(cases) }
}

/// One of `samples`, with a few stretches replaced by noise, by awkward words or by another part of itself.
pub fn mangled(samples: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let awkward = "|\n| |-|0|1e308|nan|1000000000000|18446744073709551615|-1|,|\"|#|\\|[|é|\u{2212}|\u{201c}|1D3|.";
    let words = select(awkward.split('|').map(|word| word.as_bytes().to_vec()).collect::<Vec<_>>());
    let noise = prop_oneof![3 => words, 1 => prop::collection::vec(any::<u8>(), 0..4)];
    let edit = (any::<Index>(), 0..12usize, noise, prop::option::weighted(0.25, (any::<Index>(), 0..60usize)));
    (select(samples), prop::collection::vec(edit, 1..4)).prop_map(|(mut bytes, edits)| {
        for (at, cut, noise, copy) in edits {
            let stretch = |from: Index, length: usize| {
                let start = from.index(bytes.len() + 1);
                start..bytes.len().min(start + length)
            };
            let (gone, new) =
                (stretch(at, cut), copy.map_or(noise, |(from, length)| bytes[stretch(from, length)].to_vec()));
            bytes.splice(gone, new);
        }
        bytes
    })
}
