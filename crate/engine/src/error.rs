//! The one error type: a stable code for programs, and a message with the cause and the cure.

use purrsist_json::FromJson;
use serde::{Deserialize, Serialize};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        /// The kind of a failure. Codes never change their meaning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, FromJson)]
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
    InvalidArgument "invalid_argument",
    LimitExceeded "limit_exceeded",
    NotFound "not_found",
    IdConflict "id_conflict",
    BlockFull "block_full",
    Closed "closed",
    Cancelled "cancelled",
    UserDeleted "user_deleted",
    StorageFailed "storage_failed",
    StorageFull "storage_full",
    StorageBusy "storage_busy",
    StorageDamaged "storage_damaged",
    FormatTooNew "format_too_new",
    ModelUnavailable "model_unavailable",
    ModelInvalid "model_invalid",
    ModelChanged "model_changed",
    EmbedderFailed "embedder_failed",
    LlmFailed "llm_failed",
    LlmUnauthorized "llm_unauthorized",
    LlmCapped "llm_capped",
    Unauthorized "unauthorized",
    Forbidden "forbidden",
    RateLimited "rate_limited",
    NetworkFailed "network_failed",
    NotConfigured "not_configured",
    Unsupported "unsupported",
    Internal "internal",
}

/// Why a command failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, FromJson)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(expecting = "struct Error")]
pub struct Failure {
    pub code: Code,
    pub message: String,
}

/// A [`Failure`] in a box, so that each `?` moves one word.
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
    #[cold]
    #[inline(never)]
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
