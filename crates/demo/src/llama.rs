//! A Llama-style model, run on the CPU by candle.

mod config;
mod download;
mod files;
mod tokenizer;
mod weights;

use std::sync::Arc;

use candle_core::{DType, Device, Tensor};
use candle_transformers::models::llama::{Cache, Config, Llama};
use inferkit::generate::{Model, Runtime};
use tokenizers::Tokenizer;

pub use self::files::{Files, read_json};
use crate::Result;

/// A prompt is read in pieces of this many tokens, since attention over all of a long one would take gigabytes.
pub const PIECE: usize = 256;

/// All of a model but its weights. Those are downloaded last, after every check that does not need them.
pub struct Checkpoint {
    /// Where its files are.
    pub files: Files,
    /// Its tokenizer, which neither cuts nor pads.
    pub tokenizer: Arc<Tokenizer>,
    config: Config,
}

impl Checkpoint {
    /// `model` is a folder, or a name on the Hugging Face Hub.
    pub fn open(model: &str) -> Result<Self> {
        let files = Files::open(model)?;
        let config = config::read(&files)?;
        files.optional("generation_config.json")?;
        Ok(Self { tokenizer: Arc::new(tokenizer::read(&files)?), files, config })
    }

    /// Its vocabulary, end tokens, defaults and markers, from the files that are at hand.
    pub fn model(&self, runtime: Runtime) -> Result<Model> {
        let tokenizer = Arc::clone(&self.tokenizer);
        let encode = move |text: &str| tokenizer.encode_fast(text, false).unwrap_or_default().get_ids().to_vec();
        Ok(Model::open(self.files.folder().unwrap_or_default(), runtime)?.context(self.context()).encoder(encode))
    }

    /// The most tokens that a prompt and its reply may have together.
    pub fn context(&self) -> usize {
        self.config.max_position_embeddings
    }

    /// A special token that is written in `text` is always read. `add_special` adds the tokenizer's own, such as `<s>`.
    pub fn encode(&self, text: &str, add_special: bool) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(text, add_special)?.get_ids().to_vec())
    }

    /// Loads the weights, and gives an empty sequence that may grow to `length` tokens, or to the context's size.
    pub fn load(&self, length: usize) -> Result<Sequence> {
        // candle computes its rotary table for every position in advance, so it is given only those the run can reach.
        // It also compares that number with the key-value heads by mistake, and damages its cache if it is smaller.
        let positions = self.context().min(length).max(self.config.num_key_value_heads);
        let config = Config { max_position_embeddings: positions, ..self.config.clone() };
        let llama = weights::load(&self.files, &config)?;
        let cache = Cache::new(true, DType::F32, &config, &Device::Cpu)?;
        Ok(Sequence { llama, cache, position: 0, logits: Vec::new() })
    }
}

/// The model, and its key-value cache for one text. A clone shares the weights, and goes on by itself.
#[derive(Clone)]
pub struct Sequence {
    llama: Llama,
    cache: Cache,
    position: usize,
    logits: Vec<f32>,
}

impl Sequence {
    /// Runs the model on more tokens.
    pub fn feed(&mut self, tokens: &[u32]) -> Result<()> {
        for piece in tokens.chunks(PIECE) {
            let input = Tensor::new(piece, &Device::Cpu)?.unsqueeze(0)?;
            self.logits = self.llama.forward(&input, self.position, &mut self.cache)?.squeeze(0)?.to_vec1()?;
            self.position += piece.len();
        }
        Ok(())
    }

    /// How many tokens it has been fed.
    pub fn position(&self) -> usize {
        self.position
    }

    /// The logits of the next token. The row may be longer than the vocabulary.
    pub fn logits(&self) -> &[f32] {
        &self.logits
    }
}
