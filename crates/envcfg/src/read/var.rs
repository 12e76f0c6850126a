//! One variable: how it is described, and the ways to read it.

use std::ffi::OsStr;
use std::fmt::{self, Display};

use crate::read::lookup::Lookup;
use crate::read::value::{boolean, unicode};
use crate::report::diagnostic::Severity;
use crate::report::fault::Fault;
use crate::report::ledger::Ledger;
use crate::report::note::{Content, Place};
use crate::report::setting::{Fallback, Setting};
use crate::text::clean::{clean, is_padding};
use crate::text::comment::before_comment;
use crate::text::quoted::Name;
use crate::{Env, Value};

/// One variable, from [`Reader::var`](crate::Reader::var). Describe it, and then read it with [`get`](Self::get),
/// [`or`](Self::or), [`require`](Self::require), [`parse`](Self::parse), [`parse_or`](Self::parse_or),
/// [`parse_or_text`](Self::parse_or_text), [`parse_required`](Self::parse_required), [`one_of`](Self::one_of) or
/// [`is_set`](Self::is_set).
///
/// Surrounding white space, a byte-order mark and one pair of matching `"` or `'` are removed from the value first.
/// Text keeps the spaces that were inside its quotes. If nothing is left, the variable counts as unset. But a `Vec` is
/// then empty, unless a legacy name or a file has a value, or it is required.
///
/// A `# comment` outside quotes is an error. `#general`, `issue #42` and a value that starts with `##` have none.
///
/// After an invalid value the reading goes on with the default or `None`, and [`Env::load`] fails at its end.
///
/// ```
/// let env = inferkit_envcfg::Env::from_iter([("APP_MAX_BATCH", "'32'\r")]);
/// let (max_batch, _) = env.load(|env| env.var("APP_MAX_BATCH").doc("Most requests in a batch").or(64))?;
/// assert_eq!(max_batch, 32);
/// # Ok::<(), inferkit_envcfg::Error>(())
/// ```
#[must_use = "a variable is read only by a method such as `get`, `or`, `require` or `parse`"]
pub struct Var<'reader>(Lookup<'reader>);

impl<'reader> Var<'reader> {
    pub(crate) fn new(env: &'reader Env, ledger: &'reader mut Ledger, name: &str) -> Self {
        let setting = Setting { name: name.to_owned(), ..Setting::default() };
        Self(Lookup { env, ledger, setting, public: false, verbatim: false, unset_if: |_| false, expected: None })
    }

    /// Adds an older name, which is read only where the current one is unset. Several are tried in the order given.
    ///
    /// An older name that is set is a warning, whether it is used or not.
    pub fn legacy(mut self, name: &str) -> Self {
        if self.0.setting.names().all(|known| self.0.env.key(known) != self.0.env.key(name)) {
            self.0.setting.legacy.push(name.to_owned());
        }
        self
    }

    /// Describes the variable for [`Report::markdown`](crate::Report::markdown). This is plain text, not Markdown.
    pub fn doc(mut self, text: &str) -> Self {
        self.0.setting.doc = text.to_owned();
        self
    }

