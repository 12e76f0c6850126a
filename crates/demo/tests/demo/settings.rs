//! Variables, arguments and `--help`.

use crate::run::{demo, fails, greedy, succeeds};

const BAD: [(&str, &str); 10] = [
    ("TEMPERATURE", "-1"),
    ("TOP_K", "many"),
    ("TOP_P", "1.5"),
    ("MIN_P", "2"),
    ("SEED", "-3"),
    ("MAX_TOKENS", "0"),
    ("STOP", ","),
    ("ALTERNATIVES", "101"),
    ("PROFILE", "8-3"),
    ("PERF", "ctl"),
];

#[test]
fn help_lists_every_setting_even_when_they_are_bad() {
    for flag in ["--help", "-h"] {
        let printed = succeeds(demo(&BAD).arg(flag));
        assert_eq!(printed.err, "");
        for name in BAD.map(|(name, _)| name).into_iter().chain(["MODEL", "TRACE", "SAMPLING", "ORDER"]) {
            assert!(printed.out.contains(&format!("| `INFERKIT_{name}`")), "{name}");
        }
        assert!(printed.out.contains("`HuggingFaceTB/SmolLM2-135M-Instruct`"));
    }
}

#[test]
fn every_bad_value_is_listed_at_once() {
    for prompt in [None, Some("Hello")] {
        let printed = fails(demo(&BAD).args(prompt));
        printed.reports("error: the settings have 10 problems");
        for (name, _) in BAD {
            printed.reports(&format!("\n  INFERKIT_{name}"));
        }
    }
}

#[test]
fn a_bad_request_is_refused_with_the_cause() {
    for request in ["{top_k: 3}", "[1]"] {
        fails(&mut demo(&[("SAMPLING", request)])).reports("must be a JSON object, in single quotes");
    }
    fails(&mut demo(&[("ORDER", "ollama")])).reports("INFERKIT_ORDER").reports("transformers, vllm or llama.cpp");
}

#[test]
fn fields_that_the_demo_ignores_are_named() {
    let request = r#"{"n": 4, "no_repeat_ngram": 3, "top_k": 5, "stop": "x", "top_logprobs": 1, "user": null}"#;
    let printed = succeeds(&mut demo(&[("SAMPLING", request)]));
    printed.reports("INFERKIT_SAMPLING: the demo ignores \"n\", \"no_repeat_ngram\"\n");
}

#[test]
fn an_unknown_escape_in_a_stop_is_refused() {
    for stop in [r"\x", r"end\"] {
        fails(&mut demo(&[("STOP", stop)])).reports("INFERKIT_STOP").reports("a backslash must come before");
    }
}

#[test]
fn a_misspelt_name_is_a_warning_with_the_right_one() {
    let printed = succeeds(&mut demo(&[("MAX_TOKNES", "3")]));
    printed.reports("warning: INFERKIT_MAX_TOKNES").reports("did you mean INFERKIT_MAX_TOKENS?");
    assert_eq!(printed.out, greedy()[0].1);
}

#[test]
fn arguments_that_are_not_one_prompt_are_refused() {
    fails(demo(&[]).arg("--top-k=5")).reports(r#""--top-k=5" is not an option"#);
    fails(demo(&[]).arg("-\x1b[2J")).omits("\x1b");
    fails(demo(&[]).args(["Once", "upon", "a", "time"])).reports("put the whole prompt in quotes");
    fails(demo(&[]).arg("")).reports("the prompt is empty");
}

#[test]
#[cfg(unix)]
fn a_prompt_that_is_not_unicode_is_refused() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    fails(demo(&[]).arg(OsStr::from_bytes(b"caf\xe9"))).reports("is not UTF-8");
}
