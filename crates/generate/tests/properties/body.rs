//! What holds for any request: it is refused by a field that it has, or no token can fail it after its first step.

use inferkit_generate::{Format, Logits, Model, Piece, Runtime, Sampling, Scratch};

const WORDS: [&str; 12] = [
    "</s>",
    "<think>",
    "</think>",
    "<tool_call>",
    "a",
    "\n",
    "{\"name\":\"f\"",
    ",\"arguments\":{",
    "}",
    "\"",
    "Ã",
    "©",
];

#[rustfmt::skip]
const VALUES: [&str; 20] = [
    "null", "true", "false", "0", "1", "2", "-1", "0.5", "1e30", "\"a\"", "\"none\"", "[]", "[4]", "[4, 5]", "[[4, 5]]",
    "[\"a\\n\"]", "[[\"a\", false]]", "{\"4\": 3}", "{}", r#"[{"type": "function", "function": {"name": "f"}}]"#,
];

/// Reads `data` as a runtime, a count of fields, a name and a value for each, and then the tokens that the model wants.
pub(crate) fn check(data: &[u8]) {
    let Some((&[runtime, count], data)) = data.split_first_chunk() else { return };
    let (fields, tokens) = data.split_at(data.len().min(2 * usize::from(count % 4)));
    let own = [
        "max_tokens",
        "max_length",
        "stop",
        "tools",
        "tools",
        "tool_choice",
        "thinking_token_budget",
        "skip_special_tokens",
    ];
    let names = [&Sampling::fields()[..], &own, &own].concat();
    let field = |pair: &[u8]| {
        format!("{:?}: {}", names[usize::from(pair[0]) % names.len()], VALUES[usize::from(pair[1]) % VALUES.len()])
    };
    let body = format!("{{{}}}", fields.chunks_exact(2).map(field).collect::<Vec<_>>().join(", "));

    let pieces = WORDS.map(|word| if word.starts_with('<') { Piece::Added(word) } else { Piece::ByteLevel(word) });
    let runtime = [Runtime::LlamaCpp, Runtime::Vllm, Runtime::Transformers][usize::from(runtime % 3)];
    let model = Model::new(pieces.into_iter().collect(), &[0], runtime).encoder(|_| vec![4]);
    let model = model.reasoning("<think>", "</think>").calls(Format::Hermes);
    let mut generation = match model.chat(&body).and_then(|request| request.start(&[])) {
        Ok(generation) => generation,
        Err(error) => {
            return assert!(
                error.field().is_some_and(|field| body.contains(&format!("{field:?}"))),
                "{body}: {error:?}"
            );
        }
    };
    let mut scratch = Scratch::default();
    for &wanted in tokens {
        let row: Vec<f32> = (0..14).map(|token| f32::from(token == wanted % 14) * 9.0).collect();
        let is_first = generation.token_count() == 0;
        assert!(generation.step(Logits::new(&row), &mut scratch).map_or(is_first, |step| step.token < 12), "{body}");
    }
    assert!(
        generation.finish().finish.is_some() && generation.reasoning_token_count() <= generation.token_count(),
        "{body}"
    );
}
