//! From token ids to a reply's sections, its finish and its usage.

#[path = "../properties/reply.rs"]
mod property;

use std::ops::Range;

use fastrand::Rng;
use inferkit_strutil::{Finish, InvalidStop, Piece, Reply, Stops, Tags, Vocabulary};

use self::property::{Case, Token};

/// Few letters, so that tags, stops and text keep overlapping.
fn random_case(rng: &mut Rng) -> Case {
    let letters = &["a", "b", "\n", "c", " ", "é", "\u{fffd}", "🌙"][..rng.usize(2..=8)];
    let word = |rng: &mut Rng, len: Range<usize>| -> String {
        (0..rng.usize(len)).map(|_| *rng.choice(letters).unwrap()).collect()
    };
    let tags: Vec<_> = (0..rng.usize(..4)).map(|_| (word(rng, 1..5), word(rng, 0..4))).collect();
    let stops: Vec<_> = (0..rng.usize(..4)).map(|_| word(rng, 1..6)).collect();
    let names: Vec<&String> = tags.iter().flat_map(|(open, close)| [open, close]).chain(&stops).collect();

    let mut bytes = Vec::new();
    for _ in 0..rng.usize(..14) {
        match (rng.u8(..8), rng.choice(&names)) {
            (0..3, Some(name)) => bytes.extend(name.bytes().take(rng.usize(1..12))),
            (3, _) => {
                bytes.extend(*rng.choice(&[&b"\xFF"[..], b"\xC3", b"\xF0\x9F", b"\xF0\x9F\x8C", b"\x99"]).unwrap())
            }
            (4, _) => bytes.extend(b"xyz"),
            _ => bytes.extend(word(rng, 1..3).bytes()),
        }
    }
    let (mut tokens, longest) = (Vec::new(), rng.usize(1..12));
    while !bytes.is_empty() {
        tokens.push(match rng.u8(..60) {
            0 => Token::End,
            1..6 => Token::Special(word(rng, 0..3)),
            9..11 => Token::Added(word(rng, 0..3)),
            6..9 => Token::Spaced(" ".to_owned() + &word(rng, 0..2)),
            _ => Token::Bytes(bytes.drain(..rng.usize(..=longest).min(bytes.len())).collect()),
        });
    }
    Case {
        prompt: word(rng, 0..3) + tags.first().filter(|_| rng.bool()).map_or("", |(open, _)| open) + &word(rng, 0..2),
        min_tokens: if rng.bool() { 0 } else { rng.usize(..=tokens.len()) },
        max_tokens: rng.usize(..=3 * tokens.len()),
        show_special: rng.u8(..4) == 0,
        trim_first: rng.bool(),
        tags,
        stops,
        tokens,
    }
}

#[test]
fn a_reply_agrees_with_a_model_that_sees_the_whole_text() {
    let mut rng = Rng::with_seed(1);
    (0..10_000).for_each(|_| property::check_case(&random_case(&mut rng)));
}

#[test]
fn the_fuzz_targets_property_holds_for_random_bytes() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let data: Vec<u8> =
            (0..60).map(|_| *rng.choice(b"aaabb\n \xC3\xA9\xFA\xFC\xFD\xFE\xFE\xFE\xFE\xFF\xFF").unwrap()).collect();
        property::check(&data);
    }
}

/// A reply whose ids are the positions of `tokens`. Those that look like control tokens are special.
fn reply(tokens: &[&str], stops: &[&str]) -> Reply {
    let is_special = |token: &str| token.starts_with("<|") || token.starts_with('[');
    let pieces = tokens
        .iter()
        .map(|&token| if is_special(token) { Piece::Special(token) } else { Piece::Bytes(token.as_bytes()) });
    Reply::new(Vocabulary::from_iter(pieces), Stops::new(stops).unwrap())
}

