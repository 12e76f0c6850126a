//! `cargo xtask cross`: other toolchains, CPUs and systems.

pub(crate) mod aarch64;
mod emulated;
mod toolchain;

use std::env;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Package, Target};
use xshell::{Cmd, Shell, cmd};

use self::emulated::{ARGMAX, Tests};
use crate::workspace::{FACADE, Workspace, features, is_published, selection};

/// Returns a check's steps, or an error that says what to install.
type Check = for<'a> fn(&Cross<'a>) -> Result<Vec<Step<'a>>>;

const CHECKS: [(&str, Check); 11] = [
    ("msrv", msrv),
    ("neon", neon),
    ("avx2", |cross| older_x86(cross, "Haswell")),
    ("sse4", |cross| older_x86(cross, "Nehalem")),
    ("wasm", wasm),
    ("scalar", scalar),
    ("windows", |cross| compiles(cross, "x86_64-pc-windows-msvc")),
    ("macos", |cross| compiles(cross, "x86_64-apple-darwin")),
    ("android", |cross| phone(cross, "aarch64-linux-android")),
    ("ios", |cross| phone(cross, "aarch64-apple-ios")),
    ("no-std", no_std),
];

const IS_X86_LINUX: bool = cfg!(all(target_arch = "x86_64", target_os = "linux"));

/// For argmax's scalar kernels, which take many minutes to optimise.
const UNOPTIMISED: &str = "--config=profile.dev.package.inferkit-argmax.opt-level=0";

enum Step<'a> {
    Run(Cmd<'a>),
    Emulate(Tests<'a>),
}

struct Cross<'a> {
    workspace: &'a Workspace,
    /// The one package to check, if `--package` named one.
    only: Option<&'a str>,
}

/// Runs the checks that this machine has the tools for. A missing tool is an error in CI, or if `args` names the check.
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
        let start = Instant::now();
        steps.into_iter().try_for_each(Step::run).with_context(|| format!("check {name}"))?;
        passed.push(format!("{name} ({} s)", start.elapsed().as_secs()));
    }
    eprintln!("cross passed: {}", passed.join(", "));
    if !skipped.is_empty() {
        eprintln!("cross SKIPPED:{skipped}");
    }
    Ok(())
}

/// Only compiles. To run tests on the oldest Rust, put it first on `PATH` for `neon` or `wasm`.
fn msrv<'a>(cross: &Cross<'a>) -> Result<Vec<Step<'a>>> {
    let oldest = cross.workspace.package(FACADE)?.rust_version.as_ref().context("the facade has no rust-version")?;
    let cargo = toolchain::cargo_of(cross.sh(), &format!("{}.{}", oldest.major, oldest.minor))?;
    let packages = cross.chosen(cross.workspace.packages.iter().collect());
    Ok(vec![Step::Run(cargo.args(["check", "--locked", "--all-targets"]).args(selection(&packages)))])
}

/// Tests argmax, unless `--package` names another. No other crate has code that depends on the CPU.
fn neon<'a>(cross: &Cross<'a>) -> Result<Vec<Step<'a>>> {
    aarch64::require_tools(cross.workspace)?;
    let packages = vec![cross.workspace.package(cross.only.unwrap_or(ARGMAX))?];
    let cargo = aarch64::with_linker(cross.cargo("test --tests --all-features", aarch64::TARGET, &packages));
    Ok(Step::emulate(cargo, packages, &aarch64::QEMU))
}

/// Shows that argmax's public API uses no instruction that `cpu` lacks. Its unit tests are left out, since they choose
/// each instruction set themselves, and so cover them all natively.
fn older_x86<'a>(cross: &Cross<'a>, cpu: &str) -> Result<Vec<Step<'a>>> {
    ensure!(IS_X86_LINUX, "it needs an x86-64 Linux machine");
    cross.workspace.require("qemu-x86_64", "on Debian or Ubuntu, install qemu-user")?;
    // This is a test program of `cargo test --workspace`, so after that command nothing is compiled here.
    let cargo = cmd!(cross.sh(), "cargo test --test=argmax --locked --workspace");
    let packages = cross.chosen(vec![cross.workspace.package(ARGMAX)?]);
    // `check=off` silences a warning for each system feature of that CPU which qemu lacks.
    let runner = ["qemu-x86_64", "-cpu", &format!("{cpu},check=off")];
    Ok(Step::emulate(cargo.env("CARGO_ENCODED_RUSTFLAGS", ""), packages, &runner))
}

