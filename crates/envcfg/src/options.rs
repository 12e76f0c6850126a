//! Lists of `key:value` in one variable.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::ffi::OsStr;
use std::fmt;
use std::str::FromStr;

use crate::clean::{clean, is_padding};
use crate::fault::Fault;
use crate::quoted::{Name, Quoted};
use crate::value::{Context, Sealed, unicode};
use crate::{Error, Value};

/// Warnings for one variable's ignored items. The rest are counted.
const WARNING_LIMIT: usize = 100;

/// A list of `key:value` items, as in `PYTORCH_CUDA_ALLOC_CONF` and `MS_ALLOC_CONF`.
///
/// - `,` or `;` separates items, except inside `[…]`. Empty items are skipped.
/// - An item is split at its first colon, and both sides are trimmed. Keys match exactly, and the last of a key wins.
/// - An item with no key, no colon, `=` in place of the colon, or a `[` that is never closed is
///   [`ignored`](Self::ignored). The items after it still count.
///
/// Two lists are equal when they hold the same keys and values. `Display` writes those, and parses back to an equal list.
///
/// A list that was read as a [`secret`](crate::Var::secret) keeps its contents out of `Debug` and out of its errors.
/// `Display` and the accessors give them, since that is what they are for.
///
/// ```
/// use inferkit_envcfg::Options;
///
/// let options = Options::parse("max_split_size_mb:128, expandable_segments:True; devices:[0,2]");
/// assert_eq!(options.get("max_split_size_mb"), Some("128"));
/// assert_eq!(options.value("expandable_segments")?, Some(true));
/// assert_eq!(options.value("devices")?, Some(vec![0, 2]));
/// # Ok::<(), inferkit_envcfg::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Options {
    /// In the order of each key's first appearance.
    pairs: Vec<(String, String)>,
    /// Each key's index in `pairs`.
    places: BTreeMap<String, usize>,
    ignored: Vec<String>,
    /// The variable that held the list, for errors.
    variable: Option<String>,
    secret: bool,
}

impl Options {
    /// Reads a list. It cannot fail: what it does not understand is in [`ignored`](Self::ignored).
    pub fn parse(text: &str) -> Self {
        Self::parse_noting(text, |_, _, _| {})
    }

    /// The text after `key:`, which may be empty.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.places.get(key).map(|&place| self.pairs[place].1.as_str())
    }

    /// The value of `key`, read as a variable's would be, or `None` where it is absent or empty.
    ///
    /// A `Vec` or a nested `Options` is written in brackets, as in `devices:[0,2]`.
    ///
    /// # Errors
    ///
    /// If the value is not a valid `T`. The error names the variable too, if the list was read from one.
    pub fn value<T: Value>(&self, key: &str) -> Result<Option<T>, Error> {
        let found = clean(OsStr::new(self.get(key).unwrap_or_default()));
        if found.is_empty() {
            return Ok(None);
        }
        let text = found.to_str().filter(|_| T::HAS_ITEMS).and_then(inside_brackets).map_or(found, OsStr::new);
        let mut context = Context::new(self.variable.as_deref(), self.secret, false);
        T::read(text, &mut context).map(Some).map_err(|fault| {
            let option = match &self.variable {
                Some(variable) => format!("{} option {}", Name(variable), Name(key)),
                None => format!("option {}", Name(key)),
            };
            let open = || fault.open(&format!("{option}:{}", Quoted(&found.to_string_lossy())));
            Error::new(vec![if self.secret { fault.guarded(&option) } else { open() }])
        })
    }

    /// The items that were not `key:value`, in order.
    ///
    /// Where the list is read through a [`Var`](crate::Var), each of the first hundred is a warning, and one more
    /// warning counts the rest.
    pub fn ignored(&self) -> &[String] {
        &self.ignored
    }

    /// Parses, and tells `note` the index, the text and the flaw of each ignored item.
    fn parse_noting(text: &str, mut note: impl FnMut(usize, &str, Flaw)) -> Self {
        let mut options = Self::default();
        for (index, item) in items(text).into_iter().enumerate() {
            match pair(item) {
                Ok((key, value)) => options.insert(key, value),
                Err(flaw) => {
                    note(index, item, flaw);
                    options.ignored.push(item.to_owned());
                }
            }
        }
        options
    }

    fn insert(&mut self, key: &str, value: &str) {
        if let Some(&place) = self.places.get(key) {
            self.pairs[place].1 = value.to_owned();
        } else {
            self.places.insert(key.to_owned(), self.pairs.len());
            self.pairs.push((key.to_owned(), value.to_owned()));
        }
    }
}

