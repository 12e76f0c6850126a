//! From what was set to the values in force: merging, filling in and checking.

use alloc::vec::Vec;

use super::modes::Rules;
use super::order::{MAX_STEPS, Order, SamplerStep, as_run};
use super::range::check_bias;
use super::sort::{into_set, sort_by_token, token_set};
use super::values::{Sampling, Settings, Values};
use crate::error::{Error, require};

impl Sampling {
    /// Takes each setting that was never set from `defaults`, such as a model's `generation_config.json`.
    ///
    /// - Bans, end tokens and breakers are joined. So are biases, but a token with a bias here takes none from `defaults`.
    /// - Lists of [allowed tokens](Self::allow_only) are intersected, so a request cannot widen a server's.
    /// - The first side that has `ignore_eos` decides it. If it is `true`, the end tokens of later sides are off.
    /// - A side that has a temperature takes no `do_sample`.
    /// - The rules of the first preset, such as [`llama_cpp`](Self::llama_cpp), apply to every side.
    ///
    /// `a.or(&b).or(&c)` is the same as `a.or(&b.or(&c))`, so a server can merge its defaults once.
    ///
    /// ```
    /// use inferkit_argmax::Sampling;
    ///
    /// let model = Sampling::default().temperature(0.6).top_p(0.95).end_tokens(&[2]);
    /// let request = Sampling::default().temperature(1.0).end_tokens(&[7]);
    /// assert_eq!(request.or(&model), Sampling::default().temperature(1.0).top_p(0.95).end_tokens(&[2, 7]));
    /// ```
    pub fn or(mut self, defaults: &Sampling) -> Sampling {
        let biased = token_set(self.biases.iter().map(|&(token, _)| token).collect());
        self.biases.extend(defaults.biases.iter().filter(|(token, _)| biased.binary_search(token).is_err()));
        let (on, off) = (&defaults.end_tokens, &defaults.ignored_end_tokens);
        match self.ignore_eos {
            Some(true) => self.ignored_end_tokens.extend(on.iter().chain(off)),
            Some(false) => self.end_tokens.extend(on.iter().chain(off)),
            None => {
                self.end_tokens.extend(on);
                self.ignored_end_tokens.extend(off);
            }
        }
        self.ignored.extend(defaults.ignored.iter().filter(|&&name| name != "samplers" || self.samplers.is_none()));
        Self {
            values: self.values.or(defaults.values),
            rules: self.rules.or(defaults.rules),
            samplers: self.samplers.or_else(|| defaults.samplers.clone()),
            negative_top_k: if self.values.top_k.is_some() { self.negative_top_k } else { defaults.negative_top_k },
            do_sample: self.do_sample.or(defaults.do_sample.filter(|_| self.values.temperature.is_none())),
            seed: self.seed.or(defaults.seed),
            llama_cpp_seed: self.llama_cpp_seed.or(defaults.llama_cpp_seed),
            logprobs: self.logprobs.or(defaults.logprobs),
            ignore_eos: self.ignore_eos.or(defaults.ignore_eos),
            biases: self.biases,
            bans: joined(self.bans, &defaults.bans),
            end_tokens: self.end_tokens,
            ignored_end_tokens: self.ignored_end_tokens,
            dry_breakers: joined(self.dry_breakers, &defaults.dry_breakers),
            first_bans: joined(self.first_bans, &defaults.first_bans),
            allowed: joined(self.allowed, &defaults.allowed),
            ignored: into_set(self.ignored),
            from_json: self.from_json || defaults.from_json,
        }
    }

    /// The JSON fields that were read and may change the text in their own runtime, but do nothing here, in
    /// alphabetical order. A server can log them, refuse them, or act on them itself.
    ///
    /// | Field | Is named |
    /// |---|---|
    /// | `grammar` `json_schema` `response_format` `structured_outputs`, and vLLM's older `guided_choice` `guided_grammar` `guided_json` `guided_regex` | Always |
    /// | `bad_words` `dry_sequence_breakers` `exponential_decay_length_penalty` `forced_bos_token_id` `forced_decoder_ids` `forced_eos_token_id` `logits_processors` `max_time` `repetition_detection` `sequence_bias` `token_healing` `top_h` `use_beam_search` `watermarking_config` | Always |
    /// | `samplers` | Unless its steps [run as listed](Self::samplers) |
    /// | `adaptive_target` `t_max_predict_ms` | Unless it is negative |
    /// | `encoder_repetition_penalty` `guidance_scale` `num_beams` | Unless it is 1 |
    /// | `encoder_no_repeat_ngram_size` `n_indent` `penalty_alpha` | Unless it is 0 |
    /// | `min_keep` | Unless it is 0 or 1 |
    ///
    /// `null`, `false`, `""`, `[]` and `{}` never count. [`or`](Self::or) joins the names, and `==` leaves them out.
    pub fn ignored(&self) -> &[&'static str] {
        &self.ignored
    }

    /// Checks the settings for a model with `vocabulary` tokens. The error's text is fit to send to the client.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] as for [`Sampler::new`](crate::Sampler::new), and [`Error::UnknownToken`] if a setting
    /// names a token that is not below `vocabulary`.
    pub fn validate(&self, vocabulary: usize) -> Result<(), Error> {
        let Settings { end_tokens, dry_breakers, first_bans, .. } = self.settings()?;
        let check = |name: &'static str, fields: &'static str, tokens: &[u32]| {
            let unknown = tokens.iter().find(|&&token| token as usize >= vocabulary);
            let fields = self.from_json.then_some(fields);
            unknown.map_or(Ok(()), |&token| Err(Error::UnknownToken { name, fields, token, vocabulary }))
        };
        self.biases.iter().try_for_each(|&(token, _)| check("bias", "logit_bias", &[token]))?;
        self.bans.iter().try_for_each(|ban| check("ban", "bad_words_ids or suppress_tokens", ban))?;
        check("end_tokens", "stop_token_ids or eos_token_id", &end_tokens)?;
        check("dry_breakers", "dry_breaker_ids", &dry_breakers)?;
        check("ban_first", "begin_suppress_tokens", &first_bans)?;
        self.allowed.iter().try_for_each(|list| check("allow_only", "allowed_token_ids", list))
    }

