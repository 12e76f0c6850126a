//! What the README promises of deltas, values, broken calls and white space.

use inferkit_toolcall::{Calls, Delta, Format, Parser, Tools};
use serde_json::{Value, json};

use crate::property::{FORMATS, Joined, parse, tools};
use crate::writer::write;

/// `[text, [name, arguments], ..]`. The arguments of a call that is not complete are a string.
#[track_caller]
pub(crate) fn read(format: Format, text: &str) -> Value {
    let joined = parse(format, &tools(), text);
    let calls = joined.calls.iter().map(|made| match made.is_complete {
        true => json!([made.name, serde_json::from_str::<Value>(&made.arguments).unwrap()]),
        false => json!([made.name, made.arguments]),
    });
    [json!(joined.text)].into_iter().chain(calls).collect()
}

fn save(format: Format, text: &str) -> String {
    write(format, &[("save", json!({"text": text}))])
}

fn marked() -> impl Iterator<Item = (Format, &'static str)> {
    FORMATS.into_iter().filter_map(|format| Some((format, *format.openings().marked.first()?)))
}

#[test]
fn a_value_streams_once_it_can_only_be_a_string() {
    for format in FORMATS {
        for (key, start) in [("text", "12"), ("note", "12"), ("note", "Nope"), ("other", "12 a"), ("list", "[a")] {
            let call = write(format, &[("save", json!({key: format!("{start}¦")}))]);
            let mut joined = Joined::default();
            joined.add(&Parser::new(format, tools()).push(call.split('¦').next().unwrap()));
            assert!(joined.calls[0].arguments.ends_with(&format!("\"{start}")), "{format} {joined:?}");
        }
    }
    let mut parser = Parser::new(Format::Hermes, tools());
    let delta = parser.push(r#"<tool_call>{"name": "save", "arguments": "{\"text\": \"a\\nb"#);
    assert_eq!(delta.calls().next().unwrap().arguments, r#"{"text": "a\nb"#);
}

#[test]
fn text_is_held_back_only_while_a_call_may_follow() {
    for (format, opening) in marked() {
        let mut parser = Parser::new(format, tools());
        assert_eq!(parser.push(&format!("Write {opening}")).text, "Write");
        assert_eq!(parser.push(" and then ").text, format!(" {opening} and then"));
        assert_eq!(parser.finish().text, " ");
    }
}

#[test]
fn a_marker_that_comes_to_no_name_is_text_and_a_later_call_is_read() {
    for (format, opening) in marked() {
        let start = format.forced(None).trim_end_matches(['"', ':']).to_owned();
        for prose in [opening.to_owned(), format!("{opening} a b"), format!("{start}<"), format!("A {opening}.")] {
            assert_eq!(read(format, &prose), json!([prose]));
            assert_eq!(
                read(format, &format!("{prose}\n{}", save(format, "a"))),
                json!([prose, ["save", {"text": "a"}]])
            );
        }
        let nameless = write(format, &[("", json!({}))]);
        assert_eq!(read(format, &nameless), json!([nameless]));
        assert_eq!(read(format, &write(format, &[("lose", json!({}))])), json!(["", ["lose", {}]]));
    }
}

#[test]
fn a_word_that_is_set_off_from_its_marker_must_be_a_known_tool() {
    for (format, text) in
        [(Format::Glm47, "Put it between <tool_call> # </tool_call>"), (Format::Mistral, "Use [TOOL_CALLS] # [ARGS]{}")]
    {
        assert_eq!(read(format, &text.replace('#', "and")), json!([text.replace('#', "and")]));
        assert_eq!(read(format, &text.replace('#', "now"))[1], json!(["now", {}]));
    }
}

#[test]
fn a_call_is_complete_once_its_arguments_end_and_not_before() {
    for format in FORMATS {
        let text = save(format, "abc");
        let after = text.find("abc").unwrap();
        let ends = ["}", "</function>", "invoke>", "</tool_call>"];
        let end = ends.iter().find_map(|end| Some(after + text[after..].find(end)? + end.len())).unwrap();
        for (at, _) in text.char_indices().skip_while(|&(at, _)| at < after + 2) {
            let made = &parse(format, &tools(), &text[..at]).calls[0];
            assert!(made.is_complete == (at >= end) && made.arguments.contains("\"ab"), "{:?} {made:?}", &text[..at]);
        }
    }
}

#[test]
fn a_name_counts_once_its_quote_or_the_next_marker_has_come() {
    for (format, text, id) in [
        (Format::Hermes, "<tool_call>{\"name\": \"f\"", None),
        (Format::MiniMaxM2, "<minimax:tool_call><invoke name=\"f\"", None),
        (Format::Mistral, "[TOOL_CALLS]f[CALL_ID]", None),
        (Format::KimiK2, "<|tool_calls_section_begin|><|tool_call_begin|>f:1<|tool_call_argument_begin|>", Some("f:1")),
        (Format::Glm47, "<tool_call>f<arg_key>", None),
    ] {
        let made = &parse(format, &tools(), text).calls[0];
        assert_eq!((&*made.name, made.id.as_deref(), made.is_complete), ("f", id, false));
        assert_eq!(read(format, &text[..text.len() - 1]), json!([text[..text.len() - 1]]));
    }
}

#[test]
fn a_broken_call_keeps_its_rest_and_the_next_one_is_read() {
    for (format, from, to, text, arguments) in [
        (Format::Hermes, "\"a\"", "oops", "", "{\"text\":oops}}\n"),
        (Format::Hermes, "\"a\"", "\"a\nb\"", "", "{\"text\":\"a\nb\"}}\n"),
        (Format::Hermes, "{\"text\":\"a\"}", "[1]", "", "[1]}\n"),
        (Format::Hermes, "{\"text\":\"a\"}", r#""{\"text\": oops}""#, "oops}\"}", "{\"text\": "),
        (Format::Llama3Json, "\"a\"", "oops", "", "{\"text\":oops}}"),
        (Format::Mistral, "\"a\"}", "", "", "{\"text\":"),
        (Format::KimiK2, "\"a\"", r#""\ud83c""#, "", r#"{"text":"\ud83c"}"#),
        (Format::OpenAi, "{\"text\":\"a\"}", "print(1)", "", "print(1)"),
        (Format::Qwen3Xml, "</function>", "}</function>", "\n}", "{\"text\":\"a\""),
        (Format::Qwen3Xml, "</function>\n", "", "", "{\"text\":\"a\"\n"),
        (Format::Qwen3Xml, "=text>", "=text", "", "\n<parameter=text\na\n</parameter>\n"),
        (Format::MiniMaxM2, "</invoke>", "", "", "{\"text\":\"a\"\n\n"),
        (Format::Glm47, "<arg_value>", "", "", "<arg_key>text</arg_key>\na</arg_value>\n"),
        (Format::Gemma4, "<|\"|>a<|\"|>", "1 b:2", "", "{\"text\":1 b:2}"),
    ] {
        let calls = write(format, &[("save", json!({"text": "a"})), ("now", json!({}))]).replacen(from, to, 1);
        assert_eq!(read(format, &calls), json!([text, ["save", arguments], ["now", {}]]), "{calls:?}");
    }
}

#[test]
fn white_space_around_calls_is_dropped_unless_text_follows() {
    for (format, _) in marked() {
        for (text, want) in
            [("A. \n#\n\n#\n ", "A."), ("\n#", ""), ("A.\n#\n\n B. \n#", "A.\n\n B."), ("# B \n", " B \n")]
        {
            assert_eq!(read(format, &text.replace('#', &save(format, "a")))[0], want, "{format}");
        }
    }
}

#[test]
fn white_space_between_markers_means_nothing() {
    for format in FORMATS {
        let text = write(format, &[("save", json!({"flag": true, "text": "a"})), ("now", json!({}))]);
        let want = json!(["", ["save", {"flag": true, "text": "a"}], ["now", {}]]);
        assert_eq!(read(format, &text.replace(">\n<", "><")), want);
        assert_eq!(read(format, &text.replace(">\n<", "><").replace("><", "> \r\n\t<")), want);
    }
}

#[test]
fn nesting_is_limited_as_serde_json_limits_it() {
    for format in FORMATS.into_iter().filter(|format| ![Format::DeepSeekV32, Format::DeepSeekV4].contains(format)) {
        for depth in [126, 127, 5000] {
            let list = "[".repeat(depth) + &"]".repeat(depth);
            let text = write(format, &[("save", json!({"list": 7}))]).replace('7', &list);
            let made = &parse(format, &tools(), &text).calls[0];
            assert!(made.arguments.contains(&list));
            assert_eq!(made.is_complete && made.arguments.contains(":["), depth == 126, "{format}");
        }
    }
}

#[test]
fn numbers_keep_their_digits() {
    for format in FORMATS {
        for number in ["1.10", "-0", "1E+400", "123456789012345678901234567890"] {
            let text = write(format, &[("save", json!({"number": 7}))]).replace('7', number);
            let made = &parse(format, &tools(), &text).calls[0];
            assert_eq!((&made.arguments, made.is_complete), (&format!("{{\"number\":{number}}}"), true));
        }
    }
}

#[test]
fn a_finished_parser_repeats_nothing_and_numbers_later_calls_on() {
    let mut parser = Parser::new(Format::Mistral, tools());
    assert_eq!(parser.finish_with("a [TOOL_CALLS]now[ARGS]{").text, "a");
    assert_eq!(parser.delta().calls().next().unwrap().name, Some("now"));
    assert_eq!(parser.finish(), Delta::default());
    assert_eq!(parser.push("[TOOL_CALLS]now[ARGS]{}").calls().map(|call| call.index).collect::<Vec<_>>(), [1]);
}

#[test]
fn the_types_can_be_cloned_and_shared() {
    fn shared<T: Clone + std::fmt::Debug + Send + Sync>() {}
    shared::<(Parser, Tools, Format, Delta<'_>, Calls<'_>, inferkit_toolcall::Error)>();
    assert_eq!(Calls::default().next(), None);
}