enum Flaw {
    Unclosed,
    EqualsSign,
    NotAPair,
}

impl Flaw {
    fn fault(self, item: &str) -> Fault {
        match self {
            Self::Unclosed => Fault::new("is ignored because a [ is never closed"),
            Self::NotAPair => Fault::new("is ignored because it is not key:value"),
            Self::EqualsSign => Fault::new("is ignored because it is not key:value")
                .detail(&format!("; write {}", Quoted(&item.replacen('=', ":", 1)))),
        }
    }
}

/// Where each `[` is that no `]` closes, in order.
fn unclosed(text: &str) -> Vec<usize> {
    let mut open = Vec::new();
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'[' => open.push(at),
            b']' => _ = open.pop(),
            _ => {}
        }
    }
    open
}

/// The trimmed items that are not empty. An unclosed `[` hides no separators, so one slip loses one item.
fn items(text: &str) -> Vec<&str> {
    let mut unclosed = unclosed(text).into_iter().peekable();
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, byte) in text.bytes().chain([b',']).enumerate() {
        match byte {
            b'[' if unclosed.next_if_eq(&at).is_none() => depth += 1,
            b']' => depth = depth.saturating_sub(1),
            b',' | b';' if depth == 0 => {
                items.extend(Some(text[start..at].trim_matches(is_padding)).filter(|item| !item.is_empty()));
                start = at + 1;
            }
            _ => {}
        }
    }
    items
}

fn pair(item: &str) -> Result<(&str, &str), Flaw> {
    if !unclosed(item).is_empty() {
        return Err(Flaw::Unclosed);
    }
    // Whichever comes first, so that `url=http://host` is not taken for the key `url=http`.
    match item.find([':', '=']) {
        None | Some(0) => Err(Flaw::NotAPair),
        Some(at) if item[at..].starts_with('=') => Err(Flaw::EqualsSign),
        Some(at) => Ok((item[..at].trim_matches(is_padding), item[at + 1..].trim_matches(is_padding))),
    }
}

/// What is between the outer brackets, if they pair with each other: those of `[a],[b]` do not.
fn inside_brackets(text: &str) -> Option<&str> {
    let unfinished = text.strip_suffix(']')?;
    unfinished.strip_prefix('[').filter(|_| unclosed(unfinished) == [0])
}

impl Value for Options {}

impl Sealed for Options {
    const HAS_ITEMS: bool = true;

    fn read(whole: &OsStr, context: &mut Context<'_>) -> Result<Self, Fault> {
        let (before, mut untold) = (context.warnings.len(), 0_usize);
        let options = Self::parse_noting(unicode(whole)?, |index, item, flaw| {
            if context.warnings.len() < WARNING_LIMIT {
                context.warnings.push(flaw.fault(item).in_item(index, OsStr::new(item), whole));
            } else {
                untold += 1;
            }
        });
        if untold > 0 && before <= WARNING_LIMIT {
            context.warnings.push(Fault::new(format!("has more items that are ignored: {untold}")));
        }
        Ok(Self { variable: context.variable.map(str::to_owned), secret: context.secret, ..options })
    }

    fn show(&self) -> String {
        self.to_string()
    }

    fn expected() -> String {
        "a list of key:value".to_owned()
    }
}

impl FromStr for Options {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::parse(text))
    }
}

impl PartialEq for Options {
    fn eq(&self, other: &Self) -> bool {
        self.pairs.len() == other.pairs.len() && self.pairs.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl Eq for Options {}

impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (key, value)) in self.pairs.iter().enumerate() {
            write!(f, "{}{key}:{value}", if index == 0 { "" } else { "," })?;
        }
        Ok(())
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Options");
        if self.secret {
            return debug.finish_non_exhaustive();
        }
        debug.field("pairs", &self.pairs).field("ignored", &self.ignored).finish()
    }
}
