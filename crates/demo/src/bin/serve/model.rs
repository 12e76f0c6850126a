//! What is made once for a model, and shared by all its requests.

use inferkit::generate::{Model, Runtime};
use inferkit_demo::Result;
use inferkit_demo::llama::{Checkpoint, Sequence};

use crate::grammar::Grammars;
use crate::marks::Marks;
use crate::template::Template;

pub(crate) struct Served {
    pub(crate) name: String,
    pub(crate) checkpoint: Checkpoint,
    pub(crate) model: Model,
    pub(crate) marks: Marks,
    pub(crate) template: Template,
    pub(crate) grammars: Grammars,
    /// Each prompt starts from a clone of this.
    pub(crate) empty: Sequence,
}

impl Served {
    pub(crate) fn load(name: String) -> Result<Self> {
        let checkpoint = Checkpoint::open(&name)?;
        let marks = Marks::new(&checkpoint.tokenizer)?;
        // This downloads the template's files, in which the model then finds its markers.
        let template = Template::load(&checkpoint.files, &marks)?;
        let probe = serde_json::from_str(r#"{"messages": [{"role": "user", "content": "Hi"}]}"#)?;
        if let Ok(text) = template.render(&probe, &marks)
            && marks.mark(&marks.unmark(&text)).len() > text.len()
        {
            return Err(
                "the chat template builds special tokens from parts, so they cannot be told from a user's".into()
            );
        }
        let model = checkpoint.model(Runtime::Vllm)?;
        let grammars = Grammars::new(model.vocabulary(), &model.completion("{}")?.settings().end_tokens)?;
        Ok(Self { name, model, marks, template, grammars, empty: checkpoint.load(checkpoint.context())?, checkpoint })
    }
}
