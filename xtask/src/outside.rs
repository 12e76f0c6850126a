//! `cargo xtask outside`: uses the crates as someone without this checkout would.

mod c;
mod readme;

use std::env;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cargo_metadata::Package;
use tempfile::TempDir;
use toml_edit::{Array, DocumentMut, InlineTable, Value};
use xshell::cmd;

use self::readme::{examples, fenced_blocks, names};
use crate::packages::Packages;
use crate::workspace::{FACADE, Workspace, is_published, key, layer};

/// The placeholder that the README has for the repository's URL.
const README_URL: &str = "https://example.com/inferkit.git";
/// The package that runs the root README's examples inside the workspace.
const MANUAL: &str = "inferkit-manual";
const C_INTERFACE: &str = "inferkit-c";

/// A README's text, and the package whose doctests run its examples inside the workspace.
type Readme<'a> = (&'a Package, String);

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let (packages, root_readme) = (Packages::new(workspace, false)?, workspace.sh.read_file("README.md")?);

    // No crate can turn on a feature of another in its layer, so they share one new crate, and each has its defaults.
    for crates in workspace.published().chunk_by(|a, b| layer(a) == layer(b)) {
        let mut readmes = Vec::new();
        for &package in crates {
            readmes.push((package, workspace.sh.read_file(packages.folder(package).join("README.md"))?));
            if package.name == FACADE {
                readmes.push((workspace.package(MANUAL)?, root_readme.clone()));
            }
        }
        let title = format!("the examples of {}", Vec::from_iter(crates.iter().map(|c| c.name.as_str())).join(", "));
        let tables = dependencies(workspace, &readmes)? + &patch(workspace, &packages);
        try_out(workspace, &title, &tables, &readmes)?;
    }

    let (url, mut snippets) = (snapshot(workspace)?, fenced_blocks(&root_readme));
    snippets.retain(|(tag, toml)| tag == "toml" && toml.contains(README_URL));
    ensure!(!snippets.is_empty(), "the root README has no TOML block that depends on {README_URL}");
    for (number, (_, toml)) in (1..).zip(snippets) {
        let has_header = toml.lines().any(|line| line.starts_with('['));
        let tables = format!("{}{}", if has_header { "" } else { "[dependencies]\n" }, toml.replace(README_URL, &url));
        try_out(workspace, &format!("dependency block {number} of the root README"), &tables, &[])?;
    }

    if cfg!(target_os = "linux") && workspace.package(C_INTERFACE).is_ok() {
        c::run(workspace, &url)?;
    } else {
        skip(&format!("the checks of the C interface need Linux and {C_INTERFACE}"))?;
    }
    eprintln!("outside passed");
    Ok(())
}

/// Says why something is left out, which in CI is an error.
fn skip(reason: &str) -> Result<()> {
    ensure!(env::var_os("CI").is_none(), "CI is set, and {reason}");
    eprintln!("== SKIPPED, since {reason}");
    Ok(())
}

/// Makes a new crate whose manifest ends with `tables`, and runs the examples in `readmes` as its doctests. One that is
/// marked `no_run` is only compiled. With no README, the crate is only checked.
fn try_out(workspace: &Workspace, title: &str, tables: &str, readmes: &[Readme<'_>]) -> Result<()> {
    eprintln!("== {title}");
    let (sh, folder) = (&workspace.sh, TempDir::new()?);
    let _in_folder = sh.push_dir(&folder);
    let manifest = format!("[package]\nname = \"newcomer\"\nedition = \"2024\"\n\n[workspace]\n\n{tables}");
    let mut code = String::new();
    for (package, text) in readmes {
        let name = package.name.replace('-', "_");
        sh.write_file(format!("src/{name}.md"), text)?;
        code += &format!("#[doc = include_str!(\"{name}.md\")]\npub mod {name} {{}}\n");
    }
    sh.write_file("src/lib.rs", code)?;
    sh.write_file("Cargo.toml", &manifest)?;
    // The crates can share a target folder with earlier runs. Each run's packages have new paths and its snapshot a
    // new hash, so cargo compiles them again, and reuses only third-party crates.
    let cargo = if readmes.is_empty() { cmd!(sh, "cargo check --quiet") } else { cmd!(sh, "cargo test --doc --quiet") };
    let cargo = cargo.env("CARGO_TARGET_DIR", workspace.target.join("outside"));
    let cargo = cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    cargo.run().with_context(|| format!("{title}, with this manifest\n\n{manifest}\n"))
}

/// The `[dependencies]` that readers would write: each README's crate, and the others that its examples name.
fn dependencies(workspace: &Workspace, readmes: &[Readme<'_>]) -> Result<String> {
    let mut lines = DocumentMut::new();
    for (package, text) in readmes {
        let code = examples(text);
        ensure!(!code.is_empty(), "the README of {} has no Rust example", package.name);
        if is_published(package) {
            lines[package.name.as_str()] = format!("={}", package.version).into();
        }
        for other in package.dependencies.iter().filter(|other| names(&code, key(other))) {
            let mut line = InlineTable::new();
            line.insert("package", other.name.as_str().into());
            line.insert("version", other.req.to_string().into());
            if workspace.package(&other.name).is_err() {
                line.insert("default-features", other.uses_default_features.into());
                line.insert("features", other.features.iter().collect::<Array>().into());
            }
            lines[key(other)] = line.into();
        }
    }
    Ok(format!("[dependencies]\n{lines}"))
}

/// A `[patch]` table that replaces each published crate with its unpacked package.
fn patch(workspace: &Workspace, packages: &Packages) -> String {
    let mut table = "\n[patch.crates-io]\n".to_owned();
    for package in workspace.published() {
        let path = Value::from(&*packages.folder(package).to_string_lossy());
        table += &format!("{} = {{ path = {path} }}\n", package.name);
    }
    table
}

/// Commits the files as they are now to a repository of their own, and gives its URL.
///
/// The checkout's own repository may be shallow, or lack changes that are not committed yet.
fn snapshot(workspace: &Workspace) -> Result<String> {
    // Use the same path each time, because cargo keeps a clone for each URL, and new ones would pile up.
    let (sh, repository) = (&workspace.sh, workspace.target.join("outside/inferkit.git"));
    sh.remove_path(&repository)?;
    cmd!(sh, "git init --quiet --bare --initial-branch=main {repository}").run()?;
    let git =
        || cmd!(sh, "git --git-dir={repository} --work-tree=. -c user.name=xtask -c user.email=xtask@example.com");
    git().args(["add", "--all"]).run()?;
    git().args(["commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message=Snapshot"]).run()?;
    Ok(file_url(&repository))
}

fn file_url(path: &Path) -> String {
    let mut url = "file:///".to_owned();
    for byte in path.to_string_lossy().trim_start_matches('/').bytes() {
        match byte {
            b'\\' => url.push('/'),
            _ if byte.is_ascii_alphanumeric() || b"/:._-".contains(&byte) => url.push(byte.into()),
            _ => url += &format!("%{byte:02X}"),
        }
    }
    url
}
