//! What the whole loop adds to its parts: a step beside a bare pick, and reading a body beside skipping it.

use inferkit::generate::{Format, Logits, Model, Piece, Runtime, Sampling, Scratch};
use inferkit_benches::recording::Recording;
use inferkit_benches::timing::Comparison;
use serde::de::IgnoredAny;
use serde_json::json;

/// A model for rows of `len` entries. Its last tokens are the markers, and the others are words and punctuation.
fn model(len: usize) -> Model {
    const WORDS: [&str; 16] = [
        " the",
        ",",
        " moon",
        " of",
        ".\n",
        " is",
        "ing",
        " and",
        " extraordinarily",
        " a",
        " café",
        "s",
        " to",
        ":",
        " in",
        " <",
    ];
    let words = WORDS.into_iter().cycle().take(len - 3).map(|word| Piece::Bytes(word.as_bytes()));
    let vocabulary = words.chain(["<think>", "</think>", "<tool_call>"].map(Piece::Added)).collect();
    Model::new(vocabulary, &[], Runtime::LlamaCpp).reasoning("<think>", "</think>").calls(Format::Hermes)
}

fn main() {
    let recording = &Recording::smollm2();
    let model = &model(recording.vocabulary());
    let tools = json!([{"type": "function", "function": {"name": "now"}}]);
    let request = model.chat(&json!({"seed": 1, "stop": "\nUser:", "tools": tools}).to_string()).unwrap();
    let (start, sampler) =
        (|| request.start(&recording.history).unwrap(), || recording.sampler(Sampling::llama_cpp().seed(1)));

    let (mut generation, mut bare, mut scratch) = (start(), sampler(), Scratch::default());
    for row in &recording.rows {
        let token = generation.step(Logits::new(row), &mut scratch).unwrap().token;
        assert_eq!((token, generation.finished()), (bare.pick(Logits::new(row), &mut scratch).unwrap().token, None));
    }
    const STEP: &str = "a step with tags, tools and a stop";
    let mut comparison = Comparison::new("generate");
    comparison.add(STEP, "a bare pick", |clock| {
        let (mut sampler, mut scratch) = (sampler(), Scratch::default());
        clock.fresh(&recording.rows, |row| sampler.pick(Logits::new(row), &mut scratch).unwrap().token);
    });
    comparison.add(STEP, "inferkit", |clock| {
        let (mut generation, mut scratch) = (start(), Scratch::default());
        clock.fresh(&recording.rows, |row| generation.step(Logits::new(row), &mut scratch).unwrap().text.len());
    });
    comparison.run();

    let message = json!({"role": "user", "content": "Tell me of the \"Moon\", in a line or two.\n".repeat(24)});
    let body = &json!({"model": "m", "messages": vec![message; 1000], "temperature": 0.7, "tools": tools}).to_string();
    assert!(body.len() > 1_000_000 && model.chat(body).unwrap().settings().temperature == 0.7);
    const READ: &str = "reading a body with 1 MB of messages";
    let mut comparison = Comparison::new("generate");
    comparison
        .add(READ, "serde_json skipping it", |clock| clock.time(|| serde_json::from_str::<IgnoredAny>(body).unwrap()));
    comparison.add(READ, "inferkit", |clock| clock.time(|| model.chat(body).unwrap()));
    comparison.run();
}
