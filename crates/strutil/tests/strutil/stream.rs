//! Token bytes in, printable text out.

#[path = "../properties/stream.rs"]
mod property;

use std::iter;

use fastrand::Rng;
use inferkit_strutil::{InvalidStop, Stops, TextStream};

/// The chunks with `|` between them, the one from `finish` last, and the stop.
fn run(stops: &[&str], tokens: &[&[u8]]) -> (String, Option<usize>) {
    let mut stream = TextStream::new(Stops::new(stops).unwrap());
    let chunks: String = tokens.iter().map(|token| format!("{}|", stream.push(token).text)).collect();
    let last = stream.finish();
    (chunks + last.text, last.stop)
}

fn cut_anywhere<'a>(rng: &mut Rng, mut bytes: &'a [u8]) -> Vec<&'a [u8]> {
    let longest = rng.usize(1..12);
    iter::from_fn(|| (!bytes.is_empty()).then(|| bytes.split_off(..rng.usize(..=longest).min(bytes.len())).unwrap()))
        .collect()
}

#[test]
fn a_stop_is_found_across_tokens_and_inside_one() {
    assert_eq!(run(&["Rom"], &[b"to R", b"o", b"me", b"!"]), ("to ||||".into(), Some(0)));
    assert_eq!(run(&["z", "\n"], &[b"a\nb z"]), ("a|".into(), Some(1)));
}

#[test]
fn the_stop_that_ends_first_wins_then_the_longer_then_the_earlier() {
    assert_eq!(run(&["abcd", "bc"], &[b"abcd"]), ("a|".into(), Some(1)));
    assert_eq!(run(&["c", "abc", "bc"], &[b"-abc"]), ("-|".into(), Some(1)));
    assert_eq!(run(&["x", "ab", "ab"], &[b"ab"]), ("|".into(), Some(1)));
}

#[test]
fn text_is_released_as_soon_as_it_cannot_be_a_stop() {
    assert_eq!(run(&["aab"], &[b"a", b"a", b"a", b"c", b"aa"]), ("||a|aac||aa".into(), None));
    assert_eq!(run(&["aé"], &[b"a", b"\xC3", b"\xA8"]), ("||aè|".into(), None));
    assert_eq!(run(&["aé"], &[b"a", b"\xE8", b"\xAF\xAD"]), ("|a|语|".into(), None));
}

#[test]
fn a_character_waits_for_its_last_byte_and_a_broken_one_is_replaced() {
    assert_eq!(run(&[], &[b"\xF0", b"\x9F", b"", b"\x98", b"\x80"]).0, "||||😀|");
    assert_eq!(run(&[], &[b"\xE8\xAF", b"a\xFF", b"\xED", b"\xA0", b"\xC3"]).0, "|�a�||��||�");
}

#[test]
fn a_replacement_character_can_complete_a_stop() {
    assert_eq!(run(&["b\u{fffd}"], &[b"ab\xE8"]), ("a|".into(), Some(0)));
}

#[test]
fn finish_makes_the_stream_new_unless_it_has_stopped() {
    let mut stream = TextStream::new(Stops::new(["ab"]).unwrap());
    assert_eq!(stream.push(b"a").text, "");
    assert_eq!(stream.finish().text, "a");
    assert_eq!(stream.push(b"bab").text, "b");
    assert_eq!(stream.finish().stop, Some(0));
    assert_eq!(stream.push(b"c").text, "");
}

#[test]
fn a_clone_carries_on_by_itself() {
    let mut stream = TextStream::new(Stops::new(["ab"]).unwrap());
    assert_eq!(stream.push(b"a").text, "");
    assert_eq!(stream.clone().push(b"b").stop, Some(0));
    assert_eq!(stream.push(b"c").text, "ac");
}

