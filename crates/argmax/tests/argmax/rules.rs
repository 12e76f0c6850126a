//! The rules that each preset carries, lists of samplers, and what a whole loop asks of a sampler.

use inferkit_argmax::{Logits, Order, Sampler, SamplerStep, Sampling, Scratch};

use crate::request::json;

/// The probability of each of four tokens whose logits are `row`.
fn odds(sampler: &Sampler, row: [f32; 4]) -> [f32; 4] {
    let mut all = [0.0; 4];
    for survivor in sampler.distribution(Logits::new(&row), &mut Scratch::default()).unwrap() {
        all[survivor.token as usize] = (survivor.probability * 1000.0).round() / 1000.0;
    }
    all
}

fn after(sampling: Sampling, prompt: &[u32], generated: &[u32]) -> Sampler {
    let mut sampler = Sampler::new(sampling).unwrap();
    prompt.iter().for_each(|&token| sampler.observe_prompt(token));
    generated.iter().for_each(|&token| sampler.observe(token));
    sampler
}

/// The tokens that can be drawn from a flat row.
fn possible(sampler: &Sampler) -> Vec<usize> {
    (0..4).filter(|&token| odds(sampler, [0.0; 4])[token] > 0.0).collect()
}

#[test]
fn only_llama_cpp_counts_the_prompt_for_presence_and_frequency() {
    let order_alone = Sampling::default().order(Order::LlamaCpp);
    for (preset, want) in
        [(Sampling::llama_cpp(), &[1, 2, 3][..]), (Sampling::vllm(), &[0, 1, 2, 3]), (order_alone, &[0, 1, 2, 3])]
    {
        for body in [r#"{"presence_penalty": 50}"#, r#"{"frequency_penalty": 50}"#] {
            assert_eq!(possible(&after(json(body).or(&preset), &[0], &[])), want, "{preset:?}");
        }
    }
}

#[test]
fn under_vllm_a_ban_does_not_begin_in_the_prompt() {
    let ban = Sampling::default().ban(&[0, 1]);
    assert_eq!(possible(&after(ban.clone().or(&Sampling::vllm()), &[0], &[])), [0, 1, 2, 3]);
    assert_eq!(possible(&after(ban.clone().or(&Sampling::vllm()), &[], &[0])), [0, 2, 3]);
    assert_eq!(possible(&after(ban.temperature(1.0).or(&Sampling::transformers()), &[0], &[])), [0, 2, 3]);
}

#[test]
fn ignore_eos_forbids_the_end_tokens_always_under_llama_cpp_and_until_min_tokens_under_vllm() {
    let request = json(r#"{"ignore_eos": true, "min_tokens": 1}"#).or(&Sampling::default().end_tokens(&[3]));
    let tokens = |preset: Sampling, generated: &[u32]| possible(&after(request.clone().or(&preset), &[], generated));
    assert_eq!(tokens(Sampling::llama_cpp(), &[0]), [0, 1, 2]);
    assert_eq!(tokens(Sampling::vllm(), &[]), [0, 1, 2]);
    assert_eq!(tokens(Sampling::vllm(), &[0]), [0, 1, 2, 3]);
}

#[test]
fn each_runtime_brings_its_own_values_into_range() {
    let body = json(r#"{"temperature": -1, "top_k": -5, "top_p": 2, "min_p": -1, "top_n_sigma": -3, "dry_base": 0}"#);
    let llama = body.clone().or(&Sampling::llama_cpp()).settings().unwrap();
    assert_eq!((llama.temperature, llama.top_k, llama.top_p, llama.min_p), (0.0, 0, 1.0, 0.0));
    assert_eq!((llama.top_n_sigma, llama.dry_base), (0.0, 1.75));
    assert!(body.or(&Sampling::vllm()).settings().is_err());

    let body = json(r#"{"temperature": 0.001, "logit_bias": {"1": 500, "2": false}}"#);
    let vllm = body.or(&Sampling::vllm()).settings().unwrap();
    assert_eq!((vllm.temperature, vllm.biases), (0.01, vec![(1, 100.0), (2, f32::NEG_INFINITY)]));
}

#[test]
fn rules_are_stored_with_their_preset() {
    let stored = json(&serde_json::to_string(&Sampling::llama_cpp()).unwrap());
    assert_eq!(json(r#"{"top_p": 7}"#).or(&stored).settings().unwrap().top_p, 1.0);
}

#[test]
fn a_list_of_samplers_gives_the_steps_that_run_in_order() {
    let row = [0.4_f32, 0.3, 0.2, 0.1].map(f32::ln);
    let with = |samplers: &str| {
        let sampling = json(&format!(r#"{{"samplers": {samplers}, "temperature": 0.5, "top_p": 0.8, "top_k": 1}}"#));
        odds(&Sampler::new(sampling).unwrap(), row)
    };
    assert_eq!(with("[]"), [0.4, 0.3, 0.2, 0.1]);
    assert_eq!(with(r#""tp""#), [0.64, 0.36, 0.0, 0.0]);
    assert_eq!(with(r#"["top_p", "unknown", "temperature"]"#), [0.552, 0.31, 0.138, 0.0]);
}

#[test]
fn samplers_is_ignored_only_if_its_steps_cannot_run_as_listed() {
    assert!(json(r#"{"samplers": "edskypmxt"}"#).ignored().is_empty());
    assert_eq!(json(r#"{"samplers": "ke"}"#).ignored(), ["samplers"]);
    assert!(json(r#"{"samplers": "k"}"#).or(&json(r#"{"samplers": "ke"}"#)).ignored().is_empty());
    let error = Sampling::default().samplers(&[SamplerStep::TopK; 33]).validate(4).unwrap_err();
    assert_eq!(error.to_string(), "samplers is a list of 33 steps; it must be a list of at most 32");
}

#[test]
fn a_truncated_sampler_never_draws_padding() {
    let sampler = Sampler::new(Sampling::default()).unwrap().truncate(2);
    assert_eq!(odds(&sampler, [0.0, 0.0, 50.0, f32::NAN]), [0.5, 0.5, 0.0, 0.0]);
}

#[test]
fn a_repeat_can_be_broken_by_hand_until_its_token_is_rewound() {
    let mut sampler = after(Sampling::default().dry_multiplier(50.0), &[0, 1, 2], &[0, 1]);
    assert_eq!(possible(&sampler), [0, 1, 3]);
    sampler.break_repeat();
    assert_eq!(possible(&sampler), [0, 1, 2, 3]);
    sampler.rewind(1);
    sampler.observe(1);
    assert_eq!(possible(&sampler), [0, 1, 3]);
}
