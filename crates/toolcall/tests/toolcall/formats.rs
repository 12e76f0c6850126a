//! Each format's name, template, forced opening and variants.

use inferkit_toolcall::{Format, Parser};
use serde_json::json;

use crate::property::{FORMATS, join, parse, tools};
use crate::rules::read;
use crate::writer::write;

#[test]
fn a_format_is_printed_and_parsed_by_vllms_name() {
    let names = "hermes, llama3_json, mistral, kimi_k2, deepseek_v31, openai, qwen3_xml, seed_oss, glm47, minimax_m2, \
        deepseek_v32, deepseek_v4, gemma4";
    for (format, name) in FORMATS.into_iter().zip(names.split(", ")) {
        assert_eq!((format.to_string(), name.parse()), (name.to_owned(), Ok(format)));
    }
    assert_eq!("qwen3_coder".parse(), Ok(Format::Qwen3Xml));
    let error = "python\nic".parse::<Format>().unwrap_err().to_string();
    assert_eq!(error, format!("the format of tool calls must be one of {names}, but is \"python\\nic\""));
    assert!("é".repeat(9999).parse::<Format>().unwrap_err().to_string().ends_with(&format!("\"{}…\"", "é".repeat(64))));
}

#[test]
fn a_template_that_writes_a_format_has_it() {
    for format in FORMATS {
        let header = if format == Format::Llama3Json { "<|start_header_id|>" } else { "" };
        let call = write(format, &[("save", json!({"text": "a"}))]).replace('"', "\\\"");
        assert_eq!(Format::detect(&format!("{header}{{{{ \"{call}\" }}}}")), Some(format));
    }
    let split = "{% set d = '｜DSML｜' %}{{ '<' + d + 'tool_calls>' }}{{ '<' + d + 'invoke name=\"' + name }}";
    assert_eq!(Format::detect(split), Some(Format::DeepSeekV4));
}

