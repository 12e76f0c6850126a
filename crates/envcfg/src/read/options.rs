//! Lists of `key:value` in one variable.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::ffi::OsStr;
use std::iter::FusedIterator;
use std::str::FromStr;
use std::{fmt, slice};

use crate::read::origin::Origin;
use crate::read::value::{Context, Sealed, unicode};
use crate::report::diagnostic::Severity;
use crate::report::fault::Fault;
use crate::report::note::{Content, Place};
use crate::secret::quoter::Quoter;
use crate::secret::redact::Redactor;
use crate::secret::secrecy::SecretFlag;
use crate::text::clean::clean;
use crate::text::list::Syntax;
use crate::text::option_syntax::{Flaw, inside_brackets, items, pair};
use crate::text::quoted::Name;
use crate::{Error, Value};

/// The most warnings for one variable's ignored items. One more warning counts the rest.
const WARNING_LIMIT: usize = 100;

/// A list of `key:value` items, as in `PYTORCH_CUDA_ALLOC_CONF` and `MS_ALLOC_CONF`.
///
/// - `,` or `;` separates items, except inside `[…]`. Empty items are skipped.
/// - An item is split at its first colon, and both sides are trimmed. Keys match exactly. If a key repeats,
///   its last value wins.
/// - An item with no key, no colon, `=` in place of the colon, or a `[` that is never closed is
///   [`ignored`](Self::ignored). The items after it still count.
/// - A variable may have brackets around the whole list.
///
/// Two lists are equal when they hold the same keys and values. `Display` writes those, and parses back to an equal list.
///
/// `Debug` shows only how many items there are, because a list cannot always tell that it holds a
/// [`secret`](crate::Var::secret). `Display` and the accessors give the contents, secret or not.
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
    /// The text that was parsed, in which the report looks for secrets.
    written: String,
    origin: Origin,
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

    /// Each key with the text that [`get`](Self::get) gives for it, in the order written. A repeated key comes once,
    /// where it first appeared.
    ///
    /// ```
    /// let options = inferkit_envcfg::Options::parse("a:1, b:[2,3], a:4");
    /// assert_eq!(Vec::from_iter(options.iter()), [("a", "4"), ("b", "[2,3]")]);
    /// ```
    pub fn iter(&self) -> OptionsIter<'_> {
        OptionsIter { pairs: self.pairs.iter() }
    }

    /// The value of `key`, read as a variable's would be, or `None` where it is absent or empty.
    ///
    /// A `Vec` or a nested `Options` is written in brackets, as in `devices:[0,2]`. If you call this inside
    /// [`Env::load`](crate::Env::load), a nested list's ignored items become warnings in the report. If you call it
    /// later, they are only in the nested list's [`ignored`](Self::ignored).
    ///
    /// ```
    /// use inferkit_envcfg::{Env, Options};
    ///
    /// let (_, report) = Env::from_iter([("APP_CONF", "pool:[size=8]")])
    ///     .load(|env| env.var("APP_CONF").or(Options::default()).value::<Options>("pool"))?;
    /// assert!(report.diagnostics()[0].to_string().ends_with(r#"write "size:8""#));
    /// # Ok::<(), inferkit_envcfg::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the value is not a valid `T`. The error names the variable too, if the list was read from one. It quotes the
    /// value without any URL's password, unless that variable is a secret.
    pub fn value<T: Value>(&self, key: &str) -> Result<Option<T>, Error> {
        let found = clean(OsStr::new(self.get(key).unwrap_or_default()));
        if found.is_empty() {
            return Ok(None);
        }
        let mut context = Context::new(&self.origin, Syntax::Option);
        let result = T::read(found, &mut context);
        let found = found.to_string_lossy();
        if let Some(variable) = self.origin.variable.as_ref().filter(|_| !context.warnings.is_empty()) {
            let (place, value) = (Place::Option(key.to_owned()), found.to_string());
            let content = Content::Faults { place, value, faults: context.warnings };
            self.origin.notes.send(Severity::Warning, variable, content);
        }
        result.map(Some).map_err(|fault| self.error(key, &found, &fault))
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
        let mut options = Self { written: text.to_owned(), ..Self::default() };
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

    fn error(&self, key: &str, value: &str, fault: &Fault) -> Error {
        let option = match &self.origin.variable {
            Some(variable) => format!("{} option {}", Name(variable), Name(key)),
            None => format!("option {}", Name(key)),
        };
        let redactor = Redactor::default();
        // A comma in a URL's password cuts the value off in the middle of that password.
        let is_cut =
            redactor.if_any(&self.written).is_some_and(|all| !all.contains(&redactor.value(value, usize::MAX)));
        Error::new(vec![if self.origin.is_secret() || is_cut {
            fault.for_secret(&option)
        } else {
            fault.in_full(&format!("{option}:"), &Quoter::new(value, &redactor))
        }])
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

impl Value for Options {}

impl Sealed for Options {
    fn read(text: &OsStr, context: &mut Context<'_>) -> Result<Self, Fault> {
        let text = unicode(text)?;
        let whole = inside_brackets(text).filter(|_| context.syntax != Syntax::Verbatim).unwrap_or(text);
        let (before, mut unreported) = (context.warnings.len(), 0_usize);
        let options = Self::parse_noting(whole, |index, item, flaw| {
            if context.warnings.len() < WARNING_LIMIT {
                context.warnings.push(fault(flaw, item).in_item(index, OsStr::new(item), OsStr::new(whole)));
            } else {
                unreported += 1;
            }
        });
        if unreported > 0 && before <= WARNING_LIMIT {
            context.warnings.push(Fault::new(format!("has more items that are ignored: {unreported}")));
        }
        Ok(Self { origin: context.origin.clone(), ..options })
    }

    fn show(&self) -> String {
        self.to_string()
    }

    fn written(&self) -> String {
        self.written.clone()
    }

    fn expected() -> String {
        "a list of key:value".to_owned()
    }

    fn stand_in_for(&mut self, variable: &SecretFlag) {
        self.origin.flags.push(variable.clone());
    }
}

fn fault(flaw: Flaw, item: &str) -> Fault {
    match flaw {
        Flaw::Unclosed => Fault::new("is ignored because a [ is never closed"),
        Flaw::NotAPair => Fault::new("is ignored because it is not key:value"),
        Flaw::EqualsSign => Fault::new("is ignored because it is not key:value").needs_colon(item),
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
        f.debug_struct("Options").field("keys", &self.pairs.len()).field("ignored", &self.ignored.len()).finish()
    }
}

impl<'a> IntoIterator for &'a Options {
    type Item = (&'a str, &'a str);
    type IntoIter = OptionsIter<'a>;

    fn into_iter(self) -> OptionsIter<'a> {
        self.iter()
    }
}

/// The keys and values of an [`Options`], from [`Options::iter`]. `Debug` shows only how many are left.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct OptionsIter<'a> {
    pairs: slice::Iter<'a, (String, String)>,
}

impl<'a> Iterator for OptionsIter<'a> {
    type Item = (&'a str, &'a str);

    fn next(&mut self) -> Option<(&'a str, &'a str)> {
        self.pairs.next().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.pairs.size_hint()
    }
}

impl ExactSizeIterator for OptionsIter<'_> {}

impl FusedIterator for OptionsIter<'_> {}

impl fmt::Debug for OptionsIter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OptionsIter").field("len", &self.len()).finish_non_exhaustive()
    }
}
