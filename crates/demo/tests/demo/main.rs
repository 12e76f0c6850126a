//! Runs the binary as a user would. These are one program, since each that links candle is slow to build.

#[cfg(feature = "live")]
mod live;
mod profile;
mod recording;
mod run;
mod settings;
