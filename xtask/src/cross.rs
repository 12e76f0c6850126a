//! `cargo xtask cross`: other toolchains, CPUs and systems.

mod toolchain;

use std::env;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::command::{Run, require};
use crate::workspace::{FACADE, Workspace};

/// The crate whose `digest` test holds the sampled bits that every platform must reproduce.
const ARGMAX: &str = "inferkit-argmax";
const NO_STD: [&str; 4] = [ARGMAX, "inferkit-iterranges", "inferkit-retry", "inferkit-strutil"];
/// The facade's features that need no `std`.
const NO_STD_FEATURES: &str = "argmax,half,iterranges,retry,strutil";

/// Gives a check's steps, or says what to install.
type Check = fn(&Cross<'_>) -> Result<Vec<Step>>;

const CHECKS: [(&str, Check); 8] = [
    ("msrv", msrv),
    ("neon", neon),
    ("avx2", |cross| older_x86(cross, "Haswell")),
    ("sse4", |cross| older_x86(cross, "Nehalem")),
    ("wasm", wasm),
    ("windows", |cross| compiles(cross, "x86_64-pc-windows-msvc")),
    ("macos", |cross| compiles(cross, "x86_64-apple-darwin")),
    ("no-std", no_std),
];

enum Step {
    Run(Command),
    /// Lists the digest's tests. Cargo would call it a pass if a `cfg` had left none.
    FindDigest(Command),
}

struct Cross<'a> {
    workspace: &'a Workspace,
    /// The one package to check, if `--package` named one.
    only: Option<&'a str>,
}

/// Runs every check that this machine can. Skipping is a failure in CI, and for a check that `args` names.
pub(crate) fn run(workspace: &Workspace, args: &[&str]) -> Result<()> {
    let (mut named, mut cross) = (Vec::new(), Cross { workspace, only: None });
    let mut args = args.iter().copied();
    while let Some(arg) = args.next() {
        match arg {
            "--package" | "-p" => {
                cross.only = Some(&workspace.package(args.next().context("--package needs a package's name")?)?.name);
            }
            _ if CHECKS.iter().any(|(name, _)| *name == arg) => named.push(arg),
            _ => bail!("{arg:?} is not a check; they are {}", CHECKS.map(|(name, _)| name).join(", ")),
        }
    }

    let (mut ready, mut skipped) = (Vec::new(), String::new());
    for (name, check) in CHECKS.into_iter().filter(|(name, _)| named.is_empty() || named.contains(name)) {
        match check(&cross) {
            Ok(steps) if steps.is_empty() => eprintln!("{name}: does not apply to this package"),
            Ok(steps) => ready.push((name, steps)),
            Err(missing) => skipped += &format!("\n  {name}: {missing:#}"),
        }
    }
    let may_skip = named.is_empty() && env::var_os("CI").is_none();
    ensure!(skipped.is_empty() || (may_skip && !ready.is_empty()), "these checks cannot run here{skipped}");
    ensure!(!ready.is_empty(), "no check ran");

    let mut passed = Vec::new();
    for (name, steps) in ready {
        eprintln!("== {name}");
        steps.into_iter().try_for_each(Step::run).with_context(|| format!("check {name}"))?;
        passed.push(name);
    }
    eprintln!("cross passed: {}", passed.join(", "));
    if !skipped.is_empty() {
        eprintln!("cross SKIPPED:{skipped}");
    }
    Ok(())
}

fn msrv(cross: &Cross<'_>) -> Result<Vec<Step>> {
    let mut cargo = toolchain::cargo_of(cross.workspace, &cross.workspace.package(FACADE)?.rust_version)?;
    cargo.args(["test", "--locked"]);
    match cross.only {
        Some(name) => cargo.args(["--package", name]),
        None => cargo.arg("--workspace"),
    };
    // A folder of its own, so that the running xtask is not replaced.
    cargo.env("CARGO_TARGET_DIR", cross.workspace.target.join("msrv"));
    Ok(vec![Step::Run(cargo)])
}

fn neon(cross: &Cross<'_>) -> Result<Vec<Step>> {
    const TARGET: &str = "aarch64-unknown-linux-gnu";
    require("qemu-aarch64", "on Debian or Ubuntu, install qemu-user")?;
    require("aarch64-linux-gnu-gcc", "on Debian or Ubuntu, install gcc-aarch64-linux-gnu and libc6-dev-arm64-cross")?;
    toolchain::require_target(TARGET)?;
    Ok(cross.tests(TARGET, &["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"], &cross.published(), |cargo| {
        cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    }))
}

fn older_x86(cross: &Cross<'_>, cpu: &str) -> Result<Vec<Step>> {
    ensure!(cfg!(all(target_arch = "x86_64", target_os = "linux")), "it needs an x86-64 Linux machine");
    require("qemu-x86_64", "on Debian or Ubuntu, install qemu-user")?;
    // `check=off` silences a warning for each system feature of that CPU which qemu lacks.
    let runner = ["qemu-x86_64", "-cpu", &format!("{cpu},check=off")];
    Ok(cross.tests("x86_64-unknown-linux-gnu", &runner, &cross.published(), |_| {}))
}

