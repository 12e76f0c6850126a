//! Logits.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use inferkit_argmax::{DType, Logits};

use crate::pointer::{array, required};
use crate::status::{Failure, guard, inferkit_status};

/// The type of a row's entries.
pub const INFERKIT_DTYPE_F32: u32 = 0;
pub const INFERKIT_DTYPE_F16: u32 = 1;
pub const INFERKIT_DTYPE_BF16: u32 = 2;
pub const INFERKIT_DTYPE_I16: u32 = 3;
pub const INFERKIT_DTYPE_I8: u32 = 4;
pub const INFERKIT_DTYPE_U8: u32 = 5;
pub const INFERKIT_DTYPE_U16: u32 = 6;

/// One row of logits in host memory, which is read in place and never written. Start from inferkit_logits_of(). A
/// struct that is zero but for `data` and `len` is also a row, of f32.
#[derive(Debug)]
#[repr(C)]
pub struct inferkit_logits {
    /// The entries, in native byte order and at any alignment.
    pub data: *const c_void,
    /// The number of entries. Those past the vocabulary are padding, which a sampler and a generation leave out.
    pub len: usize,
    /// An INFERKIT_DTYPE_ constant.
    pub dtype: u32,
    /// NULL, or a grammar's mask of (len + 31) / 32 words. Token i is allowed if bit i % 32 of word i / 32 is set.
    pub allow: *const u32,
    /// An integer x is the logit (x - zero_point) * scale. The scale is finite and not negative, and 0 stands for 1. A
    /// row of floats ignores both.
    pub scale: f32,
    pub zero_point: i32,
    /// Whether a NaN is a forbidden token instead of an error.
    pub skip_nan: bool,
}

/// # Safety
///
/// `data` is NULL or has `len` entries of `dtype`, and `allow` is NULL or has a bit for each. Neither changes while the
/// result lives.
#[inline]
pub(crate) unsafe fn row(logits: Option<&inferkit_logits>) -> Result<Logits<'_>, Failure> {
    let &inferkit_logits { data, len, dtype, allow, scale, zero_point, skip_nan } = required(logits, "logits")?;
    let (dtype, width, is_integer) = match dtype {
        INFERKIT_DTYPE_F32 => (DType::F32, 4, false),
        INFERKIT_DTYPE_F16 => (DType::F16, 2, false),
        INFERKIT_DTYPE_BF16 => (DType::BF16, 2, false),
        INFERKIT_DTYPE_I16 => (DType::I16, 2, true),
        INFERKIT_DTYPE_I8 => (DType::I8, 1, true),
        INFERKIT_DTYPE_U8 => (DType::U8, 1, true),
        INFERKIT_DTYPE_U16 => (DType::U16, 2, true),
        _ => return Err(Failure::argument(format_args!("dtype is {dtype}; it must be an INFERKIT_DTYPE_ constant"))),
    };
    if u32::try_from(len).is_err() {
        return Err(Failure::argument(format_args!("the row has {len} entries; the most is {}", u32::MAX)));
    }
    // SAFETY: the caller vouches for `len` entries of this width. Read as bytes, they need no alignment.
    let mut row = Logits::from_bytes(dtype, unsafe { array(data.cast(), len.saturating_mul(width), "data") }?)?;
    if !allow.is_null() {
        // SAFETY: the caller vouches for a bit for each entry.
        row = row.allow(unsafe { array(allow, len.div_ceil(32), "allow") }?);
    }
    if is_integer {
        row = row.dequantize(if scale == 0.0 { 1.0 } else { scale }, zero_point).map_err(Failure::argument)?;
    }
    Ok(if skip_nan { row.skip_nan() } else { row })
}

/// A row of `len` entries with no mask, which is not copied. `dtype` is an INFERKIT_DTYPE_ constant.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_logits_of(data: *const c_void, len: usize, dtype: u32) -> inferkit_logits {
    inferkit_logits { data, len, dtype, allow: ptr::null(), scale: 0.0, zero_point: 0, skip_nan: false }
}

/// Finds the first of the highest allowed logits. The infinities are ordinary values here.
/// Fails with ERROR_NO_TOKEN or ERROR_LOGIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_argmax(
    logits: Option<&inferkit_logits>,
    token: Option<&mut MaybeUninit<u32>>,
) -> inferkit_status {
    guard(|| {
        // SAFETY: the header asks for a row and a mask of the stated length, which last for the call.
        let (row, token) = (unsafe { row(logits) }?, required(token, "token")?);
        token.write(row.argmax()? as u32);
        Ok(())
    })
}
