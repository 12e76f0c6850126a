//! The fields of one object.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde_core::de::{self, IgnoredAny, MapAccess, Unexpected, Visitor};
use serde_core::{Serialize, Serializer};

use super::format::{Format, Shape};
use super::reader::{NUMBER_KEY, next_key};
use super::value::Value;

/// Sorted by name. There are few, and a `BTreeMap` would add several KB of code.
#[derive(Default)]
pub(crate) struct Body(Vec<(&'static str, Shape, Value)>);

impl Body {
    /// One field, converted, or `None` if it is missing or `null`. Asking for a field makes the body keep it when read.
    pub(crate) fn get<T>(&mut self, name: &'static str, format: Format<T>) -> Result<Option<T>, String> {
        match self.entry(name, format.shape) {
            Value::Null => Ok(None),
            value => format.convert(value).map(Some).map_err(|fault| [name, &fault].concat()),
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|field| field.0)
    }

    pub(crate) fn put<T>(&mut self, name: &'static str, format: Format<T>, value: Option<T>) {
        if let Some(value) = value {
            *self.entry(name, format.shape) = (format.write)(value);
        }
    }

    /// A field's value. If there is no such field, it is added as `null`.
    #[inline(never)]
    fn entry(&mut self, name: &'static str, shape: Shape) -> &mut Value {
        let at = self.find(name).inspect_err(|&at| self.0.insert(at, (name, shape, Value::Null)));
        &mut self.0[at.unwrap_or_else(|at| at)].2
    }

    fn find(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by_key(&name, |field| field.0)
    }
}

impl Serialize for Body {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, _, value)| (name, value)))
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
            if let Ok(at) = self.find(&name) {
                let (_, shape, value) = &mut self.0[at];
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