fn wasm<'a>(cross: &Cross<'a>) -> Result<Vec<Step<'a>>> {
    const TARGET: &str = "wasm32-wasip1";
    cross.workspace.require("node", "install Node.js 20 or later")?;
    let packages = cross.chosen(vec![cross.workspace.package(ARGMAX)?]);
    let mut cargo = cross.cargo("test --tests --all-features", TARGET, &packages);
    let mut flags = vec!["-Ctarget-feature=+simd128".to_owned()];
    if toolchain::must_build_std(cross.sh(), TARGET)? {
        let libc = env::var("WASI_LIBC").ok().with_context(|| {
            format!("run `rustup target add {TARGET}`, or set WASI_LIBC to the folder of wasi-libc's libc.a")
        })?;
        flags.extend([
            "-Clink-self-contained=no".into(),
            format!("-L{libc}"),
            format!("-Clink-arg={libc}/crt1-command.o"),
        ]);
        cargo = toolchain::building_std(cargo, "std,panic_abort");
    }
    let script = cross.sh().current_dir().join("xtask/src/cross/wasi.mjs");
    // With V8's fast calls into WASI, Node.js 20 crashes at random once a test has grown its memory.
    let runner = ["node", "--no-warnings", "--no-turbo-fast-api-calls", &script.to_string_lossy()];
    Ok(Step::emulate(cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")), packages, &runner))
}

/// Runs argmax's integration tests as a microcontroller would build it: with no vectors, and without its `std`.
fn scalar<'a>(cross: &Cross<'a>) -> Result<Vec<Step<'a>>> {
    ensure!(IS_X86_LINUX, "it needs an x86-64 Linux machine");
    let packages = cross.chosen(vec![cross.workspace.package(ARGMAX)?]);
    let words = format!("test --test=argmax --no-default-features --features=sampler {UNOPTIMISED}");
    // Without FXSR, fearless_simd does not count on SSE2, and takes its scalar fallback. WebAssembly without `simd128`
    // does too, but unoptimised kernels have more local variables than Node.js allows.
    let unused = ["sse2", "sse4_2", "avx2", "avx512"].map(|level| format!("--cfg=disable_dispatch_{level}"));
    let flags = format!("-Ctarget-feature=-fxsr\x1f{}", unused.join("\x1f"));
    let cargo = cross.cargo(&words, "x86_64-unknown-linux-gnu", &packages).env("CARGO_ENCODED_RUSTFLAGS", flags);
    Ok(Step::emulate(cargo, packages, &["env"]))
}

/// Compiles without linking, which needs none of that system's tools.
fn compiles<'a>(cross: &Cross<'a>, target: &str) -> Result<Vec<Step<'a>>> {
    toolchain::require_target(cross.sh(), target)?;
    // The benchmarks' harness has a build script that compiles C, and xtask has no code for one system alone.
    let packages = cross.workspace.packages.iter().filter(|p| !["inferkit-benches", "xtask"].contains(&&**p.name));
    let packages = cross.chosen(packages.collect());
    let cargo = cross.cargo("check --all-targets", target, &packages);
    Ok(Vec::from_iter((!packages.is_empty()).then_some(Step::Run(cargo))))
}

/// Compiles what an app would link, which is the published crates and any static library, without linking it.
fn phone<'a>(cross: &Cross<'a>, target: &str) -> Result<Vec<Step<'a>>> {
    let is_linked = |package: &&Package| is_published(package) || package.targets.iter().any(Target::is_staticlib);
    let packages = cross.chosen(cross.workspace.packages.iter().filter(is_linked).collect());
    let mut cargo = cross.cargo("check --all-features", target, &packages);
    if toolchain::must_build_std(cross.sh(), target)? {
        cargo = toolchain::building_std(cargo, "std");
    }
    Ok(Vec::from_iter((!packages.is_empty()).then_some(Step::Run(cargo))))
}

/// Builds each crate that has a `std` feature for bare metal, with no feature, and the facade with every feature that
/// does not turn `std` on. So a feature that needs `std` and does not say so fails here.
fn no_std<'a>(cross: &Cross<'a>) -> Result<Vec<Step<'a>>> {
    const TARGET: &str = "thumbv7em-none-eabihf";
    let build_std = toolchain::must_build_std(cross.sh(), TARGET)?;
    let mut packages = cross.chosen(cross.workspace.published());
    packages.retain(|package| package.features.contains_key("std"));
    let step = |package: &Package| {
        let mut cargo = cross.cargo("build --no-default-features", TARGET, &[package]).arg(UNOPTIMISED);
        if package.name == FACADE {
            let without_std: Vec<&str> = features(package).filter(|name| !needs_std(package, name)).collect();
            cargo = cargo.args(["--features", &without_std.join(",")]);
        }
        Step::Run(if build_std { toolchain::building_std(cargo, "core,alloc") } else { cargo })
    };
    Ok(packages.into_iter().map(step).collect())
}

/// Whether turning on `feature` also turns on the package's `std` feature.
fn needs_std(package: &Package, feature: &str) -> bool {
    feature == "std" || package.features.get(feature).is_some_and(|on| on.iter().any(|next| needs_std(package, next)))
}

impl<'a> Step<'a> {
    /// The one step that runs the tests of `packages` in the emulator `runner`, or none if there are no packages.
    fn emulate(cargo: Cmd<'a>, packages: Vec<&'a Package>, runner: &[&str]) -> Vec<Self> {
        let runner = runner.iter().copied().map(str::to_owned).collect();
        Vec::from_iter((!packages.is_empty()).then_some(Self::Emulate(Tests { cargo, packages, runner })))
    }

    fn run(self) -> Result<()> {
        match self {
            Self::Run(command) => Ok(command.run()?),
            Self::Emulate(tests) => tests.run(),
        }
    }
}

impl<'a> Cross<'a> {
    fn sh(&self) -> &'a Shell {
        &self.workspace.sh
    }

    /// Those of `packages` that the command line asks for.
    fn chosen(&self, mut packages: Vec<&'a Package>) -> Vec<&'a Package> {
        packages.retain(|package| self.only.is_none_or(|only| package.name == only));
        packages
    }

    /// Cargo on `packages`, for another target.
    fn cargo(&self, words: &str, target: &str, packages: &[&Package]) -> Cmd<'a> {
        let (words, packages) = (words.split(' '), selection(packages));
        // The caller's flags, such as `-Ctarget-cpu=native`, are for the caller's CPU.
        cmd!(self.sh(), "cargo {words...} --locked --target {target} {packages...}").env("CARGO_ENCODED_RUSTFLAGS", "")
    }
}
