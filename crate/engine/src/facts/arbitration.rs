//! Arbitration: which candidates need the model's verdict, the prompt that asks for it, and its reply.

use serde_json::{Value, json};

use super::decision::{RecordCache, decide, load_records};
use super::neighbours::{neighbours, obvious};
use super::prompt::{self, SHOWN_TOKENS, list, object};
use super::settings::Settings;
use super::support;
use super::verdicts::{CONTROL, DECOY, Shown, Trust, Verdict, fails_control, label, read_verdicts};
use crate::error::Result;
use crate::ids::Seq;
use crate::index::Transaction;
use crate::index::{Index, Replica};
use crate::language;
use crate::llm::Prompt;
use crate::record::history::{Actor, Status};

const INSTRUCTIONS: &str = include_str!("arbitration.txt");
const EXAMPLES: &str = include_str!("arbitration.example.txt");
/// Each case has as many known facts as its share of the prompt holds, within these bounds.
const FEWEST_KNOWN: usize = 4;
/// With the decoy, they have a letter each.
const MOST_KNOWN: usize = 25;
/// The JSON around one fact in the prompt, and around one in the reply.
const FACT_TOKENS: usize = 12;
const DECISION_TOKENS: usize = 40;
const CONTROL_TOKENS: usize = 60;

/// A candidate and the facts that the model compares it with.
#[derive(Clone)]
struct Case {
    candidate: Seq,
    known: Vec<Seq>,
    obvious: Option<Seq>,
}

/// The cases that one LLM call decides.
#[derive(Clone)]
pub struct Arbitration {
    trust: Trust,
    cases: Vec<Case>,
    /// The revision of every fact in it.
    revisions: Vec<(Seq, u32)>,
}

impl Arbitration {
    pub fn candidates(&self) -> Vec<Seq> {
        self.cases.iter().map(|case| case.candidate).collect()
    }

    /// Whether the reply shows the model to be weak. The cases must then be asked again.
    pub fn is_failed_by(&self, decisions: &[Value]) -> bool {
        self.has_control() && fails_control(decisions)
    }

    pub fn has_control(&self) -> bool {
        self.trust == Trust::Tested
    }

    pub fn is_unchanged(&self, index: &Index) -> bool {
        self.revisions
            .iter()
            .all(|(seq, revision)| index.get(*seq).is_some_and(|entry| entry.revision == *revision))
    }
}

fn shown(cache: &RecordCache, seq: Seq) -> &str {
    language::truncate(cache.text(seq), SHOWN_TOKENS)
}

async fn load_facts(replica: &mut Replica, cache: &mut RecordCache, arbitration: &Arbitration) -> Result<()> {
    load_records(replica, cache, &arbitration.revisions.iter().map(|fact| fact.0).collect::<Vec<_>>()).await
}

/// The known facts of each case, as the model is shown them.
fn shown_facts<'a>(arbitration: &Arbitration, cache: &'a RecordCache) -> Vec<Shown<'a>> {
    let decoy = (arbitration.trust != Trust::Full).then_some((None, DECOY));
    let known = |case: &Case| {
        decoy.into_iter().chain(case.known.iter().map(|seq| (Some(*seq), shown(cache, *seq)))).collect()
    };
    arbitration.cases.iter().map(known).collect()
}

/// The tokens of the prompt without its cases.
pub fn overhead() -> usize {
    prompt::tokens(&blank_prompt()) + CONTROL_TOKENS
}

fn blank_prompt() -> Prompt {
    let decision = object(vec![
        ("n", json!({ "type": "integer" })),
        ("old", json!({ "type": "string" })),
        ("op", json!({ "type": "string", "enum": ["ADD", "UPDATE", "DELETE", "NOOP"] })),
        ("id", json!({ "type": "string" })),
    ]);
    Prompt {
        system: INSTRUCTIONS.into(),
        examples: prompt::examples(EXAMPLES),
        user: String::new(),
        schema: object(vec![("decisions", list(decision))]),
        max_tokens: 0,
    }
}

