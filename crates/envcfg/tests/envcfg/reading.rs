//! Defaults, required variables, legacy names, flags and the caller's own checks.

use std::net::Ipv4Addr;

use inferkit_envcfg::{Diagnostic, Env, Report};

use crate::common::{env, messages};

#[test]
fn one_reading_finds_every_problem_and_keeps_the_defaults() {
    let (values, report) = env(&[("A", "x"), ("C", "\"\""), ("D", "host"), ("E", "-1")]).read(|env| {
        let required = ["B", "C", "E"].map(|name| env.var(name).require::<u8>());
        (required, env.var("A").or(5_u8), env.var("D").parse_or(Ipv4Addr::LOCALHOST, str::parse))
    });
    assert_eq!(values, ([0; 3], 5, Ipv4Addr::LOCALHOST));
    assert_eq!(
        report.check().unwrap_err().to_string(),
        r#"the settings have 5 problems:
  B is required but is not set; it takes a whole number from 0 to 255
  C is required but has no value; it takes a whole number from 0 to 255
  E="-1" is not a whole number from 0 to 255
  A="x" is not a whole number from 0 to 255
  D="host" is not valid: invalid IPv4 address syntax"#
    );
}

#[test]
fn loading_fails_for_an_error_and_not_for_a_warning() {
    let load = |text: &str| env(&[("OLD", text)]).load(|env| env.var("NEW").legacy("OLD").or(5_u8));
    assert_eq!(load("8k").unwrap_err().to_string(), r#"OLD="8k" is not a whole number from 0 to 255"#);
    let (value, report) = load("8").unwrap();
    assert_eq!((value, report.diagnostics().len()), (8, 1));
}

#[test]
fn a_parser_sees_cleaned_text_and_only_where_there_is_some() {
    let read = |text: &str| env(&[("X", text)]).read(|env| env.var("X").parse(|text| Ok::<_, u8>(text.to_owned()))).0;
    assert_eq!((read(" '5s'\r"), read("''")), (Some("5s".to_owned()), None));
}

fn with_legacy(pairs: &[(&str, &str)]) -> (u8, Report) {
    env(pairs).read(|env| env.var("NEW").legacy("OLD").legacy("OLDER").legacy("NEW").or(0))
}

#[test]
fn a_legacy_name_is_read_only_where_the_new_one_is_unset() {
    let used = "OLD is an old name for NEW; use the new one";
    for (pairs, value, want) in [
        (vec![("NEW", "1"), ("OLD", "")], 1, vec![]),
        (vec![("OLD", "2")], 2, vec![used]),
        (vec![("NEW", " "), ("OLD", "2")], 2, vec![used]),
        (vec![("NEW", "1"), ("OLD", "x")], 1, vec!["OLD is an old name for NEW, and is ignored because NEW is set"]),
        (
            vec![("OLDER", "3"), ("OLD", "2")],
            2,
            vec![used, "OLDER is an old name for NEW, and is ignored because OLD is set"],
        ),
    ] {
        let (got, report) = with_legacy(&pairs);
        assert_eq!((got, report.check()), (value, Ok(())), "{pairs:?}");
        assert_eq!(messages(&report), want);
    }
}

#[test]
fn an_invalid_value_is_blamed_on_the_name_that_held_it() {
    for (pairs, blamed) in [(vec![("NEW", "x"), ("OLD", "2")], "NEW="), (vec![("OLD", "x")], "OLD=")] {
        let (value, report) = with_legacy(&pairs);
        assert_eq!(value, 0);
        assert!(report.check().unwrap_err().to_string().starts_with(blamed));
    }
}

#[test]
fn a_legacy_name_meets_a_requirement() {
    let (value, report) = env(&[("OLD", "2")]).read(|env| env.var("NEW").legacy("OLD").require::<u8>());
    assert_eq!((value, report.check()), (2, Ok(())));
}

#[test]
fn unset_if_passes_over_a_value() {
    let env = env(&[("NEW", "'none'"), ("OLD", "2")]);
    assert_eq!(env.read(|env| env.var("NEW").unset_if(|text| text == "none").legacy("OLD").or(0)).0, 2);
    let (_, report) = env.read(|env| env.var("NEW").unset_if(|text| text == "none").require::<String>());
    assert_eq!(messages(&report), ["NEW is required but has no value; it takes text"]);
}

#[test]
fn a_presence_flag_is_on_with_any_value_and_warns_of_a_word_for_off() {
    for (text, warnings) in
        [("1", 0), ("", 0), ("anything", 0), ("0", 1), ("OFF", 1), ("0 # off", 1), ("\" false \"\r", 1)]
    {
        let (on, report) = env(&[("X", text)]).read(|env| env.var("X").is_set());
        assert_eq!((on, report.diagnostics().len(), report.check()), (true, warnings, Ok(())), "{text:?}");
    }
    assert!(!Env::default().read(|env| env.var("X").is_set()).0);
    assert!(env(&[("OLD", "")]).read(|env| env.var("X").legacy("OLD").is_set()).0);
}

#[test]
fn the_callers_checks_join_the_report_in_order() {
    let (_, report) = env(&[("B", "x")]).read(|env| {
        env.warn("A", "is \"slow\" here");
        env.var("B").get::<u8>();
        env.reject("C", 7);
    });
    assert_eq!(messages(&report), ["A: is \"slow\" here", "B=\"x\" is not a whole number from 0 to 255", "C: 7"]);
    assert_eq!(report.diagnostics().iter().map(Diagnostic::is_error).collect::<Vec<_>>(), [false, true, true]);
}

#[test]
fn a_variable_that_two_libraries_read_is_reported_once() {
    let (_, report) = env(&[("X", "x")]).read(|env| (env.var("X").or(1_u8), env.var("X").doc("Late").or(1_u8)));
    assert_eq!((report.diagnostics().len(), report.entries().len()), (1, 1));
    assert!(report.markdown().ends_with("| `X`  | `1`     | Late |\n"), "{}", report.markdown());
}

#[test]
fn letter_case_matters_except_on_windows() {
    assert_eq!(env(&[("x", "1")]).read(|env| env.var("X").is_set()).0, cfg!(windows));
}

#[test]
fn the_process_is_read_like_any_pairs() {
    // Cargo sets this for a test as well as for the compiler.
    let (name, _) = Env::process().read(|env| env.var("CARGO_PKG_NAME").get::<String>());
    assert_eq!(name, std::env::var("CARGO_PKG_NAME").ok());
    assert_eq!(inferkit_envcfg::get("CARGO_PKG_NAME"), Ok(name));
    assert!(inferkit_envcfg::get::<u8>("PATH").unwrap_err().to_string().starts_with("PATH=\""));
    for name in ["INFERKIT_NEVER_SET", "", "A=B", "A\0B"] {
        assert_eq!(inferkit_envcfg::get::<u8>(name), Ok(None), "{name:?}");
    }
}

#[test]
fn any_type_can_be_required() {
    let (hosts, report) = env(&[("OLD", "10.0.0.7"), ("B", " "), ("C", "host")]).read(|env| {
        let first = env.var("NEW").legacy("OLD").parse_required(str::parse::<Ipv4Addr>);
        (first, ["A", "B", "C"].map(|name| env.var(name).parse_required(str::parse::<Ipv4Addr>)))
    });
    assert_eq!(hosts, (Some(Ipv4Addr::new(10, 0, 0, 7)), [None; 3]));
    assert_eq!(
        report.check().unwrap_err().to_string(),
        r#"the settings have 3 problems:
  A is required but is not set
  B is required but has no value
  C="host" is not valid: invalid IPv4 address syntax"#
    );
    assert_eq!(report.markdown().matches("| required |").count(), 4);
}

#[test]
fn a_diagnostic_names_the_variable_that_its_message_starts_with() {
    let (_, report) = env(&[("OLD", "x"), ("APP_STESP", "1")]).read(|env| {
        env.warn_unknown("APP_");
        env.var("NEW").legacy("OLD").get::<u8>();
        env.var("APP_STEPS").secret().require::<u8>();
        env.warn("a\nb", "is odd");
    });
    let names: Vec<_> = report.diagnostics().iter().map(Diagnostic::name).collect();
    assert_eq!(names, ["OLD", "OLD", "APP_STEPS", "a\nb", "APP_STESP"]);
}
