//! A value from the file that `NAME_FILE` names.

use inferkit_envcfg::{Reader, Report};
use tempfile::NamedTempFile;

use crate::common::{env, everything, messages};

/// Reads `pairs`, and an `APP_KEY_FILE` that names a file with `bytes`.
fn read<T>(bytes: impl AsRef<[u8]>, pairs: &[(&str, &str)], f: impl FnOnce(&mut Reader<'_>) -> T) -> (T, Report) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let path = format!("\"{}\"\r", file.path().display());
    env(&[&[("APP_KEY_FILE", &*path)], pairs].concat()).read(f)
}

fn key(env: &mut Reader<'_>) -> Option<String> {
    env.warn_unknown("APP_");
    env.var("APP_KEY").legacy("APP_OLD").or_file().get()
}

#[test]
fn the_text_is_cleaned_as_a_value_is_unless_it_is_verbatim() {
    for (bytes, want) in
        [("\u{feff}'a # b'\r\n", Some("a # b")), ("a # b\n", Some("a # b")), ("a\nb\n", Some("a\nb")), ("\n", None)]
    {
        let (value, report) = read(bytes, &[("APP_KEY", "")], key);
        assert_eq!((value.as_deref(), report.diagnostics()), (want, &[][..]));
        assert_eq!(report.entries().next().unwrap().source(), want.and(Some("APP_KEY_FILE")));
        assert_eq!(read(bytes, &[], |env| env.var("APP_KEY").or_file().verbatim().require::<String>()).0, bytes);
    }
}

#[test]
fn the_variable_serves_where_no_file_is_named() {
    let (value, report) = read("a", &[("APP_KEY", "b"), ("APP_KEY_FILE", "")], key);
    assert_eq!((value.as_deref(), report.diagnostics()), (Some("b"), &[][..]));
    assert!(report.markdown().contains("(secret; or the file that `APP_KEY_FILE` names; formerly `APP_OLD`)"));
}

#[test]
fn a_file_comes_before_a_legacy_name_unless_it_is_empty() {
    let (value, report) = read("a", &[("APP_OLD", "b"), ("APP_OLD_FILE", "c")], key);
    assert_eq!(value.as_deref(), Some("a"));
    assert_eq!(messages(&report)[0], "APP_OLD is an old name for APP_KEY, and is ignored because APP_KEY_FILE is set");
    assert!(messages(&report)[1].starts_with("APP_OLD_FILE is set, but nothing reads it"));
    assert_eq!(read("", &[("APP_OLD", "b")], key).0.as_deref(), Some("b"));
}

#[test]
fn each_fault_is_one_error_that_says_what_it_is() {
    let full = "1".repeat(1 << 20);
    assert_eq!(read(&full, &[], key).0.as_ref(), Some(&full));
    for (bytes, pairs, want) in [
        ("1", &[("APP_KEY", "2")][..], "APP_KEY and APP_KEY_FILE are both set; set only one"),
        ("", &[("APP_KEY", "2")], "APP_KEY and APP_KEY_FILE are both set; set only one"),
        ("1", &[("APP_KEY_FILE", "gone")], r#"APP_KEY_FILE="gone" names a file that cannot be read: "#),
        ("1", &[("APP_KEY_FILE", ".")], r#"APP_KEY_FILE="." names a file that cannot be read: "#),
        ("1", &[("APP_KEY_FILE", "$HOME/key")], "a variable that nothing expanded"),
        ("1", &[("APP_KEY_FILE", "key # old")], "quote the value if the # is meant"),
        (&format!("{full}1"), &[], "names a file that is over the limit of 1 MiB"),
        ("8k\n", &[], r#"APP_KEY_FILE's text "8k" is not a whole number from 0 to 255"#),
        ("\n", &[], "APP_KEY is required but is not set, and APP_KEY_FILE names a file with no value; it takes"),
        ("1", &[("APP_KEY_FILE", "")], "APP_KEY is required but is not set, and APP_KEY_FILE names no file; it takes"),
    ] {
        let (value, report) = read(bytes, pairs, |env| env.var("APP_KEY").or_file().public().require::<u8>());
        assert!(matches!(&messages(&report)[..], [only] if only.contains(want)), "{:?}", messages(&report));
        assert!(value == 0 && report.check().is_err() && report.entries().all(|entry| entry.source().is_none()));
    }
    assert!(messages(&read(b"\xff\xfea\0", &[], key).1)[0].ends_with("is not valid UTF-8"));
}

#[cfg(unix)]
#[test]
fn a_file_with_no_end_is_refused() {
    assert!(messages(&read("", &[("APP_KEY_FILE", "/dev/zero")], key).1)[0].ends_with("over the limit of 1 MiB"));
}

#[test]
fn the_text_is_as_secret_as_the_variable_even_if_it_is_invalid_or_not_used() {
    for pair in [("APP_KEY", ""), ("APP_KEY", "other"), ("APP_KEY_FILE", "pw7391")] {
        let (_, report) = read("pw7391\n", &[pair, ("URL", "x:pw7391@hub")], |env| {
            env.var("URL").get::<String>();
            env.var("APP_KEY").or_file().public().get::<u8>();
            env.var("APP_KEY").secret().get::<String>();
        });
        assert!(report.check().is_err() && !everything(&report).contains("7391"), "{}", everything(&report));
    }
}

#[test]
fn a_misspelling_of_the_files_name_gets_that_name() {
    let (_, report) = env(&[("APP_KEY_FIEL", "key")]).read(key);
    assert_eq!(messages(&report), ["APP_KEY_FIEL is set, but nothing reads it; did you mean APP_KEY_FILE?"]);
}

#[test]
fn a_file_is_secret_under_any_name_unless_it_is_public() {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, "7391\n").unwrap();
    let path = file.path().to_str().unwrap();
    let env = env(&[("DB_FILE", path), ("BESIDE", path)]);
    let (_, report) = env.load(|env| (env.var("DB").or_file().or(0), env.var("BESIDE").get::<String>())).unwrap();
    assert_eq!(Vec::from_iter(report.entries().map(|entry| entry.value())), [None, Some(path)]);
    assert!(env.load(|env| env.var("DB").public().or_file().or(0)).unwrap().1.to_string().ends_with(" 7391"));
}

#[test]
fn a_secret_in_place_of_the_path_is_hidden_everywhere() {
    for (own, path) in [("", "pw7391"), ("other", "'pw7391'\r"), ("", "pw7391 # old")] {
        let (_, report) = env(&[("DB", own), ("DB_FILE", path), ("URL", "hub/pw7391")])
            .read(|env| (env.var("URL").get::<String>(), env.var("DB").or_file().get::<String>()));
        assert!(report.to_string().contains("hub/(secret)") && !everything(&report).contains("7391"), "{report}");
    }
}

#[test]
fn a_later_read_that_finds_the_value_fills_the_row() {
    for (bytes, source, value) in [("7", "APP_KEY_FILE", "7"), ("", "APP_OLD", "8")] {
        let (_, report) = read(bytes, &[("APP_OLD", "8")], |env| {
            env.var("APP_KEY").public().get::<u8>();
            env.var("APP_KEY").public().or_file().legacy("APP_OLD").get::<u8>()
        });
        let rows = Vec::from_iter(report.entries().map(|entry| (entry.source(), entry.value())));
        assert_eq!(rows, [(Some(source), Some(value))]);
        assert!(report.markdown().contains("formerly `APP_OLD`"));
    }
}

#[test]
fn a_list_comes_from_the_file_if_the_variable_is_empty() {
    for (bytes, want) in [("1,2\n", &[1, 2][..]), ("\n", &[])] {
        let (value, report) = read(bytes, &[("APP_KEY", "")], |env| env.var("APP_KEY").or_file().or(vec![0]));
        assert_eq!((&value[..], report.diagnostics()), (want, &[][..]));
    }
}