/// Pushes the ids below `count`, and writes a section as `(0:text)`, with the `)` only if it closed.
fn transcript(mut reply: Reply, count: usize) -> String {
    let (mut text, mut open) = (String::new(), None);
    for token in 0..count as u32 {
        for part in reply.push(token).parts() {
            text.extend(part.section.filter(|_| open != part.section).map(|section| format!("({section}:")));
            text.extend([part.text, if part.closes { ")" } else { "" }]);
            open = part.section.filter(|_| !part.closes);
        }
    }
    text
}

#[test]
fn sections_come_any_number_of_times_and_show_their_special_tokens() {
    let tags = Tags::new([("<think>", "</think>"), ("[CALLS]", "")]).unwrap();
    let tokens = ["a", "[pad]", "<think>", "[CALLS]", "</think>", "\nb<think></think>", "[CALLS]", "f", "[ARGS]", "{}"];
    assert_eq!(transcript(reply(&tokens, &[]).tags(tags, ""), tokens.len()), "a(0:[CALLS])b(0:)(1:f[ARGS]{}");
}

#[test]
fn a_late_limit_counts_from_the_start_and_loses_no_text() {
    let mut started = reply(&["a", "<"], &["<b"]);
    assert_eq!([0, 0].map(|token| started.push(token).text.len()), [1, 1]);
    assert_eq!(started.clone().max_tokens(2).finished(), Some(Finish::Length));
    assert_eq!(started.clone().max_tokens(3).push(0).finish, Some(Finish::Length));

    assert_eq!(started.push(1).text, "");
    let mut limited = started.max_tokens(1);
    assert_eq!(limited.finished(), None);
    assert_eq!(limited.push(0).text, "<");
    assert_eq!((limited.finished(), limited.token_count()), (Some(Finish::Length), 3));
}

#[test]
fn a_stop_waits_for_a_tag_that_it_may_be_part_of() {
    let tags = Tags::new([("<think>", "</think>")]).unwrap();
    let mut reply = reply(&["a<think", ">", "ing"], &["think"]).tags(tags, "");
    assert_eq!((reply.push(0).text.to_owned(), reply.finished()), ("a".into(), None));

    let mut fork = reply.clone();
    assert_eq!((fork.push(1).finish, fork.section()), (None, Some(0)));
    let delta = reply.push(2);
    assert_eq!((delta.text, delta.finish, delta.matched, delta.tokens), ("<", Some(Finish::Stop(0)), "think", 0..1));
}

#[test]
fn a_stop_may_spell_a_special_token() {
    let tokens = ["a", "<|pad|>", "<|turn|>", "b", "<|turn|>", "user", "c"];
    assert_eq!(transcript(reply(&tokens, &["<|turn|>user"]), tokens.len()), "a<|turn|>b");
}

#[test]
fn end_tokens_add_up_and_other_settings_replace_the_last() {
    let reply = reply(&["a", "b", "c"], &[]).end_tokens(&[2]).end_tokens(&[1]).max_tokens(0).max_tokens(9);
    assert_eq!(
        [0, 1, 2].map(|token| reply.clone().push(token).finish),
        [None, Some(Finish::End(1)), Some(Finish::End(2))]
    );
}

#[test]
fn other_settings_do_nothing_after_a_push() {
    let mut started = reply(&["a", "<|pad|>", "b", "!", "c"], &["!"]);
    assert_eq!(started.push(u32::MAX).tokens, 0..1);
    let started = started.end_tokens(&[0]).min_tokens(9).show_special(true);
    assert_eq!(transcript(started.tags(Tags::new([("b", "")]).unwrap(), "b"), 5), "ab");

    let mut empty = reply(&["a"], &[]).max_tokens(0);
    assert_eq!(empty.push(0).finish, Some(Finish::Length));
    assert_eq!(transcript(empty.max_tokens(1), 1), "");
}

#[test]
fn bad_tags_are_refused_with_the_index_of_their_pair() {
    let message = Tags::new([("a", ""), ("", "b")]).unwrap_err().to_string();
    assert_eq!(message, "the opening tag at index 1 is empty; it needs at least one character");
    let half = "a".repeat(8 << 20);
    assert!(matches!(Tags::new([("a", ""), ("b", &*half), (&half, "")]), Err(InvalidStop::TooLong { index: 2, .. })));
}
