//! Downloads from the Hugging Face Hub into its usual cache, with retries and a progress bar.
//!
//! In a model's part of the cache, `refs/main` names a commit, and `snapshots/COMMIT` has that commit's files.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use inferkit::envcfg::{Env, Reader};
use inferkit::retry::{Backoff, Verdict, parse_retry_after};
use inferkit::strutil::{ByteSize, read_file};
use ureq::Agent;
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};

use crate::quoted::Quoted;
use crate::{Result, note};

const ATTEMPTS: u32 = 5;

pub(super) struct Hub {
    model: String,
    endpoint: String,
    token: Option<String>,
    /// The model's part of the cache.
    cache: PathBuf,
    agent: Agent,
}

/// Why an attempt failed, and whether another could succeed.
struct Fault(String, Verdict);

impl Hub {
    pub(super) fn open(model: &str) -> Result<Self> {
        Ok(Env::process().load(|env| Self::read(env, model))?.0)
    }

    fn read(env: &mut Reader<'_>, model: &str) -> Self {
        let caches = env.var("XDG_CACHE_HOME").or(std::env::home_dir().unwrap_or_default().join(".cache"));
        let home = env.var("HF_HOME").or(caches.join("huggingface"));
        let cache = env.var("HF_HUB_CACHE").or(home.join("hub"));
        let saved_token = read_file(env.var("HF_TOKEN_PATH").or(home.join("token"))).ok();
        let token = env.var("HF_TOKEN").get().or(saved_token).map(|token: String| token.trim().to_owned());
        let is_anonymous = env.var("HF_HUB_DISABLE_IMPLICIT_TOKEN").or(false);
        let timeout = Some(Duration::from_secs(env.var("HF_HUB_DOWNLOAD_TIMEOUT").or(10_u32).into()));

        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc takes far longer to build")]
        let ring = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(ring);
        let config = Agent::config_builder().tls_config(tls.build()).http_status_as_error(false);
        let config = config.redirect_auth_headers(RedirectAuthHeaders::SameHost);
        Self {
            model: model.to_owned(),
            endpoint: env.var("HF_ENDPOINT").or("https://huggingface.co".to_owned()),
            token: token.filter(|token| !token.is_empty() && !is_anonymous),
            cache: cache.join(format!("models--{}", model.replace('/', "--"))),
            agent: config.timeout_connect(timeout).timeout_per_read(timeout).build().new_agent(),
        }
    }

    /// Where the model's files are, once the cache has any.
    pub(super) fn folder(&self) -> Option<PathBuf> {
        Some(self.cache.join("snapshots").join(self.commit()?))
    }

    fn commit(&self) -> Option<String> {
        read_file(self.cache.join("refs/main")).ok().map(|commit| commit.trim().to_owned()).filter(|it| is_commit(it))
    }

    /// `None` where the Hub has no such file, or no such model.
    pub(super) fn download(&self, name: &str) -> Result<Option<PathBuf>> {
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left")?;
        // One client needs no jitter, and without it a `Retry-After` wait is not lengthened at random.
        let result = Backoff::new(Duration::from_millis(500), 2.0, ATTEMPTS)?
            .retry()
            .classify(|Fault(_, verdict): &Fault| *verdict)
            .on_retry(|Fault(why, _), delay| note!("warning: {name}: {why}; trying again in {delay:.1?}"))
            .run(|_| self.attempt(name, &style));
        result.map_err(|error| {
            let (model, why) = (Quoted(&self.model), error.inner().map_or("", |Fault(why, _)| why));
            format!("cannot download {name} of {model:.256}: {why} (attempt {}; {})", error.attempts(), error.stop())
                .into()
        })
    }

    /// The first file comes from the main branch, and the others from the same commit.
    fn attempt(&self, name: &str, style: &ProgressStyle) -> Result<Option<PathBuf>, Fault> {
        let (endpoint, commit) = (self.endpoint.trim_end_matches('/'), self.commit());
        let url = format!("{endpoint}/{}/resolve/{}/{name}", self.model, commit.as_deref().unwrap_or("main"));
        let mut request = self.agent.get(url);
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let response = request.call().map_err(broken)?;
        let header = |name: &str| response.headers().get(name).and_then(|value| value.to_str().ok());
        match response.status().as_u16() {
            200 => {}
            404 => return Ok(None),
            status => return Err(refused(status, header("retry-after"))),
        }
        let commit = commit.or(header("x-repo-commit").filter(|it| is_commit(it)).map(str::to_owned));
        let commit =
            commit.ok_or_else(|| Fault("the server named no commit (see HF_ENDPOINT)".into(), Verdict::GiveUp))?;

        // The bar is drawn only on a terminal, so a log gets a line for each file.
        let size = response.body().content_length();
        note!("Downloading {name}{}", size.map(|size| format!(" ({})", ByteSize(size))).unwrap_or_default());
        let bar = size.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style.clone());
        let mut body = bar.with_finish(ProgressFinish::AndClear).wrap_read(response.into_body().into_reader());

        // A file gets its name only once it is whole.
        let (refs, folder) = (self.cache.join("refs"), self.cache.join("snapshots").join(&commit));
        [&refs, &folder].into_iter().try_for_each(fs::create_dir_all).map_err(unwritable)?;
        let mut file =
            tempfile::Builder::new().make_in(&self.cache, |path| File::create_new(path)).map_err(unwritable)?;
        io::copy(&mut body, &mut file).map_err(|error| match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => unwritable(error),
            _ => broken(error.into()),
        })?;
        file.persist(folder.join(name)).map_err(|error| unwritable(error.error))?;
        if self.commit().is_none() {
            fs::write(refs.join("main"), commit).map_err(unwritable)?;
        }
        Ok(Some(folder.join(name)))
    }
}

/// Only this is safe as a part of a path.
fn is_commit(text: &str) -> bool {
    text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn refused(status: u16, retry_after: Option<&str>) -> Fault {
    let wait = retry_after.and_then(|header| parse_retry_after(header, SystemTime::now()));
    let again = wait.map_or(Verdict::Retry, Verdict::RetryAfter);
    let (meaning, verdict) = match status {
        // To someone who is not signed in, the Hub answers 401 for a model that does not exist.
        401 | 403 => (", so the model does not exist, or is private or gated and needs HF_TOKEN", Verdict::GiveUp),
        429 => (", so its rate limit was reached, which HF_TOKEN raises", again),
        408 | 500 | 502..=504 => ("", again),
        _ => ("", Verdict::GiveUp),
    };
    let wait = wait.map(|wait| format!(", and it asks for a wait of {wait:?}")).unwrap_or_default();
    Fault(format!("the server answered {status}{meaning}{wait}"), verdict)
}

fn broken(error: ureq::Error) -> Fault {
    match error {
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
            Fault(format!("HF_ENDPOINT or HF_TOKEN is not valid: {error}"), Verdict::GiveUp)
        }
        _ => Fault(format!("the connection failed: {error}"), Verdict::Retry),
    }
}

fn unwritable(error: io::Error) -> Fault {
    Fault(format!("cannot write to the cache (see HF_HOME): {error}"), Verdict::GiveUp)
}
