//! Reads a [`Value`] of a given [`Shape`]. Whatever does not fit the shape is skipped as it streams by, and not built.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde_core::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::format::{BIAS, BIAS_PAIR, NOT_EMPTY, Shape, TOKEN, TOKENS, step};
use super::value::Value;
use crate::settings::order::SPELLINGS;

/// If any crate in a build turns on serde_json's `arbitrary_precision`, a number such as 0.7 arrives as an object with
/// this one key, and the number's text as its value.
pub(super) const NUMBER_KEY: &str = "$serde_json::private::Number";

impl<'de> DeserializeSeed<'de> for Shape {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Shape {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E: de::Error>(self, n: i64) -> Result<Value, E> {
        Ok(Value::Integer(n.into()))
    }

    fn visit_u64<E: de::Error>(self, n: u64) -> Result<Value, E> {
        Ok(Value::Integer(n.into()))
    }

    fn visit_i128<E: de::Error>(self, n: i128) -> Result<Value, E> {
        Ok(Value::Integer(n))
    }

    fn visit_u128<E: de::Error>(self, n: u128) -> Result<Value, E> {
        Ok(i128::try_from(n).map_or(Value::Float(n as f64), Value::Integer))
    }

    fn visit_f64<E: de::Error>(self, x: f64) -> Result<Value, E> {
        Ok(Value::Float(x))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        if self == Self::Steps {
            let step = |letter: char| SPELLINGS.iter().find(|spelling| spelling.2 == letter).map(|spelling| spelling.0);
            return Ok(Value::Steps(text.chars().filter_map(step).collect()));
        }
        let cut = || text.char_indices().nth(64).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]));
        let number = (self == Self::Digits).then(|| text.parse().ok()).flatten();
        Ok(number.map_or_else(|| Value::Text(cut()), Value::Float))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Value, A::Error> {
        let sequence = |item: &Value| TOKENS.convert(item).and_then(|_| NOT_EMPTY.convert(item));
        match self {
            Self::Tokens => list(seq, TOKEN.shape, |item| TOKEN.convert(item), Value::Tokens),
            Self::Sequences => list(seq, TOKENS.shape, sequence, Value::Sequences),
            Self::Biases => list(seq, BIAS_PAIR.shape, |item| Ok(BIAS_PAIR.convert(item)?[0]), Value::Biases),
            Self::Steps => list(seq, Self::Single, step, |steps| Value::Steps(steps.into_iter().flatten().collect())),
            Self::BiasPair => {
                let Some(token) = seq.next_element_seed(TOKEN.shape)? else { return Ok(Value::List(0)) };
                let Some(bias) = seq.next_element_seed(BIAS.shape)? else { return Ok(Value::List(1)) };
                Ok(match (skip(seq)?, TOKEN.convert(&token), BIAS.convert(&bias)) {
                    (0, Ok(token), Ok(bias)) => Value::Biases([(token, bias)].into()),
                    (0, Err(fault), _) => Value::Invalid(format!("[0]{fault}")),
                    (0, _, Err(fault)) => Value::Invalid(format!("[1]{fault}")),
                    (more, ..) => Value::List(2 + more),
                })
            }
            Self::Single | Self::Digits => skip(seq).map(Value::List),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        // `settled` is a number in disguise, or a wrong bias. The last of a repeated key counts, and `null` is not set.
        let (mut biases, mut len, mut settled) = (BTreeMap::new(), 0, None);
        while let Some(key) = next_key(&mut map)? {
            len += 1;
            if key == NUMBER_KEY {
                settled = Some(map.next_value_seed(Self::Digits)?);
            } else if self == Self::Biases && settled.is_none() {
                match bias_entry(&key, &map.next_value_seed(BIAS.shape)?) {
                    Ok(Some(entry)) => _ = biases.insert(key, entry),
                    Ok(None) => _ = biases.remove(&key),
                    Err(fault) => settled = Some(Value::Invalid(fault)),
                }
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        let kept =
            if self == Self::Biases { Value::Biases(biases.into_values().collect()) } else { Value::Object(len) };
        Ok(settled.unwrap_or(kept))
    }
}

/// An object's next key, as text. YAML and MessagePack can have a number there, which becomes its digits.
pub(super) fn next_key<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<String>, A::Error> {
    Ok(map.next_key_seed(Shape::Single)?.map(|key| if let Value::Text(text) = key { text } else { key.to_string() }))
}

fn bias_entry(key: &str, bias: &Value) -> Result<Option<(u32, f32)>, String> {
    if let Value::Null = bias {
        return Ok(None);
    }
    let token = key.parse().map_err(|_| format!(" has the key {key:?}; a key must be {}", TOKEN.valid))?;
    Ok(Some((token, BIAS.convert(bias).map_err(|fault| format!("[{key:?}]{fault}"))?)))
}

/// Converts the items of a list as they come, as far as the first wrong one.
fn list<'de, A: SeqAccess<'de>, T>(
    mut seq: A,
    shape: Shape,
    convert: fn(&Value) -> Result<T, String>,
    finish: fn(Vec<T>) -> Value,
) -> Result<Value, A::Error> {
    let mut items = Vec::new();
    while let Some(item) = seq.next_element_seed(shape)? {
        match convert(&item) {
            Ok(item) => items.push(item),
            Err(fault) => return skip(seq).map(|_| Value::Invalid(format!("[{}]{fault}", items.len()))),
        }
    }
    Ok(finish(items))
}

/// Counts the items that are left.
fn skip<'de, A: SeqAccess<'de>>(mut seq: A) -> Result<usize, A::Error> {
    core::iter::from_fn(|| seq.next_element::<IgnoredAny>().transpose()).try_fold(0, |len, item| item.map(|_| len + 1))
}
