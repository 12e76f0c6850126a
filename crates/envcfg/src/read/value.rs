//! The types that a variable can be read as, and the syntax of each.

use std::ffi::OsStr;
use std::path::PathBuf;

use crate::read::origin::Origin;
use crate::report::fault::Fault;
use crate::secret::secrecy::SecretFlag;
use crate::text::clean::{is_padding, trim, unquote};
use crate::text::list::{self, List, Syntax};
use crate::text::number;

/// A type that a variable can be read as. Any other goes through [`Var::parse`](crate::Var::parse).
///
/// | Type | Text |
/// |---|---|
/// | `bool` | `1 true t yes y on` or `0 false f no n off`, in any letter case |
/// | every integer | decimal, with an optional sign, and `_` between digits; `010` is ten; a final `.0` or `.00`, but not `.000`, which may mean thousands; an exponent, as in `8.388608e+06`, if the exact value is whole |
/// | `f32`, `f64` | as Rust reads them, with `_` between digits; `inf` too, but not NaN or a number too large for the type |
/// | `String` | any UTF-8 |
/// | `PathBuf` | anything, UTF-8 or not; `~` is not expanded |
/// | `Vec<T>` | items between commas, as `a,b` or `["a", "b"]` |
/// | [`Options`](crate::Options) | `key:value,key:value` |
///
/// A list's items lose their surrounding white space and one pair of quotes, and empty ones are dropped. A comma in a
/// quoted item is part of it, but quotes around the whole value come off first, so `"a,b"` is two items. Brackets
/// around the whole list go if they hold nothing, a number, a quote or a comma, so `[DONE]` and `[::1]` are single
/// items. Escapes are not read: in brackets, a quoted item with a backslash is an error.
///
/// The trait is sealed.
///
/// ```
/// use inferkit_envcfg::Env;
///
/// let env = Env::from_iter([("APP_FAST", "Yes"), ("APP_SIZES", "1_000, 12.0")]);
/// let (values, _) = env.load(|env| (env.var("APP_FAST").get(), env.var("APP_SIZES").get()))?;
/// assert_eq!(values, (Some(true), Some(vec![1000, 12])));
/// # Ok::<(), inferkit_envcfg::Error>(())
/// ```
#[expect(private_bounds, reason = "a private supertrait hides its methods as well as sealing the trait")]
pub trait Value: Sealed {}

pub(crate) trait Sealed: Sized {
    /// Whether an empty variable is a value of this type, and not a way to unset it.
    const CAN_BE_EMPTY: bool = false;

    fn read(text: &OsStr, context: &mut Context<'_>) -> Result<Self, Fault>;

    /// The value as it would be written in the environment.
    fn show(&self) -> String;

    /// The text that the value was parsed from, where it keeps that and [`show`](Self::show) would rewrite it.
    fn written(&self) -> String {
        self.show()
    }

    /// What is valid, in words that follow "is not".
    fn expected() -> String;

    /// Gives a default value its variable's secret flag. `Options` needs it, because its errors quote the value later.
    fn stand_in_for(&mut self, _variable: &SecretFlag) {}
}

/// Where a text came from, and the warnings that reading it has raised.
pub(crate) struct Context<'a> {
    pub(crate) origin: &'a Origin,
    pub(crate) syntax: Syntax,
    pub(crate) warnings: Vec<Fault>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(origin: &'a Origin, syntax: Syntax) -> Self {
        Self { origin, syntax, warnings: Vec::new() }
    }

    /// The text of a boolean, a number or a choice, without the spaces that were inside its quotes.
    pub(crate) fn word<'t>(&self, text: &'t OsStr) -> Result<&'t str, Fault> {
        unicode(text).map(|text| if self.syntax == Syntax::Verbatim { text } else { text.trim_matches(is_padding) })
    }
}

pub(crate) const NOT_UNICODE: &str = "is not valid UTF-8";
const ON: [&str; 6] = ["1", "true", "t", "yes", "y", "on"];
const OFF: [&str; 6] = ["0", "false", "f", "no", "n", "off"];

pub(crate) fn unicode(text: &OsStr) -> Result<&str, Fault> {
    text.to_str().ok_or_else(|| Fault::new(NOT_UNICODE))
}

