//! A field's value before its type is checked.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde_core::{Serialize, Serializer};

use crate::settings::order::{SPELLINGS, SamplerStep};

#[derive(Clone)]
pub(crate) enum Value {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    /// Cut after 64 characters.
    Text(String),
    /// Only the length of a list or an object that was not kept.
    List(usize),
    Object(usize),
    Tokens(Vec<u32>),
    Sequences(Vec<Vec<u32>>),
    Biases(Vec<(u32, f32)>),
    Steps(Vec<SamplerStep>),
    /// A list or an object with a wrong item. It holds the rest of a message that starts with the field's name.
    Invalid(String),
}

impl Value {
    pub(crate) fn count(n: usize) -> Self {
        Self::Integer(n as i128)
    }

    /// The shortest decimal, such as 0.8, unless reading that through an `f64` might round it to another `f32`.
    pub(super) fn float(x: f32) -> Self {
        let is_safe = |short: &f64| [1.0 - 1e-15, 1.0 + 1e-15].iter().all(|error| (short * error) as f32 == x);
        Self::Float(format!("{x:e}").parse().ok().filter(is_safe).unwrap_or(x.into()))
    }

    pub(super) fn bias(bias: f32) -> Self {
        if bias == f32::NEG_INFINITY { Self::Bool(false) } else { Self::float(bias) }
    }

    pub(crate) fn as_float(&self) -> Option<f32> {
        match *self {
            Self::Integer(n) => Some(n as f32),
            Self::Float(x) => Some(x as f32),
            _ => None,
        }
    }

    /// A number below the range of an `f32` becomes `-inf`, as `false` does.
    pub(super) fn as_bias(&self) -> Option<f32> {
        if let Self::Bool(false) = self { Some(f32::NEG_INFINITY) } else { self.as_float().filter(|&x| x <= f32::MAX) }
    }

    pub(crate) fn as_whole(&self) -> Option<i128> {
        match *self {
            Self::Integer(n) => Some(n),
            Self::Float(x) if x % 1.0 == 0.0 => Some(x as i128),
            _ => None,
        }
    }

    /// It saturates, since no row or history is as long as `usize::MAX`.
    pub(crate) fn as_count(&self) -> Option<usize> {
        self.as_whole().filter(|&n| n >= 0).map(|n| usize::try_from(n).unwrap_or(usize::MAX))
    }

    pub(super) fn is_text(&self, text: &str) -> bool {
        matches!(self, Self::Text(own) if own == text)
    }

    pub(crate) fn is_blank(&self) -> bool {
        matches!(self, Self::Bool(false) | Self::List(0) | Self::Object(0)) || self.is_text("")
    }
}

/// The value in a message. It is short and escaped, whatever the client sent.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Integer(n) => write!(f, "{n}"),
            Self::Float(x) => write!(f, "{x:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::List(len) => write!(f, "a list of length {len}"),
            Self::Tokens(tokens) => Self::List(tokens.len()).fmt(f),
            _ => f.write_str("an object"),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entry = |&(token, bias): &(u32, f32)| (Self::Text(token.to_string()), Self::bias(bias));
        match self {
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Integer(n @ ..0) => serializer.serialize_i64(*n as i64),
            Self::Integer(n) => serializer.serialize_u64(*n as u64),
            Self::Float(x) => serializer.serialize_f64(*x),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Tokens(tokens) => serializer.collect_seq(tokens),
            Self::Sequences(sequences) => serializer.collect_seq(sequences.iter().map(Vec::as_slice)),
            Self::Biases(biases) => serializer.collect_map(biases.iter().map(entry)),
            Self::Steps(steps) => serializer.collect_seq(steps.iter().map(|&step| SPELLINGS[step as usize].1)),
            _ => serializer.serialize_unit(),
        }
    }
}
