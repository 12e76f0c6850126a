//! strutil's tests, but for those that count allocations.

#[cfg(feature = "fs")]
mod files;
mod numbers;
mod reasoning;
mod reply;
#[cfg(feature = "std")]
mod ring;
mod sizes;
mod split;
mod stream;
#[cfg(feature = "json")]
mod tokenizer_json;
mod traits;
mod vocabulary;
