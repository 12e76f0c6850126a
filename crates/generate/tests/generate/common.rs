//! A small model, and ways to watch it.

use inferkit_generate::{Generation, Logits, Model, Piece, Runtime, Scratch, Vocabulary};

pub(crate) const ALL: [Runtime; 3] = [Runtime::LlamaCpp, Runtime::Vllm, Runtime::Transformers];

/// Token 0 ends a text, and token 1 is special too.
pub(crate) const WORDS: [&str; 8] = ["</s>", "<pad>", "a", "b", " b", "c", ":", "-"];

pub(crate) fn model(runtime: Runtime) -> Model {
    let piece =
        |word: &'static str| if word.starts_with('<') { Piece::Special(word) } else { Piece::SentencePiece(word) };
    Model::new(Vocabulary::from_iter(WORDS.map(piece)), &[0], runtime)
}

pub(crate) fn encode(text: &str) -> Vec<u32> {
    let first = (0..).zip(WORDS).find_map(|(id, word)| Some((id, text.strip_prefix(word)?)));
    first.map_or_else(Vec::new, |(id, rest)| [vec![id], encode(rest)].concat())
}

/// A completion that has been pushed `text`.
pub(crate) fn after(model: &Model, body: &str, prompt: &str, text: &str) -> Generation {
    let mut generation = model.completion(body).unwrap().start(&encode(prompt)).unwrap();
    encode(text).into_iter().for_each(|token| _ = generation.push(token));
    generation
}

/// The probability of each of the words after a flat row.
pub(crate) fn probabilities(generation: &Generation) -> [f32; 8] {
    let (mut all, mut scratch) = ([0.0; 8], Scratch::default());
    for candidate in generation.sampler().distribution(Logits::new(&[0.0_f32; 8]), &mut scratch).unwrap() {
        all[candidate.token as usize] = candidate.probability;
    }
    all
}

/// The tokens that cannot come next, however much the model wants them.
pub(crate) fn forbidden(generation: &Generation) -> Vec<u32> {
    let wanted = |token: u32| -> Vec<f32> { (0..8).map(|id| f32::from(id == token) * 500.0).collect() };
    let drawn =
        |token: u32| generation.sampler().draw(Logits::new(&wanted(token)), 0, &mut Scratch::default()).unwrap().token;
    (0..8).filter(|&token| drawn(token) != token).collect()
}
