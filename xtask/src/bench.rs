//! `cargo xtask bench`: runs the benchmarks, and rewrites the tables in the manual and the README's chart.

mod chart;
mod footprint;
mod results;
mod tables;

use std::path::Path;
use std::{env, fs};

use anyhow::{Result, ensure};

use self::results::Results;
use crate::command::Run;
use crate::workspace::{Workspace, read, write};

/// Criterion's settings. There are some hundreds of benchmarks, and each is short and steady.
const CRITERION: &str = "--warm-up-time 0.1 --measurement-time 0.3 --sample-size 20 --nresamples 2000 --noplot";

/// A shared machine can be slow for longer than one benchmark takes, so each is timed again minutes later.
const ROUNDS: usize = 4;

/// What is timed a second time without AVX-512. The peers do not change, so they are not.
const WITHOUT_AVX512: &str = "^(argmax|logprobs|sampler): .*/(inferkit|bare read)$|^constraints|^hard rows";

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    ensure!(
        env::var_os("LLAMA_CPP_LIB").is_some_and(|path| Path::new(&path).is_file()),
        "set LLAMA_CPP_LIB to the path of llama.cpp's shared library, libllama; docs/performance.md says how to get it"
    );
    let mut best = measure(workspace, false)?;
    let mut avx2 = if best.instruction_set == "avx512" { Some(measure(workspace, true)?) } else { None };
    for _ in 1..ROUNDS {
        best.keep_fastest(&measure(workspace, false)?);
        if let Some(avx2) = &mut avx2 {
            avx2.keep_fastest(&measure(workspace, true)?);
        }
    }

    let path = workspace.root.join("docs/performance.md");
    let mut page = read(&path)?;
    let mut parts = tables::all(&best, avx2.as_ref());
    parts.extend([("machine", machine(workspace, &best)?), ("footprint", footprint::table(workspace)?)]);
    for (name, text) in parts {
        page = tables::replace(&page, name, &text)?;
    }
    write(&workspace.root.join("docs/chart.svg"), &chart::svg(&best)?)?;
    write(&path, &page)?;
    eprintln!("wrote docs/performance.md and docs/chart.svg; check the headline figures in README.md against them");
    Ok(())
}

fn measure(workspace: &Workspace, without_avx512: bool) -> Result<Results> {
    let home = workspace.target.join(if without_avx512 { "criterion-avx2" } else { "criterion" });
    if home.exists() {
        fs::remove_dir_all(&home)?;
    }
    let mut cargo = workspace.cargo("bench --locked --package inferkit-benches");
    if without_avx512 {
        // Other flags mean another build, which has a folder of its own and does without candle.
        cargo.env("RUSTFLAGS", "--cfg disable_dispatch_avx512").env("CARGO_TARGET_DIR", workspace.target.join("avx2"));
        cargo.args(["--bench", "argmax", "--bench", "sampler", "--", WITHOUT_AVX512]);
    } else {
        cargo.args(["--features", "candle", "--"]);
    }
    cargo.args(CRITERION.split(' ')).env("CRITERION_HOME", &home).run()?;
    Results::load(&home)
}

fn machine(workspace: &Workspace, results: &Results) -> Result<String> {
    let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name: &str| {
        cpuinfo.lines().filter_map(|line| line.split_once(':')).find(|(key, _)| key.trim() == name).map(|f| f.1.trim())
    };
    let cpu = match (field("model name"), field("cpu family"), field("model")) {
        (Some(name), Some(family), Some(model)) => format!("{name} (family {family}, model {model})"),
        _ => env::consts::ARCH.to_owned(),
    };
    let (threads, cargo) = (std::thread::available_parallelism()?, workspace.cargo("--version").read()?);
    let rust = cargo.split(' ').nth(1).unwrap_or_default();
    Ok(format!("{cpu}, {threads} hardware threads, `{}`, {}, Rust {rust}.\n", results.instruction_set, env::consts::OS))
}
