//! The syntax of values, and how to quote them. Reading, reporting and redacting all build on it.

pub(crate) mod clean;
pub(crate) mod comment;
pub(crate) mod list;
pub(crate) mod number;
pub(crate) mod option_syntax;
pub(crate) mod quoted;
