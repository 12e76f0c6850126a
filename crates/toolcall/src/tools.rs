//! A request's tools: their names, and the types of their arguments.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use crate::error::Error;
use crate::schema::{ANY, Schema, Types};

const MAX_LEN: usize = 8 << 20;

/// The tools that a request offers. Clones share one table, and the default has none.
#[derive(Clone, Debug, Default)]
pub struct Tools {
    /// Sorted by name.
    tools: Arc<[Tool]>,
}

#[derive(Debug)]
struct Tool {
    name: String,
    arguments: HashMap<String, Types>,
}

impl Tools {
    /// Reads the `tools` list of a chat completion request. Of two tools with one name, the first counts.
    ///
    /// # Errors
    ///
    /// If it is not a list of functions that have names, is longer than 8 MiB, or is nested more than 127 deep. The
    /// error says where. A property's schema is never an error: one that is not understood allows every type.
    pub fn from_json(tools: &str) -> Result<Self, Error> {
        if tools.len() > MAX_LEN {
            return Err(Error(format!("tools must be at most 8 MiB, but is {} bytes", tools.len())));
        }
        let list: Value = serde_json::from_str(tools).map_err(|cause| Error(format!("tools is not JSON: {cause}")))?;
        let list = list.as_array().ok_or_else(|| Error::new("tools", "a list", Some(&list)))?;
        let mut tools: Vec<Tool> = list.iter().enumerate().map(Tool::new).collect::<Result<_, _>>()?;
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        tools.dedup_by(|a, b| a.name == b.name);
        Ok(Self { tools: tools.into() })
    }

    /// How many tools there are.
    pub fn len(&self) -> usize {
        self.tools.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.tools.is_empty()
    }

    /// Whether a tool has this name.
    pub fn contains(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.tools.binary_search_by(|tool| tool.name.as_str().cmp(name)).ok()
    }

    pub(crate) fn types(&self, position: Option<usize>, key: &str) -> Types {
        position.and_then(|position| self.tools[position].arguments.get(key)).map_or(ANY, |&types| types)
    }
}

impl Tool {
    fn new((index, tool): (usize, &Value)) -> Result<Self, Error> {
        let (function, parameters) = (&tool["function"], &tool["function"]["parameters"]);
        let name = function["name"].as_str().unwrap_or_default();
        // PHP and Lua write an empty object as `[]`.
        let is_map = |map: &Value| map.is_object() || map.is_null() || map.as_array().is_some_and(Vec::is_empty);
        let rules = [
            ("", "an object", tool.is_object()),
            (".type", "\"function\"", tool["type"].is_null() || tool["type"] == "function"),
            (".function", "an object with the tool's name", function.is_object()),
            (".function.name", "a string that is not empty", !name.is_empty()),
            (".function.parameters", "an object", is_map(parameters)),
            (".function.parameters.properties", "an object", is_map(&parameters["properties"])),
        ];
        if let Some((path, valid, _)) = rules.into_iter().find(|&(.., holds)| !holds) {
            return Err(Error::new(&format!("tools[{index}]{path}"), valid, tool.pointer(&path.replace('.', "/"))));
        }
        let mut schema = Schema { root: parameters, seen: HashMap::new() };
        let objects = schema.target(parameters).into_iter().chain([parameters]);
        let properties = objects.filter_map(|object| object["properties"].as_object()).flatten();
        let arguments = properties.map(|(key, part)| (key.clone(), schema.types(part, 0))).collect();
        Ok(Self { name: name.to_owned(), arguments })
    }
}
