//! What allocates, and how much is kept.

#[expect(dead_code, reason = "only `write` is needed here")]
#[path = "toolcall/writer.rs"]
mod writer;

use inferkit_toolcall::{Format, Parser, Tools};
use serde_json::json;

const FORMATS: &str = "hermes llama3_json mistral kimi_k2 deepseek_v31 openai qwen3_xml seed_oss glm47 minimax_m2 \
    deepseek_v32 deepseek_v4 gemma4";

fn tools() -> Tools {
    Tools::from_json(r#"[{"function": {"name": "save"}}]"#).unwrap()
}

#[test]
fn a_new_parser_allocates_nothing() {
    let tools = tools();
    let memory = allocation_counter::measure(|| {
        assert_eq!(Parser::new(Format::Hermes, Tools::default()).delta().text, "");
        assert_eq!(Parser::new(Format::OpenAi, tools.clone()).finish().text, "");
    });
    assert_eq!(memory.count_total, 0);
}

#[test]
fn a_warm_parser_allocates_nothing_while_a_string_streams() {
    let arguments = json!({"text": "if a </b> {\n\t\"é\u{1}\\\" }\n".repeat(500)});
    let formats = FORMATS.split(' ').map(|name| name.parse().unwrap());
    let calls = formats.map(|format| (format, writer::write(format, &[("save", arguments.clone())])));
    let encoded = writer::write(Format::Hermes, &[("save", arguments.to_string().into())]);
    for (format, call) in calls.chain([(Format::Hermes, encoded)]) {
        let pieces: Vec<&str> = call.split_inclusive([' ', '<', '\\', '\n']).collect();
        let (mut parser, mut len) = (Parser::new(format, tools()), 0);
        pieces[..100].iter().for_each(|piece| _ = parser.push(piece));
        let memory = allocation_counter::measure(|| {
            for piece in &pieces[100..pieces.len() - 100] {
                len += parser.push(piece).calls().map(|call| call.arguments.len()).sum::<usize>();
            }
        });
        assert!(memory.count_total == 0 && len > 10_000, "{format} {memory:?} {len}");
    }
}

#[test]
fn json_is_checked_without_being_kept() {
    for (format, start) in
        [(Format::Mistral, "[TOOL_CALLS]save[ARGS]{\"a\": ["), (Format::Gemma4, "<|tool_call>call:save{a:[")]
    {
        let memory = allocation_counter::measure(|| {
            let mut parser = Parser::new(format, Tools::default());
            _ = parser.push(start);
            (0..20_000).for_each(|_| _ = parser.push("[12345, true],"));
            assert!(parser.push("0]}").calls().all(|call| call.is_complete));
        });
        assert!(memory.bytes_max < 1000, "{memory:?}");
    }
}
