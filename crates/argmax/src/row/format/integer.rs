//! Rows of `i16`, `u16`, `i8` and `u8`.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i8x16, i8x64, i16x16, i16x32, i32x16, mask8x64, u8x16, u8x32, u8x64, u16x16, u16x32};

use super::{Format, joined, masked_16, matching, vector};
use crate::dtype::DType;

macro_rules! word_format {
    ($name:ident, $entry:ty, $wide:ident, $narrow:ident) => {
        pub(crate) struct $name;

        impl $name {
            #[inline(always)]
            fn widen<S: Simd>(entries: $narrow<S>) -> f32x16<S> {
                let (low, high) = entries.widen();
                low.combine(high).bitcast::<i32x16<S>>().to_float()
            }
        }

        impl Format for $name {
            const DTYPE: DType = DType::$name;

            type Maxima<S: Simd> = $wide<S>;

            #[inline(always)]
            fn start<S: Simd>(simd: S) -> Self::Maxima<S> {
                $wide::splat(simd, <$entry>::MIN)
            }

            #[inline(always)]
            fn absorb<S: Simd>(simd: S, max: &mut Self::Maxima<S>, bytes: &[u8], allowed: Option<&[u32; 2]>) {
                let a: $wide<S> = masked_16(vector(simd, bytes, 0), allowed, 0, <$entry>::MIN as u16).bitcast();
                let b: $wide<S> = masked_16(vector(simd, bytes, 1), allowed, 1, <$entry>::MIN as u16).bitcast();
                *max = max.max(a.max(b));
            }

            #[inline(always)]
            fn finish<S: Simd>(_: S, max: Self::Maxima<S>) -> Option<f32x16<S>> {
                let (low, high) = max.split();
                Some(Self::widen(low.max(high)))
            }

            #[inline(always)]
            fn equal<S: Simd>(simd: S, bytes: &[u8], value: f32) -> u64 {
                matching::<S, $wide<S>>(simd, bytes, value as $entry)
            }

            #[inline(always)]
            fn load<S: Simd>(simd: S, bytes: &[u8]) -> f32x16<S> {
                Self::widen(u8x32::from_slice(simd, bytes).bitcast())
            }

            #[inline(always)]
            fn read(bytes: &[u8]) -> f32 {
                bytemuck::pod_read_unaligned::<$entry>(bytes).into()
            }
        }
    };
}

word_format!(I16, i16, i16x32, i16x16);
word_format!(U16, u16, u16x32, u16x16);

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

            type Maxima<S: Simd> = $wide<S>;

            #[inline(always)]
            fn start<S: Simd>(simd: S) -> Self::Maxima<S> {
                $wide::splat(simd, <$entry>::MIN)
            }

            #[inline(always)]
            fn absorb<S: Simd>(simd: S, max: &mut Self::Maxima<S>, bytes: &[u8], allowed: Option<&[u32; 2]>) {
                let entries: $wide<S> = vector(simd, bytes, 0);
                *max = max.max(match allowed {
                    Some(&words) => {
                        mask8x64::from_bitmask(simd, joined(words)).select(entries, $wide::splat(simd, <$entry>::MIN))
                    }
                    None => entries,
                });
            }

            #[inline(always)]
            fn finish<S: Simd>(_: S, max: Self::Maxima<S>) -> Option<f32x16<S>> {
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
