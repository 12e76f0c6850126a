//! Finds a model's files, in a folder or on the Hugging Face Hub.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use inferkit::strutil::read_file;
use serde_json::Value;

use super::download::Hub;
use crate::Result;
use crate::quoted::{Quoted, quoted_path};

const WEIGHTS: &str = "model.safetensors";
const INDEX: &str = "model.safetensors.index.json";

/// A model's files. `Display` gives the model's name, in quotes.
pub struct Files {
    model: String,
    /// `None` where `model` is a folder.
    hub: Option<Hub>,
}

impl Files {
    pub(super) fn open(model: &str) -> Result<Self> {
        let hub = if Path::new(model).is_dir() {
            None
        } else if model.splitn(2, '/').all(is_plain_name) {
            Some(Hub::open(model)?)
        } else {
            let model = quoted_path(model.as_ref());
            return Err(format!("INFERKIT_MODEL={model} is neither a folder nor a name of the form owner/model").into());
        };
        Ok(Self { model: model.to_owned(), hub })
    }

    pub(super) fn require(&self, name: &str) -> Result<PathBuf> {
        self.find(name)?.ok_or_else(|| match self.hub {
            Some(_) if name == "config.json" => {
                format!("there is no folder {self}, and the Hub has no such model with a {name}").into()
            }
            _ => format!("the model {self} has no {name}").into(),
        })
    }

    /// A file that a model need not have. The weights are downloaded last, so once they are in the cache, a file that
    /// is missing from it does not exist, and the Hub is not asked again.
    pub(super) fn optional(&self, name: &str) -> Result<Option<PathBuf>> {
        if self.local(WEIGHTS).or_else(|| self.local(INDEX)).is_some() { Ok(self.local(name)) } else { self.find(name) }
    }

    /// The single safetensors file, or all the shards.
    pub(super) fn weights(&self) -> Result<Vec<PathBuf>> {
        if let Some(path) = self.optional(WEIGHTS)? {
            return Ok(vec![path]);
        }
        let index = self.find(INDEX)?.ok_or_else(|| format!("the model {self} has neither {WEIGHTS} nor {INDEX}"))?;
        let index = read_json(&index)?;
        let tensors = index["weight_map"].as_object().ok_or_else(|| format!("{INDEX} of {self} has no weight_map"))?;
        let shards: BTreeSet<_> = tensors.values().filter_map(Value::as_str).collect();
        if let Some(shard) = shards.iter().find(|shard| !is_plain_name(shard)) {
            return Err(format!("{INDEX} of {self} lists {}, which is not a plain file name", Quoted(shard)).into());
        }
        shards.into_iter().map(|shard| self.require(shard)).collect()
    }

    /// A file, downloaded if need be. One that is in the cache is taken as it is, so that a model works offline once it
    /// has run.
    pub fn find(&self, name: &str) -> Result<Option<PathBuf>> {
        match (self.local(name), &self.hub) {
            (None, Some(hub)) => hub.download(name),
            (local, _) => Ok(local),
        }
    }

    /// A file that is in the folder or the cache already.
    pub fn local(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder()?.join(name)).filter(|path| path.exists())
    }

    /// It is `None` for a model on the Hub, until a file has been downloaded.
    pub(super) fn folder(&self) -> Option<PathBuf> {
        self.hub.as_ref().map_or_else(|| Some(self.model.clone().into()), Hub::folder)
    }
}

impl fmt::Display for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&quoted_path(self.model.as_ref()))
    }
}

/// Reads a JSON file. An error names it.
pub fn read_json(path: &Path) -> Result<Value> {
    Ok(serde_json::from_str(&read_file(path)?).map_err(|error| unreadable(path, error))?)
}

pub(super) fn unreadable(path: &Path, error: impl fmt::Display) -> String {
    format!("cannot read {}: {error}", quoted_path(path))
}

/// Whether it is safe as one part of a path or of a URL.
fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
