//! The fields of one object.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use core::fmt;

use serde_core::de::{self, IgnoredAny, MapAccess, Unexpected, Visitor};
use serde_core::{Serialize, Serializer};

use super::format::{Format, Shape};
use super::reader::{NUMBER_KEY, next_key};
use super::value::Value;

#[derive(Default)]
pub(crate) struct Body(BTreeMap<&'static str, (Shape, Value)>);

impl Body {
    /// One field, converted, or `None` if it is missing or `null`. Asking for a field makes the body keep it when read.
    pub(crate) fn get<T>(&mut self, name: &'static str, format: Format<T>) -> Result<Option<T>, String> {
        match &self.0.entry(name).or_insert((format.shape, Value::Null)).1 {
            Value::Null => Ok(None),
            value => format.convert(value).map(Some).map_err(|fault| format!("{name}{fault}")),
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    pub(crate) fn put<T>(&mut self, name: &'static str, format: Format<T>, value: Option<T>) {
        self.0.extend(value.map(|value| (name, (format.shape, (format.write)(value)))));
    }
}

impl Serialize for Body {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, (_, value))| (name, value)))
    }
}

/// Fills in the fields that were asked for. The others, which may hold megabytes of prompt, are skipped, not copied. If
/// an object has a field twice the last counts, as in most JSON parsers.
impl<'de> Visitor<'de> for &mut Body {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of sampling settings")
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        Err(E::invalid_type(Unexpected::Other("string"), &self))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(name) = next_key(&mut map)? {
            if let Some((shape, value)) = self.0.get_mut(name.as_str()) {
                *value = map.next_value_seed(*shape)?;
            } else if name == NUMBER_KEY {
                return Err(de::Error::invalid_type(Unexpected::Other("number"), &self));
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
