//! The formats by name, and what a server needs to know of each.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use crate::error::Error;
use crate::row::{ROWS, Row, Shape};

/// How a model writes its calls. It is printed and parsed by its name in vLLM's `--tool-call-parser`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// `hermes`: Qwen 2.5 and 3, and Granite 4.
    Hermes,
    /// `llama3_json`: Llama 3.1 to 3.3.
    Llama3Json,
    /// `mistral`: Mistral Small 3.2, Devstral and Ministral 3.
    Mistral,
    /// `kimi_k2`: Kimi K2.
    KimiK2,
    /// `deepseek_v31`: DeepSeek V3.1.
    DeepSeekV31,
    /// `openai`: gpt-oss.
    OpenAi,
    /// `qwen3_xml`, or `qwen3_coder`: Qwen3-Coder, Qwen 3.5 and Nemotron 3.
    Qwen3Xml,
    /// `seed_oss`: Seed-OSS.
    SeedOss,
    /// `glm47`: GLM 4.6 and 4.7.
    Glm47,
    /// `minimax_m2`: MiniMax M2.
    MiniMaxM2,
    /// `deepseek_v32`: DeepSeek V3.2.
    DeepSeekV32,
    /// `deepseek_v4`: DeepSeek V4.
    DeepSeekV4,
    /// `gemma4`: Gemma 4.
    Gemma4,
}

/// What can open a format's first call, for a caller that looks for it in tokens. A [`Parser`](crate::Parser) needs
/// the text only from there on, and the white space before it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Openings {
    /// Markers that open a call wherever they stand, such as `<tool_call>`.
    pub marked: &'static [&'static str],
    /// Inner markers that open a call of a known tool where the outer one is left out, such as `<function=`.
    pub bare: &'static [&'static str],
    /// What opens a call only at the start of the answer, white space aside, such as Llama's `{`.
    pub leading: &'static [&'static str],
    /// What makes one of gpt-oss's headers that of a call.
    pub in_header: &'static [&'static str],
}

#[rustfmt::skip]
const ALL: [Format; ROWS.len()] = {
    use Format::*;
    [Hermes, Llama3Json, Mistral, KimiK2, DeepSeekV31, OpenAi, Qwen3Xml, SeedOss, Glm47, MiniMaxM2, DeepSeekV32,
        DeepSeekV4, Gemma4]
};

impl Format {
    /// The format whose markers a chat template's source has. It is `None` if the template has those of no format, of
    /// several, or of a look-alike such as DeepSeek R1's or Mistral Nemo's.
    pub fn detect(chat_template: &str) -> Option<Self> {
        let source = chat_template.replace("\\\"", "\"");
        let has = |sign: &&str| source.contains(sign);
        let fits = |row: &Row| row.signs.iter().all(has) && !row.unlike.iter().any(has);
        let mut found = ALL.into_iter().filter(|format| fits(format.row()));
        found.next().filter(|_| found.next().is_none())
    }

    /// What can open the first call in a text.
    pub fn openings(self) -> Openings {
        let (row, none) = (self.row(), Openings::default());
        let (section, call) = (&row.section[..1], &row.call[..1]);
        match row.shape {
            Shape::BareObject => Openings { leading: &["{", "<|python_tag|>"], ..none },
            Shape::Harmony => Openings { in_header: &["to="], ..none },
            _ if section == [""] => Openings { marked: call, ..none },
            _ => Openings { marked: section, bare: if row.is_section_optional { call } else { &[] }, ..none },
        }
    }

    /// The start of a call as chat templates write it, for a `tool_choice` of `required` or of the tool `name`.
    ///
    /// Add it to the prompt where the answer would begin, and push it to the [`Parser`](crate::Parser) before the
    /// model's own text. It does not make the model go on with a known name, or with valid arguments.
    pub fn forced(self, name: Option<&str>) -> String {
        let Row { forced: [before, after], shape, .. } = *self.row();
        let Some(name) = name else { return before.to_owned() };
        let (quoted, is_json) = (Value::from(name).to_string(), matches!(shape, Shape::Object | Shape::BareObject));
        [before, if is_json { &quoted[1..quoted.len() - 1] } else { name }, after].concat()
    }

    pub(crate) fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.row().name)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = if name == "qwen3_coder" { "qwen3_xml" } else { name };
        let valid = || format!("one of {}", ALL.map(|format| format.row().name).join(", "));
        let format = ALL.into_iter().find(|format| format.row().name == wanted);
        format.ok_or_else(|| Error::new("the format of tool calls", &valid(), Some(&name.into())))
    }
}
