//! The recorded rows, held to the answers of other libraries.

mod llama;
mod llama_server;
mod oracle;
mod transformers;
