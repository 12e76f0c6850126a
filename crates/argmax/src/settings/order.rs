//! Which of the sampler's steps run, and in what order.

use SamplerStep::*;

/// The order of the temperature and the filters, which differs between runtimes.
///
/// Biases, penalties and bans come first in every order. Each filter sees the renormalised probabilities of the tokens
/// that survived the step before it. For any other order, see [`Sampling::samplers`](crate::Sampling::samplers).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// Temperature, top-n-sigma, top-k, top-p, min-p, typical, XTC.
    #[default]
    Transformers,
    /// Temperature, top-n-sigma, min-p, top-k, top-p, typical, XTC.
    Vllm,
    /// Top-n-sigma, top-k, typical, top-p, min-p, XTC, temperature.
    LlamaCpp,
}

/// One step of [`Sampling::samplers`](crate::Sampling::samplers). Each gives its name and its letter in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SamplerStep {
    /// `penalties`, `e`: the repetition, frequency and presence penalties.
    Penalties,
    /// `dry`, `d`.
    Dry,
    /// `top_n_sigma`, `s`.
    TopNSigma,
    /// `top_k`, `k`.
    TopK,
    /// `typ_p`, `y`.
    Typical,
    /// `top_p`, `p`.
    TopP,
    /// `min_p`, `m`.
    MinP,
    /// `xtc`, `x`.
    Xtc,
    /// `temperature`, `t`.
    Temperature,
}

/// The most steps that a list may have. Each can read the whole row.
pub(super) const MAX_STEPS: usize = 32;

/// llama-server's name and letter for each step, in the order of the enum.
#[cfg(feature = "serde")]
#[rustfmt::skip]
pub(super) const SPELLINGS: [(SamplerStep, &str, char); 9] = [
    (Penalties, "penalties", 'e'), (Dry, "dry", 'd'), (TopNSigma, "top_n_sigma", 's'), (TopK, "top_k", 'k'),
    (Typical, "typ_p", 'y'), (TopP, "top_p", 'p'), (MinP, "min_p", 'm'), (Xtc, "xtc", 'x'),
    (Temperature, "temperature", 't'),
];

impl Order {
    pub(super) fn steps(self) -> &'static [SamplerStep] {
        match self {
            Self::Transformers => &[Penalties, Dry, Temperature, TopNSigma, TopK, TopP, MinP, Typical, Xtc],
            Self::Vllm => &[Penalties, Dry, Temperature, TopNSigma, MinP, TopK, TopP, Typical, Xtc],
            Self::LlamaCpp => &[Penalties, Dry, TopNSigma, TopK, Typical, TopP, MinP, Xtc, Temperature],
        }
    }
}

/// The steps as they run here: the penalties and then DRY first, and those two and XTC at most once.
pub(super) fn as_run(steps: &[SamplerStep]) -> impl Iterator<Item = SamplerStep> {
    let first = [Penalties, Dry].into_iter().filter(|step| steps.contains(step));
    let runs = |&(at, step): &(usize, &SamplerStep)| match step {
        Penalties | Dry => false,
        Xtc => steps.iter().position(|&other| other == Xtc) == Some(at),
        _ => true,
    };
    first.chain(steps.iter().enumerate().filter(runs).map(|(_, &step)| step))
}
