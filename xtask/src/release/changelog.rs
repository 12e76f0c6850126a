//! `CHANGELOG.md`: an `## Unreleased` section, then one `## X.Y.Z - YYYY-MM-DD` a release.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};

use super::version::Version;

const UNRELEASED: &str = "\n## Unreleased\n";

/// `changelog` with its unreleased entries under `version` and the date, and an empty section above for the next.
pub(super) fn dated(changelog: &str, version: Version, now: SystemTime) -> Result<String> {
    let (before, after) = changelog.split_once(UNRELEASED).context("CHANGELOG.md has no `## Unreleased` section")?;
    let mut entries = after.lines().take_while(|line| !line.starts_with("## "));
    ensure!(
        entries.any(|line| !line.trim().is_empty() && !line.starts_with('#')),
        "CHANGELOG.md has nothing under `## Unreleased`; say there what {version} changes"
    );
    let date = date(now.duration_since(UNIX_EPOCH)?.as_secs() / 86_400);
    Ok(format!("{before}{UNRELEASED}\n## {version} - {date}\n{after}"))
}

/// The highest version that has a section.
pub(super) fn latest(changelog: &str) -> Option<Version> {
    changelog.lines().filter_map(|line| line.strip_prefix("## ")?.split(' ').next()?.parse().ok()).max()
}

/// The date in UTC, `days` after 1970 began.
fn date(mut days: u64) -> String {
    let (mut year, mut month) = (1970_u32, 1);
    loop {
        let length = match month {
            2 => 28 + u64::from(year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400))),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if days < length {
            return format!("{year}-{month:02}-{:02}", days + 1);
        }
        days -= length;
        (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_follow_the_calendar() {
        for (days, expected) in
            [(0, "1970-01-01"), (11_016, "2000-02-29"), (20_818, "2026-12-31"), (47_541, "2100-03-01")]
        {
            assert_eq!(date(days), expected);
        }
    }

    #[test]
    fn unreleased_entries_move_under_the_new_version() -> Result<()> {
        let new = dated("# Log\n\n## Unreleased\n\n- New.\n\n## 0.9.0 - 1969-07-20\n", "0.10.0".parse()?, UNIX_EPOCH)?;
        assert_eq!(new, "# Log\n\n## Unreleased\n\n## 0.10.0 - 1970-01-01\n\n- New.\n\n## 0.9.0 - 1969-07-20\n");
        assert_eq!(latest(&new), Some("0.10.0".parse()?));
        Ok(())
    }

    #[test]
    fn a_release_needs_an_entry() -> Result<()> {
        for text in ["# Log\n", "# Log\n## Unreleased\n", "# Log\n## Unreleased\n\n### Fixed\n\n## 0.1.0\n- Old.\n"] {
            assert!(dated(text, "0.2.0".parse()?, UNIX_EPOCH).is_err(), "{text}");
        }
        Ok(())
    }
}
