//! Whole requests give what llama.cpp and transformers gave. `../../oracle` makes the answers.

use inferkit::argmax::{Candidate, Logits, Order, Sampler, Sampling, Scratch};
use inferkit_benches::rows;
use serde_json::{Value, from_value};

pub(crate) fn tokens(list: &Value) -> Vec<u32> {
    from_value(list.clone()).unwrap()
}

fn sampler(case: &Value, order: Order) -> Sampler {
    let mut sampler = Sampler::new(from_value::<Sampling>(case["sampling"].clone()).unwrap().order(order)).unwrap();
    tokens(&case["prompt"]).into_iter().for_each(|token| sampler.observe_prompt(token));
    tokens(&case["generated"]).into_iter().for_each(|token| sampler.observe(token));
    sampler
}

pub(crate) fn check_answer(survivors: &[Candidate], answer: &Value, label: &str) {
    let index_sum: u64 = survivors.iter().map(|survivor| u64::from(survivor.token)).sum();
    assert_eq!(answer["survivors"], survivors.len(), "{label}");
    assert_eq!(answer["index_sum"], index_sum, "{label}");
    for (token, want) in from_value::<Vec<(u32, f64)>>(answer["best"].clone()).unwrap() {
        let found = survivors.iter().find(|survivor| survivor.token == token).expect(label).probability;
        // The answers have six digits, and llama.cpp rounds each logit to f32.
        assert!((f64::from(found) / want - 1.0).abs() < 2e-5, "token {token} has {found}, not {want}, in {label}");
    }
}

fn check(order: Order) {
    let (rows, mut scratch, mut checked) = (rows::recorded(), Scratch::default(), 0);
    for line in include_str!("../../data/smollm2.oracle.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let Some(answer) = case["answers"].get(format!("{order:?}")) else { continue };
        let label = format!("{} on row {}", case["name"], case["row"]);
        let row = &rows[case["row"].as_u64().unwrap() as usize];

        let survivors = sampler(&case, order).distribution(Logits::new(row), &mut scratch).unwrap();
        check_answer(survivors, answer, &label);
        checked += 1;
    }
    assert!(checked > 0, "no case has an answer for {order:?}");
}

#[test]
fn requests_agree_in_transformers_order() {
    check(Order::Transformers);
}

#[test]
fn requests_agree_in_vllms_order() {
    check(Order::Vllm);
}

#[test]
fn requests_agree_in_llama_cpps_order() {
    check(Order::LlamaCpp);
}
