//! Writes calls as each format's chat templates do.

use inferkit_toolcall::Format;
use serde_json::Value;

/// The calls of one message.
pub(crate) fn write(format: Format, calls: &[(&str, Value)]) -> String {
    let each = |call: &dyn Fn(usize, &str, &Value) -> String, between: &str| {
        let calls: Vec<String> = calls.iter().enumerate().map(|(at, (name, map))| call(at, name, map)).collect();
        calls.join(between)
    };
    let object = |name: &str, key: &str, map: &Value| format!("{{\"name\": {}, \"{key}\": {map}}}", Value::from(name));
    let function = |section: &str, pad: &str| {
        let value = |key: &str, value: &Value| format!("<parameter={key}>{pad}{}{pad}</parameter>\n", python(value));
        each(
            &|_, name, map| format!("<{section}>\n<function={name}>\n{}</function>\n</{section}>", pairs(map, value)),
            "\n",
        )
    };
    let invoke = |section: &str, prefix: &str| {
        let value = |key: &str, value: &Value| {
            let stated = if prefix.is_empty() { String::new() } else { format!(" string=\"{}\"", value.is_string()) };
            format!("<{prefix}parameter name=\"{key}\"{stated}>{}</{prefix}parameter>\n", unquoted(value))
        };
        let call = |_, name: &str, map: &Value| {
            format!("<{prefix}invoke name=\"{name}\">\n{}</{prefix}invoke>\n", pairs(map, value))
        };
        format!("<{prefix}{section}>\n{}</{prefix}{section}>", each(&call, ""))
    };
    match format {
        Format::Hermes => {
            each(&|_, name, map| format!("<tool_call>\n{}\n</tool_call>", object(name, "arguments", map)), "\n")
        }
        Format::Llama3Json => each(&|_, name, map| object(name, "parameters", map), "; "),
        Format::Mistral => each(&|_, name, map| format!("[TOOL_CALLS]{name}[ARGS]{map}"), ""),
        Format::KimiK2 => {
            let call = |at, name: &str, map: &Value| {
                format!("<|tool_call_begin|>functions.{name}:{at}<|tool_call_argument_begin|>{map}<|tool_call_end|>")
            };
            format!("<|tool_calls_section_begin|>{}<|tool_calls_section_end|>", each(&call, ""))
        }
        Format::DeepSeekV31 => {
            let call = |_, name: &str, map: &Value| {
                format!("<｜tool▁call▁begin｜>{name}<｜tool▁sep｜>{map}<｜tool▁call▁end｜>")
            };
            format!("<｜tool▁calls▁begin｜>{}<｜tool▁calls▁end｜>", each(&call, ""))
        }
        Format::OpenAi => {
            let call =
                |_, name: &str, map: &Value| format!(" to=functions.{name}<|channel|>commentary json<|message|>{map}");
            each(&call, "<|end|><|start|>assistant") + "<|call|>"
        }
        Format::Qwen3Xml => function("tool_call", "\n"),
        Format::SeedOss => function("seed:tool_call", ""),
        Format::Glm47 => {
            let value = |key: &str, value: &Value| {
                format!("<arg_key>{key}</arg_key>\n<arg_value>{}</arg_value>\n", unquoted(value))
            };
            each(&|_, name, map| format!("<tool_call>{name}\n{}</tool_call>", pairs(map, value)), "\n")
        }
        Format::MiniMaxM2 => invoke("minimax:tool_call", ""),
        Format::DeepSeekV32 => invoke("function_calls", "｜DSML｜"),
        Format::DeepSeekV4 => invoke("tool_calls", "｜DSML｜"),
        Format::Gemma4 => each(&|_, name, map| format!("<|tool_call>call:{name}{}<tool_call|>", gemma(map)), ""),
        _ => panic!("{format} has no writer"),
    }
}

/// The one marker that a string of this format cannot hold.
pub(crate) fn string_end(format: Format) -> Option<&'static str> {
    match format {
        Format::Qwen3Xml | Format::SeedOss | Format::MiniMaxM2 => Some("</parameter>"),
        Format::Glm47 => Some("</arg_value>"),
        Format::DeepSeekV32 | Format::DeepSeekV4 => Some("</｜DSML｜parameter>"),
        Format::Gemma4 => Some("<|\"|>"),
        _ => None,
    }
}

fn pairs(map: &Value, pair: impl Fn(&str, &Value) -> String) -> String {
    map.as_object().unwrap().iter().map(|(key, value)| pair(key, value)).collect()
}

fn unquoted(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

fn python(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(flag) => if *flag { "True" } else { "False" }.into(),
        _ => unquoted(value),
    }
}

fn gemma(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::String(text) => format!("<|\"|>{text}<|\"|>"),
        Value::Array(items) => format!("[{}]", items.iter().map(gemma).collect::<Vec<_>>().join(",")),
        Value::Object(_) => {
            format!("{{{}}}", pairs(value, |key, value| format!("{key}:{},", gemma(value))).trim_end_matches(','))
        }
        _ => value.to_string(),
    }
}
