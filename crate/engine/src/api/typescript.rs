//! The TypeScript declarations of every argument and result, so that they cannot drift from Rust.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::commands::{
    add, conversations, derive_again, doctor, documents, erase, history, read, remember, revert, stats,
    update,
};
use crate::recall::{context, nearest, question, search, why};
use crate::{blocks, consolidate, facts, graph, jobs, llm, transfer, window};

struct Declarations {
    config: Config,
    found: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only types that we derived have a path. Others, such as `Vec`, are written inline.
        if T::output_path().is_none() {
            return;
        }
        let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        if self.found.insert(T::ident(&self.config), text).is_none() {
            T::visit_dependencies(self);
        }
    }
}

/// The contents of `pkg/src/generated/types.ts`.
pub fn declarations() -> String {
    let mut all = Declarations { config: Config::new().with_large_int("number"), found: BTreeMap::new() };
    macro_rules! visit {
        ($($root:ty),* $(,)?) => { $(all.visit::<$root>();)* };
    }
    visit!(
        super::message::AnyMessage,
        add::AddOptions,
        add::AddResult,
        conversations::ConversationsOptions,
        conversations::Conversation,
        erase::DeleteOptions,
        erase::Erased,
        read::ListOptions,
        read::Page,
        read::AroundOptions,
        blocks::BlocksOptions,
        blocks::Block,
        blocks::edit::BlockEdit,
        blocks::edit::ActorOptions,
        blocks::history::BlockHistoryOptions,
        blocks::history::BlockChange,
        window::WindowOptions,
        window::WindowStep,
        consolidate::ConsolidateOptions,
        consolidate::Consolidated,
        consolidate::Due,
        stats::Stats,
        doctor::DoctorOptions,
        doctor::Diagnosis,
        update::RecordChanges,
        question::Query,
        search::SearchOptions,
        search::SearchResult,
        context::ContextOptions,
        context::Context,
        why::WhyResult,
        nearest::NearestOptions,
        nearest::Neighbour,
        documents::Section,
        documents::DocumentOptions,
        documents::DocumentResult,
        transfer::export::ExportPage,
        transfer::export::ExportOptions,
        transfer::import::ImportedPiece,
        transfer::unnamed::ImportOpening,
        transfer::unnamed::ImportOpeningMessage,
        crate::commands::import_records::ImportRecord,
        crate::commands::import_records::SkippedRecord,
        remember::RememberOptions,
        history::HistoryEntry,
        revert::RevertOptions,
        revert::Reverted,
        derive_again::FailedJob,
        derive_again::Retried,
        graph::read::GraphOptions,
        graph::read::Graph,
        facts::settings::LlmSettings,
        jobs::NextJob,
        jobs::lease::Lane,
        llm::LlmReply,
    );
    let header =
        "// Generated from crate/engine. To refresh: UPDATE=1 cargo test -p purrsist-engine typescript\n";
    let parts = [header, include_str!("message.ts"), include_str!("filter.ts")]
        .into_iter()
        .chain(all.found.values().map(String::as_str));
    parts.flat_map(|part| part.lines().chain([""])).map(str::trim_end).collect::<Vec<_>>().join("\n")
}
