//! Generated text, and its places in the pages.

use std::borrow::Borrow;

use anyhow::{Context, Result};
use xshell::Shell;

/// Generated text. In a page it has a name, and goes between `<!-- bench: name -->` and the next `<!-- end -->`.
pub(super) enum Block {
    Manual(&'static str, String),
    Readme(&'static str, String),
    Chart(String),
}

impl Block {
    /// Puts the text in its file. What goes in a page is printed too.
    pub(super) fn write(&self, sh: &Shell) -> Result<()> {
        let (file, name, text) = match self {
            Self::Manual(name, text) => ("docs/performance.md", name, text),
            Self::Readme(name, text) => ("README.md", name, text),
            Self::Chart(svg) => return Ok(sh.write_file("docs/chart.svg", svg)?),
        };
        println!("\n{text}");
        let page = replace(&sh.read_file(file)?, name, text).with_context(|| format!("in {file}"))?;
        Ok(sh.write_file(file, page)?)
    }
}

fn replace(page: &str, name: &str, text: &str) -> Result<String> {
    let (start, end) = (format!("<!-- bench: {name} -->"), "<!-- end -->");
    let parts = page.split_once(&start).and_then(|(before, rest)| Some((before, rest.split_once(end)?.1)));
    let (before, after) = parts.with_context(|| format!("there is no `{start}` … `{end}`"))?;
    Ok(format!("{before}{start}\n{text}{end}{after}"))
}

/// The top of a Markdown table that has a column of labels, and then these columns of figures.
pub(super) fn heading(columns: &[&str]) -> String {
    format!("| | {} |\n|---|{}\n", columns.join(" | "), "--:|".repeat(columns.len()))
}

/// A line of such a table.
pub(super) fn line(label: &str, cells: &[impl Borrow<str>]) -> String {
    format!("| {label} | {} |\n", cells.join(" | "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_have_a_place_for_every_block() {
        let manual = "llama,cold,warm,constraints,hard rows,large,batch,argmax,neon,crates,vocabulary,footprint,\
            sampler feature,size";
        let pages = [
            (include_str!("../../../docs/performance.md"), manual),
            (include_str!("../../../README.md"), "llama,warm"),
        ];
        for (page, names) in pages {
            names.split(',').for_each(|name| _ = replace(page, name, "").unwrap());
        }
    }

    #[test]
    fn only_the_named_block_is_replaced() {
        let page = "a\n<!-- bench: x -->\nold\n<!-- end -->\nb\n<!-- bench: y -->\nkept\n<!-- end -->\n";
        assert_eq!(replace(page, "x", "new\n").unwrap(), page.replace("old", "new"));
        assert!(replace(page, "z", "").unwrap_err().to_string().contains("<!-- bench: z -->"));
    }
}
