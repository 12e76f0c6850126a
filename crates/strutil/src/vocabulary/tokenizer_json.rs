//! Reads the tokens of a Hugging Face `tokenizer.json`.
//!
//! Much of a file is merges and a normalizer's tables, which decoding does not need. So each section stays raw JSON
//! until it is asked for.

mod decoder;
mod error;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use serde_json::Value;
use serde_json::error::Category;
use serde_json::value::RawValue;

use self::decoder::Decoder;
use self::error::Fault;
pub use self::error::InvalidVocabulary;
use super::table::{Class, Table};

/// The table has an entry for every id up to the highest, so a stray id must not be able to ask for gigabytes.
const ID_LIMIT: usize = 1 << 24;

type Object<'a> = BTreeMap<String, &'a RawValue>;

struct Token {
    id: usize,
    piece: String,
    /// Whether it is an added token that is not also one of the model's pieces.
    literal: bool,
    class: Class,
}

pub(crate) fn read(json: &str) -> Result<Table, InvalidVocabulary> {
    read_table(json.strip_prefix('\u{feff}').unwrap_or(json)).map_err(InvalidVocabulary)
}

fn read_table(json: &str) -> Result<Table, Fault> {
    let file: Object<'_> = serde_json::from_str(json).map_err(|error| json_fault(json, &error))?;
    let model: Option<Object<'_>> = file.get("model").and_then(|model| serde_json::from_str(model.get()).ok());
    let vocab = model.and_then(|mut model| model.remove("vocab")).ok_or(Fault::NotATokenizer)?;
    let section = |name: &str| match file.get(name) {
        Some(raw) => serde_json::from_str(raw.get()).map_err(|error| json_fault(raw.get(), &error)),
        None => Ok(Value::Null),
    };

    let decoder = Decoder::new(&section("decoder")?)?;
    let mut tokens = model_tokens(vocab.get())?;
    add_tokens(&mut tokens, &section("added_tokens")?, prepended(&section("normalizer")?))?;

    let mut table = Table::with_capacity(tokens.last().map_or(0, |last| last.id + 1));
    let (mut bytes, mut first) = (Vec::new(), Vec::new());
    for token in tokens {
        (table.len()..token.id).for_each(|_| table.skip());
        bytes.clear();
        first.clear();
        decoder.decode(&token.piece, token.literal, &mut bytes, &mut first);
        table.push(&bytes, &first, token.class);
    }
    Ok(table)
}

fn json_fault(json: &str, error: &serde_json::Error) -> Fault {
    // serde_json calls a number that is cut after its sign or point invalid, so try it with one more digit.
    let is_cut_in_number =
        || serde_json::from_str::<Object<'_>>(&format!("{json}0")).is_err_and(|error| error.is_eof());
    match error.classify() {
        Category::Eof => Fault::CutShort { bytes: json.len() },
        Category::Syntax if is_cut_in_number() => Fault::CutShort { bytes: json.len() },
        Category::Data => Fault::NotATokenizer,
        _ => Fault::NotJson { cause: error.to_string(), start: json.chars().take(48).collect() },
    }
}

/// The model's pieces, in order of id. A Unigram model lists them, and the others map each to its id.
fn model_tokens(vocab: &str) -> Result<Vec<Token>, Fault> {
    let token = |id: usize, piece: String| Token { id, piece, literal: false, class: Class::Ordinary };
    if vocab.starts_with('[') {
        let scored: Vec<(String, &RawValue)> = serde_json::from_str(vocab).map_err(|_| Fault::Vocab)?;
        if let Some((piece, _)) = scored.get(ID_LIMIT) {
            return Err(Fault::Id { piece: piece.clone(), id: ID_LIMIT.to_string() });
        }
        return Ok(scored.into_iter().enumerate().map(|(id, (piece, _))| token(id, piece)).collect());
    }
    let ids: Object<'_> = serde_json::from_str(vocab).map_err(|_| Fault::Vocab)?;
    let mut tokens = Vec::with_capacity(ids.len());
    for (piece, id) in ids {
        tokens.push(token(parse_id(id.get(), &piece)?, piece));
    }
    tokens.sort_unstable_by_key(|token| token.id);
    match tokens.windows(2).find(|pair| pair[0].id == pair[1].id) {
        Some([a, b]) => Err(Fault::SharedId { pieces: [a.piece.clone(), b.piece.clone()], id: a.id }),
        _ => Ok(tokens),
    }
}

/// Merges the added tokens into the model's, which stay in order of id. An added token takes over a used id.
fn add_tokens(tokens: &mut Vec<Token>, added: &Value, prepended: Option<char>) -> Result<(), Fault> {
    let added = if added.is_null() { &vec![] } else { added.as_array().ok_or(Fault::AddedTokens)? };
    let (mut beyond, mut specials) = (BTreeMap::new(), BTreeSet::new());
    for entry in added {
        let (content, id) = entry["content"].as_str().zip(entry.get("id")).ok_or(Fault::AddedTokens)?;
        let id = parse_id(&id.to_string(), content)?;
        // The library runs a `normalized` token through the normalizer, which may put a `▁` before it.
        let piece = match prepended {
            Some(marker) if entry["normalized"] == true => format!("{marker}{content}"),
            _ => content.into(),
        };
        let class = if entry["special"] == true { Class::Special } else { Class::Added };
        let token = Token { id, piece, literal: true, class };
        specials.extend((class == Class::Special).then_some(content));
        match tokens.binary_search_by_key(&id, |token| token.id) {
            Ok(at) => tokens[at] = Token { literal: tokens[at].literal || tokens[at].piece != token.piece, ..token },
            Err(_) => _ = beyond.insert(id, token),
        }
    }
    tokens.reserve_exact(beyond.len());
    tokens.extend(beyond.into_values());
    tokens.sort_unstable_by_key(|token| token.id);
    // The library knows a special token by its text, and some files have that text under a second id.
    tokens
        .iter_mut()
        .filter(|token| specials.contains(token.piece.as_str()))
        .for_each(|token| token.class = Class::Special);
    Ok(())
}

/// The character that the normalizer puts before a text, as Llama 2's does with `▁`.
fn prepended(normalizer: &Value) -> Option<char> {
    match normalizer["normalizers"].as_array() {
        Some(steps) => steps.iter().find_map(prepended),
        None => normalizer["prepend"].as_str()?.parse().ok(),
    }
}

fn parse_id(id: &str, piece: &str) -> Result<usize, Fault> {
    id.parse().ok().filter(|&id| id < ID_LIMIT).ok_or_else(|| Fault::Id { piece: piece.into(), id: id.into() })
}
