//! Random requests: any mix of settings, and a history for them to act on.

use std::vec::Vec;

use fastrand::Rng;

use super::cases::{Case, DTYPES, shaped, spoil};
use super::model::adjustments::{Observed, adjustments, last};
use super::model::possible;
use crate::settings::Settings;
use crate::{Order, Sampler, Sampling};

pub(super) const ORDERS: [Order; 3] = [Order::Transformers, Order::Vllm, Order::LlamaCpp];

pub(crate) fn any<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

#[derive(Clone)]
pub(super) struct Request {
    pub(super) sampling: Sampling,
    pub(super) history: Vec<Observed>,
}

impl Request {
    /// A request, and a row of `len` entries of any type, which now and then holds infinities or NaN.
    pub(super) fn with_row(rng: &mut Rng, len: usize) -> (Self, Case) {
        let mut values = shaped(rng, len);
        let filters = random_filters(rng, len);
        let mut request = Self::adjusted(rng, filters, &values);
        if rng.u8(..4) == 0 {
            // With few other tokens, `min_tokens` often has to yield.
            let others = (0..any(rng, &[1, 1, 20, 3 * len])).map(|_| rng.u32(..len as u32 + 300));
            let allowed = Vec::from_iter(others.chain(request.settings().end_tokens));
            request.sampling = request.sampling.allow_only(&allowed);
        }
        match rng.u8(..20) {
            0 => spoil(rng, &mut values),
            1..4 => values.iter_mut().filter(|_| rng.u8(..10) > 0).for_each(|value| *value = f32::NEG_INFINITY),
            4 => values[rng.usize(..len)] = f32::INFINITY,
            _ => {}
        }
        let dtype = DTYPES[rng.usize(..10).saturating_sub(3)];
        (request, Case::random(rng, dtype, &values))
    }

    /// Adds adjustments and a history that favour the best tokens of `values`, as a real history does.
    pub(super) fn adjusted(rng: &mut Rng, mut sampling: Sampling, values: &[f32]) -> Self {
        let mut best: Vec<u32> = (0..values.len() as u32).collect();
        best.sort_by(|&a, &b| values[b as usize].total_cmp(&values[a as usize]));
        best.truncate(any(rng, &[4, 80]));
        let token = |rng: &mut Rng| if rng.bool() { any(rng, &best) } else { rng.u32(..values.len() as u32 + 300) };
        let window = |rng: &mut Rng| any(rng, &[usize::MAX, usize::MAX, usize::MAX, 64, 64, 7, 0]);

        // Text that often goes back to repeat itself.
        let (mut tokens, mut from) = (Vec::new(), 0);
        for at in 0..any(rng, &[0, 5, 150, 300]) {
            from = if rng.u8(..4) == 0 { rng.usize(..=2 * at) } else { from + 1 };
            tokens.push(tokens.get(from).copied().unwrap_or_else(|| token(rng)));
        }
        if rng.bool() {
            sampling = sampling
                .repetition_penalty(any(rng, &[1.0, 1.1, 1.1, 2.0, 0.8]))
                .frequency_penalty(any(rng, &[0.0, 0.0, 0.3, 5.0, -0.2]))
                .presence_penalty(any(rng, &[0.0, 0.0, 1.0, -1.0]))
                .penalty_window(window(rng));
        }
        if rng.u8(..4) == 0 {
            sampling = sampling
                .dry_multiplier(any(rng, &[0.8, 0.8, 5.0]))
                .dry_base(any(rng, &[1.0, 1.75, 1.75, 1e9]))
                .dry_allowed_length(rng.usize(1..4))
                .dry_window(window(rng))
                .dry_breakers(&[token(rng)]);
        }
        if rng.u8(..6) == 0 {
            sampling = sampling.no_repeat_ngram(rng.usize(1..4)).ngram_window(window(rng));
        }
        if rng.u8(..4) == 0 {
            let minimum = if rng.bool() { Sampling::min_tokens } else { Sampling::min_length };
            sampling = minimum(sampling.end_tokens(&[best[0], token(rng)]), rng.usize(..200)).ban_first(&[token(rng)]);
        }
        for _ in 0..any(rng, &[0, 0, 0, 4]) {
            let context = last(&tokens[..tokens.len().saturating_sub(rng.usize(..2))], rng.usize(..4));
            sampling = sampling.ban(&[context, &[token(rng)]].concat());
        }
        for _ in 0..any(rng, &[0, 0, 1, 12]) {
            sampling = sampling.bias(token(rng), any(rng, &[-3.0, 0.5, 25.0, f32::NEG_INFINITY]));
        }
        let prompt = rng.usize(..=tokens.len());
        Self {
            sampling,
            history: (0..).zip(tokens).map(|(at, token)| (token, at >= prompt && at % 50 != 49)).collect(),
        }
    }