/// Decides the candidates that need no call: exact repeats, and those with no fact to compare. If there were any,
/// it commits those decisions and returns `None`, and the caller plans again. Otherwise it returns the cases for one
/// call.
pub async fn plan_arbitration(
    replica: &mut Replica,
    candidates: &[Seq],
    settings: &Settings,
    trust: Trust,
) -> Result<Option<Arbitration>> {
    let (mut cache, mut transaction) = (RecordCache::default(), replica.transaction());
    let (mut arbitration, mut settled) =
        (Arbitration { trust, cases: Vec::new(), revisions: Vec::new() }, false);
    let mut room = settings.prompt_tokens.saturating_sub(overhead());
    let share = if trust == Trust::Weak { 0 } else { room / candidates.len().max(1) };
    let firsts = replica.index.fact_entries().filter_map(|(entry, _)| entry.text.slots.clone().next());
    replica.read_vectors(&firsts.collect::<Vec<_>>()).await?;
    for &candidate in candidates {
        load_records(replica, &mut cache, &[candidate]).await?;
        let claim = cache.text(candidate).to_owned();
        let near = replica
            .index
            .get(candidate)
            .map(|entry| neighbours(&replica.index, entry, &claim, settings.since))
            .unwrap_or_default();
        let mut known: Vec<_> = near.iter().map(|near| near.1).collect();
        load_records(replica, &mut cache, &known).await?;
        let twin = known.iter().copied().find(|known| support::same_words(cache.text(*known), &claim));
        // An earlier candidate has the same words, and has to be decided first.
        if twin.is_some_and(|twin| cache.state(twin).status == Status::Candidate)
            && cache.state(candidate).status == Status::Candidate
        {
            continue;
        }
        if twin.is_some() || known.is_empty() {
            decide(
                replica,
                &mut cache,
                candidate,
                twin.map(Verdict::Repeats).as_slice(),
                Actor::Engine,
                &mut transaction,
            )
            .await?;
            settled = true;
            continue;
        }
        let obvious = replica.index.get(candidate).and_then(|entry| obvious(&replica.index, entry, &near));
        if let Some(only) = obvious.filter(|_| trust == Trust::Weak) {
            known = vec![only];
        }
        let cost_of = |text| FACT_TOKENS + language::tokens(text);
        let (mut cost, mut count) = (cost_of(shown(&cache, candidate)) + cost_of(DECOY), 0);
        while let Some(more) = known.get(count).map(|seq| cost_of(shown(&cache, *seq)))
            && (count < FEWEST_KNOWN || count < MOST_KNOWN && cost + more <= share)
        {
            (cost, count) = (cost + more, count + 1);
        }
        known.truncate(count);
        if (cost > room || trust == Trust::Weak) && !arbitration.cases.is_empty() {
            break;
        }
        room = room.saturating_sub(cost);
        let facts = known.iter().chain([&candidate]).filter_map(|seq| replica.index.get(*seq));
        arbitration.revisions.extend(facts.map(|entry| (entry.seq, entry.revision)));
        arbitration.cases.push(Case { candidate, known, obvious });
    }
    if settled {
        replica.commit(transaction).await?;
    }
    Ok((!settled).then_some(arbitration))
}

pub async fn arbitration_prompt(replica: &mut Replica, arbitration: &Arbitration) -> Result<Prompt> {
    let mut cache = RecordCache::default();
    load_facts(replica, &mut cache, arbitration).await?;
    let news = arbitration.cases.iter().map(|case| shown(&cache, case.candidate));
    let mut all: Vec<_> = shown_facts(arbitration, &cache).into_iter().zip(news).collect();
    if arbitration.has_control() {
        all.insert(0, (CONTROL.0.map(|known| (None, known)).into(), CONTROL.1));
    }
    let (mut cases, mut reply) = (Vec::new(), 100);
    for ((known, new), n) in all.iter().zip(1u32..) {
        reply += DECISION_TOKENS + known.iter().map(|known| language::tokens(known.1)).max().unwrap_or(0);
        let known = known.iter().enumerate().map(|(n, known)| json!({ "id": label(n), "text": known.1 }));
        cases.push(json!({ "n": n, "known": known.collect::<Vec<_>>(), "new": new }));
    }
    Ok(Prompt { user: json!({ "cases": cases }).to_string(), max_tokens: reply as u32, ..blank_prompt() })
}

/// A case with no usable decision is added: that is the one choice that loses nothing.
pub async fn apply_arbitration(
    replica: &mut Replica,
    arbitration: &Arbitration,
    decisions: &[Value],
    transaction: &mut Transaction,
) -> Result<()> {
    let mut cache = RecordCache::default();
    load_facts(replica, &mut cache, arbitration).await?;
    let obvious: Vec<_> = arbitration.cases.iter().map(|case| case.obvious).collect();
    let verdicts = read_verdicts(decisions, &shown_facts(arbitration, &cache), &obvious, arbitration.trust);
    for (case, verdicts) in arbitration.cases.iter().zip(verdicts) {
        decide(replica, &mut cache, case.candidate, &verdicts, Actor::Model, transaction).await?;
    }
    Ok(())
}
