//! Reading settings from JSON.

#[path = "../properties/request.rs"]
mod property;

use fastrand::Rng;
use inferkit_argmax::{LogprobMode, Order, SamplerStep, Sampling};
use serde::Deserialize;
use serde::de::value::{Error, MapDeserializer};
use serde_json::{Value, json};

#[derive(Debug, Deserialize)]
struct Request {
    max_tokens: Option<u32>,
    #[serde(flatten)]
    sampling: Sampling,
}

fn off() -> Sampling {
    Sampling::default()
}

/// Reads `body` from text, from a `Value` and under `flatten`, which must all agree.
#[track_caller]
fn read(body: &str) -> Result<Sampling, String> {
    let value: Value = serde_json::from_str(body).unwrap();
    let ways = [
        serde_json::from_str(body),
        Sampling::deserialize(&value),
        serde_json::from_str(body).map(|request: Request| request.sampling),
        serde_json::from_value(value).map(|request: Request| request.sampling),
    ];
    let ways = ways.map(|way| way.map_err(|error| error.to_string().split(" at line ").next().unwrap().to_owned()));
    assert!(ways.iter().all(|way| *way == ways[0]), "{ways:?}");
    ways[0].clone()
}

#[track_caller]
pub(crate) fn json(body: &str) -> Sampling {
    read(body).unwrap()
}

