//! The wire to an LLM: a prompt becomes a call for the host to make, and its reply becomes an outcome.
//!
//! Messages made here are stored, so they never hold the model's output, the prompt, or a server's prose,
//! which may echo the prompt.

pub mod backoff;
mod call;
mod dialect;
mod endpoint;
mod failure;
mod json;
mod reply;
pub mod standing;
pub mod usage;

#[cfg(test)]
mod tests;

pub use call::{LlmCall, Prompt, call};
pub use dialect::Dialect;
pub use endpoint::{Endpoint, Provider};
pub use reply::{FailureKind, LlmReply, Outcome, Usage, Wanted, read};