    /// Keeps the value and the default out of the [`Report`](crate::Report): its messages, its tables and its `Debug`.
    ///
    /// Some variables are secret without this call, unless they are [`public`](Self::public):
    ///
    /// - One whose name or legacy name, in any letter case, ends in `SECRET`, `PASSWORD`, `PASSWD` or `APIKEY`, or has
    ///   `TOKEN`, `KEY`, `KEYS` or `CREDENTIALS` as its last word. So `HF_TOKEN` is, and `MAX_TOKENS` is not.
    /// - One that is read with [`or_file`](Self::or_file).
    ///
    /// Secrecy covers every read of the variable in one reading, earlier or later, under its current and old names.
    /// Its own errors give no value and no parser's message. Everywhere else in the report, such as in another
    /// variable's value or in your own warning, `(secret)` replaces the value, each of its items and options at any
    /// depth, and any 12 bytes in a row from it. A list that holds another variable's secret is shown as it was
    /// written, and not as it was parsed.
    ///
    /// ```
    /// use inferkit_envcfg::Env;
    ///
    /// let (_, report) = Env::from_iter([("APP_LICENCE", "hunter2")]).load(|env| {
    ///     let licence: String = env.var("APP_LICENCE").secret().require();
    ///     env.var("APP_HUB").or(format!("https://hub/{licence}"))
    /// })?;
    /// assert!(report.to_string().ends_with("https://hub/(secret)"));
    /// # Ok::<(), inferkit_envcfg::Error>(())
    /// ```
    ///
    /// # URLs
    ///
    /// In any variable or message, `(secret)` stands for a URL's password, or for a user with no password, which may be
    /// a token. A password may hold `@`, `/` and `#`, so it runs to the URL's last `@`. A user's name holds no `/`, so
    /// `hf://org/model@main` stays.
    ///
    /// # What is not hidden
    ///
    /// - The value that you get back. It is a plain value, so `#[derive(Debug)]` on your own struct would print it.
    /// - A copy that your code has changed, such as by encoding it or changing its letter case, or that was cut
    ///   to under 12 bytes before the report got it.
    /// - Text that is likely to occur by chance: a value or item of under 4 bytes, `true`, `false`, and an option's key
    ///   of under 12 letters. Such text is replaced only where it is a whole word in your own or a parser's message.
    ///   It stays in other variables' values, defaults and descriptions.
    /// - A weak secret that can be guessed from where it was replaced. With the password `postgres`, another variable
    ///   shows as `(secret)://db:5432`.
    /// - In a variable that is not a secret: a password with no `://` before it, or in a URL's query, or that starts as
    ///   a port does, like `8080/x`.
    /// - The names of variables, and anything in the report of another reading.
    /// - The error of [`Options::value`](crate::Options::value), unless you pass it to
    ///   [`reject`](crate::Reader::reject). It names the key that you asked for. It also quotes the value, unless the
    ///   list came from `get`, `or` or `require` on a variable that is secret by then. A list that was read with
    ///   `parse` does not know that it is secret.
    pub fn secret(mut self) -> Self {
        self.0.setting.secret = true;
        self
    }

    /// Shows a variable that its name or [`or_file`](Self::or_file) would make a [`secret`](Self::secret).
    ///
    /// It stays hidden if this read calls `secret()` too, or if another read of it is secret. So does a URL's password.
    ///
    /// ```
    /// use inferkit_envcfg::Env;
    ///
    /// let (_, report) = Env::default().load(|env| env.var("APP_PAD_TOKEN").public().or("<pad>".to_owned()))?;
    /// assert!(report.to_string().ends_with("<pad>"));
    /// # Ok::<(), inferkit_envcfg::Error>(())
    /// ```
    pub fn public(mut self) -> Self {
        self.0.public = true;
        self
    }

    /// Also reads the value from the file that `NAME_FILE` names, as images that use Docker's secrets do.
    ///
    /// The file's text is cleaned as a value is, so its last line break is dropped, and an empty file is an empty
    /// value. It comes before any legacy name, and those get no `_FILE`. A pipe is read until its writer closes it.
    ///
    /// It is an error to set both names, or to name a file that cannot be read or is over 1 MiB.
    ///
    /// The variable and the text are [`secret`](Self::secret), unless it is [`public`](Self::public). So is a path that
    /// cannot be read, since a common mistake is to put the secret itself there.
    ///
    /// ```
    /// use inferkit_envcfg::Env;
    ///
    /// let result = Env::from_iter([("APP_TOKEN_FILE", "/no/such/file")])
    ///     .load(|env| env.var("APP_TOKEN").or_file().get::<String>());
    /// assert!(result.unwrap_err().to_string().contains("names a file that cannot be read"));
    /// ```
    pub fn or_file(mut self) -> Self {
        self.0.setting.file = Some(format!("{}_FILE", self.0.setting.name));
        self
    }

