//! Whole requests give what a real llama-server gave. `../../oracle/server.py` makes the answers.

use inferkit::generate::{Logits, Model, Piece, Runtime, Scratch};
use serde_json::{Value, from_value};

use crate::oracle::{check_answer, tokens};

const VOCABULARY: usize = 49_152;

#[test]
fn requests_agree_with_llama_server() {
    let data: Value = serde_json::from_str(include_str!("../../data/llama_server.json")).unwrap();
    let logits: Vec<f32> =
        include_bytes!("../../data/llama_server.f32").as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    // DRY looks only at the prompts' tokens, so the others' texts are not recorded.
    let piece = |id: usize| Piece::Bytes(data["pieces"][id.to_string()].as_str().unwrap_or("_").as_bytes());
    let encoded = data["encoded"].clone();
    let model = Model::new((0..VOCABULARY).map(piece).collect(), &tokens(&data["end_tokens"]), Runtime::LlamaCpp)
        .encoder(move |text| tokens(&encoded[text]));

    let cases: Vec<Value> = from_value(data["cases"].clone()).unwrap();
    assert!(cases.len() > 30);
    for case in cases {
        let (row, body) = (case["row"].as_u64().unwrap() as usize, case["body"].to_string());
        let generation = model.completion(&body).unwrap().start(&tokens(&data["prompts"][row])).unwrap();
        let (logits, mut scratch) = (Logits::new(&logits[row * VOCABULARY..][..VOCABULARY]), Scratch::default());
        check_answer(
            generation.sampler().distribution(logits, &mut scratch).unwrap(),
            &case,
            &format!("{body} on row {row}"),
        );
    }
}
