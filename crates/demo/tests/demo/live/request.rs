//! `INFERKIT_SAMPLING`, `INFERKIT_ORDER` and `generation_config.json`, on a model whose logits are known.
//!
//! After each token, the next one in the vocabulary has a logit of 4 and the others have 0. The end token is 6.

use serde_json::{Value, json};

use super::folder::Folder;
use super::tiny::{TEXT, Tiny};
use crate::run::{Printed, fails, succeeds};

/// Runs with only these three sources of settings.
#[track_caller]
fn run(prompt: &str, variables: &[(&str, &str)], request: Value, mut model: Value) -> Printed {
    let folder = Folder::new(&Tiny::byte_level());
    model["eos_token_id"] = json!(6);
    folder.write("generation_config.json", model.to_string());
    let request = request.to_string();
    succeeds(&mut folder.demo(prompt, &[&[("TEMPERATURE", ""), ("SAMPLING", &request)], variables].concat()))
}

#[track_caller]
fn greedy(prompt: &str, request: Value) -> Printed {
    run(prompt, &[], request, json!({"do_sample": false, "max_new_tokens": 12}))
}

/// With a fixed seed and no end token, a text tells one distribution from another.
#[track_caller]
fn sampled(variables: &[(&str, &str)], mut request: Value, mut model: Value) -> String {
    request["ignore_eos"] = json!(true);
    model["max_new_tokens"] = json!(128);
    run("a", &[&[("SEED", "1")], variables].concat(), request, model).out
}

#[test]
fn a_variable_wins_over_the_request_and_that_over_the_model() {
    let at = |temperature: &str| sampled(&[("TEMPERATURE", temperature)], json!({}), json!({}));
    let [greedy, one, three] = ["0", "1", "3"].map(at);
    assert!(greedy != one && one != three && three != greedy);

    let (hot, hotter, off) = (json!({"temperature": 3}), json!({"temperature": 9}), json!({"do_sample": false}));
    assert_eq!(sampled(&[], json!({}), hot.clone()), greedy);
    let hot = json!({"temperature": 3, "do_sample": true});
    assert_eq!(sampled(&[], json!({}), hot.clone()), three);
    assert_eq!(sampled(&[], json!({"temperature": null}), off.clone()), greedy);
    assert_eq!(sampled(&[], json!({"temperature": 1}), hot.clone()), one);
    assert_eq!(sampled(&[], hot.clone(), off.clone()), three);
    assert_eq!(sampled(&[], json!({"do_sample": true}), json!({"do_sample": false, "temperature": 3})), three);
    assert_eq!(sampled(&[("TEMPERATURE", "1")], hot.clone(), hotter), one);
    assert_eq!(sampled(&[("TEMPERATURE", "3")], off, json!({})), three);

    for (variable, field) in [(("TOP_K", "0"), json!({"top_k": 1})), (("TOP_P", "1"), json!({"top_p": 0.1}))] {
        assert_eq!(sampled(&[], field.clone(), hot.clone()), greedy);
        assert_eq!(sampled(&[variable], field, hot.clone()), three);
    }
}

#[test]
fn token_limits_and_stops_have_the_same_precedence() {
    let model = json!({"do_sample": false, "max_new_tokens": 1});
    run("a", &[], json!({}), model.clone()).reports("after 1 token,");
    run("a", &[], json!({"max_tokens": 2.0}), model.clone()).reports("after 2 tokens");
    run("a", &[("MAX_TOKENS", "3")], json!({"max_tokens": 2}), model).reports("after 3 tokens");
    run("a", &[], json!({"ignore_eos": true}), json!({})).reports("after 20 tokens");

    let model = json!({"do_sample": false, "stop_strings": "b"});
    assert_eq!(run("a", &[], json!({}), model.clone()).out, " ");
    assert_eq!(run("a", &[], json!({"stop": ["🌙"]}), model.clone()).out, " b ");
    assert_eq!(run("a", &[("STOP", r"\n")], json!({"stop": "🌙"}), model).out, " b 🌙");
}