    /// Takes the value exactly as it is: white space and quotes stay, an empty value counts as set, and `#` starts
    /// no comment.
    ///
    /// A list is split at every comma and keeps its brackets, but its items are still trimmed.
    pub fn verbatim(mut self) -> Self {
        self.0.verbatim = true;
        self.0.setting.takes_empty = true;
        self
    }

    /// Treats a value as unset if `test` returns true for it, so that a legacy name or the default applies.
    ///
    /// ```
    /// use inferkit_envcfg::Env;
    ///
    /// let (threads, _) = Env::from_iter([("APP_THREADS", "auto")])
    ///     .load(|env| env.var("APP_THREADS").unset_if(|text| text == "auto").get::<u32>())?;
    /// assert_eq!(threads, None);
    /// # Ok::<(), inferkit_envcfg::Error>(())
    /// ```
    pub fn unset_if(mut self, test: fn(&str) -> bool) -> Self {
        self.0.unset_if = test;
        self
    }

    /// The value, or `None` where it is unset or invalid.
    pub fn get<T: Value>(mut self) -> Option<T> {
        self.0.setting.takes_empty |= T::CAN_BE_EMPTY && self.0.setting.fallback != Fallback::Required;
        self.0.read(|text, context| T::read(text, context).map(|value| (value.show(), value)))
    }

    /// The value, or `default` where it is unset or invalid.
    pub fn or<T: Value>(mut self, mut default: T) -> T {
        self.0.setting.fallback = Fallback::Value(default.show());
        self.0.setting.written.default = default.written();
        default.stand_in_for(&self.0.declare());
        self.get().unwrap_or(default)
    }

    /// The value of the choice that the variable names, in any letter case, or `default` where it is unset or invalid.
    ///
    /// The error and the reference list the choices, unless the variable is a secret. A `default` that is none of their
    /// values is always an error.
    ///
    /// ```
    /// use inferkit_envcfg::Env;
    ///
    /// let (bits, _) = Env::from_iter([("APP_KV_TYPE", "FP8")])
    ///     .load(|env| env.var("APP_KV_TYPE").one_of(16, &[("fp16", 16), ("fp8", 8)]))?;
    /// assert_eq!(bits, 8);
    /// # Ok::<(), inferkit_envcfg::Error>(())
    /// ```
    pub fn one_of<T: Clone + PartialEq>(mut self, default: T, choices: &[(&str, T)]) -> T {
        let words: Vec<_> = choices.iter().map(|&(word, _)| word.to_owned()).collect();
        self.0.setting.choices.clone_from(&words);
        if let Some(&(word, _)) = choices.iter().find(|(_, value)| *value == default) {
            self.0.setting.fallback = Fallback::Value(word.to_owned());
        } else {
            let message = format!("{}'s default is not one of its choices", Name(&self.0.setting.name));
            self.0.ledger.note(Severity::Error, &self.0.setting.name, Content::Fixed(message));
        }
        let chosen = self.0.read(|text, context| {
            let text = context.word(text)?;
            // An exact match comes first, for choices that differ only in letter case, such as `m` and `M`.
            let (exact, lower) = (choices.iter().find(|(word, _)| *word == text), text.to_lowercase());
            let found = exact.or_else(|| choices.iter().find(|(word, _)| word.to_lowercase() == lower));
            found.map(|(word, value)| ((*word).to_owned(), value.clone())).ok_or_else(|| Fault::not_among(&words))
        });
        chosen.unwrap_or(default)
    }

    /// The value. Where it is unset or invalid, the report has an error and this gives `T::default()`.
    pub fn require<T: Value + Default>(self) -> T {
        self.required(Some(T::expected())).get().unwrap_or_default()
    }

