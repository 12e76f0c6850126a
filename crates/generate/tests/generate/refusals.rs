//! Requests that are wrong, too large, or only partly honoured.

#[path = "../properties/body.rs"]
mod property;

use fastrand::Rng;
use inferkit_generate::Runtime::{LlamaCpp, Vllm};
use inferkit_generate::{Error, Format, Options, Request, Sampling};
use serde_json::{Value, json};

use crate::common::{encode, model};

fn tools() -> Value {
    json!([{"type": "function", "function": {"name": "f"}}])
}

#[test]
fn an_error_starts_with_the_field_as_the_client_spelt_it() {
    let bad = json!({
        "repeat_penalty": 1e39, "n_predict": -2, "max_length": 1.5, "min_new_tokens": "3", "n_probs": -1, "top_k": -2,
        "stop_strings": [""], "stop": [1], "eos_token_id": 8, "bad_words_ids": [[2, 8]], "begin_suppress_tokens": [8],
        "logit_bias": {"-1": 1}, "bad_words": ["a"], "dry_sequence_breakers": ":", "skip_special_tokens": 0, "mirostat": 2,
        "no_repeat_ngram_size": -1, "dry_allowed_length": 0, "samplers": "k".repeat(33), "thinking_budget_tokens": 9,
        "tools": tools(), "tool_choice": "required", "allowed_token_ids": [8], "repeat_last_n": -2,
    });
    for (name, value) in bad.as_object().unwrap() {
        let error = model(Vllm).chat(&json!({"top_p": 0.5, name: value, "seed": 1}).to_string()).unwrap_err();
        assert!(error.field() == Some(name) && error.to_string().starts_with(name), "{name}: {error:?}");
    }
    let field = |body: &str| model(Vllm).chat(body).unwrap_err().field().map(String::from);
    assert_eq!(field(r#"{"top_p": 1e999}"#).unwrap(), "top_p");
    assert_eq!(
        field(r#"{"allowed_token_ids": [2, 3], "suppress_tokens": [2], "logit_bias": {"3": false}}"#).unwrap(),
        "allowed_token_ids"
    );
    assert_eq!(["", "[]", "{} {}", "\"text\"", "null"].map(field), [const { None }; 5]);
    let typed = model(Vllm).chat_with(Options::default().sampling(Sampling::default().bias(8, 1.0)));
    assert_eq!(typed.unwrap_err().field(), Some("bias"));
}

#[test]
fn a_message_shows_little_of_the_value_and_no_control_character() {
    let error =
        model(Vllm).chat(&format!("{{\"max_tokens\": [\n\"\u{9b}\u{202e}{}\"]}}", "a".repeat(9999))).unwrap_err();
    let found = format!(r#"[ "\u{{9b}}\u{{202e}}{}…"#, "a".repeat(43));
    assert_eq!(
        error.to_string(),
        format!("max_tokens is {found}; it must be a whole number that is not negative, or -1")
    );
}

#[test]
fn a_list_is_taken_up_to_its_limit_and_no_further() {
    let model = model(LlamaCpp).encoder(encode);
    for (name, item, most) in [
        ("stop", json!("a"), 4096),
        ("bad_words", json!("a"), 4096),
        ("dry_sequence_breakers", json!("a"), 4096),
        ("suppress_tokens", json!(2), 1 << 18),
        ("logit_bias", json!([2, 1]), 1 << 18),
    ] {
        let request =
            |count: usize| model.chat(&format!(r#"{{"{name}": [{}]}}"#, vec![item.to_string(); count].join(",")));
        assert!(request(most).is_ok(), "{name}");
        assert_eq!(
            request(most + 1).unwrap_err().to_string(),
            format!("{name} has {} entries; the most is {most}", most + 1)
        );
    }
    assert_eq!(model.chat(&json!({"stop": "a".repeat(256 << 10)}).to_string()).unwrap_err().field(), Some("stop"));
}

#[test]
fn a_prompt_that_leaves_no_room_is_refused() {
    let field =
        |request: Result<Request, Error>| request.unwrap().start(&[2; 4]).unwrap_err().field().unwrap().to_owned();
    let small = model(Vllm).context(4);
    assert_eq!(
        [small.chat("{}"), small.completion("{}"), model(Vllm).chat(r#"{"max_length": 4}"#)].map(field),
        ["messages", "prompt", "max_length"]
    );
}

#[test]
fn defaults_that_would_fail_every_request_are_refused() {
    let server = model(Vllm).defaults(r#"{"allowed_token_ids": [2]}"#).unwrap();
    assert_eq!(server.defaults(r#"{"allowed_token_ids": [3]}"#).unwrap_err().field(), Some("allowed_token_ids"));
}

#[test]
fn what_does_nothing_is_named_unless_it_asks_for_nothing() {
    let model = model(Vllm).calls(Format::Hermes);
    let on = json!({"tools": tools(), "tool_choice": "required", "parallel_tool_calls": false, "json_schema": {"type": "object"}, "samplers": "ke"});
    assert_eq!(
        model.chat(&on.to_string()).unwrap().ignored(),
        ["json_schema", "parallel_tool_calls", "samplers", "tool_choice"]
    );
    assert_eq!(model.completion(&json!({"tools": tools()}).to_string()).unwrap().ignored(), ["tools"]);
    let off = json!({"grammar": "", "adaptive_target": -0.01, "response_format": {"type": "text"}, "tool_choice": "auto", "bad_words": [], "n": 2});
    assert!(model.chat(&format!("\u{feff}{off}")).unwrap().ignored().is_empty());
}

#[test]
fn any_body_is_refused_by_one_of_its_fields_or_runs_to_a_finish() {
    let mut rng = Rng::with_seed(1);
    (0..3000).for_each(|_| property::check(&(0..rng.usize(..40)).map(|_| rng.u8(..)).collect::<Vec<_>>()));
}
