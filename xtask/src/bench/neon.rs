//! How many instructions argmax runs on AArch64, counted under qemu.

use anyhow::{Context, Result};
use xshell::cmd;

use super::machine;
use super::page::{Block, heading, line};
use super::results::figure;
use crate::cross::aarch64::{self, QEMU, TARGET};
use crate::workspace::Workspace;

/// The cases of `benches/src/bin/count.rs`: each kind of work, on each kind of row.
const WORK: [&str; 5] = ["argmax", "temperature 1", "top-p 0.95", "llama.cpp's defaults", "`logprobs(5)`"];
const ROWS: [&str; 3] = ["f32", "f16", "f32, half allowed"];

pub(super) fn run(workspace: &Workspace) -> Result<Vec<Block>> {
    // A folder of its own, since this is often built with another toolchain than the benchmarks are.
    let (sh, target) = (&workspace.sh, workspace.target.join("neon"));
    let cargo = cmd!(sh, "cargo build --release --locked --package inferkit-benches --bin count --target {TARGET}");
    aarch64::with_linker(cargo).env("CARGO_ENCODED_RUSTFLAGS", "").env("CARGO_TARGET_DIR", &target).run()?;
    let folder = target.join(TARGET).join("release");
    let plugin = folder.join("count-instructions.so");
    cmd!(sh, "cc -O2 -shared -fPIC xtask/src/bench/neon.c -o {plugin}").run()?;

    // The program prints the entries in a pass, and then the plugin prints the instructions.
    let count = |work: &str, row: &str, passes: &str| -> Result<(f64, f64)> {
        let [qemu, options @ ..] = QEMU;
        let output = cmd!(sh, "{qemu} {options...} -plugin {plugin} {folder}/count {work} {row} {passes}").read()?;
        let (entries, instructions) = output.split_once('\n').context("qemu's plugin printed no count")?;
        Ok((entries.parse()?, instructions.parse()?))
    };
    let mut text = heading(&ROWS);
    for work in WORK {
        let cell = |row: &str| -> Result<String> {
            // The difference is one warm pass, without the program's start or the first pass's allocations.
            let ((entries, once), (_, twice)) = (count(work, row, "1")?, count(work, row, "2")?);
            Ok(figure((twice - once) / entries * 16.0))
        };
        text += &line(work, &ROWS.into_iter().map(cell).collect::<Result<Vec<_>>>()?);
    }
    Ok(vec![Block::Manual("neon", format!("{text}\nCompiled by {}.\n", machine::rust(workspace)?))])
}
