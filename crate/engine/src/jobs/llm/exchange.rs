//! One call to the LLM, for the lane or for a window: counting it before it leaves, and reading its reply.
//!
//! Both steps change the head of a transaction. The caller commits the first before it hands the call to the host.

use crate::error::{Code, Error, Result};
use crate::facts::prompt;
use crate::facts::settings::Settings;
use crate::index::Replica;
use crate::llm;
use crate::llm::standing::Standing;
use crate::llm::usage::Usage;
use crate::llm::{Endpoint, LlmCall, LlmReply, Outcome, Prompt, Wanted};
use crate::log::head::Head;

/// What reading a reply needs to know of its prompt.
#[derive(Clone, Copy)]
pub struct Sent {
    prompt_tokens: usize,
    pub wanted: Wanted,
}

impl Sent {
    pub fn of(prompt: &Prompt) -> Self {
        let wanted = Wanted { max_tokens: prompt.max_tokens, takes_beginning: |_| false };
        Self { prompt_tokens: prompt::tokens(prompt), wanted }
    }
}

fn endpoint(llm: Option<&Settings>) -> Result<&Endpoint> {
    let settings = llm.ok_or_else(|| Error::invalid("This needs the `llm` option."))?;
    Ok(&settings.endpoint)
}

/// What `head` knows of this handle's LLM.
pub fn standing(llm: Option<&Settings>, head: &Head) -> Standing {
    endpoint(llm).map_or_else(|_| Standing::default(), |endpoint| Standing::of(head.llm.as_ref(), endpoint))
}

/// Fails with `llm_capped` when the day's cap leaves no room for the call.
pub fn begin_call(
    replica: &Replica,
    llm: Option<&Settings>,
    prompt: &Prompt,
    head: &mut Head,
) -> Result<LlmCall> {
    let tokens = Sent::of(prompt).prompt_tokens;
    if let Some(error) = over_cap(replica, llm, &head.usage, tokens) {
        return Err(error);
    }
    let call = llm::call(endpoint(llm)?, &standing(llm, head).dialect, prompt);
    head.usage.reserve(replica.now.day(&*replica.zone), tokens);
    Ok(call)
}

pub fn end_call(
    replica: &Replica,
    llm: Option<&Settings>,
    sent: Sent,
    reply: &LlmReply,
    head: &mut Head,
) -> Result<Outcome> {
    let mut standing = standing(llm, head);
    let (outcome, cost) = llm::read(endpoint(llm)?, &mut standing.dialect, sent.wanted, reply, replica.now);
    head.usage.settle(replica.now.day(&*replica.zone), sent.prompt_tokens, cost);
    head.llm = Some(standing);
    Ok(outcome)
}

/// Why a call with a prompt of this size may not be made today, if it may not.
pub fn over_cap(
    replica: &Replica,
    llm: Option<&Settings>,
    usage: &Usage,
    prompt_tokens: usize,
) -> Option<Error> {
    let (settings, today) = (llm?, usage.on(replica.now.day(&*replica.zone)));
    let tokens = today.input_tokens.saturating_add(today.output_tokens).saturating_add(prompt_tokens as u64);
    let caps = [
        ("maxCallsPerDay", today.calls >= settings.max_calls_per_day),
        ("maxTokensPerDay", tokens > settings.max_tokens_per_day),
    ];
    let (cap, _) = caps.into_iter().find(|(_, reached)| *reached)?;
    Some(Error::new(
        Code::LlmCapped,
        format!("llm.{cap} is reached. The work waits for tomorrow, or for a higher cap."),
    ))
}
