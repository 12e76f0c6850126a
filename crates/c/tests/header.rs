//! Has cbindgen write the header, and the list of exports that the CMake rules read. Both are committed, so that a user
//! of the library never builds cbindgen.

use std::{env, fs};

use cbindgen::{Builder, Config, DocumentationStyle, Language, Style};

const OPENING: &str = r#"
// cbindgen writes this file from the doc comments in crates/c/src, so make changes there.

#ifndef INFERKIT_H
#define INFERKIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
"#;
const CLOSING: &str = "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n";

fn config() -> Config {
    let mut config = Config::default();
    (config.language, config.style, config.documentation_style) = (Language::C, Style::Type, DocumentationStyle::C99);
    (config.line_length, config.tab_width, config.usize_is_size_t, config.no_includes) = (120, 4, true, true);
    config
}

/// The lines of a file's `//!` comment.
fn about(source: &str) -> impl Iterator<Item = &str> {
    source.lines().map_while(|line| line.strip_prefix("//!"))
}

/// cbindgen puts all constants before all types, and those before all functions. So it is given a module at a time,
/// which keeps each topic together.
fn generate() -> (String, String) {
    let root = fs::read_to_string("src/lib.rs").unwrap();
    let mut header: String = about(&root).map(|line| format!("//{line}\n")).chain([OPENING.into()]).collect();
    let mut exports = String::new();
    for module in root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')) {
        let (path, mut code) = (format!("src/{module}.rs"), Vec::new());
        let source = fs::read_to_string(&path).unwrap();
        // By itself it writes only the types that this module's functions use.
        let types = source.lines().filter_map(|line| line.strip_prefix("pub struct ")?.split([' ', '(']).next());
        let builder = types.fold(Builder::new().with_config(config()), Builder::include_item);
        let bindings = builder.with_src(path).generate().unwrap();
        bindings.write(&mut code);
        exports.extend(bindings.dynamic_symbols_names().map(|name| format!("{name}\n")));

        let code = String::from_utf8(code).unwrap();
        let title = about(&source).next().unwrap().trim_end_matches('.');
        header += &format!("\n// ----{title} ----\n\n{}\n", code.trim().replace("\n\n#define", "\n#define"));
    }
    (header + CLOSING, exports)
}

#[test]
fn the_committed_header_and_exports_are_those_of_the_source() {
    let (header, exports) = generate();
    for (path, text) in [("include/inferkit.h", header), ("cmake/exports.txt", exports)] {
        if env::var_os("UPDATE_HEADER").is_some() {
            fs::write(path, &text).unwrap();
        }
        let is_current = fs::read_to_string(path).unwrap().lines().eq(text.lines());
        assert!(is_current, "{path} is stale: run `UPDATE_HEADER=1 cargo test --package inferkit-c`");
    }
}