pub(crate) fn boolean(word: &str) -> Option<bool> {
    let among = |words: [&str; 6]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    if among(ON) { Some(true) } else { among(OFF).then_some(false) }
}

fn word<T: Sealed>(text: &OsStr, context: &Context<'_>, parse: fn(&str) -> Option<T>) -> Result<T, Fault> {
    parse(context.word(text)?).ok_or_else(|| Fault::new(format!("is not {}", T::expected())))
}

fn with_thousands_hint(fault: Fault, text: &OsStr) -> Fault {
    let ambiguous = trim(text).as_encoded_bytes().ends_with(b".000");
    if ambiguous { fault.hint("the point could be decimal or mark thousands, so write digits alone") } else { fault }
}

impl Value for bool {}

impl Sealed for bool {
    fn read(text: &OsStr, context: &mut Context<'_>) -> Result<Self, Fault> {
        word(text, context, boolean)
    }

    fn show(&self) -> String {
        self.to_string()
    }

    fn expected() -> String {
        "one of true, yes, on, 1, false, no, off or 0".to_owned()
    }
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Value for $integer {}

        impl Sealed for $integer {
            fn read(text: &OsStr, context: &mut Context<'_>) -> Result<Self, Fault> {
                word(text, context, number::integer).map_err(|fault| with_thousands_hint(fault, text))
            }

            fn show(&self) -> String {
                self.to_string()
            }

            fn expected() -> String {
                format!("a whole number from {} to {}", Self::MIN, Self::MAX)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Value for $float {}

        impl Sealed for $float {
            fn read(text: &OsStr, context: &mut Context<'_>) -> Result<Self, Fault> {
                word(text, context, number::float)
            }

            fn show(&self) -> String {
                // Unlike `{}`, this writes 1e300 with an exponent.
                format!("{self:?}")
            }

            fn expected() -> String {
                format!("a number such as 0.5 or 1e-3, within ±1e{}", Self::MAX_10_EXP)
            }
        }
    )*};
}

floats!(f32 f64);

impl Value for String {}

impl Sealed for String {
    fn read(text: &OsStr, _: &mut Context<'_>) -> Result<Self, Fault> {
        unicode(text).map(str::to_owned)
    }

    fn show(&self) -> String {
        self.clone()
    }

    fn expected() -> String {
        "text".to_owned()
    }
}

impl Value for PathBuf {}

impl Sealed for PathBuf {
    fn read(text: &OsStr, _: &mut Context<'_>) -> Result<Self, Fault> {
        Ok(text.into())
    }

    fn show(&self) -> String {
        self.display().to_string()
    }

    fn expected() -> String {
        "a path".to_owned()
    }
}

impl<T: Value> Value for Vec<T> {}

impl<T: Value> Sealed for Vec<T> {
    const CAN_BE_EMPTY: bool = true;

    fn read(text: &OsStr, context: &mut Context<'_>) -> Result<Self, Fault> {
        let List { items, in_brackets } = list::split(text, context.syntax).ok_or_else(|| Fault::new(NOT_UNICODE))?;
        let mut values = Vec::new();
        for written in items {
            let item = if context.syntax == Syntax::Verbatim { written } else { unquote(written) };
            if in_brackets && let Some(flaw) = list::flaw(written) {
                return Err(Fault::new(flaw).in_item(values.len(), written, text));
            } else if !item.is_empty() {
                values.push(T::read(item, context).map_err(|fault| fault.in_item(values.len(), item, text))?);
            }
        }
        Ok(values)
    }

    fn show(&self) -> String {
        let items: Vec<_> = self.iter().map(T::show).collect();
        if items.iter().any(|item| item.contains(',')) { format!("{items:?}") } else { items.join(",") }
    }

    fn written(&self) -> String {
        self.iter().map(T::written).collect::<Vec<_>>().join(",")
    }

    fn expected() -> String {
        format!("items between commas, each {}", T::expected())
    }

    fn stand_in_for(&mut self, variable: &SecretFlag) {
        self.iter_mut().for_each(|item| item.stand_in_for(variable));
    }
}
