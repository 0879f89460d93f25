//! What it will cost to derive facts from some messages. It takes every second message of the user's to give one.

use foldhash::HashMap;

use super::batch::CONTEXT_TOKENS;
use super::settings::{BATCH_SIZE, PROMPT_TOKENS, Settings};
use super::summary::{STRETCH, SUMMARY_TOKENS};
use super::{arbitration, extraction};
use crate::ids::Seq;
use crate::index::Index;
use crate::record::Role;

/// What one fact takes in the reply of its extraction, in the prompt of its arbitration, and in the reply to that.
const FACT_TOKENS: [usize; 3] = [70, 130, 30];
/// The JSON around an ordinary message. A batch keeps more room, for a speaker and a date.
const LINE_TOKENS: usize = 12;

/// The calls, and their tokens.
pub fn estimate(index: &Index, messages: &[Seq], llm: Option<&Settings>) -> (usize, usize) {
    let (mut users, mut read, mut lengths) = (0usize, 0, HashMap::<_, usize>::default());
    for entry in messages.iter().filter_map(|seq| index.peek(*seq)) {
        let tokens: usize =
            entry.text.slots.clone().map(|slot| usize::from(index.passage(slot).tokens)).sum();
        let is_users = entry.role == Some(Role::User);
        read += LINE_TOKENS + if is_users { tokens } else { tokens.min(CONTEXT_TOKENS) };
        users += usize::from(is_users);
        *lengths.entry(entry.thread).or_default() += 1;
    }
    if users == 0 {
        return (0, 0);
    }
    let (prompt_tokens, batch_size) =
        llm.map_or((PROMPT_TOKENS, BATCH_SIZE), |llm| (llm.prompt_tokens, llm.batch_size));
    let ([written, compared, decided], facts) = (FACT_TOKENS, users.div_ceil(2));
    let [extracting, arbitrating] = [extraction::overhead(llm), arbitration::overhead()];
    let calls_for = |tokens: usize, overhead| tokens.div_ceil(prompt_tokens.saturating_sub(overhead).max(1));
    let extractions = calls_for(read, extracting).max(users.div_ceil(batch_size));
    let arbitrations = calls_for(facts * compared, arbitrating);
    let summaries: usize = lengths.values().map(|length| length / STRETCH).sum();
    let tokens =
        read + extractions * extracting + arbitrations * arbitrating + facts * (written + compared + decided);
    let summarised = (STRETCH * read / messages.len()).min(prompt_tokens) + 2 * SUMMARY_TOKENS;
    (extractions + arbitrations + summaries, tokens + summaries * summarised)
}