    pub(super) fn settings(&self) -> Settings {
        self.sampling.settings().unwrap()
    }

    pub(super) fn sampler(&self) -> Sampler {
        let mut sampler = Sampler::new(self.sampling.clone()).unwrap();
        for &(token, is_generated) in &self.history {
            if is_generated { sampler.observe(token) } else { sampler.observe_prompt(token) }
        }
        // A draft that is rejected leaves no trace.
        let draft = last(&self.history, 20);
        draft.iter().for_each(|&(token, _)| sampler.observe(token / 2));
        sampler.rewind(draft.len());
        sampler
    }

    /// The entries of `case`, by token, after the model's adjustments. The minimums yield if they leave no token.
    pub(super) fn adjust(&self, case: &Case) -> Vec<(u32, f32)> {
        let under = |settings: Settings| {
            let (adjustments, mut entries) = (adjustments(&settings, &self.history), case.entries());
            for (token, logit) in &mut entries {
                let is_allowed = settings.allowed.as_ref().is_none_or(|allowed| allowed.binary_search(token).is_ok());
                let adjusted = adjustments.get(token).map_or(*logit, |adjustment| adjustment.apply(*logit));
                *logit = if is_allowed { adjusted } else { f32::NEG_INFINITY };
            }
            entries
        };
        let strict = under(self.settings());
        let yields = strict.iter().all(|&(_, logit)| logit == f32::NEG_INFINITY);
        if yields { under(Settings { min_tokens: 0, min_length: 0, ..self.settings() }) } else { strict }
    }

    /// The entries of `case` as they are, but for a NaN or `+inf` that the settings forbid. A row that has one fails if
    /// a pick would.
    pub(super) fn raw(&self, case: &Case) -> Vec<(u32, f32)> {
        let (mut raw, adjusted) = (case.entries(), self.adjust(case));
        raw.retain(|&(_, logit)| logit < f32::INFINITY);
        if raw.len() < adjusted.len() && possible(adjusted.clone()).is_err() { adjusted } else { raw }
    }
}

/// Any rules, order, temperature and filters, for a row of `len` entries.
fn random_filters(rng: &mut Rng, len: usize) -> Sampling {
    let (k, p) = (rng.usize(..len + 2), rng.f32());
    let presets = [Sampling::default, Sampling::default, Sampling::llama_cpp, Sampling::vllm];
    let mut sampling = any(rng, &presets)();
    if rng.u8(..4) == 0 {
        let all = sampling.settings().unwrap().samplers;
        let mut steps = [&all[..], &[any(rng, &all), any(rng, &all)]].concat();
        rng.shuffle(&mut steps);
        sampling = sampling.samplers(&steps[rng.usize(..4)..]);
    }
    sampling
        .order(any(rng, &ORDERS))
        .temperature(any(rng, &[0.0, 0.02, 0.3, 0.7, 0.7, 1.0, 1.0, 1.5, 4.0, 100.0]))
        .top_k(any(rng, &[0, 0, 0, 0, 0, 0, 1, 2, 50, 50, k]))
        .top_p(any(rng, &[1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.5, 0.9, 0.95, 0.999, p, p]))
        .min_p(any(rng, &[0.0, 0.0, 0.0, 0.0, 0.0, 1e-6, 0.05, 0.05, 1.0]))
        .top_n_sigma(any(rng, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 5.0 * p]))
        .typical_p(any(rng, &[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.9, 1.0 - p]))
        .xtc_probability(any(rng, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, p]))
        .xtc_threshold(any(rng, &[0.1, 0.1, 0.1, 0.02, 1e-4, 0.0, 0.6]))
}
