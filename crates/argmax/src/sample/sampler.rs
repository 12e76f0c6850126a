//! One request's sampler.

use alloc::vec::Vec;
use core::fmt;

use super::adjust::{History, Overlay};
use super::distribution::Distribution;
use super::draw::{Candidate, Goal, draw};
use super::logprobs::{Logprobs, Scoring};
use super::plan::Plan;
use super::pool::{Input, Source, emptied};
use super::random::{Purpose, Random, Stream};
use super::scratch::Scratch;
use super::verify::{is_sure, verify};
use crate::error::{Error, require};
use crate::logits::Logits;
use crate::row::MaskWord;
use crate::settings::{Sampling, check_bias};

/// Picks one request's tokens. It holds the settings, the seed and the history, which is the prompt's and the generated
/// tokens in the order observed. Its memory, and the time to clone it, are in proportion to the history.
///
/// The same settings, seed, calls and rows give the same tokens on every CPU. `Debug` shows none of the history's tokens.
///
/// ```
/// use inferkit_argmax::{Logits, Sampler, Sampling, Scratch};
///
/// let mut sampler = Sampler::new(Sampling::llama_cpp().no_repeat_ngram(1).seed(7))?;
/// sampler.observe_prompt(0);
/// let mut scratch = Scratch::default();
/// assert_eq!(sampler.pick(Logits::new(&[9.0_f32, 1.0]), &mut scratch)?.token, 1);
/// # Ok::<(), inferkit_argmax::Error>(())
/// ```
#[derive(Clone)]
pub struct Sampler {
    history: History,
    allowed: Option<Vec<MaskWord>>,
    /// Entries from this index on are padding.
    vocabulary: usize,
    plan: Plan,
    random: Random,
    scoring: Scoring,
}

/// A token from [`Sampler::pick`], [`Sampler::draw`] or [`Sampler::verify`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picked<'s> {
    /// The token's index in the row.
    pub token: u32,
    /// Whether it is one of the [`end_tokens`](Sampling::end_tokens).
    pub is_end: bool,
    /// `Some` if [`logprobs`](Sampling::logprobs) is set.
    pub logprobs: Option<Logprobs<'s>>,
}

impl Sampler {
    /// Checks the settings. If they have no [`seed`](Sampling::seed), it takes a fresh one.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`], naming the first setting that is NaN or outside the range that [`Sampling`] gives for it.
    pub fn new(sampling: Sampling) -> Result<Self, Error> {
        let settings = sampling.settings()?;
        Ok(Self {
            history: History::new(&settings),
            allowed: settings.allowed.as_deref().map(MaskWord::list),
            vocabulary: usize::MAX,
            plan: Plan::new(&settings),
            random: Random::new(settings.seed),
            scoring: Scoring::new(&settings),
        })
    }

    /// Treats every row as [truncated](Logits::truncate) to a vocabulary of `len` tokens, so that its padding is never
    /// drawn. [`set`](Self::set) keeps this.
    #[must_use]
    pub fn truncate(self, len: usize) -> Self {
        Self { vocabulary: len, ..self }
    }

    /// The seed that was given, or else the fresh one, with which the request can be replayed. A [`fork`](Self::fork) has
    /// its parent's. It is `None` only without the `std` feature.
    pub fn seed(&self) -> Option<u64> {
        self.random.seed
    }

    /// Draws a token from [`distribution`](Self::distribution), and [observes](Self::observe) it.
    ///
    /// The random numbers are a function of the seed, the [forks](Self::fork), the number of [rewinds](Self::rewind)
    /// and the number of generated tokens. So the same calls give the same tokens, on this sampler or on a clone,
    /// whether or not log-probabilities are asked for.
    ///
    /// # Errors
    ///
    /// [`Error::Empty`] if no token is left, and [`Error::Nan`] or [`Error::Infinite`] with the index of the first
    /// allowed entry that is NaN or else `+inf`. Without the `std` feature, [`Error::OutOfRange`] if there is no seed
    /// and the settings are not greedy. An error leaves the sampler as it was.
    pub fn pick<'s>(&mut self, logits: Logits<'_>, scratch: &'s mut Scratch) -> Result<Picked<'s>, Error> {
        let picked = self.draw(logits, 0, scratch)?;
        self.random.discard_drafts(self.history.generated());
        self.observe(picked.token);
        Ok(picked)
    }

