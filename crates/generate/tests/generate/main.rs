//! generate's tests, but for those that count allocations.

mod chat;
mod common;
mod folder;
mod refusals;
mod rules;
mod steps;