    /// The value as `f` reads it, or `None` where it is unset or `f` fails. The report gives `f`'s message.
    ///
    /// ```
    /// use std::net::SocketAddr;
    /// use inferkit_envcfg::Env;
    ///
    /// let (listen, _) = Env::from_iter([("APP_LISTEN", "[::1]:8000")])
    ///     .load(|env| env.var("APP_LISTEN").parse(str::parse::<SocketAddr>))?;
    /// assert_eq!(listen.map(|address| address.port()), Some(8000));
    /// # Ok::<(), inferkit_envcfg::Error>(())
    /// ```
    pub fn parse<T, E: Display>(self, f: impl FnOnce(&str) -> Result<T, E>) -> Option<T> {
        self.0.read(|text, _| {
            let text = unicode(text)?;
            f(text).map(|value| (text.to_owned(), value)).map_err(|error| Fault::from_parser(error.to_string()))
        })
    }

    /// As [`parse`](Self::parse), with a `default` that the report shows.
    pub fn parse_or<T: Display, E: Display>(mut self, default: T, f: impl FnOnce(&str) -> Result<T, E>) -> T {
        self.0.setting.fallback = Fallback::Value(default.to_string());
        self.parse(f).unwrap_or(default)
    }

    /// As [`parse`](Self::parse), with a `default` that is written as a user would write it, and that the report shows.
    /// It is for types with no `Display`, such as `Duration`, or whose `Display` is not what `f` reads.
    ///
    /// A default that `f` refuses is an error even while the variable is set, and `T::default()` stands in for it.
    ///
    /// ```
    /// use std::time::Duration;
    /// use inferkit_envcfg::Env;
    ///
    /// let seconds = |text: &str| text.trim_end_matches('s').parse().map(Duration::from_secs);
    /// let (timeout, report) = Env::default().load(|env| env.var("APP_TIMEOUT").parse_or_text("30s", seconds))?;
    /// assert_eq!(timeout, Duration::from_secs(30));
    /// assert!(report.to_string().ends_with("APP_TIMEOUT  default  30s"));
    /// # Ok::<(), inferkit_envcfg::Error>(())
    /// ```
    pub fn parse_or_text<T: Default, E: Display>(mut self, default: &str, f: impl Fn(&str) -> Result<T, E>) -> T {
        self.0.setting.written.default = default.to_owned();
        let fallback = match f(default) {
            Ok(value) => {
                self.0.setting.fallback = Fallback::Value(default.to_owned());
                value
            }
            Err(error) => {
                let fault = Fault::from_parser(error.to_string());
                self.0.note_faults(Severity::Error, &self.0.setting.name, Place::Default, default, vec![fault]);
                T::default()
            }
        };
        self.parse(f).unwrap_or(fallback)
    }

    /// As [`parse`](Self::parse), but an unset variable is an error in the report too. So this gives `None` only where
    /// [`Env::load`] fails.
    ///
    /// ```
    /// use std::net::SocketAddr;
    /// use inferkit_envcfg::Env;
    ///
    /// let result = Env::default().load(|env| env.var("APP_PEER").parse_required(str::parse::<SocketAddr>));
    /// assert_eq!(result.unwrap_err().to_string(), "APP_PEER is required but is not set");
    /// ```
    pub fn parse_required<T, E: Display>(self, f: impl FnOnce(&str) -> Result<T, E>) -> Option<T> {
        self.required(None).parse(f)
    }

    /// A presence flag: whether the variable is set at all, even to nothing.
    ///
    /// Even `0` or `false` turns it on, with a warning in the report. For a new flag, prefer `or(false)`.
    pub fn is_set(mut self) -> bool {
        self.0.setting.fallback = Fallback::Off;
        let flag = self.verbatim().0.read(|text, context| {
            let word = clean(text.to_str().and_then(before_comment).map_or(text, OsStr::new));
            if word.to_str().and_then(|word| boolean(word.trim_matches(is_padding))) == Some(false) {
                context.warnings.push(Fault::new("is on, as it is with any value; unset it to turn it off"));
            }
            Ok(("on".to_owned(), ()))
        });
        flag.is_some()
    }

    fn required(mut self, expected: Option<String>) -> Self {
        self.0.setting.fallback = Fallback::Required;
        self.0.expected = expected;
        self
    }
}

impl fmt::Debug for Var<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Var").field("name", &self.0.setting.name).finish_non_exhaustive()
    }
}
