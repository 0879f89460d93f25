//! Arbitration: which candidates need the model's verdict, the prompt that asks for it, and its reply.

use serde_json::{Value, json};

use super::decision::{RecordCache, Verdict, decide, load_records, may_end};
use super::neighbours::neighbours;
use super::prompt::{self, list, object, ordinal};
use super::settings::Settings;
use super::support;
use crate::error::Result;
use crate::ids::Seq;
use crate::index::Transaction;
use crate::index::{Index, Replica};
use crate::language;
use crate::llm::Prompt;
use crate::record::history::{Actor, Ending, Status};

const INSTRUCTIONS: &str = include_str!("arbitration.txt");
const EXAMPLES: &str = include_str!("arbitration.example.txt");
const MOST_KNOWN: usize = 4;
/// The JSON around one fact in the prompt, and one decision in the reply.
const FACT_TOKENS: usize = 12;
const DECISION_TOKENS: u32 = 40;
/// Of a fact that the app wrote at length, the model sees this much.
const SHOWN_TOKENS: usize = 150;

/// A candidate and the facts that the model compares it with.
#[derive(Clone)]
struct Case {
    candidate: Seq,
    known: Vec<Seq>,
}

/// The cases that one LLM call decides.
#[derive(Clone, Default)]
pub struct Arbitration {
    cases: Vec<Case>,
    /// The revision of every fact in it.
    revisions: Vec<(Seq, u32)>,
}

impl Arbitration {
    pub fn candidates(&self) -> Vec<Seq> {
        self.cases.iter().map(|case| case.candidate).collect()
    }

    pub fn is_unchanged(&self, index: &Index) -> bool {
        self.revisions
            .iter()
            .all(|(seq, revision)| index.get(*seq).is_some_and(|entry| entry.revision == *revision))
    }
}

fn label(position: usize) -> String {
    char::from(b'A' + position as u8).to_string()
}

fn blank_prompt() -> Prompt {
    let decision = object(vec![
        ("n", json!({ "type": "integer" })),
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

/// Decides the candidates that need no call: exact repeats, and those that resemble no stored fact. If there were any,
/// it commits those decisions and returns `None`, and the caller plans again. Otherwise it returns the cases for one
/// call.
pub async fn plan_arbitration(
    replica: &mut Replica,
    llm: Option<&Settings>,
    candidates: &[Seq],
    tokens: usize,
) -> Result<Option<Arbitration>> {
    let (mut cache, mut transaction) = (RecordCache::default(), replica.transaction());
    let (mut arbitration, mut settled) = (Arbitration::default(), false);
    let mut room = tokens.saturating_sub(prompt::tokens(&blank_prompt()));
    for &candidate in candidates {
        load_records(replica, &mut cache, &[candidate]).await?;
        let claim = cache.text(candidate).to_owned();
        let mut known = replica
            .index
            .get(candidate)
            .map(|entry| neighbours(&replica.index, entry, &claim))
            .unwrap_or_default();
        load_records(replica, &mut cache, &known).await?;
        let verdict = match known.iter().find(|known| support::same_words(cache.text(**known), &claim)) {
            // An earlier candidate has the same words, and has to be decided first.
            Some(twin) if cache.state(*twin).status == Status::Candidate => continue,
            Some(twin) => Some(Verdict::Repeats(*twin)),
            None => known.is_empty().then_some(Verdict::New),
        };
        if let Some(verdict) = verdict {
            decide(replica, llm, &mut cache, candidate, &[verdict], Actor::Engine, &mut transaction).await?;
            settled = true;
            continue;
        }
        // A weak model picks among several facts by chance. So if the candidate could end or repeat some of them, the
        // model is shown only those. A verdict on the others would be refused anyway.
        let mut unlikely = Vec::new();
        for &seq in &known {
            if !may_end(replica, llm, &mut cache, candidate, seq).await?
                && !cache.adds_nothing(candidate, seq)
            {
                unlikely.push(seq);
            }
        }
        if unlikely.len() < known.len() {
            known.retain(|seq| !unlikely.contains(seq));
        }
        known.truncate(MOST_KNOWN);
        let cost = |seq: &Seq| FACT_TOKENS + language::tokens(cache.text(*seq)).min(SHOWN_TOKENS);
        let cost: usize = known.iter().chain([&candidate]).map(cost).sum();
        if cost > room && !arbitration.cases.is_empty() {
            break;
        }
        room = room.saturating_sub(cost);
        let facts = known.iter().chain([&candidate]).filter_map(|seq| replica.index.get(*seq));
        arbitration.revisions.extend(facts.map(|entry| (entry.seq, entry.revision)));
        arbitration.cases.push(Case { candidate, known });
    }
    if settled {
        replica.commit(transaction).await?;
    }
    Ok((!settled).then_some(arbitration))
}

pub async fn arbitration_prompt(replica: &mut Replica, arbitration: &Arbitration) -> Result<Prompt> {
    let mut cache = RecordCache::default();
    load_records(replica, &mut cache, &arbitration.revisions.iter().map(|fact| fact.0).collect::<Vec<_>>())
        .await?;
    let shown = |seq: Seq| language::truncate(cache.text(seq), SHOWN_TOKENS);
    let cases = arbitration.cases.iter().zip(1..).map(|(case, n): (_, u32)| {
        let known =
            case.known.iter().enumerate().map(|(n, seq)| json!({ "id": label(n), "text": shown(*seq) }));
        json!({ "n": n, "new": shown(case.candidate), "known": known.collect::<Vec<_>>() })
    });
    Ok(Prompt {
        user: json!({ "cases": cases.collect::<Vec<_>>() }).to_string(),
        max_tokens: 100 + DECISION_TOKENS * arbitration.cases.len() as u32,
        ..blank_prompt()
    })
}

/// A case with no usable decision is added: that is the one choice that loses nothing.
pub async fn apply_arbitration(
    replica: &mut Replica,
    llm: Option<&Settings>,
    arbitration: &Arbitration,
    decisions: &[Value],
    transaction: &mut Transaction,
) -> Result<()> {
    let mut cache = RecordCache::default();
    for (n, case) in arbitration.cases.iter().enumerate() {
        let own = decisions.iter().filter(|decision| ordinal(&decision["n"]).unwrap_or(0) == n);
        let verdicts: Vec<_> = own.filter_map(|decision| read_decision(decision, case)).collect();
        decide(replica, llm, &mut cache, case.candidate, &verdicts, Actor::Model, transaction).await?;
    }
    Ok(())
}

fn read_decision(decision: &Value, case: &Case) -> Option<Verdict> {
    let id = if decision["id"].is_null() { "" } else { decision["id"].as_str()?.trim() };
    let target = match case.known.as_slice() {
        [only] if id.is_empty() => *only,
        known => *known.iter().enumerate().find(|(n, _)| label(*n).eq_ignore_ascii_case(id))?.1,
    };
    match decision["op"].as_str()?.trim().to_ascii_uppercase().as_str() {
        "UPDATE" => Some(Verdict::Ends(target, Ending::Updated)),
        "DELETE" => Some(Verdict::Ends(target, Ending::Contradicted)),
        "NOOP" | "NONE" => Some(Verdict::Repeats(target)),
        _ => None,
    }
}
