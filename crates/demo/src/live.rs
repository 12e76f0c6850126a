//! The live model, as the decode loop sees it.

use inferkit::generate::{Generation, Logits, Request, Runtime, Vocabulary};
use inferkit_demo::llama::{Checkpoint, Sequence};
use inferkit_demo::quoted::Quoted;
use inferkit_demo::{Result, note};

use crate::model::Model;
use crate::settings::{MAX_ALTERNATIVES, Settings};

pub(crate) struct Live {
    vocabulary: Vocabulary,
    context: usize,
    sequence: Sequence,
    /// The prompt and the generated tokens. The sequence has not yet been fed the newest.
    tokens: Vec<u32>,
}

impl Live {
    pub(crate) fn load(prompt: &str, settings: &Settings) -> Result<(Self, Request, Generation)> {
        let checkpoint = Checkpoint::open(&settings.model)?;
        let model = checkpoint.model(Runtime::Transformers)?;
        // The single variables are the request, so they win over the JSON, as that wins over the model's files.
        let model = model.defaults(&settings.json).map_err(|error| format!("INFERKIT_SAMPLING: {error}"))?;
        let request = model.completion_with(settings.options.clone())?;
        request.ignored().iter().for_each(|field| note!("warning: the demo ignores {field}"));
        if request.settings().logprobs > Some(MAX_ALTERNATIVES) {
            return Err(format!("INFERKIT_SAMPLING: the most log-probabilities are {MAX_ALTERNATIVES}").into());
        }

        let tokens = checkpoint.encode(prompt, false)?;
        if tokens.is_empty() {
            return Err(format!("the prompt {} gives no tokens for the model to continue", Quoted(prompt)).into());
        }
        let generation = request.start(&tokens)?;
        let sequence = checkpoint.load(tokens.len().saturating_add(generation.max_tokens().unwrap_or(usize::MAX)))?;
        match generation.sampler().seed().filter(|_| request.settings().temperature > 0.0) {
            Some(seed) => note!("Running {} with INFERKIT_SEED={seed}.\n", checkpoint.files),
            None => note!("Running {} greedily; INFERKIT_TEMPERATURE turns sampling on.\n", checkpoint.files),
        }
        let (vocabulary, context) = (model.vocabulary().clone(), checkpoint.context());
        Ok((Self { vocabulary, context, sequence, tokens }, request, generation))
    }
}

impl Model for Live {
    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn forward(&mut self) -> Result<Logits<'_>> {
        self.sequence.feed(&self.tokens[self.sequence.position()..])?;
        Ok(Logits::new(self.sequence.logits()))
    }

    fn push(&mut self, token: u32) {
        self.tokens.push(token);
    }

    fn is_full(&self) -> bool {
        self.tokens.len() == self.context
    }
}
