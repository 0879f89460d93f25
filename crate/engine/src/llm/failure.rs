//! Decides whose fault a failed call is, and so whether to adjust, wait, give up on the job, or stop.

use serde_json::Value;

use super::{Dialect, Endpoint, FailureKind, Outcome, Provider};
use crate::time::Time;

pub(super) const REFUSED: &str = "The LLM refused to process these messages. Try another model.";
const OVER_CONTEXT: &str = "The prompt is longer than the LLM's context. Give the model a larger context.";
/// A server says what is wrong first. An echo of the prompt, which could say anything, comes after.
const PROSE_BYTES: usize = 300;
const MAX_CODE_BYTES: usize = 48;
/// A mistaken `Retry-After` must not stop the queue for good.
const MAX_RETRY_AFTER_MS: u64 = 24 * 3_600_000;

// What servers say, in lower case and separated by "|". Their statuses alone do not tell these apart.
const NO_CREDIT: &str =
    "insufficient_quota|insufficient balance|insufficient credits|credit balance|billing_";
const BAD_KEY: &str =
    "invalid_api_key|authentication_error|api key not valid|valid api key|incorrect api key";
const NO_MODEL: &str =
    "model_not_found|model not found|model not exist|not a valid model|invalid model|unknown model";
const TOO_LONG: &str = "context_length|context length|context size|context_size|context window|prompt is too long|\
                        input is too long|maximum number of tokens|request too large|request_too_large";
const FILTERED: &str =
    "content_filter|content_policy|content management|moderation|flagged|data_inspection|exists risk";
const FORMAT: &str = "response_format|response format|json_schema|json_object|json mode|output_config|output format|\
                      structured output|schema|grammar";
const LENGTH_FIELD: &str = "max_tokens|max_completion_tokens";
const UNKNOWN_FIELD: &str = "unsupported|not supported|unknown|unrecognized|unexpected|not permitted|not allowed|\
                             extra_forbidden|required|instead";
const BUSY: &str = "rate_limit|rate limit|overloaded|too many requests";
const OFFLINE: &str = "fetch|network|connection|econn|enotfound|timed out|timeout|load failed";

fn says(prose: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| prose.contains(phrase))
}

fn opening(text: &str) -> String {
    text[..text.floor_char_boundary(PROSE_BYTES)].to_ascii_lowercase()
}

/// A server's error.
pub(super) struct Complaint {
    status: u16,
    /// The server's words. They are searched and never kept.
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

    pub fn judge(&self, endpoint: &Endpoint, dialect: &mut Dialect, retry_after_ms: Option<u64>) -> Outcome {
        let says = |phrases: &str| says(&self.prose, phrases);
        let tell = |cause: &str, cure: &str| format!("The LLM endpoint {cause} ({}). {cure}", self.label);
        let bad_key = || Outcome::Denied(tell("refused the key", "Check llm.apiKey and what it may access."));
        let unavailable = || Outcome::Unavailable {
            message: tell("is busy or failing", "The call will be made again."),
            retry_after_ms,
        };
        match self.status {
            401 => bad_key(),
            status if status == 402 || says(NO_CREDIT) => Outcome::Denied(tell(
                "says that the account has no credit",
                "Add credit, or use another key.",
            )),
            403 if says(FILTERED) => Outcome::Unusable(REFUSED.to_owned()),
            403 => bad_key(),
            408 | 409 | 425 | 429 | 502.. => unavailable(),
            status if status == 413 || says(TOO_LONG) => Outcome::TooLong(OVER_CONTEXT.to_owned()),
            _ if self.adjust(endpoint.provider, dialect) => Outcome::Adjusted,
            500.. => unavailable(),
            _ if says(BAD_KEY) => bad_key(),
            _ if says(NO_MODEL) => Outcome::Denied(tell("does not know the model", "Check llm.model.")),
            300..=399 | 404 | 405 | 407 | 410 => Outcome::Denied(tell(
                "has no such model or address",
                "Check llm.model and llm.baseUrl, which for most OpenAI-compatible servers ends in /v1.",
            )),
            _ if says(FILTERED) => Outcome::Unusable(REFUSED.to_owned()),
            _ if self.is_bad_request() && !dialect.proven && loosen(endpoint.provider, dialect) => {
                Outcome::Adjusted
            }
            _ => {
                // Falling back did not help, so the dialect was not at fault.
                if !dialect.proven {
                    *dialect = Dialect::default();
                }
                Outcome::Unusable(tell(
                    "rejected the request",
                    "Check llm.model, llm.extraBody and the server's log.",
                ))
            }
        }
    }

