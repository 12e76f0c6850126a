//! Conversions, `exp`, `ln` and the selection, each by itself.

use std::vec;
use std::vec::Vec;

use fastrand::Rng;
use fearless_simd::{SimdInto, dispatch};
use half::{bf16, f16};

use super::cases::{Case, DTYPES, awkward, encode, levels, shaped};
use crate::row::Row;
use crate::simd::exp::{Coarse, Rough};
use crate::simd::fused::Fused;
use crate::simd::lanes::{BLOCK, Buffer, LANES, NO_ENTRIES};
use crate::simd::ln::ln;
use crate::simd::select::{GUESSED_ROUNDS, Measure, cut, guesses};
use crate::simd::softmax::Softmax;
use crate::{DType, Logits};

#[test]
fn every_16_bit_float_converts_exactly() {
    let bits: Vec<u16> = (0..=u16::MAX).collect();
    for (level, dtype) in levels().into_iter().flat_map(|level| [(level, DType::F16), (level, DType::BF16)]) {
        let row = Row::new(level, dtype, bytemuck::cast_slice(&bits));
        let mut buffer = Buffer::new();
        for block in 0..row.blocks() {
            for (index, &found) in (block * BLOCK..).zip(row.block(block, &mut buffer).as_flattened()) {
                let want: f32 = if dtype == DType::F16 {
                    f16::from_bits(bits[index]).into()
                } else {
                    bf16::from_bits(bits[index]).into()
                };
                for found in [found, row.read(index)] {
                    assert!(found.to_bits() == want.to_bits() || found.is_nan() && want.is_nan(), "{dtype} {index:#x}");
                }
            }
        }
    }
}

#[test]
fn every_nan_payload_is_reported() {
    for (dtype, infinity) in [(DType::F16, 0x7c00u16), (DType::BF16, 0x7f80)] {
        for nan in (infinity + 1..0x8000).flat_map(|bits| [bits, bits | 0x8000]) {
            let mut bits = [infinity; 256];
            bits[77] = nan;
            let logits = Logits::from_bytes(dtype, bytemuck::cast_slice(&bits)).unwrap();
            assert_eq!(logits.argmax(), Err(crate::Error::Nan { index: 77 }));
        }
    }
}

#[test]
fn weights_are_accurate_and_rough_ones_are_within_their_bounds() {
    let softmax = Softmax::new(0.0, 1.0);
    let (rough, coarse) = (softmax.using::<Rough>(), softmax.using::<Coarse>());
    for level in levels() {
        let all = |x: f32| {
            dispatch!(level, simd => {
                let x = x.simd_into(simd);
                let all = [softmax.weights(x), rough.weights(x), rough.ceiling(x), coarse.weights(x)];
                all.map(|weights| f64::from(weights[0]))
            })
        };
        assert_eq!(all(0.0)[0], 1.0);
        assert_eq!([-87.1, -1e30, f32::NEG_INFINITY].map(|x| all(x)[0]), [0.0; 3]);
        for x in (0..86_000).map(|i| i as f32 / -1000.0) {
            let [full, rough, ceiling, coarse] = all(x);
            // The second term is the rounding of the exponent.
            assert!((full / f64::from(x).exp() - 1.0).abs() < 2.5e-7 + f64::from(-x) * 8e-8, "{x}: {full}");
            assert!((rough - full).abs() < Rough::ERROR * rough.min(full), "{x}: {rough}");
            assert!(ceiling > full * (1.0 + 2.0 * Rough::ERROR), "{x}: {ceiling}");
            assert!((0.9995..0.9995 * Coarse::SPREAD).contains(&(coarse / full)), "{x}: {coarse}");
        }
    }
}

