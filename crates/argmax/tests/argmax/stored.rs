//! Writing settings as JSON. `../properties/request.rs` reads back random ones.

use fastrand::Rng;
use inferkit_argmax::{LogprobMode, Order, Sampling};
use serde_json::{Value, json, to_string, to_value};

use crate::request::json;

/// Version 1 of the format, with every field. Users have stored such text, so never change it.
const STORED: &str = r#"{"allowed_token_ids":[1,2,3],"bad_words_ids":[[3,4],[5]],"begin_suppress_tokens":[5],
"do_sample":true,"dry_allowed_length":3,"dry_base":1.5,"dry_breaker_ids":[6],"dry_multiplier":0.8,
"dry_penalty_last_n":-1,"filter_order":"llama.cpp","frequency_penalty":-0.5,"ignore_eos":false,
"logit_bias":{"1":false,"2":0.0,"10":0.75},"logprob_mode":"filtered","logprobs":0,"min_length":8,"min_p":0.05,
"min_tokens":7,"ngram_window":9,"no_repeat_ngram_size":4,"presence_penalty":2.0,"repeat_last_n":64,
"repetition_penalty":1.1,"seed":18446744073709551615,"stop_token_ids":[0,2],"temperature":0.8,"top_k":40,
"top_n_sigma":0.0,"top_p":0.95,"typical_p":0.9,"xtc_probability":0.5,"xtc_threshold":0.2}"#;

fn everything() -> Sampling {
    let all = Sampling::default().order(Order::LlamaCpp).temperature(0.8).top_k(40).top_p(0.95).min_p(0.05);
    let all = json(r#"{"do_sample": true, "ignore_eos": false, "num_beams": 4}"#).or(&all.penalty_window(64));
    let all = all.seed(u64::MAX).logprobs(0).logprob_mode(LogprobMode::Filtered).top_n_sigma(0.0).typical_p(0.9);
    let all = all.xtc_probability(0.5).xtc_threshold(0.2).repetition_penalty(1.1).frequency_penalty(-0.5);
    let all = all.presence_penalty(2.0).dry_multiplier(0.8).dry_base(1.5).dry_allowed_length(3).dry_window(usize::MAX);
    let all = all.dry_breakers(&[6]).no_repeat_ngram(4).ngram_window(9).min_tokens(7).min_length(8).ban_first(&[5]);
    let all = all.bias(10, 0.5).bias(1, f32::NEG_INFINITY).bias(2, 0.0).bias(10, 0.25);
    all.ban(&[5]).ban(&[3, 4]).end_tokens(&[2, 0]).allow_only(&[3, 2, 1])
}

#[test]
fn the_stored_format_is_written_and_read_as_in_version_one() {
    assert_eq!(to_string(&everything()).unwrap(), STORED.replace('\n', ""));
    assert_eq!(json(STORED), everything());
}

#[test]
fn only_what_was_set_is_written() {
    for (sampling, want) in [
        (Sampling::default(), json!({})),
        (Sampling::default().top_p(1.0).end_tokens(&[]), json!({"top_p": 1.0})),
        (
            Sampling::transformers(),
            json!({"do_sample": false, "filter_order": "transformers", "runtime_rules": "transformers", "top_k": 50}),
        ),
        (json(r#"{"samplers": "dk?t"}"#), json!({"samplers": ["dry", "top_k", "temperature"]})),
        (json(r#"{"do_sample": false, "temperature": 0.9}"#), json!({"do_sample": false, "temperature": 0.9})),
        (json(r#"{"logprobs": false, "seed": -1, "num_beams": 4}"#), json!({"logprobs": false})),
        (json(r#"{"n_probs": 3, "seed": -2}"#), json!({"logprobs": 3, "seed": u64::MAX - 1})),
    ] {
        assert_eq!(to_value(sampling).unwrap(), want);
    }
}

#[test]
fn settings_can_be_flattened_into_a_servers_own_type() {
    #[derive(serde::Serialize)]
    struct Job {
        id: u32,
        #[serde(flatten)]
        sampling: Sampling,
    }
    let job: Value = to_value(Job { id: 1, sampling: Sampling::vllm() }).unwrap();
    assert_eq!(job, json!({"id": 1, "filter_order": "vllm", "runtime_rules": "vllm"}));
}

#[test]
fn invalid_settings_are_refused_as_the_sampler_refuses_them() {
    let off = Sampling::default;
    let lists = [off().ban(&[]), off().allow_only(&[]), off().allow_only(&[1]).allow_only(&[2])];
    for sampling in [off().top_p(f32::NAN), off().bias(1, f32::INFINITY)].into_iter().chain(lists) {
        assert_eq!(to_string(&sampling).unwrap_err().to_string(), sampling.settings().unwrap_err().to_string());
    }
}

#[test]
fn any_number_reads_back_with_the_same_bits() {
    let mut rng = Rng::with_seed(1);
    // The shortest decimal of the first rounds to another `f32` on its way through an `f64`.
    let edges = [7.038531e-26, f32::MAX, f32::MIN, f32::MIN_POSITIVE, 1e-45];
    for x in edges.into_iter().chain((0..5000).map(|_| f32::from_bits(rng.u32(..)))).filter(|x| x.is_finite()) {
        let sampling = Sampling::default().presence_penalty(x).bias(1, x);
        assert_eq!(serde_json::from_str::<Sampling>(&to_string(&sampling).unwrap()).unwrap(), sampling);
    }
}
