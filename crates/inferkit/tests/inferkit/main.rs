//! The facade's tests.

#[cfg(feature = "presets")]
mod presets;
