//! A model that plays back the logits that a real one gave during greedy decoding.

use std::collections::HashMap;

use inferkit::argmax::{DType, Logits};
use inferkit::generate::{self, Options, Piece, Request, Runtime, Vocabulary};
use inferkit_demo::Result;

use crate::model::Model;

pub(crate) const PROMPT: &str = "Three facts about the Moon:\n1.";
pub(crate) const VOCABULARY: usize = 49_152;
const ROW_BYTES: usize = 2 * VOCABULARY;

/// Rows of little-endian `f16`.
static LOGITS: &[u8] = include_bytes!("../../../benches/data/moon.f16");
/// The id and the bytes, in hex, of each row's best eight tokens.
static TOKENS: &str = include_str!("../../../benches/data/moon.tokens.tsv");

pub(crate) struct Recording {
    /// In this machine's byte order, as a model's output would be.
    logits: Vec<u8>,
    /// A token whose text was not recorded is empty.
    vocabulary: Vocabulary,
    /// How many tokens have been generated.
    position: usize,
}

impl Recording {
    pub(crate) fn load() -> Result<Self> {
        let logits = LOGITS.as_chunks().0.iter().flat_map(|&bytes| u16::from_le_bytes(bytes).to_ne_bytes()).collect();
        let known: HashMap<_, _> =
            TOKENS.lines().map(token).collect::<Option<_>>().ok_or("moon.tokens.tsv is damaged")?;
        let vocabulary = (0..VOCABULARY).map(|id| Piece::Bytes(known.get(&id).map_or(&[], Vec::as_slice))).collect();
        Ok(Self { logits, vocabulary, position: 0 })
    }

    /// A request that ends with the rows. The prompt's tokens were not recorded, so it starts with none.
    pub(crate) fn request(&self, options: Options) -> Result<Request> {
        let model =
            generate::Model::new(self.vocabulary.clone(), &[], Runtime::Transformers).context(self.rows().len());
        Ok(model.defaults(r#"{"max_tokens": -1}"#)?.completion_with(options)?)
    }

    pub(crate) fn rows(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.logits.chunks_exact(ROW_BYTES)
    }
}

impl Model for Recording {
    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn forward(&mut self) -> Result<Logits<'_>> {
        let row = self.rows().nth(self.position).ok_or("the recording has ended")?;
        Ok(Logits::from_bytes(DType::F16, row)?)
    }

    /// The next row always continues the recorded text, whichever token this is. That is why a recording is always
    /// decoded greedily.
    fn push(&mut self, _: u32) {
        self.position += 1;
    }

    fn is_full(&self) -> bool {
        self.position == self.rows().len()
    }
}

fn token(line: &str) -> Option<(usize, Vec<u8>)> {
    let (id, hex) = line.split_once('\t')?;
    let bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok());
    Some((id.parse().ok()?, bytes.collect::<Option<_>>()?))
}
