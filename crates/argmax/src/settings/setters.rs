//! The runtimes' defaults, and the setters that `values.rs` does not declare.

use super::modes::Rules;
use super::order::{Order, SamplerStep, as_run};
use super::sort::into_set;
use super::values::Sampling;

impl Sampling {
    /// llama.cpp's defaults: [its order](Order::LlamaCpp), temperature 0.8, top-k 40, top-p 0.95, min-p 0.05, and a
    /// penalty window of 64. Like the other runtimes' defaults, they go last in a chain of [`or`](Self::or).
    ///
    /// Its rules come with them, and apply to the whole chain:
    ///
    /// - The prompt counts for the frequency and presence penalties too.
    /// - `ignore_eos` forbids the end tokens that it turns off.
    /// - A negative temperature is greedy, and a negative `top_k` or `top_n_sigma` is off. A `dry_base` below 1 is 1.75.
    ///   Probabilities are clamped to the range from 0 to 1.
    pub fn llama_cpp() -> Self {
        let preset = Self::with(Rules::LlamaCpp).order(Order::LlamaCpp);
        preset.temperature(0.8).top_k(40).top_p(0.95).min_p(0.05).penalty_window(64)
    }

    /// vLLM's defaults: [its order](Order::Vllm), with nothing on. Its rules come with them:
    ///
    /// - A ban of several tokens does not begin in the prompt.
    /// - `min_tokens` still forbids the end tokens that `ignore_eos` turns off.
    /// - Finite biases are clamped to ±100, and a temperature between 0 and 0.01 is 0.01.
    pub fn vllm() -> Self {
        Self::with(Rules::Vllm).order(Order::Vllm)
    }

    /// transformers' defaults: [its order](Order::Transformers), top-k 50, and `do_sample` false. So it is greedy,
    /// unless a request or a model's file over it has `do_sample` true or a temperature. `ignore_eos` acts as in
    /// [vLLM](Self::vllm).
    pub fn transformers() -> Self {
        Self { do_sample: Some(false), ..Self::with(Rules::Transformers).order(Order::Transformers).top_k(50) }
    }

    fn with(rules: Rules) -> Self {
        Self { rules: Some(rules), ..Self::default() }
    }

    /// Runs only these steps, in this order, as llama-server's `samplers` does. It wins over [`order`](Self::order).
    /// There may be up to 32.
    ///
    /// A step that is left out is off, even a temperature of 0. Biases and bans always apply. The penalties and then DRY
    /// come first wherever they stand, and those two and XTC run at most once. If that changes the list,
    /// [`ignored`](Self::ignored) names `samplers`.
    pub fn samplers(mut self, steps: &[SamplerStep]) -> Self {
        self.ignored.retain(|&name| name != "samplers");
        self.ignored.extend(as_run(steps).ne(steps.iter().copied()).then_some("samplers"));
        Self { samplers: Some(steps.to_vec()), ignored: into_set(self.ignored), ..self }
    }

    /// Seeds the sampler's own random numbers, so that a request can be replayed. Without a seed each sampler takes a
    /// fresh one, which needs the `std` feature.
    pub fn seed(mut self, seed: u64) -> Self {
        (self.seed, self.llama_cpp_seed) = (Some(seed), Some(seed));
        self
    }

    /// Asks for the log-probability of each picked token, and for those of the `top` likeliest tokens. `top` may be 0.
    pub fn logprobs(mut self, top: usize) -> Self {
        self.logprobs = Some(Some(top));
        self
    }

    /// Adds `bias` to one token's logit, before the penalties. It is finite, or `-inf` to forbid the token. Biases of
    /// one token add up, and a token outside the row is ignored.
    pub fn bias(mut self, token: u32, bias: f32) -> Self {
        self.biases.push((token, bias));
        self
    }

    /// Forbids the last token of `sequence` whenever the history ends with the tokens before it, so a sequence of one
    /// token is always forbidden. It must not be empty. Each call adds a ban.
    pub fn ban(mut self, sequence: &[u32]) -> Self {
        self.bans.push(sequence.to_vec());
        self
    }

    /// Forbids `tokens` until one token has been generated. Each call adds to them.
    pub fn ban_first(mut self, tokens: &[u32]) -> Self {
        self.first_bans.extend_from_slice(tokens);
        self
    }

    /// Forbids every token but `tokens`, which must not be empty. Raw log-probabilities ignore it.
    ///
    /// A second call, or a list on the other side of [`or`](Self::or), leaves the tokens that are in both lists. If there
    /// are none, that is an error which names `allowed_token_ids`.
    pub fn allow_only(mut self, tokens: &[u32]) -> Self {
        self.allowed.push(tokens.to_vec());
        self
    }

    /// Adds to the set of tokens that end the text, such as the model's end-of-sequence token.
    pub fn end_tokens(mut self, tokens: &[u32]) -> Self {
        self.end_tokens.extend_from_slice(tokens);
        self
    }

    /// Adds to the set of tokens that break a repeat, such as newlines. DRY counts only the tokens after the history's
    /// last breaker, and never penalises a breaker. There are none by default.
    pub fn dry_breakers(mut self, tokens: &[u32]) -> Self {
        self.dry_breakers.extend_from_slice(tokens);
        self
    }
}
