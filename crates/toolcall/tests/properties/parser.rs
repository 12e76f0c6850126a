//! What holds for any text: the deltas are well formed, the cuts make no difference, and no call is complete unless its
//! arguments are a JSON object. It also has a client that joins deltas, for the other tests.

use inferkit_toolcall::{Delta, Format, Parser, Tools};
use serde_json::Value;

pub(crate) const FORMATS: [Format; 13] = [
    Format::Hermes,
    Format::Llama3Json,
    Format::Mistral,
    Format::KimiK2,
    Format::DeepSeekV31,
    Format::OpenAi,
    Format::Qwen3Xml,
    Format::SeedOss,
    Format::Glm47,
    Format::MiniMaxM2,
    Format::DeepSeekV32,
    Format::DeepSeekV4,
    Format::Gemma4,
];

/// Each argument of `save` is named after the types that it allows.
pub(crate) const TOOLS: &str = r#"[{"type": "function", "function": {"name": "now"}},
    {"type": "function", "function": {"name": "save", "parameters": {"type": "object", "properties": {
        "text": {"type": "string"}, "note": {"type": ["string", "null"]}, "number": {"type": "number"},
        "flag": {"type": "boolean"}, "list": {"type": "array"}, "map": {"type": "object"}}}}}]"#;

/// The markers of all the formats, and other pieces that a fuzzer would be slow to find.
#[rustfmt::skip]
pub(crate) const PIECES: [&str; 64] = [
    "<tool_call>", "</tool_call>", "{\"name\": \"", "\", \"arguments\": ", "\"parameters\"", "<|python_tag|>",
    "[TOOL_CALLS]", "[CALL_ID]", "[ARGS]", "<|tool_calls_section_begin|>", "<|tool_calls_section_end|>",
    "<|tool_call_begin|>", "<|tool_call_argument_begin|>", "<|tool_call_end|>", "<｜tool▁calls▁begin｜>",
    "<｜tool▁calls▁end｜>", "<｜tool▁call▁begin｜>", "<｜tool▁call▁end｜>", "<｜tool▁sep｜>", "<|start|>", "<|channel|>",
    "<|constrain|>", "<|message|>", "<|end|>", "<|call|>", " to=", "functions.", "<function=", "</function>",
    "<parameter=", "</parameter>", "<seed:tool_call>", "</seed:tool_call>", "<arg_key>", "</arg_key>", "<arg_value>",
    "</arg_value>", "<minimax:tool_call>", "</minimax:tool_call>", "<invoke name=\"", "</invoke>", "<parameter name=\"",
    "<｜DSML｜function_calls>", "<｜DSML｜tool_calls>", "</｜DSML｜tool_calls>", "<｜DSML｜invoke name=\"", "</｜DSML｜invoke>",
    "<｜DSML｜parameter name=\"", "\" string=\"true\">", "\" string=\"false\">", "</｜DSML｜parameter>",
    "<|tool_call>call:", "<tool_call|>", "<|\"|>", "save", "text", "note", "list", "None", "true", "\\ud83c", "\\udf19",
    "🌙", "\u{a0}",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Joined {
    pub(crate) text: String,
    pub(crate) calls: Vec<Made>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Made {
    pub(crate) name: String,
    pub(crate) id: Option<String>,
    pub(crate) arguments: String,
    pub(crate) is_complete: bool,
}

impl Joined {
    pub(crate) fn add(&mut self, delta: &Delta<'_>) {
        self.text += delta.text;
        assert!(delta.calls().map(|call| call.index).is_sorted_by(|a, b| a < b), "{delta:?}");
        for call in delta.calls() {
            assert_eq!(call.name.is_some(), call.index == self.calls.len(), "{call:?}");
            assert!(call.name.is_some() || call.id.is_none() && (call.is_complete || !call.arguments.is_empty()));
            let first = |name: &str| Made { name: name.into(), id: call.id.map(Into::into), ..Made::default() };
            self.calls.extend(call.name.map(first));
            assert_eq!(call.index + 1, self.calls.len());
            let made = &mut self.calls[call.index];
            assert!(!made.is_complete, "{call:?} follows {made:?}");
            made.arguments += call.arguments;
            made.is_complete = call.is_complete;
        }
    }
}

pub(crate) fn join<'a>(mut parser: Parser, pieces: impl IntoIterator<Item = &'a str>) -> Joined {
    let mut joined = Joined::default();
    pieces.into_iter().for_each(|piece| joined.add(&parser.push(piece)));
    joined.add(&parser.finish());
    joined
}

/// Parses `text`, and checks the property.
pub(crate) fn parse(format: Format, tools: &Tools, text: &str) -> Joined {
    let parser = Parser::new(format, tools.clone());
    let mut whole = Joined::default();
    whole.add(&parser.clone().finish_with(text));
    assert_eq!(join(parser.clone(), text.split_inclusive(|_| true)), whole, "{format} {text:?}");
    assert_eq!(join(parser, text.split_inclusive(['e', '"', '|', ' '])), whole, "{format} {text:?}");
    for made in &whole.calls {
        // OpenAI's clients never see `is_complete`, so arguments that lack it must not pass for whole ones.
        match serde_json::from_str::<Value>(&made.arguments) {
            Err(error) if error.to_string().starts_with("number out of range") => {}
            value => assert_eq!(value.is_ok_and(|value| value.is_object()), made.is_complete, "{text:?} {made:?}"),
        }
    }
    if whole.calls.is_empty() && format != Format::OpenAi {
        assert_eq!(whole.text, text, "{format}");
    }
    whole
}

/// Reads `data` as a byte that chooses the format, then ASCII, in which each other byte stands for one of the pieces.
pub(crate) fn check(data: &[u8]) {
    let Some((&format, data)) = data.split_first() else { return };
    let piece = |&byte: &u8| if byte < 128 { char::from(byte).into() } else { PIECES[usize::from(byte % 64)].into() };
    let text: Vec<String> = data.iter().map(piece).collect();
    parse(FORMATS[usize::from(format) % FORMATS.len()], &tools(), &text.concat());
}

pub(crate) fn tools() -> Tools {
    static READ: std::sync::LazyLock<Tools> = std::sync::LazyLock::new(|| Tools::from_json(TOOLS).unwrap());
    READ.clone()
}
