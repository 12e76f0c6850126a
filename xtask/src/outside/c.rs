//! Uses the C interface in each way that docs/c.md gives, and runs its tests.
//!
//! Every project here builds from one clone and shares one of cargo's target folders, so the library is compiled once.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use xshell::{Shell, cmd};

use super::readme::fenced_blocks;
use super::{README_URL, skip};
use crate::workspace::Workspace;

const FIND_PACKAGE: &str = "\
cmake_minimum_required(VERSION 3.22)
project(hello C CXX)
find_package(inferkit 0.1 REQUIRED)
add_executable(hello main.c)
target_link_libraries(hello PRIVATE inferkit::inferkit)

# The page's C as C++, and its C++.
configure_file(main.c main.cpp COPYONLY)
add_executable(hello_cpp ${PROJECT_BINARY_DIR}/main.cpp page.cpp)
target_compile_options(hello_cpp PRIVATE -std=c++17 -fno-exceptions -pedantic -Wall -Wextra -Werror)
target_link_libraries(hello_cpp PRIVATE inferkit::inferkit)
";

/// Another Rust library. It catches a panic, so it has the symbols that clash, and fails the program if that breaks.
const OTHER_LIBRARY: &str = r#"
#[no_mangle]
pub extern "C" fn other() {
    assert!(std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).is_err());
}
"#;
const CALL_OTHER: &str = "void other(void);\n__attribute__((constructor)) static void call(void) { other(); }\n";

struct Trial {
    /// Its folder holds the page's program as `main.c`, and every build.
    sh: Shell,
    /// Cargo's target folder.
    target: PathBuf,
    /// What that program should print.
    expected: String,
}

/// `url` is that of a git repository with the workspace's files.
pub(super) fn run(workspace: &Workspace, url: &str) -> Result<()> {
    workspace.require("cmake", "on Debian or Ubuntu, install cmake, make and g++")?;
    workspace.require("pkg-config", "on Debian or Ubuntu, install pkg-config")?;
    let blocks = fenced_blocks(&workspace.sh.read_file("docs/c.md")?);
    let page = |language: &str| -> String { blocks.iter().filter(|(tag, _)| tag == language).map(|b| &*b.1).collect() };
    let trial = Trial { sh: Shell::new()?, target: workspace.target.join("outside/c"), expected: page("text") };
    let (sh, folder) = (&trial.sh, TempDir::new()?);
    sh.change_dir(&folder);
    sh.write_file("main.c", page("c"))?;
    sh.write_file("page.cpp", page("cpp"))?;

    eprintln!("== docs/c.md, from a git URL");
    sh.write_file("CMakeLists.txt", page("cmake").replace(README_URL, url))?;
    trial.build(".", "fetched", &["-DCMAKE_C_FLAGS=-std=c99 -pedantic -Wall -Wextra -Werror"], &["all"])?;
    trial.prints_the_text("fetched/hello")?;
    let (clone, source) = ("fetched/_deps/inferkit-src", "fetched/_deps/inferkit-src/crates/c");

    eprintln!("== the C and C++ tests, through add_subdirectory");
    trial.build(&format!("{source}/tests/native"), "tests", &[], &["all"])?;
    trial.test("tests")?;
    trial.on_llama_cpp(source)?;

    eprintln!("== the C library, installed");
    for (kind, option) in [("static", "-DBUILD_SHARED_LIBS=OFF"), ("shared", "-DBUILD_SHARED_LIBS=ON")] {
        trial.build(source, "library", &[option, "-DCMAKE_INSTALL_LIBDIR=lib"], &["all"])?;
        cmd!(sh, "cmake --install library --prefix installed").ignore_stdout().run()?;
        fs::rename(folder.path().join("installed"), folder.path().join(kind))?;
    }
    let written = cmd!(sh, "git -C {clone} status --porcelain --ignored").read()?;
    ensure!(written.is_empty(), "the builds wrote to the source tree\n{written}");
    let exports = sh.read_file(format!("{source}/cmake/exports.txt"))?;
    sh.remove_path("fetched")?;
    sh.remove_path("library")?;

    sh.write_file("CMakeLists.txt", FIND_PACKAGE)?;
    sh.write_file("other.rs", OTHER_LIBRARY)?;
    sh.write_file("other.c", CALL_OTHER)?;
    cmd!(sh, "rustc other.rs --crate-type=staticlib -O -Clto").run()?;
    trial.use_installed("static", &["static/lib/libinferkit.a"], &exports)?;
    trial.use_installed("shared", &["--dynamic", "shared/lib/libinferkit.so"], &exports)
}

