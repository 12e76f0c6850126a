//! From JSON to options: a request's body, and the files of a model's folder.

mod body;
mod field;
mod folder;
mod object;
mod text;

pub(crate) use self::body::{NAMES, body};
pub(crate) use self::folder::folder;
