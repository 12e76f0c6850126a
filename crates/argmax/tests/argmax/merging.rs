//! Chains of `or` over settings that were read from JSON.

use fastrand::Rng;
use inferkit_argmax::Sampling;
use serde_json::{Map, Value, to_string};

use crate::request::{fields, json};

/// Values that disagree, for the fields whose merge has a rule of its own.
const RIVALS: [(&str, &str); 13] = [
    ("ignore_eos", "true false"),
    ("stop_token_ids", "[1] [2,3] [4]"),
    ("eos_token_id", "1 5 6"),
    ("ignored_eos_token_ids", "[1] [7]"),
    ("do_sample", "true false"),
    ("temperature", "0 0.5"),
    ("seed", "-1 7 4294967295"),
    ("filter_order", r#""vllm" "llama.cpp""#),
    ("logprobs", "false true 3"),
    ("logit_bias", r#"{"1":0} {"1":2,"2":false} [[2,0.1],[2,0.7]]"#),
    ("allowed_token_ids", "[] [1,2] [2,3] [1,2,3] [1,2,99]"),
    ("top_k", "-1 5"),
    ("num_beams", "1 4"),
];

/// Now and then a runtime's defaults, and otherwise a body with some of every field.
fn side(rng: &mut Rng) -> Sampling {
    if rng.u8(..8) == 0 {
        let presets = [Sampling::default, Sampling::llama_cpp, Sampling::vllm, Sampling::transformers];
        return rng.choice(presets).unwrap()();
    }
    let mut body = Map::new();
    let rivals = RIVALS.map(|(name, values)| (name, rng.choice(Vec::from_iter(values.split(' '))).unwrap(), 2));
    for (name, value, one_in) in fields().map(|(name, value, _)| (name, value, 8)).into_iter().chain(rivals) {
        if rng.u8(..one_in) == 0 {
            body.insert(name.into(), serde_json::from_str(value).unwrap());
        }
    }
    serde_json::from_value(Value::from(body)).unwrap()
}

/// All that a caller can learn of `sampling`.
fn seen(sampling: &Sampling) -> String {
    format!("{:?}", (sampling.settings(), sampling.validate(20), sampling.ignored(), to_string(sampling)))
}

#[test]
fn or_is_associative() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let [a, b, c, d] = [(); 4].map(|()| side(&mut rng));
        let in_turn = seen(&a.clone().or(&b).or(&c).or(&d));
        assert_eq!(seen(&a.clone().or(&b.clone().or(&c)).or(&d)), in_turn);
        assert_eq!(seen(&a.clone().or(&b.clone().or(&c).or(&d))), in_turn);
        assert_eq!(seen(&a.or(&b.or(&c.or(&d)))), in_turn);
    }
}

#[test]
fn the_first_ignore_eos_decides_over_defaults_that_were_merged_or_stored() {
    let server = json(r#"{"ignore_eos": true, "stop_token_ids": [1]}"#).or(&Sampling::default().end_tokens(&[2]));
    let stored = to_string(&server).unwrap();
    assert_eq!(stored, r#"{"ignore_eos":true,"ignored_eos_token_ids":[2],"stop_token_ids":[1]}"#);
    for defaults in [server, json(&stored)] {
        for (request, want) in [
            (r#"{"stop_token_ids": [0]}"#, &[0, 1][..]),
            (r#"{"stop_token_ids": [0], "ignore_eos": false}"#, &[0, 1, 2]),
            (r#"{"stop_token_ids": [0], "ignore_eos": true}"#, &[0]),
        ] {
            assert_eq!(json(request).or(&defaults).settings().unwrap().end_tokens, want);
        }
    }
}
