//! Building test programs, and running them in an emulator.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cargo_metadata::{Message, Package};
use xshell::{Cmd, Shell, cmd};

use crate::workspace::folder;

/// The crate whose `digest` tests hold the sampled bits that every platform must reproduce.
pub(super) const ARGMAX: &str = "inferkit-argmax";

/// Skips argmax's statistical tests, which take minutes in an emulator. They would only repeat the native run, since the
/// digest and the other tests show that each instruction set picks the same tokens.
const SKIP: [&str; 2] = ["--skip=follow_the_distribution", "--skip=chi_squared"];

/// The test programs of some packages, which leaves out their doctests.
pub(super) struct Tests<'a> {
    /// A `cargo test` that selects its targets, and covers at least `packages`.
    pub(super) cargo: Cmd<'a>,
    pub(super) packages: Vec<&'a Package>,
    /// The emulator and its arguments, or `env` for none.
    pub(super) runner: Vec<String>,
}

impl Tests<'_> {
    pub(super) fn run(self) -> Result<()> {
        let messages = self.cargo.args(["--no-run", "--message-format=json-render-diagnostics"]).read()?;
        let (sh, emulator, options) = (Shell::new()?, &self.runner[0], &self.runner[1..]);
        for package in self.packages {
            sh.change_dir(folder(package));
            sh.set_var("CARGO_MANIFEST_DIR", folder(package));
            sh.set_var("CARGO_PKG_NAME", package.name.as_str());
            let mut lacks_digest = package.name == ARGMAX;
            for program in test_programs(&messages, package) {
                // In WebAssembly a panic aborts, which would lose a captured message.
                cmd!(sh, "{emulator} {options...} {program} --nocapture {SKIP...}").run()?;
                let list = cmd!(sh, "{emulator} {options...} {program} --list digest::");
                lacks_digest = lacks_digest && !list.read()?.contains(": test");
            }
            // If a `cfg` left the digest out, the other tests would still pass.
            ensure!(!lacks_digest, "the `digest` of {ARGMAX} has no test on this platform");
        }
        Ok(())
    }
}

/// The test programs of `package` among cargo's JSON messages.
fn test_programs(messages: &str, package: &Package) -> Vec<PathBuf> {
    let programs = Message::parse_stream(messages.as_bytes()).filter_map(|message| match message {
        Ok(Message::CompilerArtifact(built)) if built.package_id == package.id && built.profile.test => {
            built.executable
        }
        _ => None,
    });
    programs.map(PathBuf::from).collect()
}
