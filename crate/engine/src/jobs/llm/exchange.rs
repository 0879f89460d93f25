//! One call to the LLM, for the lane or for a window: counting it before it leaves, and reading its reply.
//!
//! Both steps change the head of a transaction. The caller commits the first before it hands the call to the host.

use super::standing::Standing;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::facts::prompt;
use crate::llm::{self, Endpoint, LlmCall, LlmReply, Outcome, Prompt};
use crate::store::head::Head;

/// What reading a reply needs to know of its prompt.
#[derive(Clone, Copy)]
pub struct Sent {
    prompt_tokens: usize,
    max_tokens: u32,
}

impl Sent {
    pub fn of(prompt: &Prompt) -> Self {
        Self { prompt_tokens: prompt::tokens(prompt), max_tokens: prompt.max_tokens }
    }
}

impl Engine {
    fn endpoint(&self) -> Result<&Endpoint> {
        let settings = self.llm.as_ref().ok_or_else(|| Error::invalid("This needs the `llm` option."))?;
        Ok(&settings.endpoint)
    }

    /// What `head` knows of this handle's LLM.
    pub(crate) fn standing(&self, head: &Head) -> Standing {
        self.endpoint()
            .map_or_else(|_| Standing::default(), |endpoint| Standing::of(head.llm.as_ref(), endpoint))
    }

    /// Fails with `llm_capped` when the day's cap leaves no room for the call.
    pub(crate) fn begin_call(&self, prompt: &Prompt, head: &mut Head) -> Result<LlmCall> {
        let tokens = Sent::of(prompt).prompt_tokens;
        if let Some(error) = self.over_cap(&head.usage, tokens) {
            return Err(error);
        }
        let call = llm::call(self.endpoint()?, &self.standing(head).dialect, prompt);
        head.usage.reserve(self.now.day(&*self.zone), tokens);
        Ok(call)
    }

    pub(crate) fn end_call(&self, sent: Sent, reply: &LlmReply, head: &mut Head) -> Result<Outcome> {
        let mut standing = self.standing(head);
        let (outcome, cost) =
            llm::read(self.endpoint()?, &mut standing.dialect, sent.max_tokens, reply, self.now);
        head.usage.settle(self.now.day(&*self.zone), sent.prompt_tokens, cost);
        head.llm = Some(standing);
        Ok(outcome)
    }
}
