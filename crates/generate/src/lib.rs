#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// The layers, lowest first. Each imports only from those before it.
mod breakers;
mod error;
mod markers;
mod options;
mod runtime;

mod facts;

mod read;

mod generation;

mod request;

mod model;

pub use error::Error;
pub use generation::{Generation, Step, TokenLogprobs};
pub use inferkit_argmax::{Logits, Logprob, Sampler, Sampling, Scratch, Settings};
pub use inferkit_strutil::{Finish, Piece, Stops, Vocabulary};
pub use inferkit_toolcall::{Call, Calls, Format, Tools};
pub use model::Model;
pub use options::Options;
pub use request::Request;
pub use runtime::Runtime;
