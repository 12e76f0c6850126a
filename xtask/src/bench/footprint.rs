//! What each crate costs to depend on, and what the C library adds to a program.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use xshell::cmd;

use super::machine;
use super::page::{Block, heading, line};
use crate::workspace::{FACADE, Workspace, features};

/// Cargo's names for the dependencies that end up in a program, and for all that are compiled.
const LINKED: &str = "normal,no-proc-macro";
const COMPILED: &str = "normal,build";

/// Features of argmax, and the `main` of a Rust program that makes use of them.
const ARGMAX_USES: [(&str, &str); 2] = [
    ("std", "dbg!(argmax(&row).unwrap());"),
    (
        "std,sampler",
        "dbg!(Sampler::new(Sampling::llama_cpp()).unwrap().pick(Logits::new(&row), &mut Scratch::default()).unwrap().token);",
    ),
];

/// The crates that a C program must not pay for if it only picks.
const NOT_FOR_PICKING: [&str; 3] = ["inferkit_strutil", "inferkit_toolcall", "inferkit_generate"];

pub(super) fn run(workspace: &Workspace) -> Result<Vec<Block>> {
    let mut text = "| | Crates linked | Crates compiled | Clean build | Other features also link |\n".to_owned();
    text += "|---|--:|--:|--:|---|\n";
    for package in workspace.published() {
        let name = package.name.as_str();
        let tree = |edges: &str, flags: &[&str]| -> Result<BTreeSet<String>> {
            let tree =
                cmd!(workspace.sh, "cargo tree --locked --prefix none --edges {edges} --package {name} {flags...}");
            let tree = tree.read()?;
            Ok(tree.lines().skip(1).map(|line| line.trim_end_matches(" (*)").to_owned()).collect())
        };
        let (linked, compiled) = (tree(LINKED, &[])?, tree(COMPILED, &[])?);
        let mut optional = Vec::new();
        for feature in features(package) {
            let with = tree(LINKED, &["--features", feature])?;
            let added: Vec<&str> = with.difference(&linked).filter_map(|line| line.split(' ').next()).collect();
            if !added.is_empty() {
                optional.push(format!("`{feature}`: {}", added.join(", ")));
            }
        }

        // The facade has next to no code of its own, and timing it would build every crate again.
        let time = if name == FACADE { String::new() } else { build_time(workspace, &TempDir::new()?, name, &[])? };
        text += &format!("| {name} | {} | {} | {time} | {} |\n", linked.len(), compiled.len(), optional.join("; "));
    }
    let footer = machine::footer(workspace)?;
    Ok(vec![Block::Manual("footprint", text), Block::Manual("sampler feature", sampler_feature(workspace)? + &footer)])
}

/// The size of `footprint.c`, linked for each CPU with the C library's archive.
pub(super) fn c_program(workspace: &Workspace) -> Result<Vec<Block>> {
    // A folder of its own, since this is often built with another toolchain than the benchmarks are.
    let (sh, folder) = (&workspace.sh, workspace.target.join("size"));
    let mut text = heading(&["Code and data"]);
    for (label, cpu) in [("AArch64", "aarch64"), ("x86-64", "x86_64")] {
        let (target, program) = (format!("{cpu}-unknown-linux-gnu"), folder.join(cpu));
        let cargo = cmd!(sh, "cargo rustc --locked --profile c --package inferkit-c --lib --crate-type staticlib");
        cargo.args(["--target", &target]).env("CARGO_ENCODED_RUSTFLAGS", "").env("CARGO_TARGET_DIR", &folder).run()?;
        let archive = folder.join(target).join("c/libinferkit_c.a");
        let compile = cmd!(sh, "{cpu}-linux-gnu-gcc -O2 -I crates/c/include xtask/src/bench/footprint.c {archive}");
        compile.args(["-lm", "-Wl,--gc-sections", "-o"]).arg(&program).run()?;
        let symbols = cmd!(sh, "nm {program}").read()?;
        let needless = symbols.lines().find(|symbol| NOT_FOR_PICKING.iter().any(|name| symbol.contains(name)));
        ensure!(needless.is_none(), "a program that only picks has {}", needless.unwrap_or_default());
        text += &line(label, &[size(workspace, &program)?]);
    }
    Ok(vec![Block::Manual("size", format!("{text}\nCompiled by {}.\n", machine::rust(workspace)?))])
}

fn sampler_feature(workspace: &Workspace) -> Result<String> {
    let mut text = heading(&["Clean build", "A program's code and data"]);
    for (features, main) in ARGMAX_USES {
        let (target, sh) = (TempDir::new()?, &workspace.sh);
        let time =
            build_time(workspace, &target, "inferkit-argmax", &["--no-default-features", "--features", features])?;
        let (built, program) = (target.path().join("release"), target.path().join("program"));
        let source =
            format!("use inferkit_argmax::*; fn main() {{ let row = std::hint::black_box([0f32; 9]); {main} }}");
        let rustc = cmd!(
            sh,
            "rustc - -O --edition 2024 --extern inferkit_argmax={built}/libinferkit_argmax.rlib -L {built}/deps -o {program}"
        );
        rustc.stdin(source).run()?;
        text += &line(&format!("`{features}`"), &[time, size(workspace, &program)?]);
    }
    Ok(text)
}

fn build_time(workspace: &Workspace, target: &TempDir, package: &str, flags: &[&str]) -> Result<String> {
    let start = Instant::now();
    let build = cmd!(workspace.sh, "cargo build --quiet --locked --release --package {package} {flags...}");
    build.env("CARGO_TARGET_DIR", target.path()).run()?;
    Ok(format!("{:.1} s", start.elapsed().as_secs_f64()))
}

/// The sections that are loaded to run a program, so stripping it changes nothing.
fn size(workspace: &Workspace, program: &Path) -> Result<String> {
    let table = cmd!(workspace.sh, "size {program}").read()?;
    let total = table.lines().nth(1).and_then(|line| line.split_whitespace().nth(3)).context("`size` gave no total")?;
    Ok(format!("{:.0} KB", total.parse::<f64>()? / 1e3))
}
