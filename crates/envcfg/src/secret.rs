//! Secrets: which variables hold one, and how to find it in other text.

mod index;
mod parts;
pub(crate) mod quoter;
pub(crate) mod redact;
pub(crate) mod secrecy;
mod url;
