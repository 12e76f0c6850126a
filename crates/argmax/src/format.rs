//! How each type of entry is read: the only code that differs from type to type.
//!
//! Vectors are 64 bytes on every CPU; narrower hardware takes them in pieces. Rows are plain bytes, so that alignment
//! never matters.

use crate::DType;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i8x16, i8x64, i16x16, i16x32, u8x16, u8x32, u8x64};
use fearless_simd::{u16x16, u16x32, u32x16};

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
    fn absorb<S: Simd>(simd: S, peaks: &mut Self::Peaks<S>, bytes: &[u8], allowed: Option<u64>);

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

/// The `index`th vector of `bytes`, with `lowest` in place of each entry that is not allowed.
#[inline(always)]
fn masked<S: Simd, V>(simd: S, bytes: &[u8], index: usize, allowed: Option<u64>, lowest: V::Element) -> V
where
    V: SimdBase<S, ByteVector = u8x64<S>>,
{
    let entries: V = vector(simd, bytes, index);
    match allowed {
        Some(bits) => V::Mask::from_bitmask(simd, bits >> (V::LEN * index)).select(entries, V::splat(simd, lowest)),
        None => entries,
    }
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

pub(crate) struct F32;

impl Format for F32 {
    const DTYPE: DType = DType::F32;

    /// Maxima and sums. What `max` makes of NaN depends on the CPU, but a sum keeps it, and adding runs on other
    /// ports. Infinities of both signs raise a false alarm.
    type Peaks<S: Simd> = (f32x16<S>, f32x16<S>);

    #[inline(always)]
    fn start<S: Simd>(simd: S) -> Self::Peaks<S> {
        (f32x16::splat(simd, f32::NEG_INFINITY), f32x16::splat(simd, -0.0))
    }

    #[inline(always)]
    fn absorb<S: Simd>(simd: S, (max, sum): &mut Self::Peaks<S>, bytes: &[u8], allowed: Option<u64>) {
        let a: f32x16<S> = masked(simd, bytes, 0, allowed, f32::NEG_INFINITY);
        let b: f32x16<S> = masked(simd, bytes, 1, allowed, f32::NEG_INFINITY);
        let c: f32x16<S> = masked(simd, bytes, 2, allowed, f32::NEG_INFINITY);
        let d: f32x16<S> = masked(simd, bytes, 3, allowed, f32::NEG_INFINITY);
        *max = max.max(a.max(b).max(c.max(d)));
        *sum += (a + b) + (c + d);
    }

    #[inline(always)]
    fn finish<S: Simd>(_: S, (max, sum): Self::Peaks<S>) -> Option<f32x16<S>> {
        sum.is_nan().all_false().then_some(max)
    }

    #[inline(always)]
    fn equal<S: Simd>(simd: S, bytes: &[u8], value: f32) -> u64 {
        matching::<S, f32x16<S>>(simd, bytes, value)
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, bytes: &[u8]) -> f32x16<S> {
        vector(simd, bytes, 0)
    }

    #[inline(always)]
    fn read(bytes: &[u8]) -> f32 {
        bytemuck::pod_read_unaligned(bytes)
    }
}

/// A 16-bit float whose `+inf` has the bits `INFINITY`. These are compared as integers, with no conversion.
pub(crate) struct Half<const INFINITY: u16>;
pub(crate) type F16 = Half<0x7c00>;
pub(crate) type BF16 = Half<0x7f80>;

impl<const INFINITY: u16> Half<INFINITY> {
    const IS_F16: bool = INFINITY == 0x7c00;
    const NEG_INFINITY: u16 = 0x8000 | INFINITY;

    /// The bits of a value of this type.
    #[inline(always)]
    fn narrow(value: f32) -> u16 {
        let upper = (value.to_bits() >> 16) as u16;
        match value.abs() {
            _ if !Self::IS_F16 => upper,
            f32::INFINITY => upper & 0x8000 | INFINITY,
            small if small < 1024.0 * F16_UNIT => upper & 0x8000 | (small / F16_UNIT) as u16,
            normal => upper & 0x8000 | ((normal.to_bits() - F16_REBIAS) >> 13) as u16,
        }
    }

    #[inline(always)]
    fn widen<S: Simd>(simd: S, halves: u16x16<S>) -> f32x16<S> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if Self::IS_F16
            && let Some(floats) = f16c::widen(simd, halves)
        {
            return floats;
        }
        let (low, high) = halves.widen();
        let bits: u32x16<S> = low.combine(high);
        if !Self::IS_F16 {
            return (bits << 16).bitcast();
        }
        let magnitude = bits & 0x7fff;
        let subnormal: u32x16<S> = (magnitude.cast_signed().to_float::<f32x16<S>>() * F16_UNIT).bitcast();
        let shifted = magnitude << 13;
        let normal = magnitude.simd_lt(0x7c00).select(shifted + F16_REBIAS, shifted | 0x7f80_0000);
        (magnitude.simd_lt(0x400).select(subnormal, normal) | ((bits ^ magnitude) << 16)).bitcast()
    }
}

