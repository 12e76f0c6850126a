//! One field of a body, read so that every error names it.

use std::fmt::Display;

use inferkit_argmax::Sampling;
use serde_core::de::value::MapDeserializer;
use serde_core::de::{Deserialize, IgnoredAny};
use serde_json::value::RawValue;

use crate::error::Error;
use crate::facts::Facts;

/// The most entries that a field may have, and the most bytes of JSON.
pub(super) struct Limit(usize, usize);

/// Enough to name every token of the largest vocabularies.
pub(super) const TOKENS: Limit = Limit(1 << 18, 4 << 20);
/// Texts are compiled or encoded, which takes far longer.
pub(super) const TEXTS: Limit = Limit(4096, 256 << 10);

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) name: &'static str,
    pub(super) json: &'a RawValue,
}

impl<'a> Field<'a> {
    /// An error whose message is the name and then `fault`.
    pub(super) fn error(self, fault: impl Display) -> Error {
        Error::of_field(self.name, format_args!("{} {fault}", self.name))
    }

    /// The error for a value that is not what `valid` says. It shows the value escaped, and cut short.
    pub(super) fn invalid(self, valid: &str) -> Error {
        let json = self.json.get();
        let letters = json.chars().map(|letter| if letter.is_ascii_whitespace() { ' ' } else { letter });
        let escaped =
            |letter: char| if matches!(letter, ' '..='~') { letter.into() } else { letter.escape_debug().to_string() };
        let found: String = letters.take(48).map(escaped).collect();
        self.error(format_args!(
            "is {found}{}; it must be {valid}",
            if json.chars().nth(48).is_some() { "…" } else { "" }
        ))
    }

    pub(super) fn within(self, Limit(entries, bytes): Limit) -> Result<Self, Error> {
        let json = self.json.get();
        if json.len() > bytes {
            return Err(self.error(format_args!("has {} bytes of JSON; the most is {bytes}", json.len())));
        }
        let count = if json.starts_with('[') { self.parse::<Vec<IgnoredAny>>("a list")?.len() } else { 0 };
        if count > entries {
            Err(self.error(format_args!("has {count} entries; the most is {entries}")))
        } else {
            Ok(self)
        }
    }

    pub(super) fn parse<T: Deserialize<'a>>(self, valid: &str) -> Result<T, Error> {
        serde_json::from_str(self.json.get()).map_err(|_| self.invalid(valid))
    }

    pub(super) fn flag(self) -> Result<bool, Error> {
        self.parse("true or false")
    }

    /// A count, or `None` for -1.
    pub(super) fn count(self) -> Result<Option<usize>, Error> {
        const VALID: &str = "a whole number that is not negative, or -1";
        match self.parse::<f64>(VALID)? {
            -1.0 => Ok(None),
            count if count >= 0.0 && count.fract() == 0.0 => Ok(Some(count as usize)),
            _ => Err(self.invalid(VALID)),
        }
    }

    pub(super) fn texts(self) -> Result<Vec<String>, Error> {
        self.within(TEXTS)?.parse("a list of strings")
    }

    /// This field alone, checked for the model.
    pub(super) fn sampling(self, facts: &Facts) -> Result<Sampling, Error> {
        sampling(&[self], facts)
    }
}

/// Reads fields that `Sampling` knows, and checks them for the model. An error is that of the first field that fails alone.
pub(super) fn sampling(fields: &[Field<'_>], facts: &Facts) -> Result<Sampling, Error> {
    let read = |fields: &[Field<'_>], name: &'static str| {
        let sampling = Sampling::deserialize(MapDeserializer::new(fields.iter().map(|field| (field.name, field.json))));
        let sampling = sampling.map_err(|error: serde_json::Error| match error.is_data() {
            true => Error::of_field(name, error),
            false => Error::of_field(name, format_args!("{name} cannot be read: {error}")),
        })?;
        facts.check(sampling, Some(name))
    };
    fields.iter().try_for_each(|field| field.within(TOKENS).map(drop))?;
    read(fields, "").map_err(|error| fields.iter().find_map(|&field| read(&[field], field.name).err()).unwrap_or(error))
}
