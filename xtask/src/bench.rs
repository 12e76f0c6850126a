//! `cargo xtask bench`: runs the benchmarks, and rewrites their figures in the manual, the README and its chart.

mod chart;
mod footprint;
mod llama;
mod machine;
mod neon;
mod page;
mod results;
mod tables;
mod timed;

use std::env;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use self::page::Block;
use crate::cross::aarch64;
use crate::workspace::Workspace;

/// Benchmarks that can run without the others.
struct Part {
    name: &'static str,
    /// Fails with what to install or set, if the part cannot run here.
    require: fn(&Workspace) -> Result<()>,
    run: fn(&Workspace) -> Result<Vec<Block>>,
}

const PARTS: [Part; 9] = [
    Part { name: "llama", require: require_llama, run: llama::run },
    Part { name: "cold", require: require_llama, run: timed::cold },
    Part { name: "sampler", require: require_llama, run: timed::sampler },
    Part { name: "argmax", require: |_| Ok(()), run: timed::argmax },
    Part { name: "neon", require: aarch64::require_tools, run: neon::run },
    Part { name: "crates", require: |_| Ok(()), run: timed::crates },
    Part { name: "vocabulary", require: |_| timed::tokenizer_files().map(drop), run: timed::vocabulary },
    Part { name: "footprint", require: |_| Ok(()), run: footprint::run },
    Part { name: "size", require: aarch64::require_tools, run: footprint::c_program },
];

/// Runs the parts that `named` lists, or else each that can run here. The others' figures stay as they are.
pub(crate) fn run(workspace: &Workspace, named: &[&str]) -> Result<()> {
    let names = PARTS.map(|part| part.name);
    if let Some(unknown) = named.iter().find(|name| !names.contains(name)) {
        bail!("{unknown:?} is not a part of `bench`; they are {}", names.join(", "));
    }
    let (mut ready, mut skipped) = (Vec::new(), String::new());
    for part in PARTS.into_iter().filter(|part| named.is_empty() || named.contains(&part.name)) {
        match (part.require)(workspace) {
            Ok(()) => ready.push(part),
            Err(missing) => skipped += &format!("\n  {}: {missing:#}", part.name),
        }
    }
    ensure!(skipped.is_empty() || named.is_empty(), "these parts cannot run here{skipped}");

    let mut written = Vec::new();
    for Part { name, run, .. } in ready {
        eprintln!("== {name}");
        let start = Instant::now();
        let blocks = run(workspace).with_context(|| format!("part {name}"))?;
        blocks.iter().try_for_each(|block| block.write(&workspace.sh))?;
        written.push(format!("{name} ({} s)", start.elapsed().as_secs()));
    }
    eprintln!("bench wrote: {}", written.join(", "));
    if !skipped.is_empty() {
        eprintln!("bench SKIPPED, and left their figures as they were:{skipped}");
    }
    Ok(())
}

fn require_llama(_: &Workspace) -> Result<()> {
    ensure!(
        env::var_os("LLAMA_CPP_LIB").is_some_and(|path| Path::new(&path).is_file()),
        "set LLAMA_CPP_LIB to the path of llama.cpp's shared library, libllama; docs/performance.md says how to get it"
    );
    Ok(())
}