/// The smallest positive `f16`.
const F16_UNIT: f32 = 1.0 / (1 << 24) as f32;
/// What an `f16`'s exponent gains on the way to `f32`.
const F16_REBIAS: u32 = (127 - 15) << 23;

impl<const INFINITY: u16> Format for Half<INFINITY> {
    const DTYPE: DType = if Self::IS_F16 { DType::F16 } else { DType::BF16 };

    /// The signed maximum, which is the best positive entry or a positive NaN; the signed minimum, which is the best
    /// negative entry; and the unsigned maximum, which shows a negative NaN.
    type Peaks<S: Simd> = (i16x32<S>, i16x32<S>, u16x32<S>);

    #[inline(always)]
    fn start<S: Simd>(simd: S) -> Self::Peaks<S> {
        let lowest = u16x32::splat(simd, Self::NEG_INFINITY);
        (lowest.cast_signed(), lowest.cast_signed(), lowest)
    }

    #[inline(always)]
    fn absorb<S: Simd>(simd: S, (max, min, unsigned): &mut Self::Peaks<S>, bytes: &[u8], allowed: Option<u64>) {
        let a: u16x32<S> = masked(simd, bytes, 0, allowed, Self::NEG_INFINITY);
        let b: u16x32<S> = masked(simd, bytes, 1, allowed, Self::NEG_INFINITY);
        *max = max.max(a.cast_signed().max(b.cast_signed()));
        *min = min.min(a.cast_signed().min(b.cast_signed()));
        *unsigned = unsigned.max(a.max(b));
    }

    #[inline(always)]
    fn finish<S: Simd>(simd: S, (max, min, unsigned): Self::Peaks<S>) -> Option<f32x16<S>> {
        if (max.simd_gt(INFINITY.cast_signed()) | unsigned.simd_gt(Self::NEG_INFINITY)).any_true() {
            return None;
        }
        let (max, min) = (max.split(), min.split());
        let (max, min) = (max.0.max(max.1), min.0.min(min.1));
        Some(Self::widen(simd, max.simd_lt(0).select(min, max).cast_unsigned()))
    }

    #[inline(always)]
    fn equal<S: Simd>(simd: S, bytes: &[u8], value: f32) -> u64 {
        let bits = Self::narrow(value);
        let other_zero = if value == 0.0 { matching::<S, u16x32<S>>(simd, bytes, bits ^ 0x8000) } else { 0 };
        matching::<S, u16x32<S>>(simd, bytes, bits) | other_zero
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, bytes: &[u8]) -> f32x16<S> {
        Self::widen(simd, u8x32::from_slice(simd, bytes).bitcast())
    }