    /// As [`pick`](Self::pick), but it does not observe the token. Attempt 0 gives `pick`'s token, and each other attempt
    /// is independent of it, of the rest, and of [`verify`](Self::verify).
    ///
    /// It is for a runtime that checks a token against a grammar, and computes the mask only if the check fails. That
    /// gives the same distribution as masking first only if no filter is on, here as in llama.cpp: with a mask, top-k and
    /// the rest cut among the allowed tokens alone.
    ///
    /// ```
    /// # use inferkit_argmax::{Logits, Sampler, Sampling, Scratch};
    /// let (mut sampler, mut scratch) = (Sampler::new(Sampling::default().seed(7))?, Scratch::default());
    /// let (row, grammar_allows) = ([3.0_f32, 0.0, 0.0], |token: u32| token != 0);
    ///
    /// let mut token = sampler.draw(Logits::new(&row), 0, &mut scratch)?.token;
    /// if !grammar_allows(token) {
    ///     token = sampler.draw(Logits::new(&row).allow(&[0b110]), 1, &mut scratch)?.token;
    /// }
    /// sampler.observe(token);
    /// assert!(grammar_allows(token));
    /// # Ok::<(), inferkit_argmax::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`pick`](Self::pick).
    pub fn draw<'s>(&self, logits: Logits<'_>, attempt: u32, scratch: &'s mut Scratch) -> Result<Picked<'s>, Error> {
        let Scratch { overlays: [overlay, _], target, lists, units, top, .. } = scratch;
        let random = self.stream(Purpose::Attempt(attempt))?;
        let token = self.with_input(logits, overlay, |input| {
            let source = &mut Source::new(input, &mut target.pool);
            let token = draw(&self.plan, source, random, units)?;
            if self.scoring.top.is_some() {
                self.scoring.score(&self.plan, source, token, (&mut target.listed, lists, top))?;
            }
            Ok(token)
        })?;
        Ok(self.picked(token, scratch))
    }

