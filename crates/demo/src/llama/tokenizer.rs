//! A model's `tokenizer.json`, as the tokenizers library reads it. It only encodes: inferkit does the decoding.

use inferkit::strutil::read_file;
use tokenizers::Tokenizer;

use super::files::{Files, unreadable};
use crate::Result;

pub(super) fn read(files: &Files) -> Result<Tokenizer> {
    let path = files.require("tokenizer.json")?;
    let mut tokenizer = Tokenizer::from_bytes(read_file(&path)?).map_err(|error| unreadable(&path, error))?;
    // Some tokenizers are saved with the settings of their training, which would cut or pad the prompt.
    tokenizer.with_padding(None).with_truncation(None)?;
    Ok(tokenizer)
}
