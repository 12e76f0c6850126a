//! `inferkit-serve`. Each test starts a server, and runs a class of `tests/client/` against it with `openai`.

use std::env;
use std::io::{BufRead, BufReader, Read};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use super::folder::Folder;
use super::smollm2;
use super::tiny::Tiny;
use crate::run::{command, fails, succeeds};

/// After each of these, the likeliest token is the next one. The end token follows the last.
const PIECES: [&str; 15] = ["{", "}", "\"", ":", "Ġ", "1", "<think>", "m", "</think>", "a", "Ġb", "ĠðŁ", "Į", "Ļ", "Ċ"];

/// The prompt is the messages' text. With `show`, the template refuses them, and its error shows what it was given.
const TEMPLATE: &str = "
{%- set text %}
    {% for message in messages %}
{{ bos_token }}{{ message.role.upper() }} {{ message.name }}: {{ message.content.strip() }}{{ eos_token }}
    {% endfor %}
{{ add_generation_prompt and tools is none }} {{ strftime_now('%Y') | length }}
{%- endset %}
{% if show %}{{ raise_exception(text) }}{% endif %}
{{ messages | map(attribute='content') | join(eos_token) }}{{ '<think>\\n' if enable_thinking }}";

fn model(context: usize) -> Folder {
    let mut model = Tiny::new(&PIECES, &Tiny::byte_level().tokenizer["decoder"]);
    model.config["max_position_embeddings"] = json!(context);
    model.tokenizer["model"]["vocab"]["</s>"] = json!(PIECES.len());
    let added = model.tokenizer["added_tokens"].as_array_mut().unwrap();
    added.insert(0, added[0].clone());
    (added[0]["id"], added[0]["content"], added[0]["special"]) = (json!(6), json!("<think>"), json!(false));
    added[1]["single_word"] = json!(true);

    let folder = Folder::new(&model);
    let templates =
        json!([{"name": "tool_use", "template": "{# <think> #}1"}, {"name": "default", "template": TEMPLATE}]);
    let config = json!({"chat_template": templates, "bos_token": "<s>", "eos_token": {"content": "</s>"}});
    folder.write("tokenizer_config.json", config.to_string());
    folder
}

/// It shows its tools' keys in angle brackets and edits the messages, as some real templates do.
const AGENT_TEMPLATE: &str = r#"
{%- set text %}
    {% for tool in tools or [] %}
{{ tool.function | tojson }}{% for key in tool.function.parameters or {} %}{{ '<' ~ key ~ '>' }}{% endfor %}
    {% endfor %}
    {% for message in messages %}
{{ '<|' + message.role + '|>' }}{{ message.reasoning_content }}{{ message.tool_call_id }}
        {%- generation %}{{ message.content.replace('/quiet', '') }}{% endgeneration %}
        {% for call in message.tool_calls %}
<tool_call>{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}</tool_call>
        {%- endfor %}
{{ eos_token }}{{ footer }}
    {%- endfor %}
{% endset %}
{% if show %}{{ raise_exception(text) }}{% endif %}
{% if dump is defined %}
    {% set all = [dump | tojson(indent=1), dump | tojson(sort_keys=true, separators=(',', ':'), ensure_ascii=true)] %}
    {{ raise_exception(all | join(' ') ~ (tools is iterable)) }}
{% endif %}
{{ text }}<|assistant|>{{ '!' if messages[-1].role == 'tool' }}{{ '<think>' if enable_thinking }}"#;

/// It says `Wait.` and calls a tool, and after the tool's result says `Sunny.`.
fn agent() -> Folder {
    let call = ["<tool_call>", "\n{\"name\": \"", "weather", "\", \"arguments\":", " {\"zip\": \"1'", "\"}}\n"];
    let folder = Folder::new(&Tiny::scripted(&[
        &["<|assistant|>", "Wait.", call[0]],
        &[&call[..], &["</tool_call>", "</s>"]].concat(),
        &["<think>", "Hm", "</think>", "Wait."],
        &["!", "Sunny.", "</s>"],
        // These go on from the opening of a forced call.
        &["\"", call[2]],
        &[":", call[4]],
        &["<|user|>"],
        &["<|tool|>"],
    ]));
    folder.write("tokenizer_config.json", json!({"chat_template": AGENT_TEMPLATE, "eos_token": "</s>"}).to_string());
    folder
}

fn serve(folder: Option<&Folder>) -> Command {
    let mut command = command(env!("CARGO_BIN_EXE_inferkit-serve"));
    command.env("INFERKIT_ADDRESS", "127.0.0.1:0").envs(folder.map(|folder| ("INFERKIT_MODEL", folder.0.path())));
    command
}

