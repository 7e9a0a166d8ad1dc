//! Four records at a time. One pair of spheres' geometry is a chain of dependent operations too long for the CPU to overlap.

use fearless_simd::{Simd, SimdBase, SimdMask, f64x2, f64x4};

/// The records in a register.
pub const LANES: usize = 4;

/// One number of each.
pub type Four<S> = f64x4<S>;

/// The four items from `first` on. Past the end they repeat the last.
#[inline(always)]
pub fn four<T: Copy>(items: &[T], first: usize) -> [T; LANES] {
    match items[first..].first_chunk() {
        Some(&four) => four,
        None => std::array::from_fn(|lane| items[(first + lane).min(items.len() - 1)]),
    }
}

/// A bit for each lane in which `a` is less than `b`.
#[inline(always)]
pub fn less<S: Simd>(a: Four<S>, b: Four<S>) -> u32 {
    a.simd_lt(b).to_bitmask() as u32
}

/// For any four bits, whether each lane's is set.
pub const SET_LANES: [[bool; LANES]; 1 << LANES] = {
    let (mut table, mut entry): ([[bool; LANES]; 1 << LANES], usize) = ([[false; LANES]; 1 << LANES], 0);
    while entry < LANES << LANES {
        table[entry / LANES][entry % LANES] = (entry / LANES) >> (entry % LANES) & 1 != 0;
        entry += 1;
    }
    table
};

/// The lanes whose bits are set.
#[inline(always)]
pub fn among(bits: u32) -> impl Iterator<Item = usize> {
    (0..LANES).filter(move |lane| bits >> lane & 1 != 0)
}

/// Turns four records of four numbers into one vector for each field.
#[inline(always)]
pub fn columns<S: Simd>(simd: S, [a, b, c, d]: [&[f64; 4]; LANES]) -> [Four<S>; 4] {
    let ((x, y), (z, w)) = (halves(simd, a, b, 0), halves(simd, a, b, 2));
    let ((p, q), (r, s)) = (halves(simd, c, d, 0), halves(simd, c, d, 2));
    [simd.combine_f64x2(x, p), simd.combine_f64x2(y, q), simd.combine_f64x2(z, r), simd.combine_f64x2(w, s)]
}

/// The opposite of [`columns`].
#[inline(always)]
pub fn records<S: Simd>(simd: S, [x, y, z, w]: [Four<S>; 4]) -> [[f64; 4]; LANES] {
    let [a, b, c, d] = columns(simd, [&x.to_array(), &y.to_array(), &z.to_array(), &w.to_array()]);
    [a.to_array(), b.to_array(), c.to_array(), d.to_array()]
}

#[inline(always)]
fn halves<S: Simd>(simd: S, a: &[f64; 4], b: &[f64; 4], first: usize) -> (f64x2<S>, f64x2<S>) {
    f64x2::from_slice(simd, &a[first..first + 2]).interleave(f64x2::from_slice(simd, &b[first..first + 2]))
}
