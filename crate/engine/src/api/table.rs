//! Every command. The routes, the methods of `Memory` and their TypeScript types are generated from this table.
//!
//! A row is `name(parameters; the host's own parameters) -> result, reach, effect => call;`. The reach is one of:
//!
//! - `Method`: a method of `Memory`, and a route of the HTTP API.
//! - `Route`: a route. It has no method, or one that needs more than a call and is in `pkg/src/memory.ts`.
//! - `Host`: only for the code that drives the engine.
//!
//! A `Write` may change records. `unloaded` skips reading the index first. After a change, run `npm run generate`.

use serde_json::value::RawValue;

use super::commands::add::{AddOptions, AddResult, add};
use super::commands::conversations::{Conversation, ConversationsOptions, conversations};
use super::commands::delete::{DeleteOptions, EraseOptions, delete, forget, rewind};
use super::commands::derive_again::{FailedJob, Retried, failed, rebuild_facts, retry};
use super::commands::doctor::{Diagnosis, DoctorOptions, doctor};
use super::commands::documents::{DocumentOptions, DocumentResult, add_document, focus};
use super::commands::erasure::Erased;
use super::commands::exchange::{ExchangeOptions, StoredExchange, store_exchange};
use super::commands::extract_facts::{ExtractOptions, Extraction, extract_facts};
use super::commands::history::{HistoryEntry, history};
use super::commands::import_records::{SkippedRecord, import_records};
use super::commands::merge::{Merged, merge};
use super::commands::read::{AroundOptions, ListOptions, Page, around, get, list};
use super::commands::refused::{Refused, RefusedOptions, refused};
use super::commands::remember::{RememberOptions, remember, retire};
use super::commands::revert::{RevertOptions, Reverted, revert};
use super::commands::stats::{Stats, stats};
use super::commands::sync::next_sync;
use super::commands::update::{RecordChanges, update};
use super::commands::user::{clear, destroy, exists};
use crate::facts::entities::read::{Entity, Graph, GraphOptions, graph};
use crate::index::touched::ChangedRecords;
use crate::jobs::embed::use_embedder;
use crate::jobs::lease::{Lane, release_lease, take_lease};
use crate::jobs::llm::Pace;
use crate::jobs::snapshot::snapshot;
use crate::jobs::{Made, NextJob, finish_job, next_job};
use crate::llm::LlmReply;
use crate::log::head::Model;
use crate::recall::context::{Context, ContextOptions};
use crate::recall::nearest::{NearestOptions, Neighbour, nearest};
use crate::recall::need::{QueryVectors, Texts};
use crate::recall::profile::{Profile, ProfileOptions, profile};
use crate::recall::question::Query;
use crate::recall::search::{SearchOptions, SearchResult, search};
use crate::recall::why::{WhyResult, why};
use crate::record::Place;
use crate::sync::export::{ExportOptions, ExportPage};
use crate::sync::import::ImportedPiece;
use crate::sync::relay::{SyncStep, unsent};
use crate::sync::sealed::{export, import};
use crate::view::filter::FilterInput;
use crate::view::item::Item;
use crate::working::blocks::edit::{ActorOptions, BlockEdit, edit_block};
use crate::working::blocks::history::{BlockChange, BlockHistoryOptions, block_history};
use crate::working::blocks::{Block, BlocksOptions, blocks};
use crate::working::consolidate::profile::{ProfileChanges, edit_profile};
use crate::working::consolidate::{ConsolidateOptions, Consolidated, Due, consolidate, consolidate_if_idle};
use crate::working::context::context_with_blocks;
use crate::working::files::{FileEdit, FileInput, edit_file, view_file};
use crate::working::window::{Answer, ContextWindow, Given, WindowOptions, window};

