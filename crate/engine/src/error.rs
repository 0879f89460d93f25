//! The one error type: a stable code for programs, and a message with the cause and the cure.

use serde::{Deserialize, Serialize};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        /// The kind of a failure. Codes never change their meaning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(rename = "ErrorCode"))]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Code { $($(#[$doc])* $variant,)* }

        impl Code {
            /// The code as JavaScript sees it.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The inverse of [`Code::as_str`].
            pub fn parse(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

codes! {
    /// An argument is missing, misspelt or of the wrong type.
    InvalidArgument "invalid_argument",
    /// An input is over a stated limit.
    LimitExceeded "limit_exceeded",
    /// No record has that id, or the block has no such text or change.
    NotFound "not_found",
    /// The id belongs to another message.
    IdConflict "id_conflict",
    /// The text does not fit the block.
    BlockFull "block_full",
    /// The memory was closed, or a fault ended it.
    Closed "closed",
    /// The call was aborted.
    Cancelled "cancelled",
    /// The user was deleted after this memory was opened.
    UserDeleted "user_deleted",
    /// The store failed.
    StorageFailed "storage_failed",
    /// The store has no room.
    StorageFull "storage_full",
    /// The store stayed locked, or other handles kept changing it.
    StorageBusy "storage_busy",
    /// Stored bytes are unreadable.
    StorageDamaged "storage_damaged",
    /// A later version wrote this store or export.
    FormatTooNew "format_too_new",
    /// The store or the export is encrypted, and no key was given.
    MissingKey "missing_key",
    /// The store, the export or the relay has another key.
    WrongKey "wrong_key",
    /// The relay sent what no device had sent it, or does not keep what it is given.
    RelayFailed "relay_failed",
    /// The embedding model could not be fetched.
    ModelUnavailable "model_unavailable",
    /// The embedding model is not the expected one.
    ModelInvalid "model_invalid",
    /// Another handle gave the store another embedder.
    ModelChanged "model_changed",
    /// The embedder failed, or returned wrong vectors.
    EmbedderFailed "embedder_failed",
    /// The LLM's endpoint failed.
    LlmFailed "llm_failed",
    /// The LLM's endpoint refused the key.
    LlmUnauthorized "llm_unauthorized",
    /// The app's cap on LLM calls or tokens is used up.
    LlmCapped "llm_capped",
    /// The Worker does not accept the token.
    Unauthorized "unauthorized",
    /// The caller lacks the right to do this.
    Forbidden "forbidden",
    /// The user made too many requests to the Worker.
    RateLimited "rate_limited",
    /// The Worker could not be reached.
    NetworkFailed "network_failed",
    /// One of the Worker's settings is missing or wrong.
    NotConfigured "not_configured",
    /// This host or version cannot do that.
    Unsupported "unsupported",
    /// A fault in purrsist, or in how its host drives it.
    Internal "internal",
}

/// Why a command failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(expecting = "struct Error")]
pub struct Failure {
    /// Stable, for a program to switch on.
    pub code: Code,
    /// Names the cause and the cure.
    pub message: String,
}

/// What every call can fail with. It dereferences to a [`Failure`], so it has a `code` and a `message`.
// The box keeps each `Result` small.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Error(Box<Failure>);

impl std::ops::Deref for Error {
    type Target = Failure;

    fn deref(&self) -> &Failure {
        &self.0
    }
}

impl Error {
    /// An error for a store or an embedder to return.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Failure { code, message: message.into() }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    /// Says which argument the failure is about.
    pub(crate) fn at(self, path: &str) -> Self {
        Self::new(self.code, format!("{path}: {}", self.message))
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
