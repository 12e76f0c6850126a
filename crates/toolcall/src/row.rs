//! Each format as a row of markers. An empty marker is one that the format lacks.

/// An opening marker and its closing one.
pub(crate) type Pair = [&'static str; 2];

#[derive(Debug)]
pub(crate) struct Row {
    pub(crate) name: &'static str,
    /// What opens a section, which may hold several calls, and what opens a call.
    pub(crate) open: [&'static str; 2],
    /// What closes each of those.
    pub(crate) close: [&'static str; 2],
    /// Whether a call of a known tool counts outside a section too.
    pub(crate) is_section_optional: bool,
    /// What stands between the name and the arguments.
    pub(crate) separator: &'static str,
    pub(crate) naming: Naming,
    pub(crate) shape: Shape,
    /// What templates write before the first call's name, and after it as far as every call is alike.
    pub(crate) forced: [&'static str; 2],
    /// A template has this format if it has all of the first list, and none of the second.
    pub(crate) signs: [&'static [&'static str]; 2],
}

/// What stands between a call's opening marker and the separator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    Plain,
    /// The name and a `"`. The opening marker ends with the first quote.
    Quoted,
    /// The name, and perhaps this marker and an id.
    ThenId(&'static str),
    /// An id like `functions.NAME:0`.
    InId,
    /// `call:NAME`, where the model may drop the word.
    AfterColon,
}

#[derive(Debug)]
pub(crate) enum Shape {
    /// A JSON object with the name and the arguments.
    Object,
    /// The same with no marker, at the start of the text.
    BareObject,
    /// A name, then JSON.
    Named,
    /// Messages, each with a header. A call's body is JSON.
    Harmony,
    /// A name, then keys and unquoted values.
    Tagged(Tags),
    /// A name, then JSON's nesting with Gemma's own keys and strings.
    Gemma,
}

#[derive(Debug)]
pub(crate) struct Tags {
    pub(crate) key: Pair,
    pub(crate) value: Pair,
    /// Other openings of a value, which state that it is a string, or JSON.
    pub(crate) stated: [&'static str; 2],
    /// If a value has a line feed at each end, that and its closing marker.
    pub(crate) padded_close: &'static str,
}

const NONE: Row = Row {
    name: "",
    open: ["", ""],
    close: ["", ""],
    is_section_optional: false,
    separator: "",
    naming: Naming::Plain,
    shape: Shape::Named,
    forced: ["", ""],
    signs: [&[], &[]],
};

const NO_TAGS: Tags = Tags { key: ["", ""], value: ["", ""], stated: ["", ""], padded_close: "" };

const PARAMETER: Tags = Tags { key: ["<parameter=", ">"], value: ["", "</parameter>"], ..NO_TAGS };

pub(crate) const HERMES: Row = Row {
    name: "hermes",
    open: ["", "<tool_call>"],
    close: ["", "</tool_call>"],
    shape: Shape::Object,
    // The space after the colon belongs to the next token.
    forced: ["<tool_call>\n{\"name\": \"", "\", \"arguments\":"],
    signs: [&["<tool_call>", "\"arguments"], &["<tool_calls>", "<function=", "<arg_key>", "<invoke"]],
    ..NONE
};

pub(crate) const LLAMA3_JSON: Row = Row {
    name: "llama3_json",
    shape: Shape::BareObject,
    forced: ["{\"name\": \"", "\", \"parameters\":"],
    signs: [&["<|start_header_id|>", "{\"name\": \"", "\"parameters\": "], &["<tool_call>", "<function=", ">>>"]],
    ..NONE
};

pub(crate) const MISTRAL: Row = Row {
    name: "mistral",
    open: ["", "[TOOL_CALLS]"],
    separator: "[ARGS]",
    naming: Naming::ThenId("[CALL_ID]"),
    forced: ["[TOOL_CALLS]", "[ARGS]"],
    signs: [&["[TOOL_CALLS]", "[ARGS]"], &[]],
    ..NONE
};

pub(crate) const KIMI_K2: Row = Row {
    name: "kimi_k2",
    open: ["<|tool_calls_section_begin|>", "<|tool_call_begin|>"],
    close: ["<|tool_calls_section_end|>", "<|tool_call_end|>"],
    separator: "<|tool_call_argument_begin|>",
    naming: Naming::InId,
    // The model writes the id's number, which counts the calls of earlier turns too.
    forced: ["<|tool_calls_section_begin|><|tool_call_begin|>functions.", ":"],
    signs: [&["<|tool_calls_section_begin|>", "<|tool_call_argument_begin|>"], &[]],
    ..NONE
};

pub(crate) const DEEPSEEK_V31: Row = Row {
    name: "deepseek_v31",
    open: ["<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>"],
    close: ["<｜tool▁calls▁end｜>", "<｜tool▁call▁end｜>"],
    separator: "<｜tool▁sep｜>",
    forced: ["<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>", "<｜tool▁sep｜>"],
    signs: [&["<｜tool▁calls▁begin｜>", "<｜tool▁sep｜>"], &["```json"]],
    ..NONE
};

pub(crate) const OPENAI: Row = Row {
    name: "openai",
    close: ["", "<|call|>"],
    shape: Shape::Harmony,
    forced: [" to=functions.", "<|channel|>commentary json<|message|>"],
    signs: [&["<|channel|>", "<|message|>", "to="], &[]],
    ..NONE
};

pub(crate) const QWEN3_XML: Row = Row {
    name: "qwen3_xml",
    open: ["<tool_call>", "<function="],
    close: ["</tool_call>", "</function>"],
    is_section_optional: true,
    separator: ">",
    shape: Shape::Tagged(Tags { padded_close: "\n</parameter>", ..PARAMETER }),
    forced: ["<tool_call>\n<function=", ">\n"],
    signs: [&["<tool_call>", "<function=", "<parameter="], &[]],
    ..NONE
};

pub(crate) const SEED_OSS: Row = Row {
    name: "seed_oss",
    open: ["<seed:tool_call>", "<function="],
    close: ["</seed:tool_call>", "</function>"],
    separator: ">",
    shape: Shape::Tagged(PARAMETER),
    forced: ["<seed:tool_call>\n<function=", ">\n"],
    signs: [&["<seed:tool_call>", "<function=", "<parameter="], &[]],
    ..NONE
};

pub(crate) const GLM47: Row = Row {
    name: "glm47",
    open: ["", "<tool_call>"],
    close: ["", "</tool_call>"],
    shape: Shape::Tagged(Tags { key: ["<arg_key>", "</arg_key>"], value: ["<arg_value>", "</arg_value>"], ..NO_TAGS }),
    // Only some templates have this line feed, but without it the model could go on to a longer name.
    forced: ["<tool_call>", "\n"],
    signs: [&["<tool_call>", "<arg_key>", "<arg_value>"], &["<tool_calls>"]],
    ..NONE
};

pub(crate) const MINIMAX_M2: Row = Row {
    name: "minimax_m2",
    open: ["<minimax:tool_call>", "<invoke name=\""],
    close: ["</minimax:tool_call>", "</invoke>"],
    separator: ">",
    naming: Naming::Quoted,
    shape: Shape::Tagged(Tags { key: ["<parameter name=\"", "\""], value: [">", "</parameter>"], ..NO_TAGS }),
    forced: ["<minimax:tool_call>\n<invoke name=\"", "\">\n"],
    signs: [&["<minimax:tool_call>", "<invoke name=", "<parameter name="], &[]],
    ..NONE
};

pub(crate) const DEEPSEEK_V32: Row = Row {
    name: "deepseek_v32",
    open: ["<｜DSML｜function_calls>", "<｜DSML｜invoke name=\""],
    close: ["</｜DSML｜function_calls>", "</｜DSML｜invoke>"],
    is_section_optional: true,
    separator: ">",
    naming: Naming::Quoted,
    shape: Shape::Tagged(Tags {
        key: ["<｜DSML｜parameter name=\"", "\""],
        value: [">", "</｜DSML｜parameter>"],
        stated: ["string=\"true\">", "string=\"false\">"],
        ..NO_TAGS
    }),
    forced: ["<｜DSML｜function_calls>\n<｜DSML｜invoke name=\"", "\">\n"],
    signs: [&["｜DSML｜", "function_calls>", "invoke name="], &[]],
};

pub(crate) const DEEPSEEK_V4: Row = Row {
    name: "deepseek_v4",
    open: ["<｜DSML｜tool_calls>", DEEPSEEK_V32.open[1]],
    close: ["</｜DSML｜tool_calls>", DEEPSEEK_V32.close[1]],
    forced: ["<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"", "\">\n"],
    signs: [&["｜DSML｜", "tool_calls>", "invoke name="], &[]],
    ..DEEPSEEK_V32
};

pub(crate) const GEMMA4: Row = Row {
    name: "gemma4",
    open: ["", "<|tool_call>"],
    close: ["", "<tool_call|>"],
    naming: Naming::AfterColon,
    shape: Shape::Gemma,
    forced: ["<|tool_call>call:", "{"],
    signs: [&["<|tool_call>", "call:", "<|\"|>"], &[]],
    ..NONE
};
