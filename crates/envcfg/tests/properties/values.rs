//! What holds for a variable of any type, whatever its bytes are.

use std::ffi::OsString;
use std::fmt::Debug;
use std::path::PathBuf;

use inferkit_envcfg::{Env, Options, Report, Value};

const NAME: &str = "APP_PORT";

pub(crate) fn check(data: &[u8]) {
    #[cfg(unix)]
    let text: OsString = std::os::unix::ffi::OsStringExt::from_vec(data.to_vec());
    #[cfg(not(unix))]
    let text = OsString::from(String::from_utf8_lossy(data).into_owned());
    let env = Env::from_iter([(NAME, &text)]);

    round_trips(&env, bool::to_string);
    round_trips(&env, u8::to_string);
    round_trips(&env, i128::to_string);
    round_trips(&env, f32::to_string);
    round_trips(&env, |list: &Vec<i16>| list.iter().map(|item| format!("{item},")).collect::<String>() + ",");
    read::<Vec<String>>(&env);
    read::<Vec<Options>>(&env);

    if let Some(text) = text.to_str() {
        agrees_with_the_standard_parsers(&env, text);
        assert_eq!(read::<String>(&env).map(PathBuf::from), read(&env));
    }
    assert_eq!(env.read(|env| env.var(NAME).verbatim().require::<PathBuf>()).0.as_os_str(), text);

    // The same bytes as a name, as a parser's message and as the caller's own.
    let mut name = OsString::from("APP_");
    name.push(&text);
    let (_, report) = Env::from_iter([(name, &text), (NAME.into(), &text)]).read(|env| {
        env.warn_unknown("APP_");
        env.var(NAME).parse(|text| Err::<(), _>(text.to_owned()));
        env.var("APP_KEY").secret().or(text.to_string_lossy().into_owned());
        env.warn(NAME, text.display());
    });
    is_printable(&report);
}

/// Reads the variable openly and as a secret, which must agree on all but the words.
fn read<T: Value + PartialEq + Debug>(env: &Env) -> Option<T> {
    let (value, report) = env.read(|env| env.var(NAME).get::<T>());
    let (secret, guarded) = env.read(|env| env.var(NAME).secret().get::<T>());
    assert_eq!(value, secret);
    assert_eq!(report.check().is_ok(), guarded.check().is_ok());
    assert!(value.is_none() || report.check().is_ok());
    // A message shows a value only in quotes.
    assert!(guarded.diagnostics().iter().all(|diagnostic| !diagnostic.to_string().contains('"')));
    is_printable(&report);
    value
}

fn round_trips<T: Value + PartialEq + Debug>(env: &Env, show: fn(&T) -> String) {
    if let Some(value) = read::<T>(env) {
        assert_eq!(read(&Env::from_iter([(NAME, show(&value))])), Some(value));
    }
}

fn agrees_with_the_standard_parsers(env: &Env, text: &str) {
    if let Ok(integer) = text.trim().parse::<i64>() {
        assert_eq!(read(env), Some(integer));
    }
    if let Some(float) = text.trim().parse::<f64>().ok().filter(|float| float.is_finite()) {
        assert_eq!(read(env), Some(float));
        // Rounding the exact integer gives what rounding the text gave.
        assert!(read::<i128>(env).is_none_or(|integer| integer as f64 == float), "{text:?}");
    }
}

/// Each message and each row is one line of bounded length, with nothing in it that a terminal obeys.
fn is_printable(report: &Report) {
    for line in report.to_string().split('\n').skip(1) {
        let line = line.strip_prefix("error: ").or(line.strip_prefix("warning: ")).unwrap_or(line);
        let obeyed = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        assert!(!line.contains(obeyed), "{line:?}");
        assert!(line.trim_start_matches('"').starts_with("APP_") && line.len() < 6000, "{line:?}");
    }
}
