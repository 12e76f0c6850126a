//! What a token of a long string argument costs a parser, in each shape: beside what the same token costs a `Reply`,
//! and in a value of 10 MB beside one of 1 KB.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use fastrand::Rng;
use inferkit::strutil::{Piece, Reply, Stops, Tags, Vocabulary};
use inferkit::toolcall::{Format, Parser, Tools};
use serde_json::{Value, json};

/// Enough that the processor cannot learn the tokens' lengths by heart.
const TOKENS: usize = 50_000;

const TOOLS: &str = r#"[{"function": {"name": "save", "parameters": {"properties": {"text": {"type": "string"}}}}}]"#;

/// A format of each shape, what it writes around the string, and whether it has JSON's escapes.
const SHAPES: [(Format, [&str; 2], bool); 4] = [
    (Format::Hermes, [" {\"text\": \"", "\"}"], true),
    (Format::Mistral, ["{\"text\": \"", "\"}"], true),
    (Format::Qwen3Xml, ["<parameter=text>\n", "\n</parameter>\n</function>"], false),
    (Format::Gemma4, ["text:<|\"|>", "<|\"|>}"], false),
];

/// The words and marks of a source file, each with the spaces before it. Code has more of the quotes, line feeds and
/// angle brackets that slow a parser than prose has.
fn words() -> Vec<String> {
    let mut words = vec![String::new()];
    for character in include_str!("../src/timing.rs").chars() {
        let last = words.last_mut().unwrap();
        if last.chars().all(|before| before == ' ' || before.is_alphabetic() && character.is_alphabetic()) {
            last.push(character);
        } else {
            words.push(character.into());
        }
    }
    words
}

fn check(mut parser: Parser, start: &str, pieces: &[&str], end: &str, text: &str) {
    let mut arguments = String::new();
    for piece in [start].iter().chain(pieces).chain([&end]) {
        arguments.extend(parser.push(piece).calls().map(|call| call.arguments));
    }
    assert!(serde_json::from_str::<Value>(&arguments).unwrap() == json!({"text": text}));
}

fn parsers(criterion: &mut Criterion) {
    let (words, mut rng) = (words(), Rng::with_seed(1));
    let tokens: Vec<u32> = (0..TOKENS).map(|_| rng.u32(..words.len() as u32)).collect();
    let text: String = tokens.iter().map(|&token| &*words[token as usize]).collect();
    let escaped = |word: &String| {
        let quoted = json!(word).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };

    for (format, [start, end], has_escapes) in SHAPES {
        let words = if has_escapes { words.iter().map(escaped).collect() } else { words.clone() };
        let pieces: Vec<&str> = tokens.iter().map(|&token| &*words[token as usize]).collect();
        let (start, mut parser) =
            (format.forced(Some("save")) + start, Parser::new(format, Tools::from_json(TOOLS).unwrap()));
        check(parser.clone(), &start, &pieces, end, &text);
        _ = parser.push(&start);
        let push = |parser: &mut Parser, pieces: &[&str]| {
            pieces.iter().for_each(|piece| parser.push(piece).calls().for_each(|call| _ = black_box(call)));
        };

        let vocabulary: Vocabulary = words.iter().map(|word| Piece::Bytes(word.as_bytes())).collect();
        let stops = Stops::new(["<|im_end|>", "\nUser:", "</s>", "\n\n###"]).unwrap();
        let mut reply = Reply::new(vocabulary, stops).tags(Tags::new([("<think>", "</think>")]).unwrap(), "");
        let mut group = criterion.benchmark_group(format!("toolcall: a token of a string, as {format}"));
        group.throughput(Throughput::Elements(TOKENS as u64));
        let mut long = parser.clone();
        group.bench_function("inferkit", |b| b.iter(|| push(&mut long, &pieces)));
        group.bench_function("a token of Reply", |b| {
            b.iter(|| tokens.iter().for_each(|&token| _ = black_box(reply.push(token))))
        });
        group.finish();
        // It would be much quicker once it had stopped.
        assert_eq!(reply.finished(), None);

        push(&mut long, &vec![&*pieces.concat(); 10_000_000 / text.len() + 1]);
        let mut group = criterion.benchmark_group(format!("toolcall: a token after 10 MB, as {format}"));
        group.throughput(Throughput::Elements(TOKENS as u64));
        group.bench_function("inferkit", |b| b.iter(|| push(&mut long, &pieces)));
        group.bench_function("in a value of 1 KB", |b| {
            b.iter(|| pieces.chunks(TOKENS * 1000 / text.len()).for_each(|pieces| push(&mut parser.clone(), pieces)))
        });
        group.finish();
    }
}

criterion_group!(benches, parsers);
criterion_main!(benches);
