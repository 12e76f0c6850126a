//! The workspace's one version number.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use toml_edit::{DocumentMut, Item};

/// Major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version([u32; 3]);

/// What the command line asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bump {
    /// Raise the number at this index.
    Part(usize),
    To(Version),
}

impl Version {
    pub(super) fn tag(self) -> String {
        format!("v{self}")
    }
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts: Option<Vec<u32>> = text.split('.').map(|part| part.parse().ok()).collect();
        let version = parts.and_then(|parts| parts.try_into().ok()).map(Self);
        // Integers may be written `+1` or `01`, and versions may not.
        version.filter(|version| version.to_string() == text).with_context(|| format!("{text:?} is not X.Y.Z"))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

impl Bump {
    pub(super) fn apply(self, Version(mut parts): Version) -> Result<Version> {
        match self {
            Self::To(version) => Ok(version),
            Self::Part(index) => {
                parts[index] = parts[index].checked_add(1).context("the version is too large to raise")?;
                parts[index + 1..].fill(0);
                Ok(Version(parts))
            }
        }
    }
}

impl FromStr for Bump {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let part = ["major", "minor", "patch"].iter().position(|word| *word == text).map(Self::Part);
        part.or_else(|| text.strip_prefix('v').unwrap_or(text).parse().ok().map(Self::To))
            .with_context(|| format!("{text:?} is not major, minor, patch or a version such as 1.2.3"))
    }
}

/// The version in the root manifest.
pub(super) fn of(manifest: &DocumentMut) -> Result<Version> {
    let version = manifest.get("workspace").and_then(|table| table.get("package")?.get("version")?.as_str());
    version.context("[workspace.package] has no version")?.parse()
}

/// Sets the version of the workspace, and of the dependencies on its members.
pub(super) fn set(manifest: &mut DocumentMut, version: Version) {
    let replace = |table: &mut Item| {
        let old = table.as_table_like_mut().and_then(|table| table.get_mut("version")?.as_value_mut());
        if let Some(value) = old {
            let spaces_and_comment = value.decor().clone();
            *value = version.to_string().into();
            *value.decor_mut() = spaces_and_comment;
        }
    };
    replace(&mut manifest["workspace"]["package"]);
    let dependencies = manifest["workspace"]["dependencies"].as_table_like_mut().into_iter();
    for (_, dependency) in dependencies.flat_map(|table| table.iter_mut()) {
        if dependency.get("path").is_some() {
            replace(dependency);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bump_raises_one_number_and_clears_those_after_it() -> Result<()> {
        for (bump, expected) in
            [("major", "2.0.0"), ("minor", "1.10.0"), ("patch", "1.9.4"), ("3.0.1", "3.0.1"), ("v3.0.1", "3.0.1")]
        {
            assert_eq!(bump.parse::<Bump>()?.apply("1.9.3".parse()?)?.to_string(), expected);
        }
        Ok(())
    }

    #[test]
    fn anything_but_three_plain_numbers_is_refused() {
        for text in ["", "1", "1.2", "1.2.3.4", "01.2.3", "+1.2.3", "1.2.3-rc.1", "1..3", "1.2.99999999999", "big"] {
            assert!(text.parse::<Bump>().is_err(), "{text}");
        }
    }

    #[test]
    fn setting_the_version_changes_members_only_and_keeps_the_layout() -> Result<()> {
        let text = |version: &str| {
            format!(
                "[workspace.package]\nversion = \"{version}\" # one for all\n\n[workspace.dependencies]\n\
                 a = {{ path = \"a\", version = \"{version}\" }}\nb = {{ version = \"0.1.0\" }}\nc = \"0.1.0\"\n\
                 d = {{ path = \"d\" }}\n"
            )
        };
        let mut manifest: DocumentMut = text("0.1.0").parse()?;
        set(&mut manifest, "0.2.0".parse()?);
        assert_eq!(manifest.to_string(), text("0.2.0"));
        Ok(())
    }
}
