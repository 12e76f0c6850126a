//! Where a figure was measured. Each part says so itself, since the parts can run on different machines.

use std::{env, fs, thread};

use anyhow::Result;
use xshell::cmd;

use crate::workspace::Workspace;

/// The paragraph that follows a part's table.
pub(super) fn footer(workspace: &Workspace) -> Result<String> {
    let (threads, os) = (thread::available_parallelism()?, env::consts::OS);
    Ok(format!("\nMeasured on {}, {threads} hardware threads, {os}, {}.\n", cpu(), rust(workspace)?))
}

/// The CPU's name and, on x86-64, its widest vectors.
pub(super) fn cpu() -> String {
    describe(&fs::read_to_string("/proc/cpuinfo").unwrap_or_default()).unwrap_or_else(|| env::consts::ARCH.to_owned())
}

pub(super) fn rust(workspace: &Workspace) -> Result<String> {
    let version = cmd!(workspace.sh, "rustc --version").read()?;
    Ok(format!("Rust {}", version.split(' ').nth(1).unwrap_or_default()))
}

fn describe(cpuinfo: &str) -> Option<String> {
    let fields = || cpuinfo.lines().filter_map(|line| line.split_once(':'));
    let field = |name: &str| fields().find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim());
    let has = |flag: &str| field("flags").is_some_and(|flags| flags.split(' ').any(|other| other == flag));
    let vectors = match (has("avx512f"), has("avx2")) {
        (true, _) => "AVX-512",
        (false, true) => "AVX2 and no AVX-512",
        (false, false) => "no AVX2",
    };
    Some(format!(
        "{} (family {}, model {}) with {vectors}",
        field("model name")?,
        field("cpu family")?,
        field("model")?
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cpu_is_named_with_its_widest_vectors() {
        let cpu =
            |flags: &str| describe(&format!("cpu family\t: 25\nmodel\t\t: 1\nmodel name\t: X\nflags\t\t: {flags}"));
        assert_eq!(cpu("avx avx2").unwrap(), "X (family 25, model 1) with AVX2 and no AVX-512");
        assert_eq!(cpu("avx2 avx512f").unwrap(), "X (family 25, model 1) with AVX-512");
        assert_eq!(describe("CPU part\t: 0xd0c"), None);
    }
}
