//! The sampler's part of a request.

use inferkit_argmax::{Sampling, Settings};
use inferkit_strutil::Matcher;

use crate::error::Error;
use crate::facts::Facts;
use crate::options::{Options, joined};

pub(super) struct Merged {
    pub(super) sampling: Sampling,
    pub(super) settings: Settings,
    /// Finds DRY's breakers that span tokens.
    pub(super) breakers: Option<Matcher>,
    /// The model's end tokens that are in force.
    pub(super) end_tokens: Vec<u32>,
}

impl Merged {
    /// `asked` is the request over the server's defaults.
    pub(super) fn new(asked: &Options, facts: &Facts) -> Result<Self, Error> {
        let (file, as_transformers) = (&facts.file, facts.runtime.rules().merges_as_transformers);
        let in_force = |sampling: &Sampling| sampling.settings().map_err(|cause| Error::of_setting(None, cause));
        let kept_ends = file.eos_token_id.clone().filter(|_| !as_transformers || asked.eos_token_id.is_none());
        let mut end_tokens = joined(asked.eos_token_id.clone(), kept_ends).unwrap_or_default();
        let mut sampling = asked.sampling.clone().or(&file.sampling).or(&facts.base.clone().end_tokens(&end_tokens));

        // The rest depends on which end tokens are in force, and on whether DRY is.
        let so_far = in_force(&sampling)?;
        let is_end = |token: &u32| so_far.end_tokens.binary_search(token).is_ok();
        end_tokens.retain(is_end);
        for ban in either(&asked.bad_words_ids, &file.bad_words_ids) {
            let is_skipped = as_transformers && matches!(&ban[..], [token] if is_end(token));
            sampling = if is_skipped { sampling } else { sampling.ban(ban) };
        }
        for &token in either(&asked.suppress_tokens, &file.suppress_tokens) {
            sampling = sampling.ban(&[token]);
        }
        sampling = sampling.ban_first(either(&asked.begin_suppress_tokens, &file.begin_suppress_tokens));
        if as_transformers && (asked.has_min_tokens || file.has_min_tokens || so_far.min_tokens > 0) {
            sampling = sampling.min_length(0);
        }
        let breakers = asked.breakers.as_ref().or(file.breakers.as_ref()).unwrap_or(&facts.breakers);
        let breakers = Some(breakers).filter(|_| so_far.dry_multiplier > 0.0);
        sampling = sampling.dry_breakers(breakers.map_or(&[], |breakers| breakers.tokens(&facts.vocabulary)));

        let settings = in_force(&sampling)?;
        check_allowed(&settings)?;
        Ok(Self { sampling, settings, breakers: breakers.and_then(|breakers| breakers.matcher()), end_tokens })
    }
}

/// A list of bans replaces the file's of the same name, even if it is empty.
fn either<'a, T>(asked: &'a Option<Vec<T>>, file: &'a Option<Vec<T>>) -> &'a [T] {
    asked.as_deref().or(file.as_deref()).unwrap_or_default()
}

/// Refuses a list of allowed tokens that are all forbidden.
fn check_allowed(Settings { allowed, bans, biases, .. }: &Settings) -> Result<(), Error> {
    let is_banned = |token: u32| bans.binary_search_by(|ban| ban[..].cmp(&[token])).is_ok();
    let bias = |token: u32| biases.binary_search_by_key(&token, |&(token, _)| token).map_or(0.0, |at| biases[at].1);
    if allowed.as_ref().is_some_and(|all| all.iter().all(|&token| is_banned(token) || bias(token) == f32::NEG_INFINITY))
    {
        return Err(Error::of_field("allowed_token_ids", "allowed_token_ids has only tokens that are forbidden"));
    }
    Ok(())
}
