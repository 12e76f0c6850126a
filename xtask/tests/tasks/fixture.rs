//! A workspace of two crates and a facade, in a temporary git repository.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

const MANIFEST: &str = r#"[workspace]
members = ["crates/*", "docs"]
resolver = "3"

[workspace.package]
version = "0.1.0"

[workspace.dependencies]
inferkit-argmax = { path = "crates/argmax", version = "0.1.0" }
inferkit-retry = { path = "crates/retry", version = "0.1.0" }
"#;

const README: &str = r#"```toml
inferkit-retry = { git = "https://example.com/inferkit.git" }
```

```rust
assert_eq!(inferkit::retry::ONE, 1);
```
"#;

/// The folder that holds the mock, under the name of each program that it stands in for.
static MOCK: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mock");
    fs::create_dir_all(&folder).unwrap();
    // Built aside and then moved, since another test process may be running it.
    let aside = TempDir::new_in(&folder).unwrap();
    let built = aside.path().join("mock");
    let mut rustc = Command::new("rustc");
    assert!(rustc.args(["--edition=2024", "tests/tasks/mock_cargo.rs", "-o"]).arg(&built).status().unwrap().success());
    for name in ["cargo", "cargo-machete", "qemu-x86_64", "rustc"].map(|name| format!("{name}{EXE_SUFFIX}")) {
        fs::hard_link(&built, aside.path().join(&name)).unwrap();
        fs::rename(aside.path().join(&name), folder.join(name)).unwrap();
    }
    folder
});

pub(crate) struct Fixture {
    /// The mock's files and cargo's home, beside the workspace.
    state: TempDir,
    root: PathBuf,
}

impl Fixture {
    pub(crate) fn new() -> Self {
        let state = TempDir::new().unwrap();
        let fixture = Self { root: state.path().join("a clone #1"), state };
        fixture.write("Cargo.toml", MANIFEST);
        fixture.write("README.md", README);
        fixture.write("CHANGELOG.md", "# Changelog\n\n## Unreleased\n\n- Everything.\n");
        fixture.write(".gitignore", "target/\n");
        fixture.write("LICENSE-APACHE", "Apache\n");
        fixture.write("LICENSE-MIT", "MIT\n");
        fixture.write("benches/data/rows.json", "[0.5, 1.5]\n");
        fixture.write(
            "docs/Cargo.toml",
            "[package]\nname = 'inferkit-manual'\nversion.workspace = true\npublish = false\n",
        );
        fixture.write("docs/src/lib.rs", "");
        fixture.write("fuzz/Cargo.toml", "[package]\nname = 'fuzz'\n[workspace]\n");
        fixture.write("fuzz/src/lib.rs", "");
        fixture.add_crate(
            "argmax",
            "inferkit_argmax::ONE",
            "pub const ONE: u8 = 1;",
            "[features]\nhalf = []\nstd = []",
        );
        fixture.add_crate("retry", "inferkit_retry::ONE", "pub const ONE: u8 = 1;", "");
        fixture.add_crate(
            "inferkit",
            "inferkit::argmax::ONE",
            "pub use inferkit_argmax as argmax;\npub use inferkit_retry as retry;",
            "[dependencies]\ninferkit-argmax.workspace = true\ninferkit-retry.workspace = true",
        );
        outcome(&mut fixture.cargo("generate-lockfile --quiet --offline"), true);
        for words in ["init --quiet", "config user.name Tester", "config user.email tester@example.com"] {
            fixture.git(words);
        }
        fixture.commit();
        fixture
    }

    /// The same with a crate between the others and the facade, whose name sorts before one that it depends on.
    pub(crate) fn with_generate() -> Self {
        let fixture = Self::new();
        let line = "inferkit-generate = { path = 'crates/generate', version = '0.1.0' }";
        fixture.write("Cargo.toml", &format!("{MANIFEST}{line}\n"));
        let tables = "[dependencies]\ninferkit-retry.workspace = true";
        fixture.add_crate("generate", "inferkit_generate::ONE", "pub use inferkit_retry::ONE;", tables);
        let lines = "[dependencies]\ninferkit-generate.workspace = true";
        fixture.replace("crates/inferkit/Cargo.toml", "[dependencies]", lines);
        outcome(&mut fixture.cargo("generate-lockfile --quiet --offline"), true);
        fixture.commit();
        fixture
    }

    fn add_crate(&self, folder: &str, one: &str, code: &str, tables: &str) {
        let name = if folder == "inferkit" { folder.to_owned() } else { format!("inferkit-{folder}") };
        let manifest = format!(
            "[package]\nname = '{name}'\nversion.workspace = true\nedition = '2024'\nrust-version = '1.85'\n\
             description = 'A crate'\nlicense = 'MIT'\nkeywords = ['llm']\n\n\
             [package.metadata.docs.rs]\nall-features = true\n\n{tables}\n"
        );
        self.write(&format!("crates/{folder}/Cargo.toml"), &manifest);
        self.write(&format!("crates/{folder}/src/lib.rs"), code);
        self.write(&format!("crates/{folder}/README.md"), &format!("```rust\nassert_eq!({one}, 1);\n```\n"));
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            self.write(&format!("crates/{folder}/{licence}"), &self.read(licence));
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn replace(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{name} has no {old:?}");
        self.write(name, &self.read(name).replace(old, new));
    }

    pub(crate) fn git(&self, words: &str) -> String {
        let output = self.command("git", words).output().unwrap();
        assert!(output.status.success(), "git {words}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    /// The real cargo.
    pub(crate) fn cargo(&self, words: &str) -> Command {
        self.command(env!("CARGO"), words)
    }

    pub(crate) fn commit(&self) {
        self.git("add --all");
        self.git("commit --quiet --message Change");
    }

    /// Makes each call of cargo whose arguments contain `text` fail. `None` ends that.
    pub(crate) fn fail_on(&self, text: Option<&str>) {
        let path = self.state.path().join("failing");
        text.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
    }

    /// Has the mock's rustc answer that it has `target`. At first it has none.
    pub(crate) fn add_target(&self, target: &str) {
        fs::create_dir(self.state.path().join(target)).unwrap();
    }

    /// The lines of one of the mock's files: `calls`, `registry` or `api`.
    pub(crate) fn log(&self, name: &str) -> Vec<String> {
        fs::read_to_string(self.state.path().join(name)).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    pub(crate) fn xtask(&self, words: &str) -> Command {
        let path = env::var_os("PATH").unwrap();
        let mut xtask = self.command(env!("CARGO_BIN_EXE_xtask"), words);
        xtask.env("PATH", env::join_paths([MOCK.clone()].into_iter().chain(env::split_paths(&path))).unwrap());
        xtask.env("MOCK_STATE", self.state.path()).env("MOCK_REAL_CARGO", env!("CARGO"));
        xtask
    }

    #[track_caller]
    pub(crate) fn passes(&self, words: &str) -> String {
        outcome(&mut self.xtask(words), true)
    }

    /// Asserts that the task fails with each of `causes` in its messages.
    #[track_caller]
    pub(crate) fn fails(&self, words: &str, causes: &[&str]) {
        let messages = outcome(&mut self.xtask(words), false);
        for cause in causes {
            assert!(messages.contains(cause), "no {cause:?} in:\n{messages}");
        }
    }

    /// A command that sees none of the developer's settings for git or cargo.
    fn command(&self, program: &str, words: &str) -> Command {
        let mut command = Command::new(program);
        command.args(words.split_whitespace()).current_dir(&self.root);
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("GIT_") || text.starts_with("CARGO_") || text == "CI" {
                command.env_remove(name);
            }
        }
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", self.state.path().join("no-settings"));
        command.env("CARGO_HOME", self.state.path().join("cargo-home"));
        command
    }
}

/// Asserts whether `command` succeeds, and gives all that it printed.
#[track_caller]
pub(crate) fn outcome(command: &mut Command, success: bool) -> String {
    let output = command.output().unwrap();
    let messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.success(), success, "{messages}");
    messages
}
