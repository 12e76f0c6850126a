//! Random rows of every type, with every way of hiding entries.

use std::vec;
use std::vec::Vec;

use fastrand::Rng;
use fearless_simd::Level;
use half::{bf16, f16};

use crate::simd::level;
use crate::{DType, Logits};

pub(super) const DTYPES: [DType; 7] =
    [DType::F32, DType::F16, DType::BF16, DType::I16, DType::U16, DType::I8, DType::U8];

/// Every instruction set that this machine has.
pub(super) fn levels() -> Vec<Level> {
    let best = level::detect();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if best.as_sse2().is_some() {
        let lower =
            [best.as_sse2().map(Level::Sse2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
        return lower.into_iter().chain([best.as_avx512().map(Level::Avx512)]).flatten().collect();
    }
    vec![best]
}

/// The nearest entry to `value`, as bytes, and that entry's own value.
pub(super) fn encode(dtype: DType, value: f32, bytes: &mut Vec<u8>) -> f32 {
    macro_rules! push {
        ($entry:expr) => {{
            bytes.extend($entry.to_ne_bytes());
            f32::from($entry)
        }};
    }
    match dtype {
        DType::F32 => push!(value),
        DType::F16 => push!(f16::from_f32(value)),
        DType::BF16 => push!(bf16::from_f32(value)),
        DType::I16 => push!(value as i16),
        DType::U16 => push!(value as u16),
        DType::I8 => push!(value as i8),
        DType::U8 => push!(value as u8),
    }
}

/// Values of the shapes that real rows have, and of those that trouble a selection.
pub(super) fn shaped(rng: &mut Rng, len: usize) -> Vec<f32> {
    let shape = rng.u8(..8);
    let bell = |rng: &mut Rng| (rng.f32() + rng.f32() + rng.f32() - 1.5) * 2.0;
    let peaked = |rng: &mut Rng| bell(rng) - 2.0 * (1.0 - rng.f32()).ln();
    let value = |i: usize| match shape {
        0 | 1 => peaked(rng),
        2 => peaked(rng) - 100.0,
        3 => bell(rng) * 0.1,
        4 => f32::from(rng.u8(..4)),
        5 => i as f32 * 20.0 / len as f32,
        6 => i as f32 * -0.05,
        _ => 3.0,
    };
    (0..len).map(value).collect()
}

/// Values from a small random set of awkward ones.
pub(super) fn awkward(rng: &mut Rng, len: usize) -> Vec<f32> {
    // With a subnormal of each float type.
    const MAGNITUDES: [f32; 10] = [0.0, 1e-45, 1e-40, 1e-7, 1.0, 1.5, 127.0, 65_504.0, f32::MAX, f32::INFINITY];
    let negative = rng.bool();
    let pick =
        |rng: &mut Rng| MAGNITUDES[rng.usize(..MAGNITUDES.len())] * if negative || rng.bool() { -1.0 } else { 1.0 };
    let common: Vec<f32> = (0..rng.usize(1..4)).map(|_| pick(rng)).collect();
    let mut values: Vec<f32> = (0..len).map(|_| common[rng.usize(..common.len())]).collect();
    for _ in 0..rng.usize(..4).min(len) {
        values[rng.usize(..len)] = pick(rng);
    }
    values
}

/// Puts NaN of either sign in a few places.
pub(super) fn spoil(rng: &mut Rng, values: &mut [f32]) {
    for _ in 0..rng.usize(1..4).min(values.len()) {
        values[rng.usize(..values.len())] = if rng.bool() { f32::NAN } else { -f32::NAN };
    }
}

#[derive(Clone)]
pub(super) struct Case {
    dtype: DType,
    /// The row starts `offset` bytes in.
    bytes: Vec<u8>,
    offset: usize,
    values: Vec<f32>,
    vocab: usize,
    masks: Vec<Vec<u32>>,
    forbidden: Vec<u32>,
    skip_nan: bool,
    quantization: Option<(f32, i32)>,
}

impl Case {
    pub(super) fn plain(dtype: DType, values: &[f32], offset: usize) -> Self {
        let mut bytes = vec![0; offset];
        let values = values.iter().map(|&value| encode(dtype, value, &mut bytes)).collect();
        let (masks, forbidden) = (Vec::new(), Vec::new());
        Self { dtype, bytes, offset, values, vocab: usize::MAX, masks, forbidden, skip_nan: false, quantization: None }
    }

    pub(super) fn random(rng: &mut Rng, dtype: DType, values: &[f32]) -> Self {
        let len = values.len();
        let mut case = Self::plain(dtype, values, 4 * rng.usize(..16) + rng.usize(..8).saturating_sub(4));
        if rng.u8(..6) == 0 {
            case.vocab = rng.usize(..len + 2);
        }
        case.masks = (0..rng.u8(..10).saturating_sub(5).div_ceil(3)).map(|_| mask(rng, len)).collect();
        if rng.u8(..4) == 0 {
            let best = (0..len).rev().max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0) as u32;
            case.forbidden = (0..rng.usize(..20)).map(|_| rng.u32(..len as u32 + 40)).chain([u32::MAX, best]).collect();
        }
        case.skip_nan = rng.u8(..3) == 0;
        if dtype.is_integer() && rng.bool() {
            case.quantization = Some((0.05 + rng.f32(), rng.i32(-200..200)));
        }
        case
    }

    pub(super) fn logits(&self, level: Level) -> Logits<'_> {
        let mut logits = Logits::from_bytes(self.dtype, &self.bytes[self.offset..]).unwrap();
        logits.row.level = level;
        let (first, second) = self.forbidden.split_at(self.forbidden.len() / 3);
        logits = logits.truncate(self.vocab).forbid(first).forbid(second);
        logits = self.masks.iter().fold(logits, |logits, mask| logits.allow(mask));
        logits = self.quantization.map_or(logits, |(scale, zero)| logits.dequantize(scale, zero).unwrap());
        if self.skip_nan { logits.skip_nan() } else { logits }
    }

    /// The tokens that exist, and their logits.
    pub(super) fn entries(&self) -> Vec<(u32, f32)> {
        let allowed = |token: u32| {
            let word = |mask: &Vec<u32>| mask.get(token as usize / 32).copied().unwrap_or(0);
            self.masks.iter().all(|mask| word(mask) & 1 << (token % 32) != 0) && !self.forbidden.contains(&token)
        };
        let logit = |value: f32| self.quantization.map_or(value, |(scale, zero)| (value - zero as f32) * scale);
        let entries = (0..).zip(self.values.iter().map(|&value| logit(value))).take(self.vocab);
        entries.filter(|&(token, logit)| allowed(token) && !(self.skip_nan && logit.is_nan())).collect()
    }
}

/// A mask that is dense, sparse or in runs, and sometimes too short or too long.
fn mask(rng: &mut Rng, len: usize) -> Vec<u32> {
    let words = if rng.u8(..4) == 0 { rng.usize(..len / 32 + 3) } else { len.div_ceil(32) };
    let kind = rng.u8(..5);
    let mut run = 0;
    let word = |_: usize| match kind {
        0 => rng.u32(..),
        1 => rng.u32(..) & rng.u32(..) & rng.u32(..) & rng.u32(..),
        2 => u32::from(rng.u8(..20) == 0) << rng.u8(..32),
        3 => u32::from(rng.u8(..3) == 0) << rng.u8(..32),
        _ => {
            run = if rng.u8(..16) == 0 { !run } else { run };
            run
        }
    };
    (0..words).map(word).collect()
}
