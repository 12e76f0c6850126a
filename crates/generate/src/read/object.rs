//! One pass over a JSON object, which keeps the wanted fields. The others, such as `messages`, cost no memory.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde_core::de::{self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Unexpected, Visitor};

pub(super) type Object<V> = BTreeMap<&'static str, V>;

/// Reads the fields in `names`, which are sorted. `null` is not set, and of a repeated field the last counts.
pub(super) fn object<'de, D: Deserializer<'de>, V: Deserialize<'de>>(
    deserializer: D,
    names: &[&'static str],
) -> Result<Object<V>, D::Error> {
    deserializer.deserialize_any(Fields(Name(names), PhantomData))
}

struct Fields<'a, V>(Name<'a>, PhantomData<V>);

/// Finds a key among the names, without copying it.
#[derive(Clone, Copy)]
struct Name<'a>(&'a [&'static str]);

impl<'de, V: Deserialize<'de>> Visitor<'de> for Fields<'_, V> {
    type Value = Object<V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    /// The default would quote all of it.
    fn visit_str<E: de::Error>(self, _: &str) -> Result<Self::Value, E> {
        Err(E::invalid_type(Unexpected::Other("string"), &self))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Object::new();
        while let Some(name) = map.next_key_seed(self.0)? {
            let Some(name) = name else {
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            match map.next_value()? {
                Some(value) => fields.insert(name, value),
                None => fields.remove(name),
            };
        }
        Ok(fields)
    }
}

impl<'de> DeserializeSeed<'de> for Name<'_> {
    type Value = Option<&'static str>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Name<'_> {
    type Value = Option<&'static str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field's name")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<Self::Value, E> {
        Ok(self.0.binary_search(&key).ok().map(|at| self.0[at]))
    }
}
