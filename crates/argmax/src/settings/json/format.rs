//! The ways in which a setting's value is spelt.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::value::Value;
use crate::settings::modes::{LogprobMode, Rules};
use crate::settings::order::{Order, SPELLINGS, SamplerStep};

/// Which lists and objects the reader keeps. Of any other it keeps the length.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Single,
    Tokens,
    Sequences,
    Biases,
    BiasPair,
    Steps,
    /// A text that spells a number.
    Digits,
}

pub(crate) struct Format<T> {
    pub(super) shape: Shape,
    /// What the value must be, in words.
    pub(super) valid: &'static str,
    read: fn(&Value) -> Option<T>,
    pub(super) write: fn(T) -> Value,
}

impl<T> Format<T> {
    const fn new(valid: &'static str, read: fn(&Value) -> Option<T>, write: fn(T) -> Value) -> Self {
        Self { shape: Shape::Single, valid, read, write }
    }

    const fn list(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// The error continues a message that starts with the value's place, as in `[2] is "a"; it must be a number`.
    pub(super) fn convert(&self, value: &Value) -> Result<T, String> {
        let read = if let Value::Invalid(_) = value { None } else { (self.read)(value) };
        read.ok_or_else(|| fault(value, self.valid))
    }
}

#[cold]
fn fault(value: &Value, valid: &str) -> String {
    if let Value::Invalid(fault) = value { fault.clone() } else { format!(" is {value}; it must be {valid}") }
}

/// A reader of one variant of [`Value`].
macro_rules! variant {
    ($name:ident) => {
        |value| if let Value::$name(inner) = value { Some(Clone::clone(inner)) } else { None }
    };
}

pub(crate) const ANY: Format<Value> = Format::new("anything", |value| Some(value.clone()), |value| value);
pub(crate) const BOOLEAN: Format<bool> = Format::new("true or false", variant!(Bool), Value::Bool);
pub(crate) const NUMBER: Format<f32> = Format::new("a number", Value::as_float, Value::float);
pub(crate) const NOT_NEGATIVE: Format<f32> =
    Format::new("a number that is not negative", |value| value.as_float().filter(|&x| x >= 0.0), Value::float);
pub(crate) const POSITIVE: Format<f32> =
    Format::new("a number above 0", |value| value.as_float().filter(|&x| x > 0.0), Value::float);
pub(crate) const N_SIGMA: Format<f32> =
    Format::new("a number", |value| value.as_float().map(|n| if n == -1.0 { 0.0 } else { n }), Value::float);
pub(crate) const NOT_OFFERED: Format<usize> =
    Format::new("0, as this setting is not supported", |value| value.as_count().filter(|&n| n == 0), Value::count);
pub(crate) const COUNT: Format<usize> =
    Format::new("a whole number that is not negative", Value::as_count, Value::count);
pub(crate) const COUNT_OR_OFF: Format<usize> = Format::new(WINDOW.valid, |value| count_or(value, 0), Value::count);
pub(crate) const TOP_K: Format<usize> =
    Format::new("a whole number", |value| value.as_whole().map(|_| value.as_count().unwrap_or(0)), Value::count);
pub(crate) const WINDOW: Format<usize> = Format::new(
    "a whole number that is not negative, or -1",
    |value| count_or(value, usize::MAX),
    |tokens| if tokens == usize::MAX { Value::Integer(-1) } else { Value::count(tokens) },
);
pub(crate) const FLAG_OR_COUNT: Format<Value> = Format::new(
    "true, false or a whole number that is not negative",
    |value| (matches!(value, Value::Bool(_)) || value.as_count().is_some()).then(|| value.clone()),
    |value| value,
);
pub(crate) const SEED: Format<i128> = Format::new(
    "a whole number that fits in 64 bits",
    |value| value.as_whole().filter(|n| (i64::MIN.into()..=u64::MAX.into()).contains(n)),
    Value::Integer,
);
pub(crate) const ORDER: Format<Order> = Format::new(
    r#""transformers", "vllm" or "llama.cpp""#,
    |value| named(value, [Order::Transformers, Order::Vllm, Order::LlamaCpp], order_name),
    |order| Value::Text(order_name(order).into()),
);
pub(crate) const RULES: Format<Rules> = Format::new(
    ORDER.valid,
    |value| named(value, [Rules::Transformers, Rules::Vllm, Rules::LlamaCpp], rules_name),
    |rules| Value::Text(rules_name(rules).into()),
);
pub(crate) const STEPS: Format<Vec<SamplerStep>> =
    Format::new("a list of names, or a string of letters", variant!(Steps), Value::Steps).list(Shape::Steps);
pub(crate) const LOGPROB_MODE: Format<LogprobMode> = Format::new(
    r#""raw", "tempered" or "filtered""#,
    |value| named(value, [LogprobMode::Raw, LogprobMode::Tempered, LogprobMode::Filtered], mode_name),
    |mode| Value::Text(mode_name(mode).into()),
);

pub(super) const TOKEN: Format<u32> = Format::new(
    "a token id, which is a whole number from 0 to 4294967295",
    |value| value.as_whole()?.try_into().ok(),
    |token| Value::Integer(token.into()),
);
pub(crate) const TOKENS: Format<Vec<u32>> =
    Format::new("a list of token ids", variant!(Tokens), Value::Tokens).list(Shape::Tokens);
pub(crate) const TOKEN_OR_TOKENS: Format<Vec<u32>> = Format {
    valid: "a token id or a list of them",
    read: |value| (TOKEN.read)(value).map(|token| Vec::from([token])).or_else(|| (TOKENS.read)(value)),
    ..TOKENS
};
pub(super) const NOT_EMPTY: Format<Vec<u32>> = Format {
    valid: "a list of 1 or more token ids",
    read: |value| (TOKENS.read)(value).filter(|ban| !ban.is_empty()),
    ..TOKENS
};
pub(crate) const SEQUENCES: Format<Vec<Vec<u32>>> =
    Format::new("a list of lists of token ids", variant!(Sequences), Value::Sequences).list(Shape::Sequences);
pub(super) const BIAS: Format<f32> =
    Format::new("a number up to 3.4e38, or false to forbid the token", Value::as_bias, Value::bias);
pub(super) const BIAS_PAIR: Format<Vec<(u32, f32)>> =
    Format { valid: "a pair of a token id and a bias", shape: Shape::BiasPair, ..BIASES };
pub(crate) const BIASES: Format<Vec<(u32, f32)>> =
    Format::new("an object from token ids to biases, or a list of such pairs", variant!(Biases), Value::Biases)
        .list(Shape::Biases);

fn count_or(value: &Value, minus_one: usize) -> Option<usize> {
    if value.as_whole() == Some(-1) { Some(minus_one) } else { value.as_count() }
}

fn named<T: Copy>(value: &Value, choices: [T; 3], name: fn(T) -> &'static str) -> Option<T> {
    choices.into_iter().find(|&choice| value.is_text(name(choice)))
}

fn order_name(order: Order) -> &'static str {
    match order {
        Order::Transformers => "transformers",
        Order::Vllm => "vllm",
        Order::LlamaCpp => "llama.cpp",
    }
}

/// The step that an item of a list names, if it is a known one.
pub(super) fn step(item: &Value) -> Result<Option<SamplerStep>, String> {
    let Value::Text(name) = item else { return Err(format!(" is {item}; it must be a sampler's name")) };
    Ok(SPELLINGS.iter().find(|spelling| spelling.1 == name).map(|spelling| spelling.0))
}

fn rules_name(rules: Rules) -> &'static str {
    order_name(match rules {
        Rules::Transformers => Order::Transformers,
        Rules::Vllm => Order::Vllm,
        Rules::LlamaCpp => Order::LlamaCpp,
    })
}

fn mode_name(mode: LogprobMode) -> &'static str {
    match mode {
        LogprobMode::Raw => "raw",
        LogprobMode::Tempered => "tempered",
        LogprobMode::Filtered => "filtered",
    }
}