commands! {
    // `data` is the command's bytes, and `made` those of its result.
    |replica, embedder, llm, jobs, session, data, made|

    /// Stores messages. Resolves when they are durable and keywords find them.
    add(messages: Box<RawValue> as "string | AnyMessage | readonly AnyMessage[]", options: Option<AddOptions>)
        -> AddResult, Method, Write => add(replica, &messages, options).await?;

    /// Stores a book or an article, whole or a few sections at a time. It is searched only when `kinds` asks.
    addDocument(
        document: String,
        sections: Box<RawValue> as "string | readonly Section[]",
        options: Option<DocumentOptions>
    ) -> DocumentResult, Method, Write => add_document(replica, document, &sections, options).await?;

    /// Says where the user is reading, so that the passages around there get their vectors first.
    focus(place: Place) -> (), Method, Read, unloaded => focus(jobs, place);

    /// Writes a fact directly. An LLM, if there is one, links and arbitrates it later.
    remember(text: String, options: Option<RememberOptions>) -> Item, Method, Write
        => remember(replica, text, options).await?;

    /// Finds the messages and facts that best answer the query.
    search(query: Query, options: Option<SearchOptions>; embedded: Texts) -> SearchResult, Method, Read
        => search(replica, embedder, &jobs.backlog, &query, options, QueryVectors::new(&embedded, data)).await?;

    /// Like `search`, as dated text for a prompt that fits a budget of tokens.
    context(query: Query, options: Option<ContextOptions>; embedded: Texts) -> Context, Method, Read
        => context_with_blocks(replica, embedder, &jobs.backlog, &query, options, QueryVectors::new(&embedded, data))
            .await?;

    /// The user's instructions, needs, tastes and circumstances, in their own words. It needs no LLM.
    profile(options: Option<ProfileOptions>) -> Profile, Method, Read => profile(replica, options).await?;

    /// Pins or dismisses an entry of the profile, or takes that back.
    editProfile(id: String, changes: ProfileChanges) -> (), Method, Write => edit_profile(replica, id, changes).await?;

    /// Says why a search with these options does or does not return the record.
    why(query: Query, id: String, options: Option<SearchOptions>; embedded: Texts) -> WhyResult, Method, Read
        => why(replica, embedder, &jobs.backlog, &query, &id, options, QueryVectors::new(&embedded, data)).await?;

    /// Plain vector search: the ids of the records that are nearest in meaning, with no other ranking.
    nearest(text: String, options: Option<NearestOptions>; embedded: Texts) -> Vec<Neighbour>, Method, Read, unloaded
        => nearest(replica, embedder, text, options, QueryVectors::new(&embedded, data)).await?;

    /// One record with its original `content`, or `undefined` when there is none.
    get(id: String) -> Option<Item>, Method, Read => get(replica, id).await?;

    /// A record with the messages before and after it in its conversation, in order.
    around(id: String, options: Option<AroundOptions>) -> Vec<Item>, Method, Read
        => around(replica, id, options).await?;

    /// A page of records. Pass its `cursor` to get the next.
    list(options: Option<ListOptions>) -> Page, Method, Read => list(replica, options).await?;

    /// The conversations that have a name, the latest first.
    conversations(options: Option<ConversationsOptions>) -> Vec<Conversation>, Method, Read
        => conversations(replica, options)?;

    /// The people, places and things that facts name.
    entities(options: Option<GraphOptions>) -> Vec<Entity>, Method, Read => graph(replica, options)?.entities;

    /// The entities, and the dated relations between them.
    graph(options: Option<GraphOptions>) -> Graph, Method, Read => graph(replica, options)?;

    /// Changes a record. What was derived from it is derived again.
    update(id: String, changes: RecordChanges) -> Item, Method, Write => update(replica, id, changes).await?;

    /// Ends a fact. `revert` brings it back.
    retire(id: String, options: Option<ActorOptions>) -> Item, Method, Write => retire(replica, id, options).await?;

    /// The blocks, each with who wrote each of its lines.
    blocks(options: Option<BlocksOptions>) -> Vec<Block>, Method, Read => blocks(replica, options).await?;

    /// Changes a block, or makes one. Text that does not fit fails with `block_full`, and nothing is cut.
    editBlock(name: String, edit: BlockEdit, options: Option<ActorOptions>) -> Block, Method, Write
        => edit_block(replica, name, edit, options).await?;

    /// The lines that each change of a block added and removed, the oldest change first.
    blockHistory(name: String, options: Option<BlockHistoryOptions>) -> Vec<BlockChange>, Method, Read
        => block_history(replica, name, options).await?;

    /// The messages to send next, within a budget of tokens.
    window(
        conversation: String,
        options: Option<WindowOptions>;
        embedded: Texts,
        answer: Option<Answer>
    ) -> ContextWindow, Route, Write => {
        let given = Given { embedded: QueryVectors::new(&embedded, data), answer };
        window(replica, embedder, llm, &jobs.backlog, conversation, options, given).await?
    };

    /// Merges duplicate facts, condenses summaries, updates the profile and makes room in full blocks.
    consolidate(options: Option<ConsolidateOptions>) -> Consolidated, Method, Write
        => consolidate(replica, options).await?;

    /// Who changed the record, when, why and from which message, the oldest change first.
    history(id: String) -> Vec<HistoryEntry>, Method, Read => history(replica, id).await?;

    /// Undoes one change, or all since a revision. It removes no message, and is itself a change.
    revert(options: Option<RevertOptions> as "RevertOptions") -> Reverted, Method, Write
        => revert(replica, options).await?;

    /// Erases this message and the rest of its conversation.
    rewind(id: String, options: Option<EraseOptions>) -> Erased, Method, Write => rewind(replica, id, options).await?;

    /// Erases one record.
    delete(id: String, options: Option<DeleteOptions>; keep_facts: bool) -> Erased, Method, Write
        => delete(replica, id, options, keep_facts).await?;

    /// Erases all that matches. A filter with an empty or undefined part is an error.
    forget(filter: FilterInput as "Filter", options: Option<EraseOptions>) -> Erased, Route, Write
        => forget(replica, filter, options).await?;

    /// Erases everything.
    clear() -> (), Method, Write => clear(replica).await?;

    /// The LLM jobs that were given up.
    failed() -> Vec<FailedJob>, Method, Read => failed(&replica.index);

    /// The model's facts and verdicts that the engine did not take, with the reasons, the latest first.
    refused(options: Option<RefusedOptions>) -> Vec<Refused>, Method, Read => refused(replica, options).await?;

    /// Lets the LLM read messages that were imported with no `infer`, and estimates the cost.
    extractFacts(options: Option<ExtractOptions>) -> Extraction, Route, Write
        => extract_facts(replica, llm, options).await?;

    /// Queues the failed jobs again.
    retry() -> Retried, Method, Write => retry(replica, jobs).await?;

    /// Erases what the LLM derived and queues every message again, as for a better model.
    rebuildFacts() -> Erased, Method, Write => rebuild_facts(replica, llm, jobs).await?;

    /// One page of the export.
    export(options: Option<ExportOptions>, cursor: Option<String>) -> ExportPage, Route, Read
        => export(replica, options, cursor).await?;

    /// Restores whole lines of an export. `last` says that nothing follows.
    import(text: String, cursor: Option<String>, last: Option<bool>) -> ImportedPiece, Route, Write
        => import(replica, text, cursor, last == Some(true)).await?;

    /// Reads the whole store and says what is damaged. With `repair`, what is derived is made again.
    doctor(options: Option<DoctorOptions>) -> Diagnosis, Method, Write, unloaded => doctor(replica, options).await?;

    /// Stores what the importer has read from another product's file.
    importRecords(records: Vec<Box<RawValue>> as "ImportRecord[]") -> Vec<SkippedRecord>, Route, Write
        => import_records(replica, records).await?;

    /// Stores those messages of a model's call that are neither stored nor erased, and then the model's reply.
    storeExchange(
        messages: Vec<Box<RawValue>> as "AnyMessage[]",
        reply: Option<Box<RawValue>> as "AnyMessage | undefined",
        options: Option<ExchangeOptions>
    ) -> StoredExchange, Route, Write => store_exchange(replica, messages, reply, options).await?;

    /// The `view` command of Anthropic's memory tool.
    viewFile(input: FileInput, scope: Option<String>) -> String, Route, Read => view_file(replica, input, scope).await?;

    /// The other commands of Anthropic's memory tool.
    editFile(command: FileEdit, input: FileInput, scope: Option<String>) -> String, Route, Write
        => edit_file(replica, command, input, scope).await?;

    /// What is stored, what waits, and what went wrong.
    stats() -> Stats, Route, Read => stats(replica, embedder, llm);

    /// Reads the index, and upgrades a store of an earlier format or key. The result goes into the config of a handle
    /// that replaces this one.
    open() -> Option<u32>, Host, Read => replica.upgrade().await.map(|()| replica.deletions)?;

    /// Takes operations of another device, as the lines of an export after its first.
    merge(text: String, last: Option<bool>) -> Merged, Host, Write => merge(replica, &text, last == Some(true)).await?;

    /// Whether the store holds a memory, even one that cannot be opened.
    exists() -> bool, Host, Read, unloaded => exists(replica).await?;

    /// Deletes the user.
    destroy() -> (), Host, Write, unloaded => destroy(replica).await?;

    /// The records that other handles have changed since this was last asked.
    changedElsewhere() -> Option<ChangedRecords>, Host, Read => replica.noticed.records.take();

    /// The next request to the relay. `begins` is for the first of a sync.
    nextSync(begins: Option<bool>) -> SyncStep, Host, Write
        => next_sync(replica, session, llm.is_some(), begins == Some(true)).await?;

    /// Takes the relay's reply, which is the command's data.
    finishSync() -> (), Host, Write => session.finish(replica, data).await?;

    /// Takes the relay's answer to `listen`, in the same way. A sync must follow, and need not begin anew.
    hearRelay() -> (), Host, Write => session.hear(replica, data).await?;

    /// How many changes the relay may lack.
    unsent() -> usize, Host, Read => unsent(replica);

    /// Names the host's embedder, once that has loaded.
    useEmbedder(id: String, dimensions: usize, scripts: Option<Vec<String>>, baseline: Option<f64>)
        -> (), Host, Read, unloaded => use_embedder(embedder, Model { id, dimensions, scripts, baseline })?;

    /// Consolidates if that is due, and says when to ask again.
    consolidateIfIdle(idle_ms: u32; closing: bool) -> Due, Host, Write
        => consolidate_if_idle(replica, idle_ms, closing).await?;

    /// Makes one snapshot that is missing, and says whether there was one.
    snapshot() -> bool, Host, Write => snapshot(replica, jobs).await?;

    /// Takes a lane's next job. `vectors` is `false` when the embedder has failed, so that nothing waits for it.
    nextJob(lane: Lane; flush: bool, closing: bool, vectors: Option<bool>) -> NextJob, Host, Write => {
        let job;
        (job, *made) =
            next_job(replica, embedder, llm, jobs, lane, Pace::of(flush, closing), vectors != Some(false)).await?;
        job
    };

    /// Hands back the result of a lane's job: an LLM's `reply`, or else the command's data.
    finishJob(lane: Lane, reply: Option<LlmReply>; refused: Vec<usize>) -> (), Host, Write
        => finish_job(replica, embedder, llm, jobs, lane, Made { reply, data, refused }).await?;

    /// Keeps the lane's lease while a job takes long.
    renewJob(lane: Lane) -> (), Host, Write => take_lease(replica, lane).await?;

    /// Gives the lane's lease up.
    dropJob(lane: Lane) -> (), Host, Write => release_lease(replica, lane).await?;
}
