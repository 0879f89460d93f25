//! What a failed call shows by itself: whether to adjust the request, to wait, or to find out more.
//!
//! Statuses decide, never a server's prose, which differs between servers and changes without notice. Where a status
//! fits both a bad prompt and a spent account, the outcome says so, and the LLM lane sends a probe to tell them apart.

use serde_json::Value;

use super::endpoint::LENGTH_FIELDS;
use super::{Dialect, Endpoint, FailureKind, Outcome, Provider};
use crate::error::{Code, Error};
use crate::time::Time;

/// A server says what is wrong first. An echo of the prompt, which could say anything, comes after.
const PROSE_BYTES: usize = 300;
const MAX_CODE_BYTES: usize = 48;
/// A mistaken `Retry-After` must not stop the queue for good.
const MAX_RETRY_AFTER_MS: u64 = 24 * 3_600_000;

/// The names of what our own requests hold. An error that names one is about that part.
const FORMAT_FIELDS: [&str; 4] = ["response_format", "output_config", "json_object", "schema"];

pub(super) fn failed(message: impl Into<String>) -> Error {
    Error::new(Code::LlmFailed, message)
}

fn denied(message: impl Into<String>) -> Outcome {
    Outcome::Denied(Error::new(Code::LlmUnauthorized, message))
}

fn opening(text: &str) -> String {
    text[..text.floor_char_boundary(PROSE_BYTES)].to_ascii_lowercase()
}

/// A server's error.
pub(super) struct Complaint {
    status: u16,
    /// The server's words. They are searched for the names of our fields, and never kept.
    prose: String,
    /// The status and the error's code, which are safe to keep.
    label: String,
}

impl Complaint {
    pub fn new(http_status: u16, error: &Value, body: &str) -> Complaint {
        // Gateways answer 200 at once, and put the status that they later get in the error.
        let inner = error["code"].as_u64().filter(|code| http_status < 300 && (400..600).contains(code));
        let status = inner.map_or(http_status, |code| code as u16);
        let is_code = |code: &&str| {
            (1..=MAX_CODE_BYTES).contains(&code.len())
                && code.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
        };
        let code = ["code", "type"].iter().find_map(|field| error[*field].as_str().filter(is_code));
        let label = code.map_or_else(|| format!("HTTP {status}"), |code| format!("HTTP {status}, {code}"));

        let detail = &error["detail"];
        let fields = [error, detail, &error["code"], &error["type"], &error["param"], &error["message"]];
        let nested = [&error["metadata"]["raw"], &detail[0]["type"], &detail[0]["msg"], &detail[0]["loc"][1]];
        let parts: Vec<_> = fields.into_iter().chain(nested).filter_map(Value::as_str).map(opening).collect();
        Complaint { status, prose: if error.is_null() { opening(body) } else { parts.join(" ") }, label }
    }

    pub fn judge(&self, provider: Provider, dialect: &mut Dialect, retry_after_ms: Option<u64>) -> Outcome {
        let tell = |cause: &str, cure: &str| format!("The LLM endpoint {cause} ({}). {cure}", self.label);
        let bad_key = || tell("refused the key", "Check llm.apiKey and what it may access.");
        let busy = || failed(tell("is busy or failing", "The call will be made again."));
        let outcome = match self.status {
            401 => return denied(bad_key()),
            402 => {
                return denied(tell(
                    "says that the account has no credit",
                    "Add credit, or use another key.",
                ));
            }
            300..=399 | 404 | 405 | 407 | 410 => {
                return denied(tell(
                    "has no such model or address",
                    "Check llm.model and llm.baseUrl, which for most OpenAI-compatible servers ends in /v1.",
                ));
            }
            429 => {
                let cure =
                    "The call will be made again. If this lasts, check the account's quota and credit.";
                return Outcome::Busy { error: failed(tell("limits calls", cure)), retry_after_ms };
            }
            408 | 409 | 425 | 503 | 529 => return Outcome::Busy { error: busy(), retry_after_ms },
            500.. if retry_after_ms.is_some() => return Outcome::Busy { error: busy(), retry_after_ms },
            502.. => return Outcome::Broke(busy()),
            // Some gateways answer a flagged prompt as they do a refused key.
            403 => Outcome::Rejected(Error::new(Code::LlmUnauthorized, bad_key())),
            ..500 if dialect.ask_for_less_room() => return Outcome::Adjusted,
            _ if self.adjust(provider, dialect) => return Outcome::Adjusted,
            500.. => Outcome::Broke(busy()),
            _ => Outcome::Rejected(failed(tell(
                "rejected the request",
                "Check llm.model, llm.apiKey, llm.extraBody, the account's budget and the model's context size.",
            ))),
        };
        dialect.undo_changes();
        outcome
    }

    /// Gives up the part of the request that the server names. A server that has never answered may name none.
    fn adjust(&self, provider: Provider, dialect: &mut Dialect) -> bool {
        let names = |fields: &[&str]| fields.iter().any(|field| self.prose.contains(field));
        (names(&LENGTH_FIELDS) && dialect.switch_length_field(provider))
            || ((names(&FORMAT_FIELDS) || (matches!(self.status, 400 | 422) && !dialect.is_proven()))
                && dialect.loosen_format(provider))
    }
}

/// A success whose body is not a reply of either protocol.
pub(super) fn of_envelope(body: &str) -> Outcome {
    if body.trim_start().starts_with('<') {
        return denied("The LLM endpoint answered with a web page. Check llm.baseUrl.");
    }
    Outcome::Rejected(failed("The LLM endpoint's answer held no reply. Check llm.provider and llm.baseUrl."))
}

/// A call that got no answer.
pub(super) fn of_host(endpoint: &Endpoint, dialect: &mut Dialect, kind: FailureKind) -> Outcome {
    match kind {
        FailureKind::Network => Outcome::Broke(failed(
            "The LLM endpoint could not be reached. Check the connection and llm.baseUrl, and in a page that the \
             server allows its origin (CORS).",
        )),
        FailureKind::Timeout => Outcome::Broke(failed(format!(
            "The LLM did not answer within {} ms. If it is only slow, raise llm.timeoutMs.",
            endpoint.timeout_ms
        ))),
        FailureKind::Key => denied(
            "llm.apiKey gave no usable key. Make it a string, or a function that returns one. For a model that \
             needs no key, give llm.baseUrl.",
        ),
        FailureKind::Thrown => {
            dialect.undo_changes();
            Outcome::Broke(failed(
                "The llm function threw, or did not return a string. The call will be made again.",
            ))
        }
    }
}

/// Reads a `Retry-After` header: seconds, or a date such as "Wed, 04 Mar 2026 10:00:00 GMT".
pub(super) fn retry_after_ms(header: &str, now: Time) -> Option<u64> {
    // `str::parse` would link a second reader of floats, with 10 KB of tables.
    let ms = match serde_json::from_str::<f64>(header) {
        Ok(seconds) => (seconds >= 0.0).then(|| (seconds * 1000.0).ceil() as u64)?,
        Err(_) => {
            let date =
                httpdate::parse_http_date(header.trim()).ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
            (date.as_millis() as i64 - now.0).max(0) as u64
        }
    };
    Some(ms.min(MAX_RETRY_AFTER_MS))
}
