//! The settings of published models, and the requests of real clients, over their own runtimes' defaults.

use inferkit_argmax::Sampling;

use crate::request::json;

#[track_caller]
fn assert_means(body: &str, runtime: &Sampling, want: Sampling, ignored: &[&str]) {
    let sampling = json(body).or(runtime);
    assert_eq!((&sampling, sampling.ignored()), (&want, ignored));
}

#[test]
fn a_models_file_means_what_it_means_in_transformers() {
    let (runtime, sampled) = (Sampling::transformers(), || Sampling::default().top_k(50));
    let greedy = || sampled().temperature(0.0);

    let gemma_3 = r#"{"bos_token_id": 2, "cache_implementation": "hybrid", "do_sample": true, "eos_token_id": [1, 106],
        "pad_token_id": 0, "top_k": 64, "top_p": 0.95}"#;
    assert_means(gemma_3, &runtime, sampled().top_k(64).top_p(0.95).end_tokens(&[1, 106]), &[]);

    let llama_3 = r#"{"do_sample": true, "eos_token_id": [128001, 128008, 128009], "temperature": 0.6, "top_p": 0.9}"#;
    assert_means(llama_3, &runtime, sampled().temperature(0.6).top_p(0.9).end_tokens(&[128001, 128008, 128009]), &[]);

    let t5 = r#"{"_from_model_config": true, "decoder_start_token_id": 0, "eos_token_id": 1, "pad_token_id": 0}"#;
    assert_means(t5, &runtime, greedy().end_tokens(&[1]), &[]);

    let bart = r#"{"decoder_start_token_id": 2, "early_stopping": true, "eos_token_id": 2, "forced_bos_token_id": 0,
        "forced_eos_token_id": 2, "length_penalty": 2.0, "max_length": 142, "min_length": 56, "no_repeat_ngram_size": 3,
        "num_beams": 4}"#;
    let ignored = ["forced_bos_token_id", "forced_eos_token_id", "num_beams"];
    assert_means(bart, &runtime, greedy().end_tokens(&[2]).min_length(56).no_repeat_ngram(3), &ignored);

    // With its long lists cut short.
    let whisper = r#"{"alignment_heads": [[2, 2], [3, 0]], "begin_suppress_tokens": [220, 50257], "eos_token_id": 50257,
        "forced_decoder_ids": [[1, null], [2, 50359]], "lang_to_id": {"<|af|>": 50327}, "suppress_tokens": [1, 2]}"#;
    let want = greedy().ban_first(&[220, 50257]).end_tokens(&[50257]).ban(&[1]).ban(&[2]);
    assert_means(whisper, &runtime, want, &["forced_decoder_ids"]);

    // As scripts that train with TRL turn things off.
    let trained = r#"{"min_length": -1, "top_k": 0.0, "top_p": 1.0, "do_sample": true}"#;
    assert_means(trained, &runtime, Sampling::default(), &[]);
}

#[test]
fn a_client_that_sends_llama_servers_defaults_back_gets_those_defaults() {
    // From `/props` of build 9222.
    let body = r#"{"seed": 4294967295, "temperature": 0.800000011920929, "dynatemp_range": 0.0,
        "top_k": 40, "top_p": 0.949999988079071, "min_p": 0.05000000074505806, "top_n_sigma": -1.0,
        "xtc_probability": 0.0, "xtc_threshold": 0.10000000149011612, "typical_p": 1.0, "repeat_last_n": 64,
        "repeat_penalty": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0, "dry_multiplier": 0.0,
        "dry_base": 1.75, "dry_allowed_length": 2, "dry_penalty_last_n": -1, "mirostat": 0, "mirostat_tau": 5.0,
        "n_predict": -1, "ignore_eos": false, "n_probs": 0, "min_keep": 0, "post_sampling_probs": false, "lora": [],
        "samplers": ["penalties", "dry", "top_n_sigma", "top_k", "typ_p", "top_p", "min_p", "xtc", "temperature"]}"#;
    assert_means(body, &Sampling::llama_cpp(), Sampling::llama_cpp(), &[]);
}

#[test]
fn a_request_to_vllm_means_what_it_means_there() {
    let qwen_3 =
        r#"{"do_sample": true, "eos_token_id": [151645, 151643], "temperature": 0.6, "top_k": 20, "top_p": 0.95}"#;
    let defaults = json(qwen_3).or(&Sampling::vllm());

    let classify = r#"{"prompt": "Yes or no?", "max_tokens": 1, "temperature": 0, "allowed_token_ids": [9454, 2753],
        "logprobs": 2, "use_beam_search": false, "bad_words": [], "stop_token_ids": [], "logit_bias": null}"#;
    assert_means(classify, &defaults, defaults.clone().temperature(0.0).allow_only(&[2753, 9454]).logprobs(2), &[]);

    let benchmark = r#"{"ignore_eos": true, "min_tokens": 128, "top_k": -1, "top_p": 1, "bad_words": ["Sorry"]}"#;
    let endless = json(r#"{"ignore_eos": true, "ignored_eos_token_ids": [151643, 151645]}"#).or(&Sampling::vllm());
    assert_means(benchmark, &defaults, endless.temperature(0.6).min_tokens(128), &["bad_words"]);
}
