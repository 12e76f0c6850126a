//! Downloads, from a mock of the Hub on loopback into an empty cache.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::json;
use tempfile::TempDir;

use super::tiny::{TEXT, Tiny};
use crate::run::{demo, fails, succeeds};

const COMMIT: &str = "0123456789012345678901234567890123456789";

#[derive(Clone, Copy)]
enum Reply {
    Usual,
    /// A status, and perhaps headers on further lines.
    Status(&'static str),
    HalfTheFile,
    /// Half the file, on a connection that stays open.
    Stall,
}

struct Hub {
    endpoint: String,
    home: TempDir,
    /// Each one's revision and file, as in `main/config.json`, and any bearer token after a space.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Hub {
    /// `reply` gets a file's name, and how often it was asked for before.
    fn serve(model: &Tiny, reply: impl Fn(&str, usize) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let hub = Self { endpoint, home: TempDir::new().unwrap(), requests: Arc::default() };
        let (files, requests) = (model.files(), Arc::clone(&hub.requests));
        thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let path = head[0].replace("GET /owner/tiny/resolve/", "").replace(" HTTP/1.1", "");
                let token = head.iter().find_map(|line| line.strip_prefix("authorization: Bearer")).unwrap_or_default();
                let (name, mut requests) = (path.split_once('/').unwrap().1, requests.lock().unwrap());
                let reply = reply(name, requests.iter().filter(|other| **other == path).count());
                requests.push(format!("{path}{token}"));

                let (status, body, sent) = match (reply, files.get(name)) {
                    (Reply::Status(status), _) => (status, &b"sorry"[..], 5),
                    (_, None) => ("404 Not Found", &b""[..], 0),
                    (Reply::HalfTheFile | Reply::Stall, Some(file)) => ("200 OK", &file[..], file.len() / 2),
                    (Reply::Usual, Some(file)) => ("200 OK", &file[..], file.len()),
                };
                let length = body.len();
                let head = format!(
                    "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nX-Repo-Commit: {COMMIT}\r\nConnection: close\r\n\r\n"
                );
                let _ = stream.write_all(&[head.as_bytes(), &body[..sent]].concat());
                stalled.extend(matches!(reply, Reply::Stall).then_some(stream));
            }
        });
        hub
    }

    fn demo(&self) -> Command {
        let mut command = demo(&[("MODEL", "owner/tiny"), ("TEMPERATURE", "0")]);
        command.env("HF_ENDPOINT", &self.endpoint).env("NO_PROXY", "127.0.0.1");
        for name in ["HF_HUB_CACHE", "HF_TOKEN", "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN"] {
            command.env_remove(name);
        }
        command.env("HF_HOME", self.home.path()).arg("a");
        command
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

#[test]
fn a_model_that_has_run_once_needs_no_network() {
    for sharded in [false, true] {
        let hub = Hub::serve(&Tiny { sharded, ..Tiny::byte_level() }, |_, _| Reply::Usual);
        assert_eq!(succeeds(&mut hub.demo()).reports("Downloading model").out, TEXT);
        let requests = hub.requests();
        assert_eq!(succeeds(&mut hub.demo()).omits("Downloading").out, TEXT);
        assert_eq!(hub.requests(), requests);
    }
}

#[test]
fn the_cache_and_the_token_are_those_of_hugging_faces_tools() {
    let hub = Hub::serve(&Tiny::byte_level(), |_, _| Reply::Usual);
    fs::write(hub.home.path().join("token"), "saved\n").unwrap();
    succeeds(&mut hub.demo());
    assert_eq!(hub.requests()[..2], ["main/config.json saved", &format!("{COMMIT}/generation_config.json saved")]);

    let cache = hub.home.path().join("hub/models--owner--tiny");
    assert_eq!(fs::read_to_string(cache.join("refs/main")).unwrap(), COMMIT);
    fs::remove_file(cache.join("snapshots").join(COMMIT).join("tokenizer.json")).unwrap();
    assert_eq!(succeeds(hub.demo().env("HF_TOKEN", "given")).omits("Downloading model").out, TEXT);
    assert_eq!(hub.requests().pop().unwrap(), format!("{COMMIT}/tokenizer.json given"));
}

#[test]
fn a_model_that_does_not_exist_fails_after_one_request() {
    for (status, message) in [
        ("401 Unauthorized", "the model does not exist, or is private"),
        ("403 Forbidden", "gated and needs HF_TOKEN"),
        ("404 Not Found", r#"there is no folder "owner/tiny", and the Hub has no such model"#),
    ] {
        let hub = Hub::serve(&Tiny::byte_level(), move |_, _| Reply::Status(status));
        fails(&mut hub.demo()).reports(message);
        assert_eq!(hub.requests(), ["main/config.json"]);
    }
}

#[test]
fn a_folder_that_does_not_exist_is_not_looked_for_on_the_hub() {
    let hub = Hub::serve(&Tiny::byte_level(), |_, _| Reply::Usual);
    for model in ["./no-such-folder", "/no/such/folder", "~/no-such-folder", "a/b/c", "a model"] {
        fails(hub.demo().env("INFERKIT_MODEL", model)).reports(model).reports("neither a folder nor a name");
    }
    assert_eq!(hub.requests(), [""; 0]);
}

#[test]
fn a_model_that_is_not_llama_style_is_refused_before_its_weights_are_fetched() {
    let mut model = Tiny::byte_level();
    model.config["model_type"] = "gpt2".into();
    let hub = Hub::serve(&model, |_, _| Reply::Usual);
    fails(&mut hub.demo()).reports("not a Llama-style model");
    assert_eq!(hub.requests(), ["main/config.json"]);
}

#[test]
fn a_head_dim_that_candle_ignores_and_quantization_are_refused_before_the_weights_are_fetched() {
    for (key, value, reason) in [
        ("head_dim", json!(4), "its head_dim is 4, but candle supports only"),
        ("head_dim", json!("8"), "its head_dim is not a whole number"),
        ("quantization_config", json!({"quant_method": "awq"}), "has a quantization_config"),
        ("quantization", json!({"bits": 4}), "has a quantization,"),
    ] {
        let mut model = Tiny::byte_level();
        model.config[key] = value;
        let hub = Hub::serve(&model, |_, _| Reply::Usual);
        fails(&mut hub.demo()).reports(reason);
        assert_eq!(hub.requests(), ["main/config.json"]);
    }
}

#[test]
fn passing_faults_and_stalls_are_retried() {
    let hub = Hub::serve(&Tiny::byte_level(), |name, earlier| match (name, earlier) {
        ("config.json", 0) => Reply::Status("503 Service Unavailable"),
        ("tokenizer.json", 0) => Reply::Status("429 Too Many Requests\r\nRetry-After: 1"),
        ("model.safetensors", 0) => Reply::HalfTheFile,
        ("model.safetensors", 1) => Reply::Stall,
        _ => Reply::Usual,
    });
    let printed = succeeds(hub.demo().env("HF_HUB_DOWNLOAD_TIMEOUT", "2"));
    printed.reports("config.json: the server answered 503").reports("a wait of 1s; trying again in 1.0s");
    printed.reports("model.safetensors: the connection failed").reports("the connection failed: timeout");
    assert_eq!(printed.out, TEXT);
}

#[test]
fn it_gives_up_after_five_attempts_and_leaves_no_error_page_in_the_cache() {
    let hub = Hub::serve(&Tiny::byte_level(), |name, earlier| match (name, earlier) {
        ("config.json", ..5) => Reply::Status("429 Too Many Requests"),
        _ => Reply::Usual,
    });
    let printed = fails(&mut hub.demo());
    printed.reports(r#"cannot download config.json of "owner/tiny""#).reports("which HF_TOKEN raises (attempt 5");
    assert_eq!(succeeds(&mut hub.demo()).out, TEXT);
}

#[test]
fn it_does_not_wait_an_hour_for_a_busy_server() {
    let hub = Hub::serve(&Tiny::byte_level(), |_, _| Reply::Status("429 Too Many Requests\r\nRetry-After: 3600"));
    fails(&mut hub.demo()).reports("asks for a wait of 3600s").omits("trying again");
}
