//! A request, merged with the server's defaults, the model's files and the runtime's rules.

mod json;
mod limit;
mod sampling;

use inferkit_argmax::{Sampler, Sampling, Settings};
use inferkit_strutil::{Matcher, Reply, Stops, Tags, Vocabulary};
use inferkit_toolcall::{Parser, Tools};

use self::limit::Limit;
use self::sampling::Merged;
use crate::error::Error;
use crate::facts::Facts;
use crate::generation::{Budget, CallReader, Generation, Parts};
use crate::options::{Options, ToolChoice};
use crate::read;

/// A checked request, from [`Model::chat`](crate::Model::chat) or [`Model::completion`](crate::Model::completion).
#[derive(Clone, Debug)]
pub struct Request {
    vocabulary: Vocabulary,
    sampling: Sampling,
    settings: Settings,
    breakers: Option<Matcher>,
    /// The model's end tokens that are in force. The settings' others are the request's own.
    end_tokens: Vec<u32>,
    limit: Limit,
    stops: Stops,
    include_stop: bool,
    show_special: bool,
    /// `None` for a completion.
    tags: Option<Tags>,
    parser: Option<Parser>,
    budget: Option<Budget>,
    ignored: Vec<&'static str>,
}

impl Request {
    pub(crate) fn new(own: Options, is_chat: bool, facts: &Facts) -> Result<Self, Error> {
        // A completion has no reasoning, so only the server's budget can be let pass.
        let own_budget = own.thinking_budget;
        let (asked, file) = (own.or(&facts.server), &facts.file);
        let budget = budget(if is_chat { asked.thinking_budget } else { own_budget }, is_chat, facts)?;

        let Merged { sampling, settings, breakers, end_tokens } = Merged::new(&asked, facts)?;
        let mut ignored = sampling.ignored().to_vec();
        let calls = match tools(&asked, is_chat, &mut ignored)? {
            Some(tools) => {
                let unknown = "tools cannot be used, since the format of this model's tool calls is not known";
                let (format, tags) = facts.markers.calls.as_ref().ok_or_else(|| Error::of_field("tools", unknown))?;
                Some((Parser::new(*format, tools), tags))
            }
            None => None,
        };
        ignored.sort_unstable();
        Ok(Self {
            vocabulary: facts.vocabulary.clone(),
            limit: Limit::new(&asked, is_chat, facts),
            stops: asked.stops.or_else(|| file.stops.clone()).unwrap_or_default(),
            include_stop: asked.include_stop.or(file.include_stop).unwrap_or(false),
            show_special: asked.show_special.or(file.show_special).unwrap_or(false),
            tags: is_chat.then(|| calls.as_ref().map_or(&facts.markers.tags, |(_, tags)| tags).clone()),
            parser: calls.map(|(parser, _)| parser),
            sampling,
            settings,
            breakers,
            end_tokens,
            budget,
            ignored,
        })
    }

    /// Starts a reply to `prompt`, which is all the tokens that the model reads first, the chat template's included.
    ///
    /// Without a seed, each call takes a fresh one. With one, each gives the same reply, so for several choices
    /// [`fork`](Generation::fork) one generation.
    ///
    /// # Errors
    ///
    /// If the prompt fills the context, or `max_length`.
    pub fn start(&self, prompt: &[u32]) -> Result<Generation, Error> {
        let (Self { vocabulary, settings, stops, .. }, max_tokens) = (self, self.limit.after(prompt.len())?);
        let mut reply = Reply::new(vocabulary.clone(), stops.clone())
            .end_tokens(&self.end_tokens)
            .stop_tokens(&settings.end_tokens)
            .min_tokens(settings.min_tokens)
            .max_tokens(max_tokens.unwrap_or(usize::MAX))
            .show_special(self.show_special);
        let mut calls = None;
        if let Some(tags) = &self.tags {
            reply = reply.trim_first(true).tags_after(tags.clone(), prompt);
            let reader =
                |parser: Parser| CallReader::new(tags.calls_section(), parser, stops.clone(), settings.min_tokens);
            calls = self.parser.clone().map(reader);
        }
        let parts = Parts {
            vocabulary: vocabulary.clone(),
            sampler: Sampler::new(self.sampling.clone()).map_err(Error::new)?.truncate(vocabulary.len()),
            wants_logprobs: settings.logprobs.is_some(),
            breakers: self.breakers.clone(),
            reply,
            max_tokens,
            included_stops: self.include_stop.then(|| stops.clone()),
            calls,
            budget: self.budget.clone(),
        };
        Ok(Generation::new(parts, prompt))
    }

    /// The sampler's values in force: for a kernel that samples on a GPU, or a server's own caps.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Those values as a JSON object, for a kernel in another language. It is not a request: its fields are those of
    /// [`Settings`], less `order`, which `samplers` spells out. A window of -1 is the whole history, and a bias of
    /// `null` is `-inf`.
    pub fn settings_json(&self) -> String {
        json::write(&self.settings).expect("settings that were checked can be written")
    }

    /// The stops in force, which [`Finish::Stop`](crate::Finish::Stop) indexes.
    pub fn stops(&self) -> &Stops {
        &self.stops
    }

    /// The name of every field that is read from a body, in alphabetical order: to warn of a misspelt one.
    pub fn fields() -> &'static [&'static str] {
        &read::NAMES
    }

    /// The fields that may change the text in their own runtime, but do nothing here, in alphabetical order. A server
    /// can log them, refuse them, or act on them itself.
    ///
    /// They are those of [`Sampling::ignored`], from the request, the server's defaults and the model's file. Besides
    /// those it names a `tool_choice` that forces a call, `parallel_tool_calls: false`, and a completion's `tools`.
    pub fn ignored(&self) -> &[&'static str] {
        &self.ignored
    }
}

/// The tools whose calls are looked for, if there are any.
fn tools(asked: &Options, is_chat: bool, ignored: &mut Vec<&'static str>) -> Result<Option<Tools>, Error> {
    let tools = asked.tools.clone().filter(|tools| !tools.is_empty() && asked.tool_choice != Some(ToolChoice::None));
    let is_forced = asked.tool_choice == Some(ToolChoice::Forced);
    if is_forced && tools.is_none() {
        return Err(Error::of_field("tool_choice", "tool_choice asks for a call, but the request has no tools"));
    } else if tools.is_some() {
        ignored.extend(is_forced.then_some("tool_choice"));
        ignored.extend((asked.parallel_tool_calls == Some(false)).then_some("parallel_tool_calls"));
        ignored.extend((!is_chat).then_some("tools"));
    }
    Ok(tools.filter(|_| is_chat))
}

/// A thinking budget with the tokens that keep it, if one is asked for.
fn budget(asked: Option<(Option<usize>, &'static str)>, is_chat: bool, facts: &Facts) -> Result<Option<Budget>, Error> {
    let Some((Some(tokens), name)) = asked else { return Ok(None) };
    let cause = match &facts.markers.closing {
        Some(closing) if is_chat => return Ok(Some((tokens, closing.clone()))),
        _ if is_chat => "the tokens that close this model's reasoning are not known",
        _ => "a completion has no reasoning",
    };
    Err(Error::of_field(name, format_args!("{name} cannot be kept, since {cause}")))
}
