//! The types that a row of logits can have.

use core::fmt;

/// The type of the entries of a raw buffer, for [`Logits::from_bytes`](crate::Logits::from_bytes).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DType {
    /// IEEE 754 single precision.
    F32,
    /// IEEE 754 half precision.
    F16,
    /// bfloat16: the upper half of an `f32`.
    BF16,
    /// Signed 16-bit integers.
    I16,
    /// Signed 8-bit integers.
    I8,
    /// Unsigned 8-bit integers.
    U8,
    /// Unsigned 16-bit integers, as Qualcomm's runners give. No typed row has them, since a `&[u16]` is more often the
    /// bits of [`F16`](Self::F16).
    U16,
}

impl DType {
    /// The bytes in one entry.
    #[inline]
    pub(crate) const fn width(self) -> usize {
        match self {
            Self::F32 => 4,
            Self::F16 | Self::BF16 | Self::I16 | Self::U16 => 2,
            Self::I8 | Self::U8 => 1,
        }
    }

    #[inline]
    pub(crate) const fn is_integer(self) -> bool {
        matches!(self, Self::I16 | Self::U16 | Self::I8 | Self::U8)
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::F32 => "f32",
            Self::F16 => "f16",
            Self::BF16 => "bf16",
            Self::I16 => "i16",
            Self::U16 => "u16",
            Self::I8 => "i8",
            Self::U8 => "u8",
        })
    }
}

/// An entry of a row: `f32`, `i16`, `i8`, `u8` and, with the `half` feature, `half::f16` and `half::bf16`.
///
/// The trait is sealed.
pub trait Logit: sealed::Sealed {}

mod sealed {
    pub trait Sealed: Copy {
        const DTYPE: super::DType;

        fn bytes(row: &[Self]) -> &[u8];
    }
}

macro_rules! logit {
    ($type:ty, $dtype:ident, $plain:expr) => {
        impl Logit for $type {}

        impl sealed::Sealed for $type {
            const DTYPE: DType = DType::$dtype;

            #[inline]
            fn bytes(row: &[Self]) -> &[u8] {
                bytemuck::cast_slice($plain(row))
            }
        }
    };
}

logit!(f32, F32, core::convert::identity);
logit!(i16, I16, core::convert::identity);
logit!(i8, I8, core::convert::identity);
logit!(u8, U8, core::convert::identity);
#[cfg(feature = "half")]
logit!(half::f16, F16, half::slice::HalfFloatSliceExt::reinterpret_cast);
#[cfg(feature = "half")]
logit!(half::bf16, BF16, half::slice::HalfFloatSliceExt::reinterpret_cast);
