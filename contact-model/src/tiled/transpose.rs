//! Transposes eight rows of eight numbers.
//!
//! Three perfect shuffles do it on any CPU. AVX2 has its own version, since it shuffles across the halves of a register
//! slowly, and the perfect shuffle does so at every stage.

use fearless_simd::{Simd, SimdBase, f32x8, f64x8};

#[inline(always)]
pub(super) fn single<S: Simd>(simd: S, rows: [f32x8<S>; 8]) -> [f32x8<S>; 8] {
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = simd.level() {
        return from_arrays(simd, avx2::single(avx2, to_arrays(rows)));
    }
    let _ = simd;
    shuffle(shuffle(shuffle(rows)))
}

#[inline(always)]
pub(super) fn double<S: Simd>(simd: S, rows: [f64x8<S>; 8]) -> [f64x8<S>; 8] {
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = simd.level() {
        return from_arrays(simd, avx2::double(avx2, to_arrays(rows)));
    }
    let _ = simd;
    shuffle(shuffle(shuffle(rows)))
}

#[inline(always)]
fn shuffle<S: Simd, W: SimdBase<S>>(rows: [W; 8]) -> [W; 8] {
    let (a, b) = rows[0].interleave(rows[4]);
    let (c, d) = rows[1].interleave(rows[5]);
    let (e, f) = rows[2].interleave(rows[6]);
    let (g, h) = rows[3].interleave(rows[7]);
    [a, b, c, d, e, f, g, h]
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn to_arrays<S: Simd, W: SimdBase<S>>([a, b, c, d, e, f, g, h]: [W; 8]) -> [W::Array; 8] {
    [a.to_array(), b.to_array(), c.to_array(), d.to_array(), e.to_array(), f.to_array(), g.to_array(), h.to_array()]
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn from_arrays<S: Simd, W: SimdBase<S>>(simd: S, [a, b, c, d, e, f, g, h]: [W::Array; 8]) -> [W; 8] {
    let load = W::load_array;
    [
        load(simd, a),
        load(simd, b),
        load(simd, c),
        load(simd, d),
        load(simd, e),
        load(simd, f),
        load(simd, g),
        load(simd, h),
    ]
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    /// Transposes the four rows of four in each half of the registers.
    #[target_feature(enable = "avx2")]
    #[inline]
    fn within_halves([a, b, c, d]: [__m256; 4]) -> [__m256; 4] {
        let (low, high) = (
            [_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)],
            [_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)],
        );
        [
            _mm256_shuffle_ps::<0x44>(low[0], low[1]),
            _mm256_shuffle_ps::<0xee>(low[0], low[1]),
            _mm256_shuffle_ps::<0x44>(high[0], high[1]),
            _mm256_shuffle_ps::<0xee>(high[0], high[1]),
        ]
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    fn four_by_four([a, b, c, d]: [__m256d; 4]) -> [__m256d; 4] {
        let (even, odd) = (
            [_mm256_unpacklo_pd(a, b), _mm256_unpacklo_pd(c, d)],
            [_mm256_unpackhi_pd(a, b), _mm256_unpackhi_pd(c, d)],
        );
        [
            _mm256_permute2f128_pd::<0x20>(even[0], even[1]),
            _mm256_permute2f128_pd::<0x20>(odd[0], odd[1]),
            _mm256_permute2f128_pd::<0x31>(even[0], even[1]),
            _mm256_permute2f128_pd::<0x31>(odd[0], odd[1]),
        ]
    }

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn single(avx2: Avx2, rows: [[f32; 8]; 8]) -> [[f32; 8]; 8] {
            let [top, bottom]: [[__m256; 4]; 2] = cast(rows);
            let ([a, b, c, d], [e, f, g, h]) = (within_halves(top), within_halves(bottom));
            cast([
                _mm256_permute2f128_ps::<0x20>(a, e),
                _mm256_permute2f128_ps::<0x20>(b, f),
                _mm256_permute2f128_ps::<0x20>(c, g),
                _mm256_permute2f128_ps::<0x20>(d, h),
                _mm256_permute2f128_ps::<0x31>(a, e),
                _mm256_permute2f128_ps::<0x31>(b, f),
                _mm256_permute2f128_ps::<0x31>(c, g),
                _mm256_permute2f128_ps::<0x31>(d, h),
            ])
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn double(avx2: Avx2, rows: [[f64; 8]; 8]) -> [[f64; 8]; 8] {
            let [a, b, c, d, e, f, g, h]: [[__m256d; 2]; 8] = cast(rows);
            let (p, q) = (four_by_four([a[0], b[0], c[0], d[0]]), four_by_four([e[0], f[0], g[0], h[0]]));
            let (r, s) = (four_by_four([a[1], b[1], c[1], d[1]]), four_by_four([e[1], f[1], g[1], h[1]]));
            cast([p[0], q[0], p[1], q[1], p[2], q[2], p[3], q[3], r[0], s[0], r[1], s[1], r[2], s[2], r[3], s[3]])
        }
    );
}
