//! All that is known of a model before a request comes.

use inferkit_argmax::Sampling;
use inferkit_strutil::{Stops, Vocabulary};

use crate::breakers::Breakers;
use crate::error::Error;
use crate::markers::{Compiled, Encoder, Markers};
use crate::options::Options;
use crate::runtime::Runtime;

#[derive(Clone)]
pub(crate) struct Facts {
    pub(crate) runtime: Runtime,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) context: Option<usize>,
    pub(crate) encoder: Option<Encoder>,
    pub(crate) server: Options,
    /// What the runtime takes from the model's files. Its `eos_token_id` has all the model's end tokens.
    pub(crate) file: Options,
    /// The runtime's preset, which also rules out the ids that have no token.
    pub(crate) base: Sampling,
    /// The runtime's own.
    pub(crate) breakers: Breakers,
    pub(crate) detected: Markers,
    pub(crate) stated: Markers,
    pub(crate) markers: Compiled,
}

impl Facts {
    pub(crate) fn new(vocabulary: Vocabulary, runtime: Runtime) -> Self {
        let (rules, ids) = (runtime.rules(), 0..vocabulary.len() as u32);
        let (used, unused): (Vec<u32>, Vec<u32>) = ids.partition(|&token| vocabulary.bytes(token).is_some());
        // Every request copies this list, so it is the shorter one.
        let base = if used.len() < unused.len() {
            (rules.preset)().allow_only(&used)
        } else {
            unused.iter().fold((rules.preset)(), |base, &token| base.ban(&[token]))
        };
        Self {
            runtime,
            vocabulary,
            context: None,
            encoder: None,
            server: Options::default(),
            file: Options::default(),
            base,
            breakers: Breakers::new(Stops::new(rules.breakers).unwrap_or_default()),
            detected: Markers::default(),
            stated: Markers::default(),
            markers: Compiled::default(),
        }
    }

    /// Leaves out the ids that have no token.
    pub(crate) fn set_end_tokens(&mut self, mut tokens: Vec<u32>) {
        tokens.retain(|&token| self.vocabulary.bytes(token).is_some());
        self.file.eos_token_id = Some(tokens);
    }

    /// Checks the ranges, which are the runtime's, and the tokens. An error names `field`, or else the setter.
    pub(crate) fn check(&self, sampling: Sampling, field: Option<&'static str>) -> Result<Sampling, Error> {
        let checked = sampling.clone().or(&(self.runtime.rules().preset)()).validate(self.vocabulary.len());
        checked.map(|()| sampling).map_err(|cause| Error::of_setting(field, cause))
    }

    /// Checks options that were set without JSON. They may serve other models too, so their breakers' tokens are not shared.
    pub(crate) fn checked(&self, options: Options) -> Result<Options, Error> {
        let breakers = options.breakers.map(|breakers| Breakers::new(breakers.texts));
        Ok(Options { sampling: self.check(options.sampling, None)?, breakers, ..options })
    }

    /// Call it after a change to the markers or the encoder.
    pub(crate) fn compile_markers(&mut self) {
        self.markers = self.stated.compile(&self.detected, &self.vocabulary, self.encoder.as_ref());
    }
}