    fn is_bad_request(&self) -> bool {
        matches!(self.status, 400 | 422)
    }

    /// Gives up the part of the request that the server names.
    fn adjust(&self, provider: Provider, dialect: &mut Dialect) -> bool {
        let names_length = says(&self.prose, LENGTH_FIELD) && says(&self.prose, UNKNOWN_FIELD);
        if names_length && provider == Provider::OpenAi && !dialect.other_length_field {
            dialect.other_length_field = true;
            return true;
        }
        says(&self.prose, FORMAT) && loosen(provider, dialect)
    }
}

fn loosen(provider: Provider, dialect: &mut Dialect) -> bool {
    dialect.format.fallback(provider).map(|format| dialect.format = format).is_some()
}

/// A success whose body is not a reply of either protocol.
pub(super) fn of_envelope(body: &str) -> Outcome {
    if body.trim_start().starts_with('<') {
        Outcome::Denied("The LLM endpoint answered with a web page. Check llm.baseUrl.".to_owned())
    } else {
        Outcome::Unusable(
            "The LLM endpoint's answer held no reply. Check llm.provider and llm.baseUrl.".to_owned(),
        )
    }
}

/// A call that got no answer. The host's message is the app's own error, which may quote the prompt.
pub(super) fn of_host(endpoint: &Endpoint, kind: FailureKind, message: &str) -> Outcome {
    let unavailable =
        |message: &str| Outcome::Unavailable { message: message.to_owned(), retry_after_ms: None };
    let prose = opening(message);
    match kind {
        FailureKind::Network => unavailable(
            "The LLM endpoint could not be reached. Check the connection and llm.baseUrl, and in a page that the \
             server allows its origin (CORS).",
        ),
        FailureKind::Timeout => unavailable(&format!(
            "The LLM did not answer within {} ms. If it is only slow, raise llm.timeoutMs.",
            endpoint.timeout_ms
        )),
        FailureKind::Key => Outcome::Denied(
            "llm.apiKey gave no usable key. Make it a string, or a function that returns one.".into(),
        ),
        FailureKind::Thrown if says(&prose, TOO_LONG) => Outcome::TooLong(OVER_CONTEXT.to_owned()),
        FailureKind::Thrown if says(&prose, OFFLINE) || says(&prose, BUSY) => {
            unavailable("The llm function could not reach its model. The call will be made again.")
        }
        FailureKind::Thrown => Outcome::Unusable(
            "The llm function threw, or did not return a string. Log the error inside it to see why."
                .to_owned(),
        ),
    }
}

/// "007" and ".5" as JSON spells them.
fn as_json_number(number: &str) -> String {
    let bare = number.trim_start_matches('0');
    format!("{}{bare}", if bare.is_empty() || bare.starts_with('.') { "0" } else { "" })
}

/// Reads a `Retry-After` header: seconds, or a date such as "Wed, 04 Mar 2026 10:00:00 GMT".
pub(super) fn retry_after_ms(header: &str, now: Time) -> Option<u64> {
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let ms = match header.split_whitespace().take(7).collect::<Vec<_>>()[..] {
        [seconds] => {
            // As JSON, because `str::parse` would add a second float parser and its tables to the download.
            let seconds: f64 = crate::json::read(&as_json_number(seconds)).ok()?;
            (seconds >= 0.0).then(|| (seconds * 1000.0).ceil() as u64)?
        }
        [_, day, month, year, time, "GMT"] => {
            let month = MONTHS.iter().position(|name| *name == month)? + 1;
            let then = Time::parse_text(&format!("{year}-{month:02}-{day}T{time}Z"), &|_| 0).ok()?;
            then.0.saturating_sub(now.0).max(0) as u64
        }
        _ => return None,
    };
    Some(ms.min(MAX_RETRY_AFTER_MS))
}
