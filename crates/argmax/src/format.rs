//! How each type of entry is read: the only code that differs from type to type.
//!
//! Vectors are 64 bytes on every CPU; narrower hardware takes them in pieces. Rows are plain bytes, so that alignment
//! never matters.

mod half;
mod integer;
mod single;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u8x64};

pub(crate) use self::half::{BF16, F16};
pub(crate) use self::integer::{I8, I16, U8};
pub(crate) use self::single::F32;
use crate::DType;

/// The entries in a vector of `f32`. Entry `i` of a row belongs to column `i % LANES`.
pub(crate) const LANES: usize = 16;

/// The entries that [`Format::absorb`] takes at once.
pub(crate) const STEP: usize = 64;

pub(crate) trait Format {
    const DTYPE: DType;
    const WIDTH: usize = Self::DTYPE.width();

    /// Running maxima, in whatever form is cheapest to update.
    type Peaks<S: Simd>;

    fn start<S: Simd>(simd: S) -> Self::Peaks<S>;

    /// Takes in [`STEP`] entries. One whose bit is clear in `allowed` counts as the type's lowest value.
    fn absorb<S: Simd>(simd: S, peaks: &mut Self::Peaks<S>, bytes: &[u8], allowed: Option<&[u32; 2]>);

    /// Each column's maximum, or `None` if an entry may have been NaN.
    fn finish<S: Simd>(simd: S, peaks: Self::Peaks<S>) -> Option<f32x16<S>>;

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
        with_format!(@arms $dtype, $format, $body, F32 F16 BF16 I16 I8 U8)
    };
    (@arms $dtype:expr, $format:ident, $body:expr, $($name:ident)*) => {
        match $dtype {
            $($crate::DType::$name => {
                type $format = $crate::format::$name;
                $body
            })*
        }
    };
}
pub(crate) use with_format;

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
