//! Downloads from the Hugging Face Hub into its usual cache, with retries and a progress bar.

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError, HFRepositorySync, RepoTypeModel, split_id};
use indicatif::{ProgressBar, ProgressStyle};
use inferkit::retry::{Backoff, Jitter, Verdict};
use inferkit::strutil::ByteSize;

use crate::Result;
use crate::quoted::Quoted;
use crate::report::note;

/// A server that asks for a longer wait is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub(super) struct Hub {
    repository: HFRepositorySync<RepoTypeModel>,
    backoff: Backoff,
    style: ProgressStyle,
}

impl Hub {
    pub(super) fn open(model: &str) -> Result<Self> {
        // The client's own retries are off, or each of ours would be six.
        let client = HFClient::builder().retry_max_attempts(0).build_sync();
        let client = client.map_err(|error| format!("cannot set up the Hub's client (see HF_ENDPOINT): {error}"))?;
        let (owner, name) = split_id(model);
        Ok(Self {
            repository: client.model(owner, name),
            backoff: Backoff::new(Duration::from_millis(500), 2.0, 5)?.jitter(Jitter::Equal),
            style: ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left")?,
        })
    }

    pub(super) fn cached(&self, name: &str) -> Option<PathBuf> {
        self.repository.download_file().filename(name).local_files_only(true).send().ok()
    }

    /// `None` where the Hub has no such file, or no such model.
    pub(super) fn download(&self, name: &str) -> Result<Option<PathBuf>> {
        let result = self
            .backoff
            .retry()
            .classify(verdict)
            .on_retry(|error, delay| note!("warning: {name}: {}; trying again in {delay:.1?}", describe(error)))
            .run(|_| self.attempt(name));
        let error = match result {
            Ok(path) => return Ok(Some(path)),
            Err(error) => error,
        };
        let model = format!("{:.256}", Quoted(&self.repository.repo_path()));
        match error.inner() {
            HFError::EntryNotFound { .. } | HFError::RepoNotFound { .. } => Ok(None),
            // To someone who is not signed in, the Hub answers 401 for a model that does not exist.
            last @ (HFError::AuthRequired { .. } | HFError::Forbidden { .. }) => Err(format!(
                "the model {model} does not exist, or is private or gated and needs HF_TOKEN ({})",
                describe(last)
            )
            .into()),
            last => {
                let (attempt, stop, last) = (error.attempts(), error.stop(), describe(last));
                Err(format!("cannot download {name} of {model}: {last} (attempt {attempt}; {stop})").into())
            }
        }
    }

    fn attempt(&self, name: &str) -> std::result::Result<PathBuf, HFError> {
        let bar = ProgressBar::no_length().with_style(self.style.clone());
        let progress = Progress { name: name.to_owned(), bar: bar.clone() };
        let result = self.repository.download_file().filename(name).force_download(true).progress(progress).send();
        bar.finish_and_clear();
        let path = result?;

        // hf-hub caches whatever answers its GET, even an error page. Only the size gives that away.
        let size = fs::metadata(&path)?.len();
        if let Some(expected) = bar.length().filter(|&expected| expected != 0 && expected != size) {
            fs::remove_file(fs::canonicalize(&path)?)?;
            return Err(HFError::Other(format!("the server sent {size} bytes instead of {expected}")));
        }
        Ok(path)
    }
}

/// Retries what may pass: a broken connection or transfer, and a server that is busy or at fault.
fn verdict(error: &HFError) -> Verdict {
    match error {
        HFError::RateLimited { retry_after: Some(wait), .. } if *wait > LONGEST_WAIT => Verdict::GiveUp,
        HFError::RateLimited { retry_after, .. } => retry_after.map_or(Verdict::Retry, Verdict::RetryAfter),
        HFError::Http { context } if matches!(context.status.as_u16(), 408 | 500 | 502..=504) => Verdict::Retry,
        HFError::Request { source, .. } if !source.is_builder() && !source.is_redirect() => Verdict::Retry,
        HFError::Xet { .. } | HFError::CacheLockTimeout { .. } | HFError::Other(_) => Verdict::Retry,
        _ => Verdict::GiveUp,
    }
}

/// A few words, without the server's own text, which could hold anything.
fn describe(error: &HFError) -> String {
    match error {
        HFError::RateLimited { retry_after: Some(wait), .. } => format!("the server asks for a wait of {wait:?}"),
        HFError::Http { context }
        | HFError::AuthRequired { context }
        | HFError::Forbidden { context }
        | HFError::Conflict { context }
        | HFError::RateLimited { context, .. } => format!("the server answered {}", context.status),
        HFError::Request { source, .. } => {
            let causes = std::iter::successors(Some::<&dyn Error>(source), |&error| error.source());
            format!("the connection failed: {}", causes.last().unwrap_or(source))
        }
        HFError::Io(error) => format!("cannot write to the cache (see HF_HOME): {error}"),
        other => other.to_string(),
    }
}

/// The bar is drawn only on a terminal, so a log gets a line for each file.
struct Progress {
    name: String,
    bar: ProgressBar,
}

impl ProgressHandler for Progress {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        match event {
            DownloadEvent::Start { total_bytes, .. } => {
                note!("Downloading {} ({})", self.name, ByteSize(*total_bytes));
                self.bar.set_length(*total_bytes);
            }
            DownloadEvent::Progress { files } => files.iter().for_each(|it| self.bar.set_position(it.bytes_completed)),
            DownloadEvent::AggregateProgress { bytes_completed, .. } => self.bar.set_position(*bytes_completed),
            DownloadEvent::Complete => {}
        }
    }
}