fn wasm(cross: &Cross<'_>) -> Result<Vec<Step>> {
    const TARGET: &str = "wasm32-wasip1";
    require("node", "install Node.js 20 or later")?;
    let mut flags = vec!["-Ctarget-feature=+simd128".to_owned()];
    let build_std = toolchain::must_build_std(TARGET)?;
    if build_std {
        let libc = env::var("WASI_LIBC").ok().with_context(|| {
            format!("run `rustup target add {TARGET}`, or set WASI_LIBC to the folder of wasi-libc's libc.a")
        })?;
        flags.extend([
            "-Clink-self-contained=no".into(),
            format!("-L{libc}"),
            format!("-Clink-arg={libc}/crt1-command.o"),
        ]);
    }
    let script = cross.workspace.root.join("xtask/src/cross/wasi.mjs");
    // With V8's fast calls into WASI, Node.js 20 crashes at random once a test has grown its memory.
    let runner = ["node", "--no-warnings", "--no-turbo-fast-api-calls", &script.to_string_lossy()];
    Ok(cross.tests(TARGET, &runner, &[ARGMAX], |cargo| {
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        // A panic aborts here, which would lose a captured message.
        cargo.env("RUST_TEST_NOCAPTURE", "1");
        if build_std {
            toolchain::build_std(cargo, "std,panic_abort");
        }
    }))
}

/// Compiles without linking, which needs none of that system's tools.
fn compiles(cross: &Cross<'_>, target: &str) -> Result<Vec<Step>> {
    toolchain::require_target(target)?;
    // The benchmarks' harness has a build script that compiles C.
    let names = cross.workspace.packages.iter().map(|package| package.name.as_str());
    let names: Vec<&str> = names.filter(|name| *name != "inferkit-benches").collect();
    Ok(Vec::from_iter(cross.cargo("check --all-targets", target, &names).map(Step::Run)))
}

fn no_std(cross: &Cross<'_>) -> Result<Vec<Step>> {
    const TARGET: &str = "thumbv7em-none-eabihf";
    let build_std = toolchain::must_build_std(TARGET)?;
    let crates = NO_STD.iter().filter_map(|name| cross.cargo("build --no-default-features", TARGET, &[name]));
    let facade = cross.cargo(&format!("build --no-default-features --features {NO_STD_FEATURES}"), TARGET, &[FACADE]);
    let mut commands: Vec<Command> = crates.chain(facade).collect();
    if build_std {
        commands.iter_mut().for_each(|cargo| toolchain::build_std(cargo, "core,alloc"));
    }
    Ok(commands.into_iter().map(Step::Run).collect())
}

impl Step {
    fn run(self) -> Result<()> {
        match self {
            Self::Run(mut command) => command.run(),
            Self::FindDigest(mut command) => {
                ensure!(command.read()?.contains(": test"), "the `digest` of {ARGMAX} has no test on this platform");
                Ok(())
            }
        }
    }
}

impl Cross<'_> {
    fn published(&self) -> Vec<&str> {
        self.workspace.published().into_iter().map(|package| package.name.as_str()).collect()
    }

    /// Cargo on those of `names` that were asked for, if there are any.
    fn cargo(&self, words: &str, target: &str, names: &[&str]) -> Option<Command> {
        let names: Vec<&str> =
            names.iter().copied().filter(|name| self.only.is_none_or(|only| only == *name)).collect();
        let mut cargo = self.workspace.cargo(&format!("{words} --locked --target {target}"));
        cargo.args(names.iter().flat_map(|name| ["--package", name]));
        // The caller's flags, such as `-Ctarget-cpu=native`, are for the caller's CPU.
        cargo.env("CARGO_ENCODED_RUSTFLAGS", "");
        (!names.is_empty()).then_some(cargo)
    }

    /// Runs the tests of `names` inside `runner`. Doctests are left to `msrv`.
    fn tests(&self, target: &str, runner: &[&str], names: &[&str], adjust: impl Fn(&mut Command)) -> Vec<Step> {
        let runner: toml_edit::Array = runner.iter().copied().collect();
        let test = |selection: &str| {
            let mut cargo = self.cargo(&format!("test --all-features {selection}"), target, names)?;
            adjust(cargo.arg("--config").arg(format!("target.{target}.runner={runner}")));
            Some(cargo)
        };
        let mut steps = Vec::from_iter(test("--tests").map(Step::Run));
        if let Some(mut cargo) = test("--test digest").filter(|_| self.only.is_none_or(|only| only == ARGMAX)) {
            cargo.args(["--", "--list"]);
            steps.push(Step::FindDigest(cargo));
        }
        steps
    }
}
