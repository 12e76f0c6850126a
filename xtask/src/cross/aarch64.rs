//! Building for AArch64 Linux, and running the result under qemu.

use anyhow::Result;
use xshell::Cmd;

use super::toolchain;
use crate::workspace::Workspace;

pub(crate) const TARGET: &str = "aarch64-unknown-linux-gnu";

/// The emulator and its arguments.
pub(crate) const QEMU: [&str; 3] = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"];

const LINKER: &str = "aarch64-linux-gnu-gcc";

pub(crate) fn require_tools(workspace: &Workspace) -> Result<()> {
    workspace.require(QEMU[0], "on Debian or Ubuntu, install qemu-user")?;
    workspace.require(LINKER, "on Debian or Ubuntu, install gcc-aarch64-linux-gnu and libc6-dev-arm64-cross")?;
    toolchain::require_target(&workspace.sh, TARGET)
}

pub(crate) fn with_linker(cargo: Cmd<'_>) -> Cmd<'_> {
    cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", LINKER)
}
