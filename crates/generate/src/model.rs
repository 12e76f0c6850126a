//! A model, and the server's defaults for it.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use inferkit_strutil::Vocabulary;
use inferkit_toolcall::Format;

use crate::error::Error;
use crate::facts::Facts;
use crate::markers::Markers;
use crate::options::{Options, ToolChoice};
use crate::read;
use crate::request::Request;
use crate::runtime::Runtime;

/// What is known of a model besides its weights: its vocabulary, end tokens, defaults, context and markers.
///
/// Make one for a model. Clones share it.
#[derive(Clone)]
pub struct Model(Arc<Facts>);

impl Model {
    /// Reads a Hugging Face folder: `tokenizer.json`, and where they exist `generation_config.json`, `config.json`,
    /// `tokenizer_config.json` and `chat_template.jinja`. An id in a file that the vocabulary lacks is left out.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, or has a bad value for a setting that `runtime` takes from it. The error names the file.
    pub fn open(folder: impl AsRef<Path>, runtime: Runtime) -> Result<Self, Error> {
        read::folder(folder.as_ref(), runtime).map(|facts| Self(Arc::new(facts)))
    }

    /// A model that has no folder, such as one from a GGUF file. Add its [`chat_template`](Self::chat_template), its
    /// [`context`](Self::context) and its own [`defaults`](Self::defaults). An end token that the vocabulary lacks is
    /// left out.
    pub fn new(vocabulary: Vocabulary, end_tokens: &[u32], runtime: Runtime) -> Self {
        let mut facts = Facts::new(vocabulary, runtime);
        facts.set_end_tokens(end_tokens.to_vec());
        facts.compile_markers();
        Self(Arc::new(facts))
    }

    /// Adds a server's defaults, in a request's words. They win over the model's files, and over earlier defaults.
    ///
    /// They give way to a request, biases token by token. But bans and `stop_token_ids` are joined, and allowed tokens
    /// are intersected. If they name tokens by their text, set the [`encoder`](Self::encoder) first.
    ///
    /// # Errors
    ///
    /// As for [`chat`](Self::chat).
    pub fn defaults(self, json: &str) -> Result<Self, Error> {
        let options = read::body(json, &self.0)?;
        self.defaults_with(options)
    }

    /// As [`defaults`](Self::defaults), without JSON.
    ///
    /// # Errors
    ///
    /// As for [`chat_with`](Self::chat_with).
    pub fn defaults_with(self, options: Options) -> Result<Self, Error> {
        let options = self.0.checked(options)?;
        let model = self.change(|facts| facts.server = options.or(&facts.server));
        // Together with the files and earlier defaults they may leave no token, which would fail every request.
        model.completion_with(Options { tool_choice: Some(ToolChoice::Auto), ..Options::default() })?;
        Ok(model)
    }

    /// Sets the most tokens that a prompt and its reply may have together, in place of `config.json`'s.
    #[must_use]
    pub fn context(self, tokens: usize) -> Self {
        self.change(|facts| facts.context = Some(tokens))
    }

    /// Sets the function from text to tokens, which must add no special ones, such as a BOS.
    ///
    /// Without one, a request that has `bad_words`, or text in `logit_bias`, is refused. So is a thinking budget, unless
    /// the reasoning's closing tag is one token.
    #[must_use]
    pub fn encoder(self, encode: impl Fn(&str) -> Vec<u32> + Send + Sync + 'static) -> Self {
        self.change_markers(|facts| facts.encoder = Some(Arc::new(encode)))
    }

    /// Finds the reasoning's tags and the format of tool calls in a chat template's source, which is never rendered.
    #[must_use]
    pub fn chat_template(self, source: &str) -> Self {
        self.change_markers(|facts| facts.detected = Markers::detect(source))
    }

    /// States the reasoning's tags, whatever the template shows. With an empty `open` the model has no reasoning.
    /// gpt-oss's format of calls brings its own reasoning, in place of these.
    #[must_use]
    pub fn reasoning(self, open: &str, close: &str) -> Self {
        self.change_markers(|facts| facts.stated.reasoning = Some((open.into(), close.into())))
    }

    /// States the format of tool calls, whatever the template shows.
    #[must_use]
    pub fn calls(self, format: Format) -> Self {
        self.change_markers(|facts| facts.stated.format = Some(format))
    }

    /// The bytes of each token.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.0.vocabulary
    }

    /// The format of its tool calls, if that is known.
    pub fn call_format(&self) -> Option<Format> {
        self.0.markers.calls.as_ref().map(|&(format, _)| format)
    }

    /// Reads the body of a chat request. Its reply has reasoning, an answer and, if the request has tools, calls.
    ///
    /// Fields that are the server's, such as `messages`, `n` and `stream`, are skipped.
    ///
    /// # Errors
    ///
    /// If the body is not a JSON object, or has a field that is wrong or that this model cannot honour. The error is
    /// the client's, and [names the field](Error::field).
    pub fn chat(&self, json: &str) -> Result<Request, Error> {
        Request::new(read::body(json, &self.0)?, true, &self.0)
    }

    /// Reads the body of a completion request. Its reply is only text, and keeps its first token's space.
    ///
    /// # Errors
    ///
    /// As for [`chat`](Self::chat).
    pub fn completion(&self, json: &str) -> Result<Request, Error> {
        Request::new(read::body(json, &self.0)?, false, &self.0)
    }

    /// As [`chat`](Self::chat), without JSON.
    ///
    /// # Errors
    ///
    /// If an option is wrong, or this model cannot honour it. The error's field is the setter's name.
    pub fn chat_with(&self, options: Options) -> Result<Request, Error> {
        Request::new(self.0.checked(options)?, true, &self.0)
    }

    /// As [`completion`](Self::completion), without JSON.
    ///
    /// # Errors
    ///
    /// As for [`chat_with`](Self::chat_with).
    pub fn completion_with(&self, options: Options) -> Result<Request, Error> {
        Request::new(self.0.checked(options)?, false, &self.0)
    }

    fn change(mut self, change: impl FnOnce(&mut Facts)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    fn change_markers(self, change: impl FnOnce(&mut Facts)) -> Self {
        self.change(|facts| {
            change(facts);
            facts.compile_markers();
        })
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("runtime", &self.0.runtime)
            .field("vocabulary", &self.0.vocabulary)
            .field("end_tokens", &self.0.file.eos_token_id.as_deref().unwrap_or_default())
            .field("context", &self.0.context)
            .field("tags", &self.0.markers.tags)
            .field("call_format", &self.call_format())
            .finish_non_exhaustive()
    }
}