/// Stops the server, also when a test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Runs one class of the client's tests, and gives the server's log. It is `None` if the test is skipped.
fn drive(mut server: Command, class: &str) -> Option<String> {
    let python = env::var_os("INFERKIT_PYTHON").unwrap_or_else(|| "python3".into());
    // Importing the package would take seconds.
    let find = "import importlib.util; assert importlib.util.find_spec('openai')";
    if !Command::new(&python).args(["-c", find]).output().is_ok_and(|output| output.status.success()) {
        let message = format!("{python:?} has no openai package; install it, or set INFERKIT_PYTHON");
        assert!(env::var_os("CI").is_none(), "{message}");
        inferkit_demo::note!("skipped {class}: {message}");
        return None;
    }

    let mut server = Running(server.stderr(Stdio::piped()).spawn().unwrap());
    let (mut stderr, mut log) = (BufReader::new(server.0.stderr.take().unwrap()), String::new());
    while !log.contains("Serving ") {
        assert_ne!(stderr.read_line(&mut log).unwrap(), 0, "the server did not start:\n{log}");
    }
    let client = Command::new(python)
        .args(["-B", "-Wignore", "-m", "unittest", class])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/client"))
        .env("OPENAI_BASE_URL", log.split_whitespace().next_back().unwrap())
        .env("SERVER_PID", server.0.id().to_string())
        .output()
        .unwrap();
    drop(server);
    stderr.read_to_string(&mut log).unwrap();
    assert!(client.status.success(), "{}\nThe server's log:\n{log}", String::from_utf8_lossy(&client.stderr));
    Some(log)
}

#[test]
fn replies_have_the_shape_and_the_text_that_a_client_expects() {
    drive(serve(Some(&model(600))), "replies");
}

#[test]
fn an_agent_calls_a_tool_and_its_text_stays_text() {
    drive(serve(Some(&agent())), "agent");
}

#[test]
fn a_bad_request_is_refused_and_its_field_is_named() {
    drive(serve(Some(&model(600))), "refusals");
}

#[test]
fn the_queue_is_limited_and_a_client_that_leaves_costs_nothing_more() {
    drive(serve(Some(&model(100_000))), "load");
}

#[test]
fn a_client_that_stalls_is_dropped() {
    let folder = model(100_000);
    let mut server = serve(Some(&folder));
    server.env("INFERKIT_TIMEOUT", "1");
    drive(server, "connections.Stalls");
}

#[test]
#[cfg(unix)]
fn open_requests_may_finish_after_sigterm_but_only_for_the_timeout() {
    let folder = model(100_000);
    drive(serve(Some(&folder)), "connections.Finishing");
    let mut server = serve(Some(&folder));
    server.env("INFERKIT_TIMEOUT", "1");
    if let Some(log) = drive(server, "connections.Endless") {
        assert!(log.contains("still open after 1s"), "{log}");
    }
}

#[test]
fn a_request_is_filled_in_from_the_models_files() {
    let folder = model(600);
    let defaults = json!({"temperature": 0, "max_new_tokens": 7, "eos_token_id": [14, 99]});
    folder.write("generation_config.json", defaults.to_string());
    folder.write("chat_template.jinja", "a");
    drive(serve(Some(&folder)), "models.WithDefaults");
}

#[test]
fn a_model_with_no_template_and_no_end_token_still_completes() {
    drive(serve(Some(&Folder::with(|model| model.config["eos_token_id"] = json!(null)))), "models.Bare");
}

#[test]
fn smollm2_chats_as_in_transformers() {
    smollm2::download();
    drive(serve(None), "models.SmolLM2");
}

#[test]
fn it_says_why_it_cannot_start() {
    let (folder, taken) = (model(600), TcpListener::bind("127.0.0.1:0").unwrap());
    for address in ["8000".to_owned(), taken.local_addr().unwrap().to_string()] {
        fails(serve(Some(&folder)).env("INFERKIT_ADDRESS", &address))
            .reports(&format!("cannot listen on INFERKIT_ADDRESS={address:?}"));
    }
    fails(serve(Some(&folder)).arg("--port=80")).reports("takes no arguments").reports("INFERKIT_ADDRESS");
    assert!(succeeds(serve(None).arg("--help")).out.contains("`127.0.0.1:8000`"));

    folder.write("chat_template.jinja", "{% if %}");
    fails(&mut serve(Some(&folder))).reports("cannot read the chat template");
    folder.write("chat_template.jinja", "{{ '</{}>'.format('s') }}");
    fails(&mut serve(Some(&folder))).reports("builds special tokens from parts");
}