#[test]
fn a_seed_may_come_from_the_request() {
    let request = |seed: u64| json!({"seed": seed, "temperature": 9, "ignore_eos": true});
    let first = run("a", &[], request(1), json!({}));
    first.reports("INFERKIT_SEED=1.");
    assert_ne!(run("a", &[], request(2), json!({})).out, first.out);
    assert_eq!(run("a", &[("SEED", "1")], request(2), json!({})).reports("INFERKIT_SEED=1.").out, first.out);
}

#[test]
fn the_order_says_whether_temperature_comes_before_the_filters() {
    // After the end token all the logits tie, so the text stops there.
    let request = json!({"temperature": 50, "top_p": 0.5, "max_tokens": 6});
    let text = |order: &str| sampled(&[("ORDER", order)], request.clone(), json!({}));
    for order in ["llama.cpp", "LlamaCpp", "llama_cpp"] {
        assert_eq!(text(order), TEXT);
    }
    assert_ne!(text("vLLM"), TEXT);
    assert_ne!(text(""), TEXT);
    assert_eq!(text("transformers"), text(""));
}

#[test]
fn the_prompt_counts_for_bans() {
    // With the best token forbidden, the others tie and the first that is allowed wins.
    assert_eq!(greedy("aa", json!({"bad_words_ids": [[0, 1]], "max_tokens": 2})).out, "aa");
    assert_eq!(
        greedy("aa", json!({"no_repeat_ngram_size": 2, "suppress_tokens": [1], "max_tokens": 1})).out,
        " \u{fffd}"
    );
}

#[test]
fn a_bad_word_that_is_just_an_end_token_is_ignored_as_in_transformers() {
    assert_eq!(greedy("a", json!({"bad_words_ids": [[6]]})).reports("end-of-text token").out, TEXT);
    for request in [json!({"bad_words_ids": [[5, 6]]}), json!({"suppress_tokens": [6]})] {
        assert_eq!(greedy("a", request).out, format!("{TEXT}a{TEXT}a"));
    }
}

#[test]
fn min_tokens_holds_back_the_end_token_and_the_stops() {
    assert_eq!(greedy("a", json!({"min_new_tokens": 5})).out, TEXT);
    assert_eq!(greedy("a", json!({"min_new_tokens": 6})).out, format!("{TEXT}a{TEXT}"));
    assert_eq!(greedy("a", json!({"min_tokens": 6, "stop": "b"})).out, format!("{TEXT}a "));
}

#[test]
fn a_special_token_is_not_printed_but_can_be_a_stop() {
    assert_eq!(greedy("a", json!({"ignore_eos": true, "max_tokens": 7})).out, format!("{TEXT}a"));
    assert_eq!(greedy("a", json!({"ignore_eos": true, "stop": "</s>"})).reports(r#"at the stop "</s>""#).out, TEXT);
}

#[test]
fn log_probabilities_in_the_request_show_the_alternatives() {
    // e^4 / (e^4 + 6) and 1 / (e^4 + 6), whatever the temperature.
    greedy("a", json!({"logprobs": true, "top_logprobs": 2})).reports("\" b\" 90.1%  \"a\" 1.7%\n");
    greedy("a", json!({"logprobs": true})).reports("\" b\" 90.1%\n");
    run("a", &[("ALTERNATIVES", "0")], json!({"logprobs": 2}), json!({})).omits("likeliest");
}

#[test]
fn a_bad_request_is_refused_with_the_cause() {
    let folder = Folder::new(&Tiny::byte_level());
    for (request, cause) in [
        (r#"{"bad_words_ids": [[1, 77]]}"#, "bad_words_ids names token 77"),
        (r#"{"top_p": 2}"#, "top_p is 2"),
        (r#"{"max_tokens": 1.5}"#, "max_tokens is 1.5"),
        (r#"{"logprobs": 101}"#, "the most log-probabilities are 100"),
    ] {
        fails(&mut folder.demo("a", &[("SAMPLING", request)])).reports(&format!("INFERKIT_SAMPLING: {cause}"));
    }
}

#[test]
fn a_setting_that_the_demo_cannot_follow_is_named() {
    run("a", &[], json!({}), json!({"num_beams": 4})).reports("the demo ignores num_beams");
    let folder = Folder::new(&Tiny::byte_level());
    folder.write("generation_config.json", r#"{"top_p": 7}"#);
    fails(&mut folder.demo("a", &[])).reports("generation_config.json").reports("top_p is 7");
}
