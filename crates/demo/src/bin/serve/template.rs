//! A model's own chat template, and the variables that it is given.

use inferkit::strutil::read_file;
use inferkit_demo::Result;
use inferkit_demo::llama::{Files, read_json};
use minijinja::value::Serde;
use minijinja::{Environment, ErrorKind};
use serde_json::{Value, json};

use crate::body::Body;
use crate::failure::Failure;
use crate::jinja::{self, MAX_BYTES};
use crate::marks::Marks;

const CONFIG: &str = "tokenizer_config.json";
const JINJA: &str = "chat_template.jinja";
/// A template may repeat a variable for each message, so their product is limited too.
const MAX_MESSAGES: usize = 4096;
const MAX_KWARGS_BYTES: usize = 16 << 10;

pub(crate) struct Template(Environment<'static>);

impl Template {
    pub(crate) fn load(files: &Files, marks: &Marks) -> Result<Self> {
        // The config is downloaded second. So once it is in the cache, the Hub need not be asked for the other file.
        let file = if files.local(CONFIG).is_some() { files.local(JINJA) } else { files.find(JINJA)? };
        let config = files.find(CONFIG)?.map(|path| read_json(&path)).transpose()?.unwrap_or_default();
        let templates = match (file, &config["chat_template"]) {
            (Some(path), _) => vec![json!({"name": "default", "template": read_file(path)?})],
            (None, Value::Array(named)) => named.clone(),
            (None, one) => vec![json!({"name": "default", "template": one})],
        };

        let mut jinja = jinja::environment()?;
        for (name, token) in config.as_object().into_iter().flatten().filter(|(name, _)| name.ends_with("_token")) {
            if let Some(text) = token.as_str().or(token["content"].as_str()) {
                jinja.add_global(name.clone(), marks.mark(text));
            }
        }
        for name in ["default", "tool_use"] {
            if let Some(source) = templates.iter().find(|it| it["name"] == name).and_then(|it| it["template"].as_str())
            {
                let added = jinja.add_template_owned(name, marks.mark(&jinja::without_generation_blocks(source)?));
                added.map_err(|error| format!("cannot read the chat template of {files}: {error}"))?;
            }
        }
        Ok(Self(jinja))
    }

    /// The prompt, with the template's own special tokens marked.
    pub(crate) fn render(&self, body: &Body, marks: &Marks) -> Result<String, Failure> {
        let refused = |why: &str| Failure::invalid("messages", marks.unmark(why));
        let tools = Some(&body.tools).filter(|tools| !tools.is_empty());
        let template = tools.and_then(|_| self.0.get_template("tool_use").ok()).or(self.0.get_template("default").ok());
        let template = template.ok_or_else(|| refused("the model has no chat template; use /v1/completions"))?;
        if !(1..=MAX_MESSAGES).contains(&body.messages.len()) {
            return Err(refused(&format!("there must be from 1 to {MAX_MESSAGES}")));
        } else if json!([body.chat_template_kwargs, body.reasoning_effort]).to_string().len() > MAX_KWARGS_BYTES {
            return Err(Failure::invalid("chat_template_kwargs", format!("it is over {MAX_KWARGS_BYTES} bytes")));
        }

        let to_reply = body.add_generation_prompt.unwrap_or(true);
        let mut variables = json!({"messages": body.messages, "tools": tools, "add_generation_prompt": to_reply});
        let is_own = |name: &&String| {
            name.ends_with("_token") || variables.get(name).is_some() || self.0.globals().any(|(own, _)| own == *name)
        };
        if let Some(name) = body.chat_template_kwargs.keys().find(is_own) {
            return Err(Failure::invalid("chat_template_kwargs", format!("{name} is the template's own variable")));
        }
        variables["documents"] = json!(body.documents);
        body.reasoning_effort.iter().for_each(|effort| variables["reasoning_effort"] = json!(effort));
        body.chat_template_kwargs.iter().for_each(|(name, value)| variables[name] = value.clone());

        let mut buffer = vec![0; MAX_BYTES];
        let mut room = &mut buffer[..];
        template.render_captured_to(Serde(variables), &mut room).map_err(|error| match error.kind() {
            ErrorKind::WriteFailure | ErrorKind::OutOfFuel => refused("they are too long for the chat template"),
            _ => refused(&format!("the chat template refused them: {error}")),
        })?;
        let length = MAX_BYTES - room.len();
        Ok(String::from_utf8_lossy(&buffer[..length]).into_owned())
    }
}