#[test]
fn a_look_alike_has_no_format() {
    for template in [
        "",
        "<tool_call>",
        r#"No <tool_call> here: <tool_calls>[{"name": "f", "arguments": {}}]"#,
        r#"<tool_call><invoke name="f">"arguments""#,
        r#"{"name": "f", "parameters": {}}"#,
        r#"<|start_header_id|>{"name": "f", "parameters": {}} <function=f>{}</function>"#,
        r#"[TOOL_CALLS][{"name": "f", "arguments": {}}]"#,
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>f\n```json",
        "<tool_calls><tool_call>f<tool_sep><arg_key>",
        "<|start|>assistant to=f<|message|>",
        "[TOOL_CALLS]f[ARGS] or <tool_call>f<arg_key>",
    ] {
        assert_eq!(Format::detect(template), None, "{template}");
    }
}

#[test]
fn a_forced_text_is_how_a_call_begins() {
    for format in FORMATS {
        for (name, arguments) in [("save", json!({"text": "a"})), ("now", json!({}))] {
            let call = write(format, &[(name, arguments.clone())]);
            for forced in [format.forced(None), format.forced(Some(name))] {
                let joined = join(Parser::new(format, tools()), [&forced, call.strip_prefix(&forced).unwrap()]);
                assert_eq!((&*joined.text, &joined.calls[0].arguments), ("", &arguments.to_string()));
            }
            // The model goes on with the name, or cannot change it.
            assert!(call[format.forced(None).len()..].starts_with(name));
            assert!(!format.forced(Some(name)).ends_with(name));
        }
    }
    assert_eq!(read(Format::Hermes, &(Format::Hermes.forced(Some("a\"\n")) + " {}}")), json!(["", ["a\"\n", {}]]));
}

#[test]
fn a_parser_needs_the_text_only_from_an_opening() {
    for format in FORMATS {
        let (call, openings) = (write(format, &[("now", json!({}))]), format.openings());
        let all = [openings.marked, openings.bare, openings.leading, openings.in_header].concat();
        let starts: Vec<usize> = all.iter().filter_map(|opening| call.find(opening)).collect();
        assert!(!starts.is_empty());
        starts.into_iter().for_each(|at| assert_eq!(read(format, &call[at..]), json!(["", ["now", {}]])));
    }
    assert_eq!(Format::Qwen3Xml.openings().bare, ["<function="]);
}

#[test]
fn an_inner_marker_alone_opens_only_a_known_tool_and_only_in_some_formats() {
    let bare = "<function=now></function>";
    assert_eq!(read(Format::Qwen3Xml, &format!("{bare} or <function=f>")), json!([" or <function=f>", ["now", {}]]));
    assert_eq!(read(Format::SeedOss, bare), json!([bare]));
}

#[test]
fn an_id_comes_with_the_name() {
    let kimi = write(Format::KimiK2, &[("a:1", json!({}))]);
    for (format, text, name, id) in [
        (Format::Mistral, "[TOOL_CALLS]now[CALL_ID]a1B2c3D4e[ARGS]{}", "now", "a1B2c3D4e"),
        (Format::Mistral, "[TOOL_CALLS]now[CALL_ID]a1B", "now", "a1B"),
        (Format::KimiK2, &kimi, "a:1", "functions.a:1:0"),
    ] {
        let made = &parse(format, &tools(), text).calls[0];
        assert_eq!((&*made.name, made.id.as_deref()), (name, Some(id)));
    }
}

#[test]
fn what_models_write_and_templates_do_not_is_read_too() {
    let dsml = write(Format::DeepSeekV4, &[("save", json!({"text": "1"}))]).replace(" string=\"true\"", "");
    for (format, text) in [
        (Format::Hermes, r#"<tool_call>{"arguments": {"text": "1"}, "id": 7, "name": "save"}</tool_call>"#),
        (
            Format::Hermes,
            r#"<tool_call>{"a": {"name": "b"}, "n\u0061me": "save", "parameters": {"text": "1"}, "c": []}"#,
        ),
        (Format::Hermes, r#"<tool_call>{"name": "save", "arguments": " {\"text\": \"\u0031\"}\n"}</tool_call>"#),
        (Format::Hermes, r#"<tool_call>{"name": "save", "arguments": {"text": "1"} </tool_call>"#),
        (Format::Llama3Json, r#" <|python_tag|>{"type": "function", "name": "save", "arguments": {"text": "1"}} "#),
        (Format::Qwen3Xml, "<tool_call><function=save><parameter=text>1</parameter></function>"),
        (Format::Glm47, "<tool_call>save<arg_key>text</arg_key><arg_value>1</arg_value></tool_call>"),
        (Format::DeepSeekV4, &dsml),
        (Format::Gemma4, r#"<|tool_call>:save{ <|"|>text<|"|> : <|"|>1<|"|> }"#),
        (Format::Gemma4, r#"<|tool_call>call:save{"text": "1"}<tool_call|>"#),
    ] {
        assert_eq!(read(format, text), json!(["", ["save", {"text": "1"}]]), "{text}");
    }
    for arguments in ["", r#", "arguments": null"#, r#", "arguments": """#] {
        assert_eq!(
            read(Format::Hermes, &format!("<tool_call>{{\"name\": \"now\"{arguments}}}")),
            json!(["", ["now", {}]])
        );
    }
    let missing = write(Format::DeepSeekV31, &[("now", json!({}))]).replace("{}", "");
    assert_eq!(read(Format::DeepSeekV31, &missing), json!(["", ["now", {}]]));
}

#[test]
fn a_key_stays_text() {
    for format in FORMATS {
        let arguments = json!({"a \"b\" \\\t<é": 1});
        assert_eq!(read(format, &write(format, &[("save", arguments.clone())])), json!(["", ["save", arguments]]));
    }
}

#[test]
fn llamas_call_starts_the_text_and_names_a_known_tool() {
    let call = write(Format::Llama3Json, &[("now", json!({}))]);
    for text in [format!("Try {call}"), format!("; {call}"), call.replace("now", "Ada"), " {\"age\": 36} ".into()] {
        assert_eq!(read(Format::Llama3Json, &text), json!([text]));
    }
    assert_eq!(read(Format::Llama3Json, &format!("{call}\n{call}; so")), json!(["; so", ["now", {}], ["now", {}]]));
}

fn harmony(messages: &str) -> String {
    messages.replace('#', "<|channel|>").replace('~', "<|message|>").replace('+', "<|end|><|start|>assistant")
}

#[test]
fn no_header_of_gpt_osss_is_text_wherever_it_is_cut() {
    for header in [
        " to=functions.now#commentary json",
        "to=functions.now <|constrain|>json",
        "#commentary to=functions.now <|constrain|> json",
        "<|start|> assistant  to=functions.now # commentary  json ",
        "#analysis json to=now",
    ] {
        let text = harmony(&format!("{header}~ {{}}+#analysis~A+ # final <|constrain|>json~B<|return|>"));
        assert_eq!(read(Format::OpenAi, &text), json!(["AB", ["now", {}]]));
        for (at, _) in text.char_indices() {
            let said = parse(Format::OpenAi, &tools(), &text[..at]).text;
            assert!("AB".starts_with(said.trim_end_matches('<')), "{:?} gave {said:?}", &text[..at]);
        }
    }
}

#[test]
fn what_gpt_oss_writes_in_place_of_a_header_is_text() {
    for (text, want) in [
        ("Just text.", json!(["Just text."])),
        ("#final Hello there", json!(["Hello there"])),
        ("to=now~{} Done.+#final~ Bye", json!([" Done. Bye", ["now", {}]])),
        ("to=now#commentary {\"a\": 1}<|call|>", json!(["{\"a\": 1}", ["now", ""]])),
        ("commentary to=now~{}", json!(["", ["now", {}]])),
        ("#analysis to=browser.open code~{}", json!(["", ["browser.open", {}]])),
    ] {
        assert_eq!(read(Format::OpenAi, &harmony(text)), want);
    }
}
