//! What the demo (`main.rs`) and the server (`bin/serve/`) share: the live model, and errors.
#![forbid(unsafe_code)]
#![allow(missing_debug_implementations, reason = "only this package's two programs use it")]

#[cfg(feature = "live")]
pub mod llama;
pub mod quoted;

/// The model of the recording, and the default live one.
pub const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

/// Any error. Its text is for the user.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
/// A result whose error is an [`Error`] by default.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Like `eprintln!`, which would panic on a closed pipe.
#[macro_export]
macro_rules! note {
    ($($message:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stderr(), $($message)*);
    }};
}