    #[inline(always)]
    fn read(bytes: &[u8]) -> f32 {
        let bits = u32::from(bytemuck::pod_read_unaligned::<u16>(bytes));
        if !Self::IS_F16 {
            return f32::from_bits(bits << 16);
        }
        let magnitude = bits & 0x7fff;
        let unsigned = match magnitude {
            ..0x400 => (magnitude as f32 * F16_UNIT).to_bits(),
            0x400..0x7c00 => (magnitude << 13) + F16_REBIAS,
            _ => (magnitude << 13) | 0x7f80_0000,
        };
        f32::from_bits(unsigned | ((bits ^ magnitude) << 16))
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod f16c {
    #[cfg(target_arch = "x86")]
    use core::arch::x86::{__m128i, __m256, __m256i, __m512, _mm256_cvtph_ps, _mm512_cvtph_ps};
    #[cfg(target_arch = "x86_64")]
    use core::arch::x86_64::{__m128i, __m256, __m256i, __m512, _mm256_cvtph_ps, _mm512_cvtph_ps};
    use fearless_simd::prelude::*;
    use fearless_simd::{f32x8, f32x16, kernel, u16x16};

    kernel!(
        #[inline(always)]
        fn eight(avx2: Avx2, halves: __m128i) -> __m256 {
            _mm256_cvtph_ps(halves)
        }
    );

    kernel!(
        #[inline(always)]
        fn sixteen(avx512: Avx512, halves: __m256i) -> __m512 {
            _mm512_cvtph_ps(halves)
        }
    );

    /// Converts in hardware, at the levels that can.
    #[inline(always)]
    pub(super) fn widen<S: Simd>(simd: S, halves: u16x16<S>) -> Option<f32x16<S>> {
        if let Some(avx512) = simd.level().as_avx512() {
            return Some(sixteen(avx512, halves.into()).simd_into(simd));
        }
        let avx2 = simd.level().as_avx2()?;
        let (low, high) = halves.split();
        Some(f32x8::simd_from(simd, eight(avx2, low.into())).combine(eight(avx2, high.into())))
    }
}

pub(crate) struct I16;

impl I16 {
    #[inline(always)]
    fn widen<S: Simd>(entries: i16x16<S>) -> f32x16<S> {
        let (low, high) = entries.widen();
        low.combine(high).to_float()
    }
}

impl Format for I16 {
    const DTYPE: DType = DType::I16;

    type Peaks<S: Simd> = i16x32<S>;

    #[inline(always)]
    fn start<S: Simd>(simd: S) -> Self::Peaks<S> {
        i16x32::splat(simd, i16::MIN)
    }

    #[inline(always)]
    fn absorb<S: Simd>(simd: S, max: &mut Self::Peaks<S>, bytes: &[u8], allowed: Option<u64>) {
        let a: i16x32<S> = masked(simd, bytes, 0, allowed, i16::MIN);
        let b: i16x32<S> = masked(simd, bytes, 1, allowed, i16::MIN);
        *max = max.max(a.max(b));
    }

    #[inline(always)]
    fn finish<S: Simd>(_: S, max: Self::Peaks<S>) -> Option<f32x16<S>> {
        let (low, high) = max.split();
        Some(Self::widen(low.max(high)))
    }

    #[inline(always)]
    fn equal<S: Simd>(simd: S, bytes: &[u8], value: f32) -> u64 {
        matching::<S, i16x32<S>>(simd, bytes, value as i16)
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, bytes: &[u8]) -> f32x16<S> {
        Self::widen(u8x32::from_slice(simd, bytes).bitcast())
    }

    #[inline(always)]
    fn read(bytes: &[u8]) -> f32 {
        bytemuck::pod_read_unaligned::<i16>(bytes).into()
    }
}

macro_rules! byte_format {
    ($name:ident, $entry:ty, $wide:ident, $narrow:ident) => {
        pub(crate) struct $name;

        impl $name {
            #[inline(always)]
            fn widen<S: Simd>(entries: $narrow<S>) -> f32x16<S> {
                let (low, high) = entries.widen();
                I16::widen(low.combine(high).bitcast())
            }
        }

        impl Format for $name {
            const DTYPE: DType = DType::$name;

            type Peaks<S: Simd> = $wide<S>;

            #[inline(always)]
            fn start<S: Simd>(simd: S) -> Self::Peaks<S> {
                $wide::splat(simd, <$entry>::MIN)
            }

            #[inline(always)]
            fn absorb<S: Simd>(simd: S, max: &mut Self::Peaks<S>, bytes: &[u8], allowed: Option<u64>) {
                *max = max.max(masked::<S, $wide<S>>(simd, bytes, 0, allowed, <$entry>::MIN));
            }

            #[inline(always)]
            fn finish<S: Simd>(_: S, max: Self::Peaks<S>) -> Option<f32x16<S>> {
                let (low, high) = max.split();
                let (low, high) = low.max(high).split();
                Some(Self::widen(low.max(high)))
            }

            #[inline(always)]
            fn equal<S: Simd>(simd: S, bytes: &[u8], value: f32) -> u64 {
                matching::<S, $wide<S>>(simd, bytes, value as $entry)
            }

            #[inline(always)]
            fn load<S: Simd>(simd: S, bytes: &[u8]) -> f32x16<S> {
                Self::widen(u8x16::from_slice(simd, bytes).bitcast())
            }

            #[inline(always)]
            fn read(bytes: &[u8]) -> f32 {
                bytemuck::pod_read_unaligned::<$entry>(bytes).into()
            }
        }
    };
}

byte_format!(I8, i8, i8x64, i8x16);
byte_format!(U8, u8, u8x64, u8x16);