/// Each field, a value for it, and the setting that this makes.
pub(crate) fn fields() -> [(&'static str, &'static str, Sampling); 43] {
    [
        ("temperature", "0.7", off().temperature(0.7)),
        ("do_sample", "false", off().temperature(0.0)),
        ("top_k", "40", off().top_k(40)),
        ("top_p", "0.95", off().top_p(0.95)),
        ("min_p", "5e-2", off().min_p(0.05)),
        ("top_n_sigma", "2", off().top_n_sigma(2.0)),
        ("typical_p", "0.9", off().typical_p(0.9)),
        ("xtc_probability", "0.5", off().xtc_probability(0.5)),
        ("xtc_threshold", "0.2", off().xtc_threshold(0.2)),
        ("repetition_penalty", "1.1", off().repetition_penalty(1.1)),
        ("repeat_penalty", "1.2", off().repetition_penalty(1.2)),
        ("frequency_penalty", "-0.5", off().frequency_penalty(-0.5)),
        ("presence_penalty", "-2", off().presence_penalty(-2.0)),
        ("repeat_last_n", "64", off().penalty_window(64)),
        ("dry_multiplier", "0.8", off().dry_multiplier(0.8)),
        ("dry_base", "2", off().dry_base(2.0)),
        ("dry_allowed_length", "3.0", off().dry_allowed_length(3)),
        ("dry_penalty_last_n", "0", off().dry_window(0)),
        ("no_repeat_ngram_size", "3", off().no_repeat_ngram(3)),
        ("min_tokens", "1e2", off().min_tokens(100)),
        ("min_new_tokens", "5", off().min_tokens(5)),
        ("logit_bias", r#"{"10": -100, "9": 0.5}"#, off().bias(9, 0.5).bias(10, -100.0)),
        ("bad_words_ids", "[[1, 2], [3]]", off().ban(&[1, 2]).ban(&[3])),
        ("suppress_tokens", "[1, 2]", off().ban(&[1]).ban(&[2])),
        ("eos_token_id", "2", off().end_tokens(&[2])),
        ("stop_token_ids", "[7, 8.0]", off().end_tokens(&[7, 8])),
        ("ignore_eos", "true", off()),
        ("ignored_eos_token_ids", "[2]", off()),
        ("seed", "42", off().seed(42)),
        ("logprobs", "5", off().logprobs(5)),
        ("top_logprobs", "5", off().logprobs(5)),
        ("n_probs", "5", off().logprobs(5)),
        ("min_length", "56", off().min_length(56)),
        ("begin_suppress_tokens", "[4, 3]", off().ban_first(&[3, 4])),
        ("allowed_token_ids", "[4, 3]", off().allow_only(&[3, 4])),
        ("filter_order", r#""llama.cpp""#, off().order(Order::LlamaCpp)),
        ("logprob_mode", r#""tempered""#, off().logprob_mode(LogprobMode::Tempered)),
        ("ngram_window", "9", off().ngram_window(9)),
        ("dry_breaker_ids", "[6]", off().dry_breakers(&[6])),
        ("mirostat", "0", off()),
        ("dynatemp_range", "0.0", off()),
        ("epsilon_cutoff", "0.0", off()),
        ("eta_cutoff", "0", off()),
    ]
}

#[test]
fn each_field_makes_its_setting() {
    for (name, value, sampling) in fields() {
        assert_eq!(json(&format!(r#"{{"{name}": {value}}}"#)), sampling, "{name}");
    }
}

#[test]
fn null_leaves_a_field_to_the_defaults() {
    for (name, _, defaults) in fields() {
        assert_eq!(json(&format!(r#"{{"{name}": null}}"#)).or(&defaults), defaults, "{name}");
    }
    assert_eq!(json(r#"{"logit_bias": {"1": null}}"#).or(&off().bias(1, 2.0)), off().bias(1, 2.0));
}

#[test]
fn a_wrong_type_or_a_negative_names_its_field() {
    for (name, ..) in fields() {
        let may_be_negative = ["frequency_penalty", "presence_penalty", "seed"].contains(&name);
        for value in [r#""1""#, "[[[]]]", r#"{"a": 1}"#].into_iter().chain((!may_be_negative).then_some("-2")) {
            let checked = |sampling: Sampling| sampling.validate(10).map_err(|error| error.to_string());
            let message = read(&format!(r#"{{"{name}": {value}}}"#)).and_then(checked).unwrap_err();
            assert!(message.starts_with(name) && message.contains("must be"), "{message}");
        }
    }
}

#[test]
fn an_error_says_where_the_value_is_and_what_is_valid() {
    const TOKEN: &str = "must be a token id, which is a whole number from 0 to 4294967295";
    for (body, message) in [
        (r#"{"temperature": "hot"}"#, r#"temperature is "hot"; it must be a number"#),
        (r#"{"top_k": 1.5}"#, "top_k is 1.5; it must be a whole number"),
        (r#"{"min_tokens": -1}"#, "min_tokens is -1; it must be a whole number that is not negative"),
        (r#"{"repeat_penalty": 0}"#, "repeat_penalty is 0; it must be a number above 0"),
        (r#"{"seed": 1e20}"#, "seed is 1e20; it must be a whole number that fits in 64 bits"),
        (r#"{"do_sample": 0}"#, "do_sample is 0; it must be true or false"),
        (r#"{"filter_order": "vLLM"}"#, r#"filter_order is "vLLM"; it must be "transformers", "vllm" or "llama.cpp""#),
        (
            r#"{"logit_bias": [[5, 1, 2]]}"#,
            "logit_bias[0] is a list of length 3; it must be a pair of a token id and a bias",
        ),
        (r#"{"mirostat": 2}"#, "mirostat is 2; it must be 0, as this setting is not supported"),
        (r#"{"eta_cutoff": 3e-4}"#, "eta_cutoff is 0.0003; it must be 0, as this setting is not supported"),
        (r#"{"stop_token_ids": [1, 4294967296]}"#, &format!("stop_token_ids[1] is 4294967296; it {TOKEN}")),
        (r#"{"bad_words_ids": [[1], [2, null]]}"#, &format!("bad_words_ids[1][1] is null; it {TOKEN}")),
        (r#"{"bad_words_ids": [1, 2]}"#, "bad_words_ids[0] is 1; it must be a list of token ids"),
        (
            r#"{"bad_words_ids": [[]]}"#,
            "bad_words_ids[0] is a list of length 0; it must be a list of 1 or more token ids",
        ),
        (r#"{"logit_bias": {"cat": 1}}"#, &format!(r#"logit_bias has the key "cat"; a key {TOKEN}"#)),
        // To llama-server this is the text "5", which only a tokenizer could turn into tokens.
        (r#"{"logit_bias": [["5", 1]]}"#, &format!(r#"logit_bias[0][0] is "5"; it {TOKEN}"#)),
        (r#"{"logit_bias": [[5]]}"#, "logit_bias[0] is a list of length 1; it must be a pair of a token id and a bias"),
        (
            r#"{"logit_bias": {"5": true}}"#,
            r#"logit_bias["5"] is true; it must be a number up to 3.4e38, or false to forbid the token"#,
        ),
    ] {
        assert_eq!(read(body).unwrap_err(), message);
    }
    let error = json(r#"{"top_p": 95}"#).validate(10).unwrap_err();
    assert_eq!(error.to_string(), "top_p is 95.0; it must be from 0 to 1");
}

#[test]
fn a_clients_text_is_escaped_and_cut_short() {
    let text = format!("\u{1b}[2J\n\u{202e}{}", "é".repeat(10_000));
    for body in [json!({"top_p": text}), json!({"logit_bias": {&text: 1}}), json!({"eos_token_id": [text]})] {
        let message = read(&body.to_string()).unwrap_err();
        assert!(message.contains(r#""\u{1b}[2J\n\u{202e}éé"#) && message.contains("é…\""), "{message}");
        assert!(message.len() < 300, "{message}");
    }
}

#[test]
fn a_body_must_be_an_object() {
    for body in ["null", "[]", "1", "0.5", &json!("x".repeat(10_000)).to_string()] {
        let message = serde_json::from_str::<Sampling>(body).unwrap_err().to_string();
        assert!(message.contains("expected an object of sampling settings") && message.len() < 120, "{message}");
    }
}

#[test]
fn minus_one_overrides_a_default_except_for_the_seed() {
    let body = r#"{"top_k": -1, "top_n_sigma": -1.0, "repeat_last_n": -1, "dry_penalty_last_n": -1.0, "seed": -1}"#;
    let defaults = off().top_k(20).top_n_sigma(1.0).penalty_window(64).dry_window(64).seed(3);
    assert_eq!(json(body).or(&defaults), off().seed(3));
}

#[test]
fn large_numbers_keep_their_meaning() {
    assert_eq!(json(r#"{"seed": 18446744073709551615}"#), off().seed(u64::MAX));
    assert_eq!(json(r#"{"seed": 9007199254740993}"#), off().seed((1 << 53) + 1));
    assert_eq!(json(r#"{"seed": -9223372036854775808}"#), off().seed(1 << 63));
    assert_eq!(json(r#"{"top_k": 1e300, "repeat_last_n": 18446744073709551615}"#), off().top_k(usize::MAX));
    assert_eq!(json(r#"{"logit_bias": {"4294967295": -1e300}}"#), off().bias(u32::MAX, f32::NEG_INFINITY));
    assert!(read(r#"{"logit_bias": {"1": 1e300}}"#).is_err());
}

#[test]
fn fields_that_overlap_give_one_result_in_either_order() {
    for (first, second, sampling) in [
        (r#""repetition_penalty": 1"#, r#""repeat_penalty": 1.3"#, off()),
        (r#""repetition_penalty": null"#, r#""repeat_penalty": 1.3"#, off().repetition_penalty(1.3)),
        (r#""min_tokens": 2"#, r#""min_new_tokens": 9"#, off().min_tokens(2)),
        (r#""do_sample": false"#, r#""temperature": 0.7"#, off().temperature(0.0)),
        (r#""do_sample": true"#, r#""temperature": 0.7"#, off().temperature(0.7)),
        (r#""logprobs": true"#, r#""top_logprobs": 3"#, off().logprobs(3)),
        (r#""logprobs": true"#, r#""top_logprobs": null"#, off().logprobs(0)),
        (r#""logprobs": false"#, r#""top_logprobs": 3"#, off()),
        (r#""logprobs": null"#, r#""top_logprobs": 0"#, off()),
        (r#""logprobs": false"#, r#""n_probs": 8"#, off().logprobs(8)),
        (r#""logprobs": 2"#, r#""n_probs": 0"#, off().logprobs(2)),
        (r#""top_logprobs": 2"#, r#""n_probs": 8"#, off().logprobs(8)),
        (r#""logprobs": 0"#, r#""top_logprobs": 3"#, off().logprobs(0)),
        (r#""eos_token_id": [1, 2]"#, r#""stop_token_ids": [2, 3]"#, off().end_tokens(&[1, 2, 3])),
        (r#""bad_words_ids": [[1, 2]]"#, r#""suppress_tokens": [3]"#, off().ban(&[1, 2]).ban(&[3])),
    ] {
        assert_eq!(json(&format!("{{{first}, {second}}}")), sampling);
        assert_eq!(json(&format!("{{{second}, {first}}}")), sampling);
    }
}

#[test]
fn the_last_of_a_repeated_key_counts_but_pairs_of_biases_add_up() {
    assert_eq!(json(r#"{"top_k": 1, "top_k": 2, "logit_bias": {"5": 1, "5": 3}}"#), off().top_k(2).bias(5, 3.0));
    assert_eq!(json(r#"{"logit_bias": [[5, 1], [6, false], [5, 3]]}"#), off().bias(5, 4.0).bias(6, f32::NEG_INFINITY));
}

#[test]
fn a_request_can_turn_off_the_defaults_end_tokens_and_logprobs() {
    let (server, model) = (off().logprobs(2), off().end_tokens(&[2]));
    let request = json(r#"{"ignore_eos": true, "stop_token_ids": [9], "logprobs": false}"#);
    assert_eq!(request.or(&server).or(&model), off().end_tokens(&[9]));
    assert_eq!(json(r#"{"ignore_eos": false}"#).or(&server).or(&model), off().logprobs(2).end_tokens(&[2]));
}

#[test]
fn an_empty_list_of_allowed_tokens_is_not_set_and_a_min_length_of_minus_one_is_off() {
    let defaults = off().allow_only(&[1]).min_length(56);
    assert_eq!(json(r#"{"allowed_token_ids": [], "min_length": -1}"#).or(&defaults), off().allow_only(&[1]));
}

#[test]
fn the_nearest_do_sample_or_temperature_decides_whether_to_sample() {
    for (request, model, temperature) in [
        ("{}", "{}", 0.0),
        (r#"{"do_sample": true}"#, "{}", 1.0),
        ("{}", r#"{"do_sample": true}"#, 1.0),
        ("{}", r#"{"temperature": 0.9}"#, 0.9),
        ("{}", r#"{"do_sample": false, "temperature": 0.9}"#, 0.0),
        (r#"{"do_sample": true}"#, r#"{"do_sample": false, "temperature": 0.9}"#, 0.9),
        (r#"{"temperature": 0.4}"#, r#"{"do_sample": false, "temperature": 0.9}"#, 0.4),
        (r#"{"do_sample": false}"#, r#"{"do_sample": true, "temperature": 0.9}"#, 0.0),
        (r#"{"do_sample": true}"#, r#"{"temperature": 0}"#, 0.0),
    ] {
        let (request, model, runtime) = (json(request), json(model), Sampling::transformers());
        for merged in [request.clone().or(&model).or(&runtime), request.or(&model.or(&runtime))] {
            assert_eq!(merged, off().top_k(50).temperature(temperature));
            assert_eq!(merged.temperature(0.3), off().top_k(50).temperature(0.3));
        }
    }
}

#[test]
fn llama_servers_default_seed_is_no_seed_only_from_json_and_under_its_order() {
    let (echoed, most) = (|| json(r#"{"seed": 4294967295}"#), u64::from(u32::MAX));
    for (sampling, seed) in [
        (echoed(), Some(most)),
        (echoed().or(&off().seed(7)), Some(most)),
        (echoed().or(&Sampling::llama_cpp()), None),
        (Sampling::llama_cpp().or(&echoed()), None),
        (echoed().or(&off().seed(7)).order(Order::LlamaCpp), Some(7)),
        (echoed().seed(most).order(Order::LlamaCpp), Some(most)),
        (json("{}").or(&Sampling::llama_cpp().seed(most)), Some(most)),
    ] {
        assert_eq!(sampling.settings().unwrap().seed, seed, "{sampling:?}");
    }
}

#[test]
fn a_field_without_effect_is_named_unless_it_is_off() {
    let always = "bad_words dry_sequence_breakers exponential_decay_length_penalty forced_bos_token_id \
        forced_decoder_ids forced_eos_token_id grammar guided_choice guided_grammar guided_json guided_regex \
        json_schema logits_processors max_time repetition_detection response_format sequence_bias structured_outputs \
        token_healing top_h use_beam_search watermarking_config";
    let mut all = off();
    for (names, neutral) in [
        (always, ""),
        ("encoder_repetition_penalty guidance_scale num_beams", "1 1.0"),
        ("encoder_no_repeat_ngram_size n_indent penalty_alpha", "0 0.0"),
        ("adaptive_target t_max_predict_ms", "-1"),
        ("min_keep", "0 0.0 1 1.0"),
    ] {
        for name in names.split(' ') {
            let with = |value: &str| json(&format!(r#"{{"{name}": {value}}}"#));
            r#"null false "" [] {}"#.split(' ').for_each(|blank| assert!(with(blank).ignored().is_empty()));
            for value in r#"0 0.0 1 1.0 2 -1 0.6 true "1" [null] {"a":[]}"#.split(' ') {
                let is_off = neutral.split(' ').any(|neutral| neutral == value);
                assert_eq!(with(value).ignored(), &[name][usize::from(is_off)..], "{value}");
            }
            all = with("2").or(&all).or(&with("3"));
        }
    }
    assert!(all.ignored().len() == 31 && all.ignored().is_sorted() && all == off());
    let body = serde_json::Map::from_iter(all.ignored().iter().map(|&name| (name.into(), json!(2))));
    assert_eq!(json(&Value::from(body).to_string()).ignored(), all.ignored());
}

#[test]
fn an_unknown_token_names_the_fields_that_could_have_held_it() {
    for (body, setter, fields) in [
        (r#"{"logit_bias": {"99": 0}}"#, "bias", "logit_bias"),
        (r#"{"suppress_tokens": [99]}"#, "ban", "bad_words_ids or suppress_tokens"),
        (r#"{"eos_token_id": 99}"#, "end_tokens", "stop_token_ids or eos_token_id"),
        (r#"{"dry_breaker_ids": [99]}"#, "dry_breakers", "dry_breaker_ids"),
        (r#"{"begin_suppress_tokens": [99]}"#, "ban_first", "begin_suppress_tokens"),
        (r#"{"allowed_token_ids": [1, 99]}"#, "allow_only", "allowed_token_ids"),
    ] {
        let error = off().or(&json(body)).or(&off()).validate(99).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("{fields} names token 99; a token must be below the vocabulary's size, 99")
        );
        assert!(matches!(error, inferkit_argmax::Error::UnknownToken { name, .. } if name == setter));
    }
}

#[test]
fn whole_bodies_are_read_and_their_other_fields_ignored() {
    let chat = r#"{"model": "m", "messages": [{"role": "user", "content": [{"temperature": "x"}]}], "max_tokens": 9,
        "temperature": 1, "top_p": 1, "n": 1, "stream": true, "stop": ["\n"], "logit_bias": {}, "user": null}"#;
    assert_eq!(json(chat), off());
    assert_eq!(serde_json::from_str::<Request>(chat).unwrap().max_tokens, Some(9));

    let llama_server = r#"{"prompt": [1, "a"], "n_predict": -1, "seed": -1, "temperature": 0.800000011920929,
        "dynatemp_range": 0.0, "dynatemp_exponent": 1.0, "top_k": 40, "top_p": 0.949999988079071, "top_n_sigma": -1.0,
        "min_p": 0.05000000074505806, "xtc_probability": 0.0, "xtc_threshold": 0.10000000149011612, "typical_p": 1.0,
        "repeat_last_n": 64, "repeat_penalty": 1.0, "dry_multiplier": 0.0, "dry_base": 1.75, "dry_allowed_length": 2,
        "dry_penalty_last_n": -1, "dry_sequence_breakers": ["\n", ":"], "mirostat": 0, "mirostat_tau": 5.0,
        "ignore_eos": false, "logit_bias": [], "n_probs": 0, "grammar": "", "samplers": ["top_k", "temperature"]}"#;
    let two_steps = off().samplers(&[SamplerStep::TopK, SamplerStep::Temperature]);
    assert_eq!(json(llama_server), two_steps.temperature(0.8).top_k(40).penalty_window(64));

    let config = r#"{"_from_model_config": true, "bos_token_id": 1, "pad_token_id": -1, "eos_token_id": [2, 106],
        "do_sample": true, "top_k": 64, "top_p": 0.95, "bad_words_ids": null, "epsilon_cutoff": 0.0, "num_beams": 1,
        "no_repeat_ngram_size": 0, "forced_decoder_ids": [[1, null]], "transformers_version": "4.50.0"}"#;
    assert_eq!(json(config), off().top_k(64).top_p(0.95).end_tokens(&[2, 106]));
}

/// Turning that feature on here would change serde_json for the whole workspace, so this writes out what it produces.
#[test]
fn numbers_are_read_as_arbitrary_precision_delivers_them() {
    let number = |text: &str| format!(r#"{{"$serde_json::private::Number": "{text}"}}"#);
    let [p, k, bias] = ["0.950", "4.0e1", "-2.5"].map(number);
    let body = format!(r#"{{"top_p": {p}, "top_k": {k}, "logit_bias": {{"5": {bias}}}}}"#);
    assert_eq!(json(&body), off().top_p(0.95).top_k(40).bias(5, -2.5));
    assert!(serde_json::from_str::<Sampling>(&p).is_err());
}

#[test]
fn another_format_may_have_numbers_as_keys() {
    let body = [("logit_bias", std::collections::BTreeMap::from([(5u32, -2.5f32)]))];
    let read: Result<Sampling, Error> = Sampling::deserialize(MapDeserializer::new(body.into_iter()));
    assert_eq!(read, Ok(off().bias(5, -2.5)));
}

#[test]
fn random_bodies_are_refused_or_sampled() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        property::check(&(0..rng.usize(..25)).map(|_| rng.u8(..)).collect::<Vec<_>>());
    }
}

#[test]
fn damaged_bodies_are_refused_or_sampled() {
    let mut rng = Rng::with_seed(2);
    for (name, value, _) in fields().iter().cycle().take(1000) {
        let mut body = format!(r#"{{"{name}": {value}}}"#).into_bytes();
        let at = rng.usize(name.len()..body.len());
        body.splice(at..at + rng.usize(..2), rng.choice(*b"-0.9e,[]{}\"\\\xff"));
        property::check(&body);
    }
}
