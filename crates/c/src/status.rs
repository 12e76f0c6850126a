//! Statuses.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use inferkit_argmax::Error;

pub type inferkit_status = i32;

/// The call succeeded.
pub const INFERKIT_OK: inferkit_status = 0;
/// A mistake in the calling code: NULL, an array that is misaligned or larger than memory, an unknown constant or flag,
/// a bad scale, a row of over UINT32_MAX entries, text that is not UTF-8, or a call out of turn.
pub const INFERKIT_ERROR_ARGUMENT: inferkit_status = 1;
/// A bad request, setting, option or file, or a prompt that is too long. A request's message is fit to send to its
/// client.
pub const INFERKIT_ERROR_SETTING: inferkit_status = 2;
/// The row is empty, or every token is forbidden.
pub const INFERKIT_ERROR_NO_TOKEN: inferkit_status = 3;
/// An allowed logit is NaN or, for a sampler, +inf.
pub const INFERKIT_ERROR_LOGIT: inferkit_status = 4;
/// A bug in inferkit, which is also written to stderr. An object that the call could change may only be freed.
pub const INFERKIT_ERROR_PANIC: inferkit_status = 5;

thread_local! {
    /// It is gone once the thread begins to exit, when a C++ destructor may still call. Hence `try_with`.
    static LAST_ERROR: RefCell<Report> = RefCell::default();
}

#[derive(Default)]
struct Report {
    message: CString,
    field: CString,
}

pub(crate) struct Failure {
    status: inferkit_status,
    pub(crate) message: String,
    field: String,
}

impl Failure {
    fn new(status: inferkit_status, message: impl Display) -> Self {
        Self { status, message: message.to_string(), field: String::new() }
    }

    /// The caller's mistake.
    pub(crate) fn argument(message: impl Display) -> Self {
        Self::new(INFERKIT_ERROR_ARGUMENT, message)
    }

    /// A mistake in a request or in a model's files.
    pub(crate) fn setting(message: impl Display) -> Self {
        Self::new(INFERKIT_ERROR_SETTING, message)
    }

    fn panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::new(INFERKIT_ERROR_PANIC, format_args!("a bug in inferkit: {}", text.unwrap_or("a panic")))
    }

    #[cold]
    fn report(self) -> inferkit_status {
        let [message, field] =
            [self.message, self.field].map(|text| CString::new(text.replace('\0', "\\0")).unwrap_or_default());
        _ = LAST_ERROR.try_with(|last| last.replace(Report { message, field }));
        self.status
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Empty => INFERKIT_ERROR_NO_TOKEN,
            Error::Nan { .. } | Error::Infinite { .. } => INFERKIT_ERROR_LOGIT,
            Error::OutOfRange { .. } | Error::UnknownToken { .. } => INFERKIT_ERROR_SETTING,
            _ => INFERKIT_ERROR_ARGUMENT,
        };
        Self::new(status, error)
    }
}

impl From<inferkit_generate::Error> for Failure {
    fn from(error: inferkit_generate::Error) -> Self {
        match error.logits() {
            Some(cause) => cause.clone().into(),
            None => Self { field: error.field().unwrap_or_default().into(), ..Self::setting(&error) },
        }
    }
}

/// Runs the body of an exported function, and lets no panic out of it.
#[inline]
pub(crate) fn guard(body: impl FnOnce() -> Result<(), Failure>) -> inferkit_status {
    // A panic may leave an object half changed. The header then allows only freeing it.
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => INFERKIT_OK,
        Ok(Err(failure)) => failure.report(),
        Err(payload) => Failure::panic(&*payload).report(),
    }
}

/// The cause of this thread's latest failure, or "" before the first. It ends with a NUL, and lasts until the thread's
/// next failure or its exit. A call that succeeds leaves it as it is.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().message.as_ptr()).unwrap_or(c"".as_ptr())
}

/// The field at fault, as the client spelt it, if that failure was of a generation's request or a model's defaults:
/// OpenAI's "param". Otherwise "". It ends with a NUL, and lasts as the cause does.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_last_error_field() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().field.as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0". It is static, and ends with a NUL.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// cbindgen:ignore
#[cfg(feature = "test-panic")]
#[unsafe(no_mangle)]
extern "C" fn inferkit_test_panic() -> inferkit_status {
    guard(|| panic!("the test asked for it"))
}
