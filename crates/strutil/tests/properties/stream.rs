//! What holds for any stops, any bytes and any cutting of them into tokens.

use inferkit_strutil::{Stops, TextStream};

/// Reads `data` as stops with 0xFE between them, then 0xFF, then tokens with 0xFE between them. Neither byte occurs
/// in UTF-8.
pub(crate) fn check(data: &[u8]) {
    // The plain search takes cubic time.
    let mut halves = data[..data.len().min(400)].splitn(2, |&byte| byte == 0xff);
    let mut pieces = || halves.next().unwrap_or_default().split(|&byte| byte == 0xfe);
    let stops: Vec<String> = pieces().filter(|s| !s.is_empty()).map(|s| String::from_utf8_lossy(s).into()).collect();
    check_tokens(&stops, &pieces().collect::<Vec<_>>());
}

/// After every token, the stream has said exactly what a plain search of all the bytes so far allows.
pub(crate) fn check_tokens(stops: &[String], tokens: &[&[u8]]) {
    let mut stream = TextStream::new(Stops::new(stops).unwrap());
    let (mut bytes, mut printed) = (Vec::new(), String::new());
    for token in tokens {
        bytes.extend_from_slice(token);
        let chunk = stream.push(token);
        printed += chunk.text;

        let (whole, unfinished) = bytes.split_at(bytes.len() - unfinished_len(&bytes));
        let whole = String::from_utf8_lossy(whole);
        let (text, stop) = cut_at_stop(&whole, stops);
        let certain = if stop.is_some() { text } else { certain_part(text, unfinished, stops) };
        assert_eq!((&*printed, chunk.stop), (certain, stop), "{stops:?} in {tokens:x?}");
    }
    let last = stream.finish();
    printed += last.text;
    assert_eq!(
        (&*printed, last.stop),
        cut_at_stop(&String::from_utf8_lossy(&bytes), stops),
        "{stops:?} in {tokens:x?}"
    );
    assert_eq!(stream.finish().text, "");
}

fn unfinished_len(bytes: &[u8]) -> usize {
    let is_unfinished = |tail: &[u8]| str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    (1..=bytes.len().min(3)).find(|len| is_unfinished(&bytes[bytes.len() - len..])).unwrap_or(0)
}

fn cut_at_stop<'a>(text: &'a str, stops: &[String]) -> (&'a str, Option<usize>) {
    let found = stops.iter().enumerate().filter_map(|(i, stop)| text.find(stop).map(|at| (at + stop.len(), at, i)));
    found.min().map_or((text, None), |(_, start, index)| (&text[..start], Some(index)))
}

/// The text before its longest end that could begin a stop, whether `unfinished` is completed or replaced.
fn certain_part<'a>(text: &'a str, unfinished: &[u8], stops: &[String]) -> &'a str {
    let could_begin = |end: &str| {
        let mut rests = stops.iter().filter_map(|stop| stop.strip_prefix(end));
        rests.any(|rest| rest.as_bytes().starts_with(unfinished) || rest.starts_with('\u{fffd}'))
    };
    text.char_indices().find(|&(at, _)| could_begin(&text[at..])).map_or(text, |(at, _)| &text[..at])
}
