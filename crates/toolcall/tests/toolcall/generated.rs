//! Random messages and random JSON, cut and damaged at random.

use fastrand::Rng;
use inferkit_toolcall::{Format, Parser};
use serde_json::{Map, Value, json};

use crate::property::{FORMATS, PIECES, check, join, parse, tools};
use crate::writer::{string_end, write};

const BITS: [&str; 22] = [
    " ", "\n", "\n", "\r", "\t", "\0", "\u{1f}", "\"", "\\", "{", "}", "[", "]", ",", ":", ";", "<", ">", "1", "-",
    ".", "é",
];

fn piece(rng: &mut Rng) -> &'static str {
    if rng.bool() { rng.choice(BITS).unwrap() } else { rng.choice(PIECES).unwrap() }
}

fn string(rng: &mut Rng) -> String {
    (0..rng.usize(..6)).map(|_| piece(rng)).collect()
}

fn value(rng: &mut Rng, kind: u8) -> Value {
    let inner = |rng: &mut Rng| {
        let kind = rng.u8(..6);
        value(rng, kind)
    };
    match kind {
        0 => string(rng).into(),
        1 => Value::Null,
        2 => rng.choice([json!(0), json!(-12), json!(u64::MAX), json!(0.5), json!(-1.5e300), json!(1e-7)]).unwrap(),
        3 => rng.bool().into(),
        4 => (0..rng.usize(..3)).map(|_| inner(rng)).collect(),
        _ => (0..rng.usize(..3))
            .map(|_| (rng.choice(["a", "b c", "None", "é\\", "$x[0]"]).unwrap(), inner(rng)))
            .collect(),
    }
}

/// Calls that `format` can write without doubt.
fn calls(format: Format, rng: &mut Rng) -> Vec<(&'static str, Value)> {
    let call = |rng: &mut Rng| {
        let mut map = Map::new();
        for _ in 0..rng.usize(..4) {
            let kind = rng.u8(..6);
            let (key, value) = (["text", "note", "number", "flag", "list", "map"][usize::from(kind)], value(rng, kind));
            if string_end(format).is_none_or(|end| !value.to_string().replace("\\\"", "\"").contains(end)) {
                map.insert(key.into(), value);
            }
        }
        (if map.is_empty() { "now" } else { "save" }, Value::Object(map))
    };
    (0..rng.usize(1..4)).map(|_| call(rng)).collect()
}

fn boundary(text: &str, rng: &mut Rng) -> usize {
    (0..=rng.usize(..=text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap()
}

fn damage(text: &mut String, rng: &mut Rng) {
    let at = boundary(text, rng);
    let end = at + text[at..].chars().take(rng.usize(..3)).map(char::len_utf8).sum::<usize>();
    text.replace_range(at..end, if rng.bool() { piece(rng) } else { "" });
}

#[test]
fn a_message_comes_back_however_it_is_cut() {
    let rng = &mut Rng::with_seed(1);
    for format in FORMATS.repeat(150) {
        let calls = calls(format, rng);
        let before = if format.openings().marked.is_empty() { "" } else { rng.choice(["", "a < b [c]"]).unwrap() };
        let after = if format == Format::OpenAi { "" } else { rng.choice(["", "\n Done. "]).unwrap() };
        let text = format!("{before}\n{}{after}", write(format, &calls));

        let joined = parse(format, &tools(), &text);
        let got: Vec<(&str, Value)> =
            joined.calls.iter().map(|made| (&*made.name, serde_json::from_str(&made.arguments).unwrap())).collect();
        assert_eq!((&joined.text, got), (&[before, after].concat(), calls), "{text:?}");

        let (first, rest) = text.split_at(boundary(&text, rng));
        let (second, third) = rest.split_at(boundary(rest, rng));
        assert_eq!(join(Parser::new(format, tools()), [first, "", second, third]), joined, "{text:?}");
    }
}

#[test]
fn a_damaged_message_keeps_the_property() {
    let rng = &mut Rng::with_seed(2);
    for format in FORMATS.repeat(300) {
        let mut text = write(format, &calls(format, rng));
        (0..rng.usize(1..4)).for_each(|_| damage(&mut text, rng));
        let end = if rng.bool() { text.len() } else { boundary(&text, rng) };
        parse(format, &tools(), &text[..end]);
    }
}

#[test]
fn random_pieces_keep_the_property() {
    let rng = &mut Rng::with_seed(3);
    (0..3000).for_each(|_| check(&(0..rng.usize(..24)).map(|_| rng.u8(..)).collect::<Vec<_>>()));
}

#[test]
fn a_word_that_is_put_anywhere_is_kept() {
    for format in FORMATS {
        let whole = write(format, &[("save", json!({"list": [1, "a"], "text": "b"})), ("now", json!({}))]);
        // A header is dropped, and so are an object's other keys.
        let (first, last) = (whole.find('{').unwrap_or_default(), whole.find('}').unwrap_or_default());
        let is_in_key =
            |at: usize, key: &str| whole.match_indices(key).any(|(start, _)| (start..=start + key.len()).contains(&at));
        let is_dropped = |at: usize| match format {
            Format::OpenAi => !(first..=last).contains(&at),
            _ => is_in_key(at, "arguments") || is_in_key(at, "parameters"),
        };
        for (at, _) in whole.char_indices().filter(|&(at, _)| !is_dropped(at)) {
            for text in [[&whole[..at], "☃"].concat(), [&whole[..at], "☃", &whole[at..]].concat()] {
                assert!(format!("{:?}", parse(format, &tools(), &text)).contains('☃'), "{text:?}");
            }
        }
    }
}

#[test]
fn arguments_are_complete_exactly_when_serde_json_reads_them() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..4000 {
        let mut json = serde_json::to_string_pretty(&json!({"a": value(rng, 4), "b": value(rng, 5)})).unwrap();
        (0..rng.usize(..3)).for_each(|_| damage(&mut json, rng));
        let mut values = serde_json::Deserializer::from_str(&json).into_iter::<Value>();
        let first = values.next();
        if !json.starts_with('{') || format!("{first:?}").contains("out of range") {
            continue;
        }
        let want = first.unwrap().is_ok().then(|| &json[..values.byte_offset()]);
        let (string, name) = (Value::from(&*json), "\"name\": \"save\"");
        for (format, text) in [
            (Format::Mistral, format!("[TOOL_CALLS]save[ARGS]{json}")),
            (Format::Hermes, format!("<tool_call>{{{name}, \"arguments\": {json}")),
            (Format::Hermes, format!("<tool_call>{{{name}, \"arguments\": {string}}}")),
            (Format::Hermes, format!("<tool_call>{{\"arguments\": {string}, {name}}}")),
        ] {
            let made = &join(Parser::new(format, tools()), text.split_inclusive(['\\', ','])).calls[0];
            assert_eq!(made.is_complete.then_some(&*made.arguments), want, "{text:?}");
        }
    }
}
