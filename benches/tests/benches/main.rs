//! The recorded rows, held to the answers of other libraries.

mod llama;
mod oracle;
mod transformers;
