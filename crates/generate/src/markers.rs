//! How a model marks its reasoning and its calls.

use std::sync::Arc;

use inferkit_strutil::{Opening, Tags, Vocabulary};
use inferkit_toolcall::Format;

pub(crate) type Encoder = Arc<dyn Fn(&str) -> Vec<u32> + Send + Sync>;

/// The reasoning's tags. A template uses the first pair of which it has either tag, since some write only one.
const REASONING: [(&str, &str); 4] = [
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel>thought", "<channel|>"),
    ("<think>", "</think>"),
];

/// What ends a message of gpt-oss's.
const HARMONY_END: &str = "<|end|>";

/// What a template shows, or what a caller states.
#[derive(Clone, Debug, Default)]
pub(crate) struct Markers {
    pub(crate) reasoning: Option<(String, String)>,
    pub(crate) format: Option<Format>,
}

/// Markers, ready for replies.
#[derive(Clone, Debug, Default)]
pub(crate) struct Compiled {
    pub(crate) tags: Tags,
    /// The format, and the tags with its openings.
    pub(crate) calls: Option<(Format, Tags)>,
    /// The tokens that close the reasoning, if they are known.
    pub(crate) closing: Option<Arc<[u32]>>,
}

impl Markers {
    pub(crate) fn detect(template: &str) -> Self {
        let pair = REASONING.into_iter().find(|(open, close)| template.contains(close) || template.contains(open));
        Self { reasoning: pair.map(|(open, close)| (open.into(), close.into())), format: Format::detect(template) }
    }

    /// These markers, and otherwise those that were `detected`.
    pub(crate) fn compile(&self, detected: &Self, vocabulary: &Vocabulary, encoder: Option<&Encoder>) -> Compiled {
        let format = self.format.or(detected.format);
        let (tags, close) = match self.reasoning.as_ref().or(detected.reasoning.as_ref()) {
            _ if format == Some(Format::OpenAi) => (Tags::harmony(), HARMONY_END),
            Some((open, close)) => {
                Tags::with_reasoning([(&**open, &**close)]).map_or_else(|_| Default::default(), |tags| (tags, &**close))
            }
            None => Default::default(),
        };
        let calls =
            format.and_then(|format| Some((format, tags.clone().calls(openings(format)).ok()?.compile(vocabulary))));
        let encoded = || {
            let tokens = encoder?(close);
            let bytes: Vec<u8> =
                tokens.iter().filter_map(|&token| vocabulary.bytes(token)).flatten().copied().collect();
            (bytes.trim_ascii() == close.trim().as_bytes()).then(|| tokens.into())
        };
        let closing = || find_token(vocabulary, close).map(|token| [token].into()).or_else(encoded);
        Compiled { tags: tags.compile(vocabulary), calls, closing: (!close.is_empty()).then(closing).flatten() }
    }
}

fn openings(format: Format) -> impl Iterator<Item = Opening<'static>> {
    let all = format.openings();
    let each =
        |texts: &'static [&'static str], place: fn(&'static str) -> Opening<'static>| texts.iter().copied().map(place);
    let in_text = each(all.marked, Opening::Anywhere).chain(each(all.bare, Opening::InAnswer));
    in_text.chain(each(all.leading, Opening::AtStart)).chain(each(all.in_header, Opening::InHeader))
}

/// The token that has this text: an added one if there is one, which a normalizer may have given a leading space.
pub(crate) fn find_token(vocabulary: &Vocabulary, text: &str) -> Option<u32> {
    let (text, tokens) = (text.as_bytes(), 0..vocabulary.len() as u32);
    let added = || tokens.clone().filter(|&token| vocabulary.is_added(token));
    let is_exact = |&token: &u32| vocabulary.bytes(token) == Some(text);
    let is_spaced = |&token: &u32| vocabulary.bytes(token).and_then(|bytes| bytes.strip_prefix(b" ")) == Some(text);
    added().find(is_exact).or_else(|| added().find(is_spaced)).or_else(|| tokens.clone().find(is_exact))
}
