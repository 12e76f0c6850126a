//! A request's settings.

use alloc::vec::Vec;

use crate::Error;
use crate::error::require;

/// How to sample. The default is temperature 1 with nothing else on.
///
/// Whatever order they are set in, the settings apply in this one: biases, the repetition penalty, the frequency and
/// presence penalties, temperature, top-k, top-p, min-p. [`Sampler::new`](crate::Sampler::new) checks them.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Sampling {
    pub(crate) temperature: f32,
    pub(crate) top_k: usize,
    pub(crate) top_p: f32,
    pub(crate) min_p: f32,
    pub(crate) penalties: Penalties,
    pub(crate) biases: Vec<(u32, f32)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Penalties {
    pub(crate) repetition: f32,
    pub(crate) frequency: f32,
    pub(crate) presence: f32,
}

impl Penalties {
    pub(crate) const NONE: Self = Self { repetition: 1.0, frequency: 0.0, presence: 0.0 };
}

impl Default for Sampling {
    fn default() -> Self {
        Self { temperature: 1.0, top_k: 0, top_p: 1.0, min_p: 0.0, penalties: Penalties::NONE, biases: Vec::new() }
    }
}

impl Sampling {
    /// Divides the logits by `temperature`, which is finite and not negative. 0 is greedy.
    pub fn temperature(mut self, temperature: f32) -> Self {
        self.temperature = temperature;
        self
    }

    /// Keeps exactly the best `k` tokens, the lower ones at a tie. 0 is off, and 1 is greedy.
    pub fn top_k(mut self, k: usize) -> Self {
        self.top_k = k;
        self
    }

    /// Keeps the fewest best tokens whose probability, renormalised after top-k, is at least `p`, and never fewer than
    /// one. `p` is from 0 to 1, and 1 is off.
    pub fn top_p(mut self, p: f32) -> Self {
        self.top_p = p;
        self
    }

    /// Drops the tokens whose probability is below `p` times the best one's. `p` is from 0 to 1, and 0 is off.
    pub fn min_p(mut self, p: f32) -> Self {
        self.min_p = p;
        self
    }

    /// For each token of the prompt or the output, divides a positive logit by `penalty` and multiplies a negative one.
    /// It is finite and above 0, and 1 is off.
    pub fn repetition_penalty(mut self, penalty: f32) -> Self {
        self.penalties.repetition = penalty;
        self
    }

    /// Subtracts `penalty`, which is finite, from a token's logit once for each time that it was generated.
    pub fn frequency_penalty(mut self, penalty: f32) -> Self {
        self.penalties.frequency = penalty;
        self
    }

    /// Subtracts `penalty`, which is finite, from the logit of each token that was generated.
    pub fn presence_penalty(mut self, penalty: f32) -> Self {
        self.penalties.presence = penalty;
        self
    }

    /// Adds `bias` to one token's logit. Biases of one token add up, `-inf` forbids it, and a token outside the row is
    /// ignored.
    pub fn bias(mut self, token: u32, bias: f32) -> Self {
        self.biases.push((token, bias));
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let Self { temperature, top_p, min_p, penalties: Penalties { repetition, frequency, presence }, .. } = *self;
        require(temperature >= 0.0 && temperature.is_finite(), "temperature", temperature, "finite and 0 or more")?;
        require((0.0..=1.0).contains(&top_p), "top_p", top_p, "from 0 to 1")?;
        require((0.0..=1.0).contains(&min_p), "min_p", min_p, "from 0 to 1")?;
        require(repetition > 0.0 && repetition.is_finite(), "repetition_penalty", repetition, "finite and above 0")?;
        require(frequency.is_finite(), "frequency_penalty", frequency, "finite")?;
        require(presence.is_finite(), "presence_penalty", presence, "finite")?;
        self.biases.iter().try_for_each(|(token, bias)| {
            require(*bias < f32::INFINITY, "bias", format_args!("{bias:?} for token {token}"), "finite or -inf")
        })
    }
}
