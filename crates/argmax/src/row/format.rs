//! How each type of entry is read: the only code that differs from type to type.
//!
//! Vectors are 64 bytes on every CPU; narrower hardware takes them in pieces. Rows are plain bytes, so that any
//! alignment will do.

mod half;
mod integer;
mod single;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask16x32, u8x64, u16x16, u16x32};

pub(crate) use self::half::{BF16, F16};
pub(crate) use self::integer::{I8, I16, U8, U16};
pub(crate) use self::single::F32;
use crate::dtype::DType;
use crate::simd::blend::BlockMask;
use crate::simd::lanes::{BLOCK, LANES};

/// The entries that [`Format::absorb`] takes at once.
pub(crate) const STEP: usize = 64;

pub(crate) trait Format: Sized {
    const DTYPE: DType;
    const WIDTH: usize = Self::DTYPE.width();

    /// Running maxima, in whatever form is cheapest to update.
    type Maxima<S: Simd>;

    fn start<S: Simd>(simd: S) -> Self::Maxima<S>;

    /// Takes in [`STEP`] entries. One whose bit is clear in `allowed` counts as the type's lowest value.
    fn absorb<S: Simd>(simd: S, maxima: &mut Self::Maxima<S>, bytes: &[u8], allowed: Option<&[u32; 2]>);

    /// Takes in a block.
    #[inline(always)]
    fn absorb_block<S: Simd>(simd: S, maxima: &mut Self::Maxima<S>, block: &[u8], mask: Option<&BlockMask>) {
        absorb_steps::<S, Self>(simd, maxima, block, mask);
    }

    /// Each column's maximum, or `None` if an entry may have been NaN.
    fn finish<S: Simd>(simd: S, maxima: Self::Maxima<S>) -> Option<f32x16<S>>;

    /// One bit for each of [`STEP`] entries, set where it equals `value`, which is a value of the type.
    fn equal<S: Simd>(simd: S, bytes: &[u8], value: f32) -> u64;

    /// [`LANES`] entries. Every value of every type is exact in `f32`.
    fn load<S: Simd>(simd: S, bytes: &[u8]) -> f32x16<S>;

    /// One entry.
    fn read(bytes: &[u8]) -> f32;
}

/// Evaluates `$body` with `$format` as the [`Format`] of `$dtype`.
macro_rules! with_format {
    ($dtype:expr, $format:ident => $body:expr) => {
        with_format!(@arms $dtype, $format, $body, F32 F16 BF16 I16 U16 I8 U8)
    };
    (@arms $dtype:expr, $format:ident, $body:expr, $($name:ident)*) => {
        match $dtype {
            $($crate::dtype::DType::$name => {
                type $format = $crate::row::format::$name;
                $body
            })*
        }
    };
}
pub(crate) use with_format;

#[inline(always)]
fn absorb_steps<S: Simd, F: Format>(simd: S, maxima: &mut F::Maxima<S>, block: &[u8], mask: Option<&BlockMask>) {
    for step in 0..BLOCK / STEP {
        let allowed = mask.map(|mask| &mask.as_chunks().0[step]);
        F::absorb(simd, maxima, &block[step * STEP * F::WIDTH..][..STEP * F::WIDTH], allowed);
    }
}

/// The `index`th vector of `bytes`.
#[inline(always)]
fn vector<S: Simd, V: Bytes<Bytes = u8x64<S>>>(simd: S, bytes: &[u8], index: usize) -> V {
    u8x64::from_slice(simd, &bytes[64 * index..][..64]).bitcast()
}

/// One bit for each of [`STEP`] entries, set where it equals `value`.
#[inline(always)]
fn matching<S: Simd, V: SimdBase<S, ByteVector = u8x64<S>>>(simd: S, bytes: &[u8], value: V::Element) -> u64 {
    let mut bits = 0;
    for i in 0..STEP / V::LEN {
        bits |= vector::<S, V>(simd, bytes, i).simd_eq(V::splat(simd, value)).to_bitmask() << (V::LEN * i);
    }
    bits
}

/// `entries`, which are the `index`th vector under `mask`, with `lowest` in each lane whose bit is clear.
#[inline(always)]
fn masked_16<S: Simd>(entries: u16x32<S>, mask: Option<&[u32; 2]>, index: usize, lowest: u16) -> u16x32<S> {
    let Some(mask) = mask else { return entries };
    let (simd, lowest) = (entries.token(), u16x32::splat(entries.token(), lowest));
    if S::f32s::LEN == LANES {
        return mask16x32::from_bitmask(simd, mask[index].into()).select(entries, lowest);
    }
    // Each half of the word is broadcast straight from memory.
    let halves: &[u16; 2] = bytemuck::cast_ref(&mask[index]);
    let low = usize::from(cfg!(target_endian = "big"));
    let spread = u16x16::splat(simd, halves[low]).combine(u16x16::splat(simd, halves[1 - low]));
    (spread & u16x32::from_fn(simd, |lane| 1 << (lane % 16))).simd_eq(0).select(lowest, entries)
}

/// Two neighbouring words of a mask as one.
#[inline(always)]
pub(super) fn joined([low, high]: [u32; 2]) -> u64 {
    u64::from(low) | u64::from(high) << 32
}