#[test]
fn stops_can_be_read_back_and_compared() {
    let stops = Stops::new(["a", "\n"]).unwrap();
    assert_eq!((stops.get(1), stops.get(2)), (Some("\n"), None));
    assert_eq!(format!("{stops:?}"), r#"Stops(["a", "\n"])"#);
    assert_ne!(stops, Stops::new(["\n", "a"]).unwrap());
    assert_eq!(Stops::new([""; 0]), Ok(Stops::default()));
}

#[test]
fn an_empty_stop_and_endless_stops_are_refused() {
    let message = Stops::new(["a", ""]).unwrap_err().to_string();
    assert_eq!(message, "the stop at index 1 is empty; it needs at least one character");
    let megabyte = "a".repeat(1 << 20);
    assert!(matches!(Stops::new(iter::repeat(&megabyte)), Err(InvalidStop::TooLong { index: 15, .. })));
}

#[test]
fn a_stop_or_a_wide_character_is_noticed_anywhere_in_a_token_of_any_length() {
    for special in ["", "<", "<>", "é"] {
        for (before, after) in (0..12).flat_map(|before| (0..12).map(move |after| (before, after))) {
            let token = format!("{}{special}{}", &"abcdefghijkl"[..before], &"mnopqrstuvwx"[..after]);
            property::check_tokens(&["<>".into()], &[token.as_bytes(), b">", b"z"]);
        }
    }
}

#[test]
fn any_cutting_of_any_bytes_gives_the_same_text() {
    let characters = ["a", "a", "b", "é", "è", "语", "😀", "\u{fffd}", "\0"];
    let broken: [&[u8]; 8] =
        [b"\x80", b"\xC3", b"\xE8\xAF", b"\xF0\x9F\x98", b"\xED\xA0", b"\xC0", b"\xF4\x90", b"\xFF"];
    let mut rng = Rng::with_seed(1);
    for _ in 0..4000 {
        let alphabet = &characters[..rng.usize(3..=characters.len())];
        let stops: Vec<String> = (0..rng.usize(..5))
            .map(|_| (0..rng.usize(1..7)).map(|_| *rng.choice(alphabet).unwrap()).collect())
            .collect();
        let mut bytes = Vec::new();
        for _ in 0..rng.usize(..24) {
            let whole = rng.choice(alphabet).unwrap().as_bytes();
            bytes.extend(if rng.u8(..8) == 0 { rng.choice(broken).unwrap() } else { whole });
        }
        property::check_tokens(&stops, &[&bytes]);
        property::check_tokens(&stops, &bytes.chunks(1).collect::<Vec<_>>());
        property::check_tokens(&stops, &cut_anywhere(&mut rng, &bytes));
    }
}

#[test]
fn arbitrary_bytes_as_stops_and_tokens_agree_with_a_plain_search() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let byte = |_: usize| if rng.bool() { rng.u8(..) } else { *rng.choice(b"ab\xFE\xFE\xFF").unwrap() };
        property::check(&(0..40).map(byte).collect::<Vec<_>>());
    }
}

#[test]
fn stops_too_large_for_the_table_match_like_any_others() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..20 {
        // Stops cut from one text overlap deeply. One with every kind of byte leaves the table few rows.
        let source: Vec<char> = (0..200).map(|_| rng.choice(['a', 'b', 'é']).unwrap()).collect();
        let piece = |rng: &mut Rng| source[rng.usize(..150)..].iter().take(rng.usize(10..50)).collect::<String>();
        let mut stops: Vec<String> = (0..40).map(|_| piece(&mut rng) + "語").collect();
        stops.push(('\0'..'\u{800}').collect());
        let text = (0..4).map(|_| piece(&mut rng)).collect::<String>() + &stops[rng.usize(..40)];
        property::check_tokens(&stops, &cut_anywhere(&mut rng, text.as_bytes()));
    }
}

#[test]
fn invalid_bytes_that_keep_nearly_matching_a_long_stop_are_all_released() {
    const LONG: usize = 50_000;
    for token in [&b"\xFF"[..], b"\xF0\x9F"] {
        let mut stream = TextStream::new(Stops::new(["\u{fffd}".repeat(LONG) + "b"]).unwrap());
        let released: usize = (0..2 * LONG).map(|_| stream.push(token).text.len()).sum();
        assert_eq!(released + stream.finish().text.len(), 2 * LONG * "\u{fffd}".len());
    }
}