    /// The values in force, as plain fields.
    ///
    /// ```
    /// use inferkit_argmax::Sampling;
    ///
    /// let settings = Sampling::default().top_k(20).or(&Sampling::llama_cpp()).settings()?;
    /// assert_eq!((settings.top_k, settings.temperature, settings.seed), (20, 0.8, None));
    /// # Ok::<(), inferkit_argmax::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] as for [`Sampler::new`](crate::Sampler::new).
    pub fn settings(&self) -> Result<Settings, Error> {
        self.ranged_values().check()?;
        if let Some(k) = self.negative_top_k {
            require(self.rules == Some(Rules::LlamaCpp), "top_k", k, "a whole number that is not negative, or -1")?;
        }
        let steps = self.samplers.as_ref().map_or(0, Vec::len);
        require(steps <= MAX_STEPS, "samplers", format_args!("a list of {steps} steps"), "a list of at most 32")?;
        self.biases.iter().try_for_each(|&(token, bias)| check_bias(token, bias))?;
        self.bans.iter().try_for_each(|ban| require(!ban.is_empty(), "ban", ban, "a sequence of 1 or more tokens"))?;
        for list in &self.allowed {
            require(!list.is_empty(), "allow_only", list, "a list of 1 or more tokens")?;
        }
        let settings = self.in_force();
        require(
            settings.allowed.as_ref().is_none_or(|tokens| !tokens.is_empty()),
            "allowed_token_ids",
            format_args!("a list of tokens that are already ruled out"),
            "a list that shares a token with the other lists of allowed tokens",
        )?;
        Ok(settings)
    }

    pub(super) fn ranged_values(&self) -> Values {
        self.rules.map_or(self.values, |rules| rules.ranged(self.values))
    }

    fn in_force(&self) -> Settings {
        let values = self.ranged_values().in_force();
        let mut settings = Settings {
            samplers: as_run(self.samplers.as_deref().unwrap_or(values.order.steps())).collect(),
            temperature: if self.do_sample == Some(false) { 0.0 } else { values.temperature },
            seed: if values.order == Order::LlamaCpp { self.llama_cpp_seed } else { self.seed },
            logprobs: self.logprobs.flatten(),
            biases: summed(self.biases.clone()).into_iter().filter(|&(_, bias)| bias != 0.0).collect(),
            bans: self.bans.clone(),
            end_tokens: token_set(self.end_tokens.clone()),
            dry_breakers: token_set(self.dry_breakers.clone()),
            first_bans: token_set(self.first_bans.clone()),
            allowed: self.allowed.iter().cloned().map(token_set).reduce(intersection),
            ..values
        };
        if let Some(rules) = self.rules {
            let is_off = |token: &u32| settings.end_tokens.binary_search(token).is_err();
            let ignored = token_set(self.ignored_end_tokens.iter().copied().filter(is_off).collect());
            rules.apply(&mut settings, ignored);
        }
        turn_off_others(&mut settings);
        Settings { bans: into_set(settings.bans), ..settings }
    }
}

/// Turns off each step that is not among the settings' samplers.
fn turn_off_others(settings: &mut Settings) {
    use SamplerStep::*;
    for step in Order::LlamaCpp.steps() {
        match step {
            _ if settings.samplers.contains(step) => {}
            Penalties => {
                (settings.repetition_penalty, settings.frequency_penalty, settings.presence_penalty) = (1.0, 0.0, 0.0);
            }
            Dry => settings.dry_multiplier = 0.0,
            TopNSigma => settings.top_n_sigma = 0.0,
            TopK => settings.top_k = 0,
            Typical => settings.typical_p = 1.0,
            TopP => settings.top_p = 1.0,
            MinP => settings.min_p = 0.0,
            Xtc => settings.xtc_probability = 0.0,
            Temperature => settings.temperature = 1.0,
        }
    }
}

impl PartialEq for Sampling {
    fn eq(&self, other: &Self) -> bool {
        self.in_force() == other.in_force()
    }
}

/// One bias for each token, by token.
pub(super) fn summed(mut biases: Vec<(u32, f32)>) -> Vec<(u32, f32)> {
    sort_by_token(&mut biases);
    let sum = |same: &[(u32, f32)]| {
        let sum: f64 = same.iter().map(|&(_, bias)| f64::from(bias)).sum();
        // Finite biases saturate, and never add up to the `-inf` that forbids a token.
        (same[0].0, if sum.is_finite() { (sum as f32).clamp(f32::MIN, f32::MAX) } else { sum as f32 })
    };
    biases.chunk_by(|a, b| a.0 == b.0).map(sum).collect()
}

fn joined<T: Clone>(mut items: Vec<T>, more: &[T]) -> Vec<T> {
    items.extend_from_slice(more);
    items
}

/// Both lists are sorted.
fn intersection(mut tokens: Vec<u32>, others: Vec<u32>) -> Vec<u32> {
    tokens.retain(|token| others.binary_search(token).is_ok());
    tokens
}
