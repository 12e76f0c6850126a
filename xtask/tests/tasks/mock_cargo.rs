//! Stands in for cargo, cargo-machete, qemu, and rustc's answers about its targets. It logs every call, hands the local
//! ones to the real cargo, and keeps a registry in a file. It never uploads anything.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, process};

fn main() {
    let args: Vec<String> = env::args().skip(1).collect();
    let (line, last) = (args.join(" "), &args[args.len() - 1]);
    let state = PathBuf::from(env::var_os("MOCK_STATE").unwrap());
    let manifest = fs::read_to_string("Cargo.toml").unwrap();
    append(&state.join("calls"), &line);
    if fs::read_to_string(state.join("failing")).is_ok_and(|failing| line.contains(&failing)) {
        fail("the mock was told to fail");
    }

    if args[0] == "--print" {
        return println!("{}", state.join(last).display());
    }
    if args[0] == "-cpu" {
        process::exit(Command::new(&args[2]).args(&args[3..]).status().unwrap().code().unwrap());
    }
    let builds = line.starts_with("test --doc") || line == "check --quiet" || line.contains("--no-run");
    if matches!(args[0].as_str(), "metadata" | "update" | "package") || builds {
        let mut cargo = Command::new(env::var_os("MOCK_REAL_CARGO").unwrap());
        // The mock's folder is first, and cargo needs the real rustc.
        cargo.env("PATH", env::join_paths(env::split_paths(&env::var_os("PATH").unwrap()).skip(1)).unwrap());
        // Offline, cargo refuses even a `file://` URL. A manifest that has one needs no registry here.
        cargo.args(&args).env("CARGO_NET_OFFLINE", (!manifest.contains("file://")).to_string());
        // Before Cargo 1.90, packaging crates that depend on each other was unstable.
        cargo.env("RUSTC_BOOTSTRAP", "1").env("CARGO_UNSTABLE_PACKAGE_WORKSPACE", "true");
        process::exit(cargo.status().unwrap().code().unwrap());
    }

    let registry = fs::read_to_string(state.join("registry")).unwrap_or_default();
    let version = manifest.lines().find_map(|line| line.strip_prefix("version = ")).unwrap_or("").trim_matches('"');
    let has = |spec: &str| registry.lines().any(|line| line == spec);
    match args[0].as_str() {
        "info" if !has(last) => fail(&format!("could not find `{last}` in registry")),
        "publish" if has(&format!("{last}@{version}")) => fail("the crate already exists"),
        "publish" => append(&state.join("registry"), &format!("{last}@{version}")),
        "semver-checks" => append(&state.join("api"), version),
        _ => {}
    }
}

fn append(path: &Path, line: &str) {
    writeln!(OpenOptions::new().create(true).append(true).open(path).unwrap(), "{line}").unwrap();
}

fn fail(message: &str) -> ! {
    eprintln!("error: {message}");
    process::exit(101)
}