    /// One position of speculative decoding. Whatever `draft` is, the result is distributed as that of
    /// [`pick`](Self::pick) on `logits`, and is observed. If it is not `draft`, discard the drafts that follow.
    ///
    /// Let `p` and `q` be the [distributions](Self::distribution) of `logits` and `draft_logits`, which may differ in
    /// length. The result is `draft` with this probability:
    ///
    /// | The draft was | Probability |
    /// |---|---|
    /// | Picked from `draft_logits` by this sampler and rewound, or by a clone made since its last rewind | `min(1, p / q)`, the most that is possible |
    /// | Chosen in any other way: greedily, by n-grams, or by another sampler or a fork | `p`. Calling `pick` and comparing does as well, in less time. |
    ///
    /// `verify` draws from `q` again with the random numbers that picked the draft. So decide whether to verify a
    /// position without looking at the token that was picked there: skipping the drafts that look wrong biases the text.
    ///
    /// ```
    /// # use inferkit_argmax::{Logits, Sampler, Sampling, Scratch};
    /// let (mut sampler, mut scratch) = (Sampler::new(Sampling::default().seed(7))?, Scratch::default());
    /// let (small, large) = ([9.0_f32, 0.0], [f32::NEG_INFINITY, 0.0]);
    ///
    /// let draft = sampler.pick(Logits::new(&small), &mut scratch)?.token;
    /// sampler.rewind(1);
    /// let picked = sampler.verify(Logits::new(&large), draft, Logits::new(&small), &mut scratch)?;
    /// assert_eq!((draft, picked.token), (0, 1));
    /// # Ok::<(), inferkit_argmax::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`pick`](Self::pick), on either row.
    pub fn verify<'s>(
        &mut self,
        logits: Logits<'_>,
        draft: u32,
        draft_logits: Logits<'_>,
        scratch: &'s mut Scratch,
    ) -> Result<Picked<'s>, Error> {
        let Scratch { overlays: [overlay, draft_overlay], target, draft: drafted, lists, units, top } = scratch;
        let (for_draft, random) = (self.stream(Purpose::Draft)?, self.stream(Purpose::Verify)?);
        let token = self.with_input(logits, overlay, |input| {
            let source = &mut Source::new(input, &mut target.pool);
            let mut p = Distribution::new(&self.plan, source, Goal::Compare, &mut target.listed, lists)?;
            let token = self.with_input(draft_logits, draft_overlay, |draft_input| {
                // The method needs a draw from q, and the caller's draft may be anything. If it is this sampler's own
                // pick, this is the same token.
                let source = &mut Source::new(draft_input, &mut drafted.pool);
                let drawn = self.plan.is_random.then(|| draw(&self.plan, source, for_draft, units)).transpose()?;
                emptied(&mut lists[0], input.capacity);
                emptied(&mut lists[1], draft_input.capacity);
                // Under XTC, q needs memory of its own, and the first call must reserve that whatever the rows hold.
                if let Some(drawn) =
                    drawn.filter(|&drawn| self.plan.xtc_probability == 0.0 && is_sure(&p, drawn, random))
                {
                    return Ok(drawn);
                }
                let mut q = Distribution::new(&self.plan, source, Goal::Compare, &mut drafted.listed, lists)?;
                let drawn = drawn.unwrap_or_else(|| q.draw(0.0).token);
                Ok(verify(&mut p, &mut q, drawn, random, lists))
            })?;
            if self.scoring.top.is_some() {
                self.scoring.score(&self.plan, source, token, (&mut target.listed, lists, top))?;
            }
            Ok(token)
        })?;
        self.random.note_verified(self.history.generated(), token == draft);
        self.history.observe(token);
        Ok(self.picked(token, scratch))
    }

    /// The log-probability of a given token, such as a prompt's. It does not [`observe`](Self::observe) the token.
    ///
    /// A token outside the row is impossible. If [`logprobs`](Sampling::logprobs) is not set, `top` is empty.
    ///
    /// # Errors
    ///
    /// As for [`distribution`](Self::distribution).
    pub fn score<'s>(&self, logits: Logits<'_>, token: u32, scratch: &'s mut Scratch) -> Result<Logprobs<'s>, Error> {
        let Scratch { overlays: [overlay, _], target, lists, top, .. } = scratch;
        self.with_input(logits, overlay, |input| {
            let source = &mut Source::new(input, &mut target.pool);
            self.scoring.score(&self.plan, source, token, (&mut target.listed, lists, top))
        })?;
        Ok(top.logprobs())
    }

    /// Draws with the caller's own random number: going through [`distribution`](Self::distribution) by token, the
    /// first whose running probability exceeds `uniform`, which is in `0.0..1.0`.
    ///
    /// It does not [`observe`](Self::observe) the token. Unless a filter cuts the row short it has to sum all of it,
    /// so [`pick`](Self::pick) is faster.
    ///
    /// # Errors
    ///
    /// As for [`distribution`](Self::distribution), and [`Error::OutOfRange`] for any other `uniform`.
    pub fn sample(&self, logits: Logits<'_>, uniform: f64, scratch: &mut Scratch) -> Result<Candidate, Error> {
        require((0.0..1.0).contains(&uniform), "uniform", uniform, "at least 0 and below 1")?;
        let Scratch { overlays: [overlay, _], target, lists, .. } = scratch;
        self.with_input(logits, overlay, |input| {
            let source = &mut Source::new(input, &mut target.pool);
            Ok(Distribution::new(&self.plan, source, Goal::Draw, &mut target.listed, lists)?.draw(uniform))
        })
    }

    /// The tokens that can come next, by token, with their probabilities. Under XTC it is the mixture of both outcomes.
    ///
    /// A logit of `-inf` is forbidden. A token less than about 1e-38 times as likely as the best one is left out, and is
    /// never drawn.
    ///
    /// # Errors
    ///
    /// [`Error::Empty`] if no token is left, and [`Error::Nan`] or [`Error::Infinite`] with the index of the first
    /// allowed entry that is NaN or else `+inf`.
    pub fn distribution<'s>(&self, logits: Logits<'_>, scratch: &'s mut Scratch) -> Result<&'s [Candidate], Error> {
        let Scratch { overlays: [overlay, _], target, lists, .. } = scratch;
        self.with_input(logits, overlay, |input| {
            target.pool.fit(input.capacity);
            let source = &mut Source::new(input, &mut target.pool);
            let mut distribution = Distribution::new(&self.plan, source, Goal::List, &mut target.listed, lists)?;
            distribution.list(emptied(&mut lists[0], input.capacity));
            Ok(())
        })?;
        Ok(&lists[0])
    }

    /// Adds a token of the prompt to the history. It counts for every rule but `min_tokens` and the frequency and
    /// presence penalties, unless a preset's rules differ: see [`Sampling::llama_cpp`] and [`Sampling::vllm`].
    pub fn observe_prompt(&mut self, token: u32) {
        self.history.observe_prompt(token);
    }

    /// Adds a generated token to the history. [`pick`](Self::pick) and [`verify`](Self::verify) do this themselves.
    #[inline]
    pub fn observe(&mut self, token: u32) {
        self.random.note_picked(self.history.generated());
        self.history.observe(token);
    }

    /// Ends DRY's repeat after the token that was observed last, as a [breaker](Sampling::dry_breakers) would. It is for
    /// a breaker that spans tokens. Rewinding past that token undoes it, and so does [`set`](Self::set).
    pub fn break_repeat(&mut self) {
        self.history.break_repeat();
    }

    /// Forgets up to `n` generated tokens, newest first, as after a rejected draft. The prompt stays.
    ///
    /// If it forgets any, the sampler goes on with new random numbers, so picking again is an independent draw. To replay
    /// the same tokens, keep a clone.
    ///
    /// It takes time in proportion to `n`, plus the prompt tokens that were observed after those, which it observes again.
    pub fn rewind(&mut self, n: usize) {
        if n.min(self.history.generated()) > 0 {
            self.history.rewind(n);
            self.random.rewind();
        }
    }

    /// A clone whose random numbers are independent of this sampler's and of every other `branch`'s, as for `n > 1`.
    #[must_use]
    pub fn fork(&self, branch: u64) -> Self {
        let mut fork = self.clone();
        fork.random.fork(branch);
        fork
    }

    /// Replaces all the settings, and undoes [`set_bias`](Self::set_bias). It keeps the history, the forks, and the seed
    /// unless `sampling` has one. The new rules apply to the whole history, which takes time in proportion to it.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new). The sampler is then as it was.
    pub fn set(&mut self, sampling: Sampling) -> Result<(), Error> {
        let settings = sampling.settings()?;
        self.history.set(&settings);
        self.random.reseed(settings.seed);
        self.allowed = settings.allowed.as_deref().map(MaskWord::list);
        (self.plan, self.scoring) = (Plan::new(&settings), Scoring::new(&settings));
        Ok(())
    }

    /// Replaces one token's [`bias`](Sampling::bias). It is cheap enough to call between tokens, for a rule of your own.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] if `bias` is NaN or `+inf`.
    pub fn set_bias(&mut self, token: u32, bias: f32) -> Result<(), Error> {
        check_bias(token, bias)?;
        self.history.set_bias(token, bias);
        Ok(())
    }

    /// Calls `work` with the row and what the settings do to it. If `min_tokens` or `min_length` has forbidden the end
    /// tokens and none other is left, as when a grammar is finished, they yield: it calls `work` again without them.
    #[inline(always)]
    fn with_input<T>(
        &self,
        logits: Logits<'_>,
        overlay: &mut Overlay,
        mut work: impl FnMut(&Input<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let logits = logits.truncate(self.vocabulary);
        let (row, forbidden, capacity) = (logits.checked()?, &logits.forbidden, logits.row.len());
        let (allowed, ends) = (self.allowed.as_deref(), self.history.early_ends());
        let mut without = |ends: &[u32]| {
            let adjustments = self.history.adjustments(capacity, ends, overlay);
            work(&Input { row, forbidden, allowed, adjustments, capacity })
        };
        match without(ends) {
            Err(Error::Empty) if !ends.is_empty() => without(&[]),
            result => result,
        }
    }

    #[inline(always)]
    fn stream(&self, purpose: Purpose) -> Result<Stream, Error> {
        match self.random.stream(purpose, self.history.generated()) {
            Some(stream) => Ok(stream),
            None if !self.plan.is_random => Ok(Stream::default()),
            None => Err(Error::OutOfRange {
                name: "seed",
                found: "not set".into(),
                valid: "set, since without the std feature there is no source of random numbers",
            }),
        }
    }

    /// `token`, with the log-probabilities that were left in `scratch`.
    #[inline(always)]
    fn picked<'s>(&self, token: u32, scratch: &'s Scratch) -> Picked<'s> {
        Picked { token, is_end: self.history.is_end(token), logprobs: self.scoring.top.map(|_| scratch.top.logprobs()) }
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler")
            .field("seed", &self.random.seed)
            .field("prompt_tokens", &(self.history.len() - self.history.generated()))
            .field("generated_tokens", &self.history.generated())
            .finish_non_exhaustive()
    }
}