#[test]
fn fused_weights_are_accurate_for_any_maximum_and_temperature_that_they_take() {
    let (mut rng, mut taken) = (Rng::with_seed(4), 0);
    for _ in 0..4000 {
        let temperature = 10f32.powf(rng.f32() * 14.0 - 7.0);
        let max = 10f32.powf(rng.f32() * 5.0 - 1.0) * temperature * if rng.bool() { 1.0 } else { -1.0 };
        let Some(fused) = Fused::new(Softmax::new(max, temperature)) else { continue };
        taken += 1;
        let weight = |x: f32| {
            let each: Vec<f64> =
                levels().iter().map(|&level| dispatch!(level, simd => fused.weight(simd, x))).collect();
            assert!(each.iter().all(|&weight| weight == each[0]), "{each:?}");
            each[0]
        };
        assert_eq!([max - 88.1 * temperature, f32::MIN, f32::NEG_INFINITY].map(weight), [0.0; 3], "{max}");
        for x in [0.1, 1.0, 10.0, 75.0].map(|range| max - rng.f32() * range * temperature) {
            let power = (f64::from(x) - f64::from(max)) / f64::from(temperature);
            // The second term is the rounding of the scale.
            let error = (weight(x) / weight(max) / power.exp() - 1.0).abs();
            assert!(error < 5e-7 - power * 1.2e-7, "{x} under {max} at {temperature}: {error}");
        }
    }
    assert!(taken > 3000, "{taken}");
}

#[test]
fn ln_is_accurate() {
    assert_eq!(ln(1.0), 0.0);
    let mut rng = Rng::with_seed(3);
    for x in (0..10_000).map(|_| (rng.f64() * 240.0 - 120.0).exp()) {
        assert!((ln(x) - x.ln()).abs() < 1e-13, "{x}");
    }
}

#[test]
fn a_list_made_to_give_the_worst_pivots_is_still_cut_in_the_right_place() {
    // Wherever a guessed pivot will be looked for, put one of the lowest values that are left.
    const LEN: usize = 2000;
    let (mut values, mut left, mut next) = (vec![f32::NAN; LEN], (0..LEN).collect::<Vec<usize>>(), 0.0);
    for round in 1..=GUESSED_ROUNDS {
        let mut three = guesses(left.len(), round).map(|at| left[at]);
        for at in three {
            if values[at].is_nan() {
                next += 1.0;
                values[at] = next;
            }
        }
        three.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        left.retain(|&at| values[at].is_nan() || values[at] > values[three[1]]);
    }
    assert!(left.len() > LEN - 100);
    (1000..).zip(&mut values).filter(|(_, value)| value.is_nan()).for_each(|(i, value)| *value = i as f32);
    let mut sorted = values.clone();
    sorted.sort_by(|a, b| b.total_cmp(a));
    for level in levels() {
        let found = cut(level, &values, Measure::Count, 700.0, &mut [0.0; 2 * LEN + 64]).unwrap();
        assert_eq!((found.logit, found.ties, found.before_last), (sorted[699], 1, 699.0));
    }
}

#[test]
fn the_pass_gives_the_maxima_of_the_columns_or_the_lowest_value() {
    let mut rng = Rng::with_seed(6);
    for (_, dtype) in (0..60).flat_map(|round| DTYPES.map(|dtype| (round, dtype))) {
        let (len, group) = (rng.usize(..5000), rng.usize(1..4));
        let values = if rng.bool() { shaped(&mut rng, len) } else { awkward(&mut rng, len) };
        let case = Case::random(&mut rng, dtype, &values);
        for level in levels() {
            let row = case.logits(level).checked().unwrap().raw();
            let mut want = vec![NO_ENTRIES; row.blocks().div_ceil(group)];
            for (index, logit) in (0..row.len()).filter_map(|index| Some((index, row.get(index)?))) {
                let max = &mut want[index / BLOCK / group][index % LANES];
                *max = max.max(logit);
            }
            let lowest = encode(dtype, f32::NEG_INFINITY, &mut Vec::new());
            let mut found = [NO_ENTRIES; 20];
            let found = dispatch!(row.level, simd => row.maxima(simd, &|_| false, group, &mut found)).unwrap();
            for (&found, &want) in found.as_flattened().iter().zip(want.as_flattened()) {
                assert!(found == want || found == want.max(lowest), "{found} is not {want} for {dtype} on {level:?}");
            }
        }
    }
}
