//! Downloads from the Hugging Face Hub into its usual cache, with retries and a progress bar.

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError, HFRepositorySync, RepoTypeModel, split_id};
use indicatif::{ProgressBar, ProgressStyle};
use inferkit::retry::{Backoff, Verdict};
use inferkit::strutil::ByteSize;

use crate::quoted::Quoted;
use crate::{Result, note};

const ATTEMPTS: u32 = 5;

pub(super) struct Hub {
    repository: HFRepositorySync<RepoTypeModel>,
    backoff: Backoff,
    style: ProgressStyle,
}

impl Hub {
    pub(super) fn open(model: &str) -> Result<Self> {
        // hf-hub's own retries are off, or each attempt here would make six requests.
        let client = HFClient::builder().retry_max_attempts(0).build_sync();
        let client = client.map_err(|error| format!("cannot set up the Hub's client (see HF_ENDPOINT): {error}"))?;
        let (owner, name) = split_id(model);
        Ok(Self {
            repository: client.model(owner, name),
            // One client needs no jitter, and without it a `Retry-After` wait is not lengthened at random.
            backoff: Backoff::new(Duration::from_millis(500), 2.0, ATTEMPTS)?,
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
            .run(|attempt| self.attempt(name, attempt.number == ATTEMPTS));
        let error = match result {
            Ok(path) => return Ok(Some(path)),
            Err(error) => error,
        };
        let model = format!("{:.256}", Quoted(&self.repository.repo_path()));
        match error.inner() {
            Some(HFError::EntryNotFound { .. } | HFError::RepoNotFound { .. }) => Ok(None),
            // To someone who is not signed in, the Hub answers 401 for a model that does not exist.
            Some(last @ (HFError::AuthRequired { .. } | HFError::Forbidden { .. })) => Err(format!(
                "the model {model} does not exist, or is private or gated and needs HF_TOKEN ({})",
                describe(last)
            )
            .into()),
            last => {
                let (attempt, stop, last) = (error.attempts(), error.stop(), last.map(describe).unwrap_or_default());
                Err(format!("cannot download {name} of {model}: {last} (attempt {attempt}; {stop})").into())
            }
        }
    }

    fn attempt(&self, name: &str, is_last: bool) -> Result<PathBuf, HFError> {
        let bar = ProgressBar::no_length().with_style(self.style.clone());
        let progress = Progress { name: name.to_owned(), bar: bar.clone() };
        let result = self.repository.download_file().filename(name).force_download(true).progress(progress).send();
        bar.finish_and_clear();
        let path = result?;

        // hf-hub checks the status of its HEAD request, but caches any answer to its GET, even an error page.
        // Only the size shows that. None of a model's files is empty.
        let (size, expected) = (fs::metadata(&path)?.len(), bar.length().filter(|&length| length != 0));
        if size != 0 && expected.is_none_or(|expected| expected == size) {
            return Ok(path);
        }
        fs::remove_file(fs::canonicalize(&path)?)?;

        // A download to memory does check the status, so asking for one byte finds the cause. It costs more requests,
        // so it is kept for an empty answer, which is often a rate limit, and for the error that ends the run.
        if size == 0 || is_last {
            self.repository.download_file_to_bytes().filename(name).range(0..1).send()?;
        }
        let expected = expected.map_or_else(|| "the file".to_owned(), |expected| expected.to_string());
        Err(HFError::Other(format!("the server sent {size} bytes instead of {expected}")))
    }
}

/// Retries temporary failures: a broken connection or transfer, a rate limit and a server error.
fn verdict(error: &HFError) -> Verdict {
    match error {
        HFError::RateLimited { retry_after, .. } => retry_after.map_or(Verdict::Retry, Verdict::RetryAfter),
        HFError::Http { context } if matches!(context.status.as_u16(), 408 | 500 | 502..=504) => Verdict::Retry,
        HFError::Request { source, .. } if !source.is_builder() && !source.is_redirect() => Verdict::Retry,
        HFError::Xet { .. } | HFError::CacheLockTimeout { .. } | HFError::Other(_) => Verdict::Retry,
        _ => Verdict::GiveUp,
    }
}

/// A short description. It leaves out the response's body, which could be long or hold control characters.
fn describe(error: &HFError) -> String {
    match error {
        HFError::RateLimited { retry_after, .. } => {
            let wait = retry_after.map(|wait| format!(", and it asks for a wait of {wait:?}")).unwrap_or_default();
            format!("the Hub's rate limit was reached (status 429; setting HF_TOKEN raises the limit){wait}")
        }
        HFError::Http { context }
        | HFError::AuthRequired { context }
        | HFError::Forbidden { context }
        | HFError::Conflict { context } => format!("the server answered {}", context.status),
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
