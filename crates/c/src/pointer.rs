//! Text.

// This also checks C's pointers and arrays. In each function, `name` is the parameter's, for the message.

use std::ffi::{CStr, CString, c_char};
use std::sync::{Mutex, PoisonError};
use std::{ptr, slice};

use crate::status::Failure;

#[inline]
pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Result<T, Failure> {
    pointer.ok_or_else(|| Failure::argument(format_args!("{name} is NULL")))
}

/// # Safety
///
/// `data` is NULL, or points to `len` values that do not change during `'a`.
#[inline]
pub(crate) unsafe fn array<'a, T>(data: *const T, len: usize, name: &str) -> Result<&'a [T], Failure> {
    let problem = match len {
        0 => return Ok(&[]),
        _ if data.is_null() => "is NULL",
        _ if !data.is_aligned() => "is not aligned for its type",
        _ if len > isize::MAX as usize / size_of::<T>() => "is larger than memory",
        // SAFETY: the caller vouches for the values, and the arms above check the other conditions of a slice.
        _ => return Ok(unsafe { slice::from_raw_parts(data, len) }),
    };
    Err(Failure::argument(format_args!("{name}, of length {len}, {problem}")))
}

/// `len` bytes at `data`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct inferkit_str {
    pub data: *const c_char,
    pub len: usize,
}

impl inferkit_str {
    /// An empty `str` may have a dangling pointer, which C may not pass to `memcpy`, so that is replaced.
    pub(crate) fn new(text: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        let text = text.as_ref();
        Self { data: if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }, len: text.len() }
    }

    /// # Safety
    ///
    /// As for [`array`].
    pub(crate) unsafe fn bytes<'a>(self, name: &str) -> Result<&'a [u8], Failure> {
        // SAFETY: the caller's promise is the one that `array` needs.
        unsafe { array(self.data.cast(), self.len, name) }
    }

    /// # Safety
    ///
    /// As for [`array`].
    pub(crate) unsafe fn text<'a>(self, name: &str) -> Result<&'a str, Failure> {
        // SAFETY: the caller's promise is the one that `bytes` needs.
        utf8(unsafe { self.bytes(name) }?, name)
    }
}

/// The text before the first NUL, which is not copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_str_of(text: *const c_char) -> inferkit_str {
    // SAFETY: the header asks for NULL, or for text that ends with a NUL.
    inferkit_str { data: text, len: if text.is_null() { 0 } else { unsafe { CStr::from_ptr(text) }.count_bytes() } }
}

/// A copy of `name` that ends with a NUL and lasts for good, or NULL. The names come from a short, fixed list.
pub(crate) fn terminated(name: Option<&'static str>) -> *const c_char {
    static COPIES: Mutex<Vec<CString>> = Mutex::new(Vec::new());

    let Some(name) = name else { return ptr::null() };
    let mut copies = COPIES.lock().unwrap_or_else(PoisonError::into_inner);
    let at = copies.iter().position(|copy| copy.as_bytes() == name.as_bytes()).unwrap_or_else(|| {
        copies.push(CString::new(name).unwrap_or_default());
        copies.len() - 1
    });
    copies[at].as_ptr()
}

pub(crate) fn utf8<'a>(bytes: &'a [u8], name: &str) -> Result<&'a str, Failure> {
    str::from_utf8(bytes)
        .map_err(|error| Failure::argument(format_args!("{name} is not UTF-8, from byte {}", error.valid_up_to())))
}

/// Converts each entry of the array `name`, and adds the index to the message of a failure.
pub(crate) fn each<T, U>(
    entries: impl IntoIterator<Item = T>,
    name: &str,
    convert: impl Fn(T) -> Result<U, Failure>,
) -> Result<Vec<U>, Failure> {
    let entries = entries.into_iter().enumerate();
    entries
        .map(|(index, entry)| {
            convert(entry).map_err(|failure| Failure::argument(format_args!("{name}[{index}]: {}", failure.message)))
        })
        .collect()
}
