//! The time of one sweep, at each precision and SIMD level, in cache and beyond it.
#![allow(missing_docs)]

#[path = "../tests/model/pile.rs"]
#[allow(dead_code)]
mod pile;

use ccp_solvers::Law;
use ccp_solvers::backend::{Length, Order, Sweep};
use contact_model::SimdLevel;
use contact_model::tiled::{OneRank, Precision};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

fn sweeps(criterion: &mut Criterion) {
    for side in [16, 80] {
        let pile = pile::Pile::new(side, 2048, 1);
        let mut group = criterion.benchmark_group(format!("sweep/{} contacts", pile.contacts.len()));
        group.throughput(Throughput::Elements(pile.contacts.len() as u64)).sample_size(20);
        for (name, precision) in [("f32", Precision::Single { mass_unit: 1.0 }), ("f64", Precision::Double)] {
            for level in SimdLevel::available() {
                let mut system = pile.system(level, precision);
                let mut backend = system.backend(&pile.layout, &OneRank);
                let sweep = Sweep::new(Order::Forward, Length::Safe, Law::Relaxed);
                group.bench_function(format!("{name}/{level}"), |bencher| bencher.iter(|| backend.sweep(&sweep)));
            }
        }
    }
}

criterion_group!(benches, sweeps);
criterion_main!(benches);
