//! inferkit for C99 and C++17: from a model's files, a request and rows of logits to a streamed reply.
//! docs/c.md has an example. Licensed under MIT OR Apache-2.0.
//!
//! Where to start
//!   inferkit_model_open, inferkit_generation_new and inferkit_generation_step are the whole loop. They come last in
//!   this file. inferkit_sampler and inferkit_reply are its two halves, for a program that wants only one.
//!
//! Errors
//!   A call that can fail returns a status, and inferkit_last_error() then gives the cause. A failure changes no object
//!   and no output. Nothing unwinds into the caller. Running out of memory aborts the process.
//!
//! Pointers
//!   NULL is refused, except where a comment allows it. An array or a text of length 0 may always be NULL. Any other
//!   pointer must be valid for the call, with as many entries as stated, and an output must not overlap an input.
//!   A call that returns no status takes NULL for its object, and then returns 0, false or NULL.
//!   Text is UTF-8 and needs no terminator. Text in an output is never NULL, and has no terminator.
//!
//! Ownership
//!   Pass each object that a call creates to its own _free function, once. No call keeps a pointer to an input, so
//!   objects can be freed in any order.
//!
//! Threads
//!   An object may move between threads. Calls that take it as const may overlap each other; any other call needs it to
//!   itself.
//!
//! Compatibility
//!   What this file declares stays, and no struct changes. Later releases may add functions, constants and JSON fields.

// The doc comments in this crate are the text of `include/inferkit.h`, which `tests/header.rs` writes.
//
// Each function checks its arguments, calls the Rust API, and only then writes its output, so a failure changes
// nothing. Under the rules above, a pointer to one value has the ABI and the meaning of `Option<&T>`, `Option<&mut T>`
// or `Option<Box<T>>`, so only arrays need `unsafe` code. An output is a `MaybeUninit`, since C need not have set it.

#![allow(unsafe_code, reason = "exporting a function and reading a C array both need it")]
#![expect(non_camel_case_types, missing_docs, clippy::missing_safety_doc, reason = "names and docs are the header's")]

// The header's sections, in order. Each imports only from those before it.
mod status;

mod pointer;

mod logits;
mod sampling;
mod vocabulary;

mod reply;
mod sampler;

mod model;
mod step;

mod generation;
mod state;

pub use generation::*;
pub use logits::*;
pub use model::*;
pub use pointer::*;
pub use reply::*;
pub use sampler::*;
pub use sampling::*;
pub use state::*;
pub use status::*;
pub use step::*;
pub use vocabulary::*;
