//! Each format as a row of markers. An empty marker is one that the format lacks.

type Pair = [&'static str; 2];

#[derive(Debug)]
pub(crate) struct Row {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    /// What opens and closes a section, which may hold several calls.
    pub(crate) section: Pair,
    /// Whether a call of a known tool counts outside a section too.
    pub(crate) is_section_optional: bool,
    /// What opens and closes a call. If the first ends with `"`, the name is quoted.
    pub(crate) call: Pair,
    pub(crate) naming: Naming,
    /// What stands between the name and the arguments.
    pub(crate) separator: &'static str,
    pub(crate) key: Pair,
    pub(crate) value: Pair,
    /// Other openings of a value, which state that it is a string, or JSON.
    pub(crate) stated: Pair,
    /// If a value has a line feed at each end: that, and its closing marker.
    pub(crate) padded_close: &'static str,
    /// What templates write before the first call's name, and after it for as long as all calls are alike.
    pub(crate) forced: Pair,
    /// A template has this format if it has all of `signs` and none of `unlike`.
    pub(crate) signs: &'static [&'static str],
    pub(crate) unlike: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    Tagged,
    /// `call:` and a name, then JSON's nesting with Gemma's own keys and strings.
    Gemma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    Plain,
    /// The name may be followed by this marker and an id.
    ThenId(&'static str),
    /// The name is the middle of an id like `functions.NAME:0`.
    InId,
}

#[rustfmt::skip]
const BLANK: Row = Row {
    name: "", shape: Shape::Named, section: ["", ""], is_section_optional: false, call: ["", ""], naming: Naming::Plain,
    separator: "", key: ["", ""], value: ["", ""], stated: ["", ""], padded_close: "", forced: ["", ""], signs: &[],
    unlike: &[],
};

#[rustfmt::skip]
const FUNCTION: Row = Row {
    shape: Shape::Tagged, call: ["<function=", "</function>"], separator: ">",
    key: ["<parameter=", ">"], value: ["", "</parameter>"], ..BLANK
};

#[rustfmt::skip]
const DSML: Row = Row {
    shape: Shape::Tagged, is_section_optional: true, call: ["<｜DSML｜invoke name=\"", "</｜DSML｜invoke>"], separator: ">",
    key: ["<｜DSML｜parameter name=\"", "\""], value: [">", "</｜DSML｜parameter>"],
    stated: ["string=\"true\">", "string=\"false\">"], ..BLANK
};

/// In the order of `Format`'s variants.
#[rustfmt::skip]
pub(crate) static ROWS: [Row; 13] = [
    Row { name: "hermes", shape: Shape::Object, call: ["<tool_call>", "</tool_call>"],
        // The space after the colon belongs to the next token.
        forced: ["<tool_call>\n{\"name\": \"", "\", \"arguments\":"],
        signs: &["<tool_call>", "\"arguments"],
        unlike: &["<tool_calls>", "<function=", "<arg_key>", "<invoke"], ..BLANK },
    Row { name: "llama3_json", shape: Shape::BareObject,
        forced: ["{\"name\": \"", "\", \"parameters\":"],
        signs: &["<|start_header_id|>", "{\"name\": \"", "\"parameters\": "],
        unlike: &["<tool_call>", "<function=", ">>>"], ..BLANK },
    Row { name: "mistral", call: ["[TOOL_CALLS]", ""], naming: Naming::ThenId("[CALL_ID]"), separator: "[ARGS]",
        forced: ["[TOOL_CALLS]", "[ARGS]"], signs: &["[TOOL_CALLS]", "[ARGS]"], ..BLANK },
    Row { name: "kimi_k2", section: ["<|tool_calls_section_begin|>", "<|tool_calls_section_end|>"],
        call: ["<|tool_call_begin|>", "<|tool_call_end|>"], naming: Naming::InId,
        separator: "<|tool_call_argument_begin|>",
        // The model writes the id's number, which counts the calls of earlier turns too.
        forced: ["<|tool_calls_section_begin|><|tool_call_begin|>functions.", ":"],
        signs: &["<|tool_calls_section_begin|>", "<|tool_call_argument_begin|>"], ..BLANK },
    Row { name: "deepseek_v31", section: ["<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>"],
        call: ["<｜tool▁call▁begin｜>", "<｜tool▁call▁end｜>"], separator: "<｜tool▁sep｜>",
        forced: ["<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>", "<｜tool▁sep｜>"],
        signs: &["<｜tool▁calls▁begin｜>", "<｜tool▁sep｜>"], unlike: &["```json"], ..BLANK },
    Row { name: "openai", shape: Shape::Harmony, call: ["", "<|call|>"],
        forced: [" to=functions.", "<|channel|>commentary json<|message|>"],
        signs: &["<|channel|>", "<|message|>", "to="], ..BLANK },
    Row { name: "qwen3_xml", section: ["<tool_call>", "</tool_call>"], is_section_optional: true,
        padded_close: "\n</parameter>",
        forced: ["<tool_call>\n<function=", ">\n"], signs: &["<tool_call>", "<function=", "<parameter="], ..FUNCTION },
    Row { name: "seed_oss", section: ["<seed:tool_call>", "</seed:tool_call>"],
        forced: ["<seed:tool_call>\n<function=", ">\n"], signs: &["<seed:tool_call>", "<function="], ..FUNCTION },
    Row { name: "glm47", shape: Shape::Tagged, call: ["<tool_call>", "</tool_call>"],
        key: ["<arg_key>", "</arg_key>"], value: ["<arg_value>", "</arg_value>"],
        // Only some templates have this line feed, but without it the model could go on to a longer name.
        forced: ["<tool_call>", "\n"], signs: &["<tool_call>", "<arg_key>"], unlike: &["<tool_calls>"], ..BLANK },
    Row { name: "minimax_m2", shape: Shape::Tagged, section: ["<minimax:tool_call>", "</minimax:tool_call>"],
        call: ["<invoke name=\"", "</invoke>"], separator: ">",
        key: ["<parameter name=\"", "\""], value: [">", "</parameter>"],
        forced: ["<minimax:tool_call>\n<invoke name=\"", "\">\n"],
        signs: &["<minimax:tool_call>", "<invoke name=", "<parameter name="], ..BLANK },
    Row { name: "deepseek_v32", section: ["<｜DSML｜function_calls>", "</｜DSML｜function_calls>"],
        forced: ["<｜DSML｜function_calls>\n<｜DSML｜invoke name=\"", "\">\n"],
        signs: &["｜DSML｜", "function_calls>", "invoke name="], ..DSML },
    Row { name: "deepseek_v4", section: ["<｜DSML｜tool_calls>", "</｜DSML｜tool_calls>"],
        forced: ["<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"", "\">\n"],
        signs: &["｜DSML｜", "tool_calls>", "invoke name="], ..DSML },
    Row { name: "gemma4", shape: Shape::Gemma, call: ["<|tool_call>", "<tool_call|>"],
        forced: ["<|tool_call>call:", "{"], signs: &["<|tool_call>", "call:", "<|\"|>"], ..BLANK },
];
