//! What a token costs a text stream, beside the usual way: searching the end of the text for each stop. And
//! what it costs a reply, beside that stream.

use std::collections::HashSet;
use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use fastrand::Rng;
use inferkit::strutil::{Piece, Reply, Stops, Tags, TextStream, Vocabulary};

const CHAT_STOPS: [&str; 4] = ["<|im_end|>", "\nUser:", "</s>", "\n\n###"];

const TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("<tool_call>", "</tool_call>")];

/// Enough that the processor cannot learn the tokens' lengths by heart.
const TOKENS: usize = 50_000;

/// Keeps all the text, looks for each stop near its end, and holds back the longest stop's length less one, as vLLM
/// does. It is spared the joining of characters: its tokens are whole ones.
struct TailSearch<'a> {
    stops: &'a [String],
    overlap: usize,
    text: String,
    printed: usize,
}

impl<'a> TailSearch<'a> {
    fn new(stops: &'a [String]) -> Self {
        let overlap = stops.iter().map(|stop| stop.len() - 1).max().unwrap_or(0);
        Self { stops, overlap, text: String::new(), printed: 0 }
    }

    fn push(&mut self, token: &[u8]) -> (&str, Option<usize>) {
        let (before, from) = (self.text.len(), self.printed);
        self.text.push_str(str::from_utf8(token).unwrap());
        let found = self.stops.iter().enumerate().find_map(|(index, stop)| {
            let tail = self.boundary(before.saturating_sub(stop.len() - 1));
            // `contains` is the quicker of the two on a short text.
            self.text[tail..].contains(stop).then(|| (index, tail + self.text[tail..].find(stop).unwrap()))
        });
        self.printed = found.map_or_else(|| self.boundary(self.text.len().saturating_sub(self.overlap)), |(_, at)| at);
        (&self.text[from..self.printed], found.map(|(index, _)| index))
    }

    fn boundary(&self, mut at: usize) -> usize {
        while !self.text.is_char_boundary(at) {
            at -= 1;
        }
        at
    }

    fn clear(&mut self) {
        self.text.clear();
        self.printed = 0;
    }
}

/// The words and marks of a model's recorded replies, each word with the space before it as a tokenizer has it.
fn vocabulary() -> Vec<String> {
    let replies = include_str!("../data/greedy.json").replace("\\n", "\n");
    let mut pieces: Vec<String> = Vec::new();
    // In this file every second stretch between double quotes is a string.
    for text in replies.split('"').skip(1).step_by(2).filter(|text| text.contains(' ')) {
        pieces.push(String::new());
        for character in text.chars() {
            if !character.is_alphabetic() {
                pieces.push(String::new());
            }
            pieces.last_mut().unwrap().push(character);
        }
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// The chat stops, then phrases that begin with the text's own words and never end, as in a list of banned ones.
fn stops(count: usize, vocabulary: &[String], rng: &mut Rng) -> Vec<String> {
    let mut seen = HashSet::new();
    let phrases =
        std::iter::repeat_with(|| format!("{}{}~", rng.choice(vocabulary).unwrap(), rng.choice(vocabulary).unwrap()));
    CHAT_STOPS
        .map(String::from)
        .into_iter()
        .chain(phrases)
        .filter(|stop| seen.insert(stop.clone()))
        .take(count)
        .collect()
}

fn check(stops: &[String], tokens: &[&[u8]]) {
    let (mut stream, mut peer) = (TextStream::new(Stops::new(stops).unwrap()), TailSearch::new(stops));
    let (mut ours, mut theirs) = (String::new(), String::new());
    let ending = stops[stops.len() - 1].as_bytes();
    for &token in tokens.iter().chain([&ending]) {
        let (chunk, (text, found)) = (stream.push(token), peer.push(token));
        assert_eq!((chunk.stop.is_some(), found.is_some()), (token == ending, token == ending));
        ours += chunk.text;
        theirs += text;
    }
    assert!(ours == theirs && ours.as_bytes() == tokens.concat());
}

fn streams(criterion: &mut Criterion) {
    let (vocabulary, mut rng) = (vocabulary(), Rng::with_seed(1));
    let tokens: Vec<&[u8]> = (0..TOKENS).map(|_| rng.choice(&vocabulary).unwrap().as_bytes()).collect();
    for (count, name) in [(1, "1 stop"), (4, "4 stops"), (1000, "1,000 stops")] {
        let stops = stops(count, &vocabulary, &mut rng);
        check(&stops, &tokens);

        let mut group = criterion.benchmark_group(format!("strutil: a token, with {name}"));
        group.throughput(Throughput::Elements(TOKENS as u64));
        let mut stream = TextStream::new(Stops::new(&stops).unwrap());
        group.bench_function("inferkit", |b| {
            b.iter(|| {
                tokens.iter().for_each(|token| _ = black_box(stream.push(token)));
                black_box(stream.finish().stop)
            })
        });

        // With many stops the search is slow enough to need a shorter run.
        let tokens = &tokens[..TOKENS / (1 + count / 50)];
        group.throughput(Throughput::Elements(tokens.len() as u64));
        let mut peer = TailSearch::new(&stops);
        group.bench_function("searching the tail for each", |b| {
            b.iter(|| {
                tokens.iter().for_each(|token| _ = black_box(peer.push(token)));
                peer.clear();
            })
        });
        group.finish();
    }
}

/// A reply beside a `TextStream`, which has the same stops and knows no tags, end tokens or limits.
fn replies(criterion: &mut Criterion) {
    let (words, mut rng) = (vocabulary(), Rng::with_seed(1));
    let pieces = words.iter().map(|word| Piece::Bytes(word.as_bytes()));
    let vocabulary: Vocabulary = pieces.chain([Piece::Special("<|endoftext|>")]).collect();
    let end = words.len() as u32;
    let tokens: Vec<u32> = (0..TOKENS).map(|_| rng.u32(..end)).collect();
    let text: String = tokens.iter().map(|&token| &*words[token as usize]).collect();
    let (stops, tags) = (Stops::new(CHAT_STOPS).unwrap(), Tags::new(TAGS).unwrap());

    for (prompt, section, name) in [("", None, "the answer"), ("<think>\n", Some(0), "the reasoning")] {
        let mut reply = Reply::new(vocabulary.clone(), stops.clone()).tags(tags.clone(), prompt).end_tokens(&[end]);
        let (mut checked, mut said) = (reply.clone(), String::new());
        for &token in tokens.iter().chain([&end]) {
            said.extend(checked.push(token).parts().filter(|part| part.section == section).map(|part| part.text));
        }
        assert!(said == text);

        let mut group = criterion.benchmark_group(format!("reply: a token of {name}"));
        group.throughput(Throughput::Elements(TOKENS as u64));
        let mut stream = TextStream::new(stops.clone());
        group.bench_function("visible and TextStream", |b| {
            b.iter(|| tokens.iter().for_each(|&token| _ = black_box(stream.push(vocabulary.visible(token)))))
        });
        group.bench_function("Reply", |b| b.iter(|| tokens.iter().for_each(|&token| _ = black_box(reply.push(token)))));
        group.finish();
        // Either would be much quicker once it had stopped.
        assert_eq!((stream.finish().stop, reply.finished()), (None, None));
    }
}

criterion_group!(benches, streams, replies);
criterion_main!(benches);
