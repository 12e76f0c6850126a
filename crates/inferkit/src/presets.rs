//! The environment variables of existing runtimes, ready to read. Needs the `presets` feature.
//!
//! With them, a program that replaces one of those runtimes, or runs beside it, works with its users' launch scripts.
//! Each preset takes a [`Reader`](crate::envcfg::Reader), so its variables join your own in one report.
//!
//! ```
//! use inferkit::envcfg::Env;
//! use inferkit::presets::{mindspore, tensorrt_llm};
//!
//! let ((steps, profiled, options), report) = Env::process().load(|env| {
//!     (env.var("APP_STEPS").or(500), tensorrt_llm::profile_iterations(env), mindspore::Config::read(env))
//! })?;
//! eprintln!("{report}");
//! # Ok::<(), inferkit::envcfg::Error>(())
//! ```

pub mod dtensor;
pub mod mindspore;
pub mod tensorrt_llm;
