//! Which LLM the app chose, and where it is.

use oxiri::IriRef;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Code, Error};
use crate::ids::fingerprint;

/// Fields of a request that the conversation with the model depends on.
const RESERVED_FIELDS: [&str; 4] = ["model", "messages", "system", "stream"];
/// The two names for the most tokens in a reply, the older first.
pub(super) const LENGTH_FIELDS: [&str; 2] = ["max_tokens", "max_completion_tokens"];
/// JavaScript's timers fire at once when given more.
const MAX_TIMEOUT_MS: u32 = i32::MAX as u32;

/// The protocol that an LLM speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    OpenAi,
    Anthropic,
    Function,
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub provider: Provider,
    /// The provider's own service when absent.
    pub base_url: Option<String>,
    pub model: Option<String>,
    pub timeout_ms: u32,
    /// Laid over each request's body. A null removes the field.
    pub extra_body: Map<String, Value>,
}

impl Endpoint {
    /// Refuses settings with which no call could succeed.
    pub fn check(&self) -> Result<(), Error> {
        let refuse = |message: &str| Err(Error::new(Code::InvalidArgument, message.to_owned()));
        if !(1..=MAX_TIMEOUT_MS).contains(&self.timeout_ms) {
            return refuse("llm.timeoutMs must be from 1 to 2147483647 milliseconds.");
        }
        if self.provider == Provider::Function {
            return Ok(());
        }
        if self.model.as_deref().is_none_or(|model| model.trim().is_empty()) {
            return refuse("llm.model is missing. Give the name by which the endpoint knows the model.");
        }
        if let Some(field) = RESERVED_FIELDS.iter().find(|field| self.extra_body.contains_key(**field)) {
            return refuse(&format!(
                "llm.extraBody cannot set \"{field}\", which each call fills in. Remove it."
            ));
        }
        match self.authority() {
            Some(authority) if authority.contains('@') => {
                refuse("llm.baseUrl must not hold a user name or a password. Give the secret as llm.apiKey.")
            }
            Some(_) if !self.base().contains(|c: char| c.is_whitespace() || c.is_control() || c == '#') => {
                Ok(())
            }
            _ => refuse(
                "llm.baseUrl must be a whole http or https URL with no space or #, such as \
                 \"http://localhost:11434/v1\".",
            ),
        }
    }

    /// Changes with any setting that decides how calls fare, except the key, which the engine never sees.
    pub fn fingerprint(&self) -> String {
        fingerprint(&(self.provider, &self.base_url, &self.model, self.timeout_ms, &self.extra_body))
    }

    /// Whether the app has fixed the length of replies itself.
    pub(super) fn sets_length(&self) -> bool {
        LENGTH_FIELDS.iter().any(|field| self.extra_body.contains_key(*field))
    }

    /// Where calls go. A query, such as Azure's API version, is kept.
    pub(super) fn url(&self) -> String {
        let base = self.base();
        let origin =
            format!("{}://{}", base.scheme().unwrap_or_default(), base.authority().unwrap_or_default());
        let path = base.path().trim_end_matches('/');
        let query = base.query().map(|query| format!("?{query}")).unwrap_or_default();
        if self.provider == Provider::Anthropic {
            let root = path.strip_suffix("/v1/messages").or_else(|| path.strip_suffix("/v1")).unwrap_or(path);
            format!("{origin}{root}/v1/messages{query}")
        } else {
            format!(
                "{origin}{}/chat/completions{query}",
                path.strip_suffix("/chat/completions").unwrap_or(path)
            )
        }
    }

    /// Whether the server is OpenAI's own, or Azure's copy of it.
    pub(super) fn is_openai_itself(&self) -> bool {
        self.authority()
            .is_some_and(|host| host.ends_with(".openai.com") || host.ends_with(".openai.azure.com"))
    }

    /// Split but not validated, because `fetch` takes characters that RFC 3987 forbids, such as `[` in a query.
    fn base(&self) -> IriRef<&str> {
        IriRef::parse_unchecked(self.base_url.as_deref().unwrap_or(match self.provider {
            Provider::Anthropic => "https://api.anthropic.com",
            _ => "https://api.openai.com/v1",
        }))
    }

    /// The user, host and port, if this is an http or https URL that names a host.
    fn authority(&self) -> Option<String> {
        let base = self.base();
        let is_http = matches!(base.scheme()?.to_ascii_lowercase().as_str(), "http" | "https");
        base.authority()
            .filter(|host| is_http && !host.is_empty() && !host.starts_with(':'))
            .map(str::to_owned)
    }
}