impl Trial {
    fn on_llama_cpp(&self, source: &str) -> Result<()> {
        let Some(library) = env::var_os("LLAMA_CPP_LIB") else {
            return skip("the example on llama.cpp needs LLAMA_CPP_LIB");
        };
        eprintln!("== the example on llama.cpp");
        let library = std::path::absolute(library)?;
        let prefix = library.ancestors().nth(2).context("LLAMA_CPP_LIB must be PREFIX/lib/libllama.so")?;
        let option = format!("-DCMAKE_PREFIX_PATH={}", prefix.display());
        self.build(&format!("{source}/llama"), "llama", &[&option, "-DBENCHMARK=ON"], &["all", "model"])?;
        self.test("llama")
    }

    /// `library` is what `nm` needs to list the exports of the one installed in the folder `kind`.
    fn use_installed(&self, kind: &str, library: &[&str], exports: &str) -> Result<()> {
        eprintln!("== the {kind} library, moved and with its source gone");
        let sh = &self.sh;
        let symbols = cmd!(sh, "nm --extern-only --defined-only {library...}").read()?;
        let exported: BTreeSet<&str> = symbols.lines().filter_map(|line| line.split(' ').nth(2)).collect();
        let declared: BTreeSet<&str> = exports.lines().collect();
        let differences: Vec<_> = exported.symmetric_difference(&declared).collect();
        ensure!(differences.is_empty(), "these are only in the {kind} library or only in its header: {differences:?}");

        let option = format!("-DCMAKE_PREFIX_PATH={}", sh.current_dir().join(kind).display());
        self.build(".", &format!("found-{kind}"), &[&option], &["all"])?;
        self.prints_the_text(&format!("found-{kind}/hello"))?;
        self.prints_the_text(&format!("found-{kind}/hello_cpp"))?;

        let pkg_config = cmd!(sh, "pkg-config --cflags --libs inferkit");
        let flags = pkg_config.env("PKG_CONFIG_PATH", format!("{kind}/lib/pkgconfig")).read()?;
        for libraries in [format!("{flags} libother.a"), format!("libother.a {flags}")] {
            let libraries = libraries.split_whitespace();
            cmd!(sh, "cc main.c other.c {libraries...} -Wl,-rpath,{kind}/lib -o beside").run()?;
            self.prints_the_text("beside")?;
        }
        Ok(())
    }

    /// Configures the CMake project in `source`, and builds `targets` in `build`.
    fn build(&self, source: &str, build: &str, options: &[&str], targets: &[&str]) -> Result<()> {
        let Self { sh, target, .. } = self;
        let configure = cmd!(sh, "cmake -S {source} -B {build} -DINFERKIT_CARGO_TARGET_DIR={target} {options...}");
        configure.args(["--log-level=WARNING", "--no-warn-unused-cli"]).run()?;
        Ok(cmd!(sh, "cmake --build {build} --target {targets...}").run()?)
    }

    fn test(&self, build: &str) -> Result<()> {
        Ok(cmd!(self.sh, "ctest --test-dir {build} --output-on-failure --no-tests=error").run()?)
    }

    fn prints_the_text(&self, program: &str) -> Result<()> {
        let printed = self.sh.cmd(self.sh.current_dir().join(program)).read()?;
        ensure!(
            printed.trim_end() == self.expected.trim_end(),
            "{program} printed {printed:?}, not {:?}",
            self.expected
        );
        Ok(())
    }
}
