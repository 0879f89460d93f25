// Generated from crate/engine. To refresh: npm run generate

/** What was said: a string, or any provider's part or parts. */
export type Content = string | null | object | readonly (string | object)[];

/** A message with a role. A provider's own fields are kept as given, also those that are not listed here. */
export type MessageInput = {
  /** By default, "user". A provider's own name for a role, such as Gemini's "model", is understood. */
  role?: Role | (string & {});
  content?: Content;
  /** The name for `content` in Gemini's messages and the AI SDK's UI messages. */
  parts?: Content;
  /** Who spoke, when a role does not say enough. */
  speaker?: string;
  /** OpenAI's name for `speaker`. */
  name?: string;
  /** Your own id, which makes the call safe to repeat. */
  id?: string;
  at?: TimeInput;
  /** An object, which is laid over the call's. */
  metadata?: unknown;
  place?: Place;
  tool_calls?: unknown;
  tool_call_id?: unknown;
  tool_name?: unknown;
  function_call?: unknown;
  parsed?: unknown;
  refusal?: unknown;
  annotations?: unknown;
  audio?: unknown;
  images?: unknown;
  thinking?: unknown;
  reasoning?: unknown;
  reasoning_content?: unknown;
  reasoning_details?: unknown;
  extra_content?: unknown;
  providerOptions?: unknown;
};

/** What has a `type` in place of a role, such as an item of OpenAI's Responses or a block of MCP's. */
export type ProviderItem = {
  type?: string | null;
  id?: string | null;
  status?: unknown;
  call_id?: unknown;
  name?: unknown;
  arguments?: unknown;
  input?: unknown;
  output?: unknown;
  summary?: unknown;
  encrypted_content?: unknown;
  text?: unknown;
  resource?: unknown;
};


/** Tests on one value. When several are given, all must pass. A stored array equals each of its items too. */
export type Operators<T> = {
  eq?: T;
  ne?: T;
  gt?: T;
  gte?: T;
  lt?: T;
  lte?: T;
  in?: readonly T[];
  nin?: readonly T[];
  /** Text that holds this text, or an array that holds this value. */
  contains?: T;
  /** The same, in any letter case. */
  icontains?: string;
  exists?: boolean;
};

/** A value, any of several, or tests. */
export type Condition<T> = T | readonly T[] | Operators<T>;

/** Every field that is given must match. */
export type Filter = {
  conversation?: Condition<string | null>;
  role?: Condition<Role>;
  speaker?: Condition<string | null>;
  scope?: Condition<string | null>;
  kind?: Condition<Kind>;
  id?: Condition<string>;
  /** The document of the record's `place`. */
  document?: Condition<string | null>;
  category?: Condition<string | null>;
  at?: Condition<TimeInput>;
  /** A key may be a dotted path. Here an array is a value, not a choice: use `in` for that. */
  metadata?: Record<string, Condition<string | number | boolean | Date | null>>;
  and?: readonly Filter[];
  or?: readonly Filter[];
  /** An array means none of them. */
  not?: Filter | readonly Filter[];
};

/** The methods of `Memory` that are one command each. */
export interface Methods {
  /** Stores messages. Resolves when they are durable and keywords find them. */
  add(messages: string | AnyMessage | readonly AnyMessage[], options?: AddOptions): Promise<AddResult>;
  /** Stores a book or an article, whole or a few sections at a time. It is searched only when `kinds` asks. */
  addDocument(document: string, sections: string | readonly Section[], options?: DocumentOptions): Promise<DocumentResult>;
  /** Says where the user is reading, so that the passages around there get their vectors first. */
  focus(place: Place): Promise<void>;
  /** Writes a fact directly. An LLM, if there is one, links and arbitrates it later. */
  remember(text: string, options?: RememberOptions): Promise<Item>;
  /** Finds the messages and facts that best answer the query. */
  search(query: Query, options?: SearchOptions): Promise<SearchResult>;
  /** Like `search`, as dated text for a prompt that fits a budget of tokens. */
  context(query: Query, options?: ContextOptions): Promise<Context>;
  /** The user's instructions, needs, tastes and circumstances, in their own words. It needs no LLM. */
  profile(options?: ProfileOptions): Promise<Profile>;
  /** Pins or dismisses an entry of the profile, or takes that back. */
  editProfile(id: string, changes: ProfileChanges): Promise<void>;
  /** Says why a search with these options does or does not return the record. */
  why(query: Query, id: string, options?: SearchOptions): Promise<WhyResult>;
  /** Plain vector search: the ids of the records that are nearest in meaning, with no other ranking. */
  nearest(text: string, options?: NearestOptions): Promise<Neighbour[]>;
  /** One record with its original `content`, or `undefined` when there is none. */
  get(id: string): Promise<Item | undefined>;
  /** A record with the messages before and after it in its conversation, in order. */
  around(id: string, options?: AroundOptions): Promise<Item[]>;
  /** A page of records. Pass its `cursor` to get the next. */
  list(options?: ListOptions): Promise<Page>;
  /** The conversations that have a name, the latest first. */
  conversations(options?: ConversationsOptions): Promise<Conversation[]>;
  /** The people, places and things that facts name. */
  entities(options?: GraphOptions): Promise<Entity[]>;
  /** The entities, and the dated relations between them. */
  graph(options?: GraphOptions): Promise<Graph>;
  /** Changes a record. What was derived from it is derived again. */
  update(id: string, changes: RecordChanges): Promise<Item>;
  /** Ends a fact. `revert` brings it back. */
  retire(id: string, options?: ActorOptions): Promise<Item>;
  /** The blocks, each with who wrote each of its lines. */
  blocks(options?: BlocksOptions): Promise<Block[]>;
  /** Changes a block, or makes one. Text that does not fit fails with `block_full`, and nothing is cut. */
  editBlock(name: string, edit: BlockEdit, options?: ActorOptions): Promise<Block>;
  /** The lines that each change of a block added and removed, the oldest change first. */
  blockHistory(name: string, options?: BlockHistoryOptions): Promise<BlockChange[]>;
  /** Merges duplicate facts, condenses summaries, updates the profile and makes room in full blocks. */
  consolidate(options?: ConsolidateOptions): Promise<Consolidated>;
  /** Who changed the record, when, why and from which message, the oldest change first. */
  history(id: string): Promise<HistoryEntry[]>;
  /** Undoes one change, or all since a revision. It removes no message, and is itself a change. */
  revert(options: RevertOptions): Promise<Reverted>;
  /** Erases this message and the rest of its conversation. */
  rewind(id: string, options?: EraseOptions): Promise<Erased>;
  /** Erases one record. */
  delete(id: string, options?: DeleteOptions): Promise<Erased>;
  /** Erases everything. */
  clear(): Promise<void>;
  /** The LLM jobs that were given up. */
  failed(): Promise<FailedJob[]>;
  /** The model's facts and verdicts that the engine did not take, with the reasons, the latest first. */
  refused(options?: RefusedOptions): Promise<Refused[]>;
  /** Queues the failed jobs again. */
  retry(): Promise<Retried>;
  /** Erases what the LLM derived and queues every message again, as for a better model. */
  rebuildFacts(): Promise<Erased>;
  /** Reads the whole store and says what is damaged. With `repair`, what is derived is made again. */
  doctor(options?: DoctorOptions): Promise<Diagnosis>;
}

/**
 * Who made a change: the app or its user, the LLM, or the engine by a rule that needed no call.
 */
export type Actor = "user" | "model" | "engine";

/**
 * Who acts, and where.
 */
export type ActorOptions = { scope?: string,
/**
 * By default, "user". "model" is recorded in the history, and has fewer rights.
 */
by?: "user" | "model", };

export type AddOptions = { conversation?: string,
/**
 * When the messages were said. By default, now.
 */
at?: TimeInput, metadata?: object,
/**
 * Keeps one character's or agent's memories apart.
 */
scope?: string,
/**
 * Where in a document the user was.
 */
place?: Place,
/**
 * `false` keeps these messages from the LLM for good: they yield no facts.
 */
infer?: boolean, };

export type AddResult = {
/**
 * One for each message, in order.
 */
ids: Array<string>, };

/**
 * A message of ours or of any provider. Fields that are not ours are kept as given.
 */
export type AnyMessage = MessageInput | ProviderItem;

export type AroundOptions = {
/**
 * Which kinds of record to return. By default, messages, facts and those that the filter names.
 */
kinds?: Array<Kind>,
/**
 * It applies before the limit does. A fact matches through its sources.
 */
filter?: Filter,
/**
 * A read sees this scope and the unscoped records.
 */
scope?: string,
/**
 * Sees every scope, for a screen on which the user manages their memory.
 */
allScopes?: boolean,
/**
 * Hides what lies further on in this document, all that was derived from it, and other documents.
 */
upTo?: Place,
/**
 * Ids to leave out.
 */
exclude?: Array<string>,
/**
 * The time of asking, against which "last week" is resolved.
 */
now?: TimeInput,
/**
 * The world's clock: facts true then, messages said by then.
 */
asOf?: TimeInput,
/**
 * The store's clock: only what had been stored by then.
 */
knownAt?: TimeInput,
/**
 * Also returns facts that were superseded, were retired or have expired.
 */
ended?: boolean,
/**
 * How many messages before it and after it. By default, 2 of each.
 */
before?: number, after?: number, };

export type Block = { name: string, scope?: string, description: string, text: string,
/**
 * In characters.
 */
size: number, limit: number,
/**
 * No model may change it.
 */
readOnly: boolean,
/**
 * It is in every window. An unpinned block is a file that is read when it is wanted.
 */
pinned: boolean, lines: Array<BlockLine>, };

export type BlockChange = {
/**
 * `revert` undoes this change alone, and `rollback` all that came after it.
 */
change: number, at: string, by: Actor, added: Array<string>, removed: Array<string>, };

/**
 * At most one change to the text, and any settings.
 */
export type BlockEdit = {
/**
 * Adds lines at the end. Text that is a line of the block already is not added again.
 */
append?: string,
/**
 * Text that occurs once in the block. It becomes `with`.
 */
replace?: string, with?: string,
/**
 * Text that occurs once in the block. The lines that it lies in go.
 */
remove?: string,
/**
 * Adds lines after the line `after`, counted from 1. 0 is the start.
 */
insert?: string, after?: number,
/**
 * All of the new text.
 */
text?: string,
/**
 * Brings back the text as it was after this change, as `blockHistory` numbers it.
 */
rollback?: number,
/**
 * Ends the block, with its settings. `revert` brings it back.
 */
drop?: boolean, description?: string,
/**
 * In characters.
 */
limit?: number, readOnly?: boolean, pinned?: boolean, };

export type BlockHistoryOptions = { scope?: string, };

/**
 * A line, and who wrote it when.
 */
export type BlockLine = {
/**
 * `delete` erases the line from the block and its history.
 */
id: string, text: string, at: string, by: Actor, change: number, };

export type BlocksOptions = {
/**
 * A read sees this scope's blocks, after the unscoped ones.
 */
scope?: string,
/**
 * Only the block with this name.
 */
name?: string,
/**
 * Only the blocks that are pinned, or only the others.
 */
pinned?: boolean, };

/**
 * Records were added, changed or erased.
 */
export type ChangedRecords = {
/**
 * Absent when any record may be among them.
 */
ids?: Array<string>, };

/**
 * Whether a later message replaces an earlier one.
 */
export type Comparison = { earlier: string, later: string,
/**
 * The logistic function of the sum of the shares.
 */
probability: number, explanation: { [key in string]: SignalShare }, };

export type ConsolidateOptions = {
/**
 * Says what would be done, and does nothing.
 */
dryRun?: boolean, };

export type Consolidated = {
/**
 * What `revert` takes. Absent after a dry run, and when there was nothing to do.
 */
change?: number,
/**
 * Facts that say the same as another, and now count as its repeats.
 */
merged: Array<MergedFact>,
/**
 * The conversations whose older summaries became one.
 */
condensed: Array<string>,
/**
 * The lines that each scope's profile gained and lost.
 */
profiled: Array<MovedLine>, unprofiled: Array<MovedLine>,
/**
 * Lines that left a full block and became facts.
 */
moved: Array<MovedLine>, };

export type Context = { text: string,
/**
 * An estimate that errs on the high side.
 */
tokens: number,
/**
 * The records in `text`, in its order.
 */
items: Array<Hit>,
/**
 * The question's specific terms that nothing stored mentions.
 */
unmentioned: Array<string>,
/**
 * From 0 to 1: how likely it is that the memory holds an answer. 0.5 divides yes from no.
 */
confidence: number,
/**
 * How many records were ranked without their vectors.
 */
pending: number,
/**
 * With `explain`: the signals behind the confidence, which is the logistic function of their shares' sum.
 */
explanation?: { [key in string]: SignalShare },
/**
 * With `explain`: what kind of turn the query was taken for, each kind from 0 to 1. It changes the weights.
 */
conditions?: Record<string, number>,
/**
 * With `explain`: how likely it is that the turn wants each thing, such as "advice", "detail" or "nothing".
 */
wants?: Record<string, number>,
/**
 * With `explain`: each of the first results, compared with later messages that may replace it.
 */
comparisons?: Array<Comparison>, };

export type ContextOptions = {
/**
 * Which kinds of record to return. By default, messages, facts and those that the filter names.
 */
kinds?: Array<Kind>,
/**
 * It applies before the limit does. A fact matches through its sources.
 */
filter?: Filter,
/**
 * A read sees this scope and the unscoped records.
 */
scope?: string,
/**
 * Sees every scope, for a screen on which the user manages their memory.
 */
allScopes?: boolean,
/**
 * Hides what lies further on in this document, all that was derived from it, and other documents.
 */
upTo?: Place,
/**
 * Ids to leave out.
 */
exclude?: Array<string>,
/**
 * The time of asking, against which "last week" is resolved.
 */
now?: TimeInput,
/**
 * The world's clock: facts true then, messages said by then.
 */
asOf?: TimeInput,
/**
 * The store's clock: only what had been stored by then.
 */
knownAt?: TimeInput,
/**
 * Also returns facts that were superseded, were retired or have expired.
 */
ended?: boolean,
/**
 * Gives each signal's share in every score, and in the confidence.
 */
explain?: boolean,
/**
 * Your own weights for some signals, by the names that `explain` gives.
 */
weights?: Record<string, number>,
/**
 * The budget. By default, 1,500.
 */
tokens?: number,
/**
 * The most records to include.
 */
limit?: number,
/**
 * `false` makes it a plain look-up, with no standing part. Even a greeting is then searched for.
 */
standing?: boolean,
/**
 * `false` if your prompt has the pinned blocks already. They are left out, and so is what they say.
 */
blocks?: boolean, };

export type ContextWindow = {
/**
 * The conversation's system messages, the blocks and the summaries. It changes only at a compaction.
 */
system: string, messages: Record<string, unknown>[],
/**
 * How many of the messages are likely to begin the next window too. A cache's breakpoint goes on the last.
 */
stable: number,
/**
 * An estimate that errs on the high side.
 */
tokens: number,
/**
 * Whether this call summarised a part of the conversation.
 */
compacted: boolean,
/**
 * The records that were recalled for this turn.
 */
recalled: Array<Hit>, };

export type Conversation = { id: string, scope?: string,
/**
 * How many messages it has.
 */
messages: number, firstAt: string, lastAt: string, };

export type ConversationsOptions = {
/**
 * Which kinds of record to return. By default, messages, facts and those that the filter names.
 */
kinds?: Array<Kind>,
/**
 * It applies before the limit does. A fact matches through its sources.
 */
filter?: Filter,
/**
 * A read sees this scope and the unscoped records.
 */
scope?: string,
/**
 * Sees every scope, for a screen on which the user manages their memory.
 */
allScopes?: boolean,
/**
 * Hides what lies further on in this document, all that was derived from it, and other documents.
 */
upTo?: Place,
/**
 * Ids to leave out.
 */
exclude?: Array<string>,
/**
 * The time of asking, against which "last week" is resolved.
 */
now?: TimeInput,
/**
 * The world's clock: facts true then, messages said by then.
 */
asOf?: TimeInput,
/**
 * The store's clock: only what had been stored by then.
 */
knownAt?: TimeInput,
/**
 * Also returns facts that were superseded, were retired or have expired.
 */
ended?: boolean, };

export type CurrentError = { source: ErrorSource, code: ErrorCode, message: string, };

export type DeleteOptions = {
/**
 * Erases a fact's messages with it.
 */
sources?: boolean,
/**
 * Erases nothing, and gives a `preview`.
 */
dryRun?: boolean, };

export type Diagnosis = {
/**
 * No problem is left.
 */
ok: boolean,
/**
 * How many records are intact.
 */
records: number, problems: Array<StoreProblem>, };

export type DoctorOptions = {
/**
 * Has damaged vectors and indexes made again. It removes no record.
 */
repair?: boolean,
/**
 * Repairs, and also erases the records that cannot be read.
 */
discard?: boolean, };

export type DocumentOptions = {
/**
 * What `context` calls the document. It is kept as `metadata.title`.
 */
title?: string, metadata?: object, scope?: string, };

export type DocumentResult = { passages: number,
/**
 * How many of them were not stored yet.
 */
added: number, };

/**
 * When the host should ask again, unless a write comes first.
 */
export type Due = { ms?: number, };

/**
 * A fact as a triple. Its ends are entities' names, and its dates are the fact's.
 */
export type Edge = { subject: string, relation: string, object: string, fact: string, validFrom: string, validTo?: string, };

/**
 * Why a fact ended.
 */
export type Ending = "updated" | "contradicted" | "retired" | "expired";

export type Entity = { name: string, aliases: Array<string>,
/**
 * The ids of the facts that name it.
 */
facts: Array<string>, };

export type EraseOptions = {
/**
 * Erases nothing, and gives a `preview`.
 */
dryRun?: boolean, };

/**
 * How many records were erased, derived ones included.
 */
export type Erased = { messages: number,
/**
 * With the lines of blocks.
 */
facts: number,
/**
 * Passages of documents. Absent when there were none.
 */
documents?: number,
/**
 * With `dryRun`.
 */
preview?: Preview, };

/**
 * The kind of a failure. Codes never change their meaning.
 */
export type ErrorCode = "invalid_argument" | "limit_exceeded" | "not_found" | "id_conflict" | "block_full" | "closed" | "cancelled" | "user_deleted" | "storage_failed" | "storage_full" | "storage_busy" | "storage_damaged" | "format_too_new" | "missing_key" | "wrong_key" | "relay_failed" | "model_unavailable" | "model_invalid" | "model_changed" | "embedder_failed" | "llm_failed" | "llm_unauthorized" | "llm_capped" | "unauthorized" | "forbidden" | "rate_limited" | "network_failed" | "not_configured" | "unsupported" | "internal";

export type ErrorSource = "embedder" | "llm" | "storage";

export type ExchangeOptions = { conversation?: string, scope?: string,
/**
 * A hash of all that came before the messages. Absent when nothing did.
 */
after?: string,
/**
 * The last messages of that history, up to the model's last reply. They are not stored.
 */
history?: AnyMessage[], };

export type ExportFormat = "jsonl" | "markdown";

export type ExportOptions = {
/**
 * By default "jsonl", which `import` restores. "markdown" is for people to read.
 */
format?: ExportFormat,
/**
 * Encrypts the export with the memory's key, which `import` then needs.
 */
encrypt?: boolean, };

export type ExportPage = { lines: string, cursor?: string, };

export type ExtractOptions = {
/**
 * Only the messages that match. By default, all that were imported with no `infer`.
 */
filter?: Filter,
/**
 * Gives the estimate, and sends nothing.
 */
dryRun?: boolean, };

export type Extraction = {
/**
 * How many messages the LLM may now see, the assistant's included.
 */
messages: number,
/**
 * An estimate of the calls, and of the tokens that they send and receive.
 */
calls: number, tokens: number, };

export type FailedJob = { job: JobKind,
/**
 * The ids of the records that it was about.
 */
records: Array<string>, error: Failure, };

/**
 * Why a command failed.
 */
export type Failure = {
/**
 * Stable, for a program to switch on.
 */
code: ErrorCode,
/**
 * Names the cause and the cure.
 */
message: string, };

export type FileEdit = "create" | "str_replace" | "insert" | "delete" | "rename";

/**
 * The input of a tool call, as the model wrote it. Fields that the command does not take are ignored.
 */
export type FileInput = { [field: string]: unknown };

export type Graph = {
/**
 * The most often named first.
 */
entities: Array<Entity>, edges: Array<Edge>, };

export type GraphOptions = {
/**
 * Which kinds of record to return. By default, messages, facts and those that the filter names.
 */
kinds?: Array<Kind>,
/**
 * It applies before the limit does. A fact matches through its sources.
 */
filter?: Filter,
/**
 * A read sees this scope and the unscoped records.
 */
scope?: string,
/**
 * Sees every scope, for a screen on which the user manages their memory.
 */
allScopes?: boolean,
/**
 * Hides what lies further on in this document, all that was derived from it, and other documents.
 */
upTo?: Place,
/**
 * Ids to leave out.
 */
exclude?: Array<string>,
/**
 * The time of asking, against which "last week" is resolved.
 */
now?: TimeInput,
/**
 * The world's clock: facts true then, messages said by then.
 */
asOf?: TimeInput,
/**
 * The store's clock: only what had been stored by then.
 */
knownAt?: TimeInput,
/**
 * Also returns facts that were superseded, were retired or have expired.
 */
ended?: boolean,
/**
 * Only this entity, by a name or an alias, and those near it.
 */
around?: string,
/**
 * How many facts away from `around`. By default, 1.
 */
depth?: number, };

export type HistoryAction = "add" | "repeat" | "confirm" | "supersede" | "retire" | "edit" | "revert" | "refuse";

export type HistoryEntry = {
/**
 * What `revert` takes. Adding a message has none: only `delete` undoes that.
 */
change?: number, revision: number, at: string, by: Actor, action: HistoryAction, reason: string,
/**
 * The ids of the messages that led to it.
 */
sources: Array<string>,
/**
 * The id of the other fact that it involved.
 */
other?: string, before?: ReplacedValues, reverted: boolean, };

export type Hit = {
/**
 * From 0 to 1. It orders the results of one search.
 */
score: number,
/**
 * The part that matched best, when the text is long.
 */
passage?: string,
/**
 * The id of a later message that seems to correct or replace this one. It is a guess, made with no LLM.
 */
outdatedBy?: string,
/**
 * With `explain`.
 */
explanation?: { [key in string]: SignalShare }, id: string, kind: Kind, text: string,
/**
 * When it was said.
 */
at: string,
/**
 * When it was stored.
 */
knownAt: string, conversation?: string, role?: Role, speaker?: string, scope?: string, place?: Place,
/**
 * Where a document's passage starts. Its `place` is where it ends.
 */
start?: number,
/**
 * A fact has its first source's, under its own.
 */
metadata: Record<string, unknown>,
/**
 * A message's content as it was given. `get` and `list` return it; `search` does not.
 */
content?: Content,
/**
 * A provider's own fields of the message, such as `tool_calls`. Returned with `content`.
 */
extras?: Record<string, unknown>,
/**
 * The ids of the messages that state a fact.
 */
sources?: Array<string>,
/**
 * The user's words that a fact rests on.
 */
quote?: string, validFrom?: string, validTo?: string,
/**
 * Why a fact ended.
 */
ending?: Ending,
/**
 * The id of the fact that took this one's place. A message has it when something that it states was superseded.
 */
supersededBy?: string, category?: string,
/**
 * The LLM cannot end this fact.
 */
immutable?: boolean, expiresAt?: string, };

/**
 * How a conversation with no name begins.
 */
export type ImportOpening = { messages: Array<ImportOpeningMessage>,
/**
 * The conversation that holds the messages if they are stored under their `formerly`.
 */
formerly: string, };

export type ImportOpeningMessage = { key: string,
/**
 * The file's own id for it.
 */
id?: string, formerly?: string,
/**
 * Its key includes a time of day, so no other conversation has it by chance.
 */
timed: boolean,
/**
 * Its own time in epoch seconds, or empty, as `formerly` was made of it. An item with no role has none.
 */
second?: string,
/**
 * The role, content and time of each message that was skipped just before it. `formerly` was made of those too.
 */
skipped: Array<Array<string>>,
/**
 * An earlier conversation of the same file has it too, so sharing it is no sign of a correction.
 */
recurs: boolean,
/**
 * Left out if the opening would grow too large.
 */
message?: AnyMessage, };

/**
 * A `message` with the `options` of `add`, or a `text` with the options of `remember` as `fact`.
 */
export type ImportRecord = {
/**
 * Read after `opening`, which holds for the records that follow even if this message is refused.
 */
message?: AnyMessage, options?: AddOptions, text?: string, fact?: RememberOptions,
/**
 * The id of a message. Its own `id` may be a provider's.
 */
id?: string,
/**
 * Other ids under which it may be stored, or have been erased.
 */
formerly?: Array<string>,
/**
 * The ids of its earlier versions, the oldest first. They are erased, unless the user has edited them.
 */
replaces?: Array<string>,
/**
 * It is skipped if one of these was erased.
 */
partOf?: Array<string>,
/**
 * For a message whose conversation has no name: what its id is made of.
 */
key?: string,
/**
 * `extractFacts` may ask for this message, although its options have `infer: false`.
 */
deferred?: boolean,
/**
 * Decides the conversation of this record, and of those after it that have a `key`.
 */
opening?: ImportOpening, };

/**
 * What became of the records in one piece of an export.
 */
export type ImportedPiece = { imported: number, skipped: number, reasons: Array<SkippedRecords>,
/**
 * What the next piece is sent with.
 */
cursor: string, };

/**
 * A message, a fact, a summary or a passage of a document. Times are ISO 8601 text.
 */
export type Item = { id: string, kind: Kind, text: string,
/**
 * When it was said.
 */
at: string,
/**
 * When it was stored.
 */
knownAt: string, conversation?: string, role?: Role, speaker?: string, scope?: string, place?: Place,
/**
 * Where a document's passage starts. Its `place` is where it ends.
 */
start?: number,
/**
 * A fact has its first source's, under its own.
 */
metadata: Record<string, unknown>,
/**
 * A message's content as it was given. `get` and `list` return it; `search` does not.
 */
content?: Content,
/**
 * A provider's own fields of the message, such as `tool_calls`. Returned with `content`.
 */
extras?: Record<string, unknown>,
/**
 * The ids of the messages that state a fact.
 */
sources?: Array<string>,
/**
 * The user's words that a fact rests on.
 */
quote?: string, validFrom?: string, validTo?: string,
/**
 * Why a fact ended.
 */
ending?: Ending,
/**
 * The id of the fact that took this one's place. A message has it when something that it states was superseded.
 */
supersededBy?: string, category?: string,
/**
 * The LLM cannot end this fact.
 */
immutable?: boolean, expiresAt?: string, };

export type JobKind = "extract" | "arbitrate" | "summarize";

export type Kind = "message" | "fact" | "summary" | "document" | "block";

export type Lane = "embed" | "llm" | "graph";

export type ListOptions = {
/**
 * Which kinds of record to return. By default, messages, facts and those that the filter names.
 */
kinds?: Array<Kind>,
/**
 * It applies before the limit does. A fact matches through its sources.
 */
filter?: Filter,
/**
 * A read sees this scope and the unscoped records.
 */
scope?: string,
/**
 * Sees every scope, for a screen on which the user manages their memory.
 */
allScopes?: boolean,
/**
 * Hides what lies further on in this document, all that was derived from it, and other documents.
 */
upTo?: Place,
/**
 * Ids to leave out.
 */
exclude?: Array<string>,
/**
 * The time of asking, against which "last week" is resolved.
 */
now?: TimeInput,
/**
 * The world's clock: facts true then, messages said by then.
 */
asOf?: TimeInput,
/**
 * The store's clock: only what had been stored by then.
 */
knownAt?: TimeInput,
/**
 * Also returns facts that were superseded, were retired or have expired.
 */
ended?: boolean,
/**
 * By default, "asc".
 */
order?: Order,
/**
 * By default, 100.
 */
limit?: number,
/**
 * From the page before.
 */
cursor?: string,
/**
 * How many records to skip, for numbered pages.
 */
offset?: number, };

/**
 * A call for the host to make.
 */
export type LlmCall = { "type": "http", url: string, headers: Record<string, string>, keyHeader: string, keyPrefix: string, body: string, timeoutMs: number,
/**
 * The app named no address, so without a key nothing is sent: it may have meant a model of its own.
 */
needsKey: boolean, } | { "type": "function", messages: Array<{ role: "system" | "user" | "assistant", content: string, }>, schema: Record<string, unknown>, maxTokens: number, timeoutMs: number, };

/**
 * What the host got for a call.
 */
export type LlmReply = { "type": "http", status: number, retryAfter?: string, body: string, } | { "type": "text", text: string, } | { "type": "failure", kind: "network" | "timeout" | "key" | "thrown", };

export type LlmSettings = {
/**
 * The protocol. By default, "openai", which most servers speak.
 */
provider?: Provider, baseUrl?: string, model?: string,
/**
 * For one call. By default, two minutes.
 */
timeoutMs?: number,
/**
 * More fields for the request's body, such as `temperature`.
 */
extraBody?: Record<string, unknown>,
/**
 * The budget of one prompt. By default, 2,800, which leaves room to answer in a context of 4,096.
 */
promptTokens?: number,
/**
 * How many of the user's messages make a batch. By default, 20.
 */
batchSize?: number,
/**
 * A smaller batch is sent after this long without a new message. By default, two minutes.
 */
quietMs?: number,
/**
 * Your own guidance on what to extract.
 */
instructions?: string,
/**
 * The names by which facts are sorted.
 */
categories?: Array<string>,
/**
 * By default, "strict".
 */
safeguards?: Safeguards,
/**
 * The model is shown nothing that was said before this time.
 */
since?: TimeInput,
/**
 * Once a cap is reached, work waits for the next day in the user's time zone.
 */
maxCallsPerDay?: number, maxTokensPerDay?: number, };

/**
 * Tokens are the endpoint's own figures where it gives them, and estimates where it does not.
 */
export type LlmUsage = { calls: number, inputTokens: number, outputTokens: number, };

export type Mention = { id: string, kind: Kind, text: string, words: Array<string>, };

export type Merged = {
/**
 * The lines that rest on an operation which has not come yet. Give them again with later ones.
 */
waiting: string, };

export type MergedFact = { id: string, into: string, text: string, };

export type MovedLine = { block: string, scope?: string, text: string, };

export type NearestOptions = {
/**
 * Which kinds of record to return. By default, messages, facts and those that the filter names.
 */
kinds?: Array<Kind>,
/**
 * It applies before the limit does. A fact matches through its sources.
 */
filter?: Filter,
/**
 * A read sees this scope and the unscoped records.
 */
scope?: string,
/**
 * Sees every scope, for a screen on which the user manages their memory.
 */
allScopes?: boolean,
/**
 * Hides what lies further on in this document, all that was derived from it, and other documents.
 */
upTo?: Place,
/**
 * Ids to leave out.
 */
exclude?: Array<string>,
/**
 * The time of asking, against which "last week" is resolved.
 */
now?: TimeInput,
/**
 * The world's clock: facts true then, messages said by then.
 */
asOf?: TimeInput,
/**
 * The store's clock: only what had been stored by then.
 */
knownAt?: TimeInput,
/**
 * Also returns facts that were superseded, were retired or have expired.
 */
ended?: boolean,
/**
 * By default, 10.
 */
limit?: number, };

export type Need = { "type": "model", required: boolean, } | { "type": "vectors", texts: Array<string>, required: boolean, } | { "type": "reply", ticket: string, call: LlmCall, };

export type Neighbour = { id: string,
/**
 * Between the text's vector and that of the record's nearest passage.
 */
cosine: number, };

export type NextJob = { "status": "idle" } | { "status": "wait", ms: number, } | { "status": "blocked", error: Failure, ms?: number, } | { "status": "embed", texts: Array<string>,
/**
 * How many records wait for vectors, these included.
 */
pending: number, } | { "status": "graph" } | { "status": "llm", call: LlmCall, };

/**
 * By the time of saying: the oldest first, or the newest.
 */
export type Order = "asc" | "desc";

export type Page = { items: Array<Item>,
/**
 * Absent on the last page.
 */
cursor?: string,
/**
 * With `offset`: how many records match, the skipped ones included.
 */
total?: number, };

/**
 * Records that wait for background work. Work that this handle is not set up for counts as none, but for the
 * messages whose facts must be derived again.
 */
export type PendingWork = { embed: number, llm: number, };

/**
 * A point in a document. Positions are the app's own numbers, and rise as one reads on.
 */
export type Place = { document: string, position: number, };

export type Preview = {
/**
 * The ids of all the records that would go.
 */
erased: Array<string>,
/**
 * The ids of those that would stay, but lose a source or some words.
 */
changed: Array<string>,
/**
 * The other records that have rare words of the chosen ones, those with the most first.
 */
mentions: Array<Mention>, };

/**
 * In each list, the entries of one topic stand together, the latest first.
 */
export type Profile = {
/**
 * How the user wants to be answered.
 */
instructions: Array<ProfileEntry>,
/**
 * What advice must respect, such as an allergy or a budget.
 */
needs: Array<ProfileEntry>, tastes: Array<ProfileEntry>, circumstances: Array<ProfileEntry>, };

export type ProfileChanges = {
/**
 * A pinned entry is in every context.
 */
pinned?: boolean,
/**
 * A dismissed entry leaves the profile. Its message stays, and is still found by a search.
 */
dismissed?: boolean, };

export type ProfileEntry = {
/**
 * For `editProfile`. A fact's entry has the fact's id.
 */
id: string,
/**
 * A sentence of the user's, or a fact.
 */
text: string,
/**
 * Such as "food", "work" or "other".
 */
topic: string,
/**
 * When it was said.
 */
at: string,
/**
 * The ids of the messages that say it.
 */
sources: Array<string>, pinned?: boolean, dismissed?: boolean, };

export type ProfileOptions = {
/**
 * Which kinds of record to return. By default, messages, facts and those that the filter names.
 */
kinds?: Array<Kind>,
/**
 * It applies before the limit does. A fact matches through its sources.
 */
filter?: Filter,
/**
 * A read sees this scope and the unscoped records.
 */
scope?: string,
/**
 * Sees every scope, for a screen on which the user manages their memory.
 */
allScopes?: boolean,
/**
 * Hides what lies further on in this document, all that was derived from it, and other documents.
 */
upTo?: Place,
/**
 * Ids to leave out.
 */
exclude?: Array<string>,
/**
 * The time of asking, against which "last week" is resolved.
 */
now?: TimeInput,
/**
 * The world's clock: facts true then, messages said by then.
 */
asOf?: TimeInput,
/**
 * The store's clock: only what had been stored by then.
 */
knownAt?: TimeInput,
/**
 * Also returns facts that were superseded, were retired or have expired.
 */
ended?: boolean,
/**
 * The most entries in each list, besides the pinned ones. By default, the latest 100.
 */
limit?: number,
/**
 * Also returns the entries that were dismissed.
 */
dismissed?: boolean, };

/**
 * The protocol that an LLM speaks.
 */
export type Provider = "openai" | "anthropic" | "function";

/**
 * A question, or the latest messages of a chat. Those are then not recalled themselves.
 */
export type Query = string | AnyMessage | readonly (string | AnyMessage)[];

export type RecordChanges = { text?: string,
/**
 * Replaces all of the metadata.
 */
metadata?: object,
/**
 * The LLM cannot end an immutable fact.
 */
immutable?: boolean, };

/**
 * Why the engine did not take a model's fact or verdict.
 */
export type Refusal = "quote" | "speaker" | "number" | "length" | "decoy" | "unsure" | "immutable";

export type Refused = {
/**
 * The fact that the model proposed.
 */
text: string, check: Refusal, reason: string, at: string,
/**
 * The ids of the messages that the model was reading.
 */
sources: Array<string>,
/**
 * For a verdict: the id of the fact, which was kept, and of the other one that it was to end or repeat.
 */
id?: string, other?: string, };

export type RefusedOptions = {
/**
 * By default, the latest 100.
 */
limit?: number, };

export type RememberOptions = {
/**
 * Your own id, which makes the call safe to repeat.
 */
id?: string,
/**
 * The LLM cannot end this fact.
 */
immutable?: boolean, expiresAt?: TimeInput,
/**
 * Since when it is true. By default, now.
 */
at?: TimeInput, scope?: string, conversation?: string, place?: Place, metadata?: object, category?: string,
/**
 * Who writes it, for the history. By default, "user". A model's exact repeat of a fact returns the stored one.
 */
by?: "user" | "model", };

/**
 * The values that an edit replaced.
 */
export type ReplacedValues = { text?: string, metadata?: Record<string, unknown>, immutable?: boolean, };

export type Retried = { jobs: number, };

/**
 * Give `change` or `since`.
 */
export type RevertOptions = {
/**
 * One change, as `history` numbers it.
 */
change?: number,
/**
 * Every change after this revision, as `stats` gives it. Messages that were added stay.
 */
since?: number,
/**
 * Undoes it in this record alone: to bring an old fact back, and keep the new one too.
 */
id?: string, };

export type Reverted = {
/**
 * The revert's own number, unless there was nothing to undo.
 */
change?: number, records: number, };

export type Role = "user" | "assistant" | "system" | "developer" | "tool";

/**
 * Whether the model is tested before it may end a fact.
 */
export type Safeguards = "strict" | "light";

export type SearchOptions = {
/**
 * Which kinds of record to return. By default, messages, facts and those that the filter names.
 */
kinds?: Array<Kind>,
/**
 * It applies before the limit does. A fact matches through its sources.
 */
filter?: Filter,
/**
 * A read sees this scope and the unscoped records.
 */
scope?: string,
/**
 * Sees every scope, for a screen on which the user manages their memory.
 */
allScopes?: boolean,
/**
 * Hides what lies further on in this document, all that was derived from it, and other documents.
 */
upTo?: Place,
/**
 * Ids to leave out.
 */
exclude?: Array<string>,
/**
 * The time of asking, against which "last week" is resolved.
 */
now?: TimeInput,
/**
 * The world's clock: facts true then, messages said by then.
 */
asOf?: TimeInput,
/**
 * The store's clock: only what had been stored by then.
 */
knownAt?: TimeInput,
/**
 * Also returns facts that were superseded, were retired or have expired.
 */
ended?: boolean,
/**
 * Gives each signal's share in every score, and in the confidence.
 */
explain?: boolean,
/**
 * Your own weights for some signals, by the names that `explain` gives.
 */
weights?: Record<string, number>,
/**
 * By default, 10.
 */
limit?: number, };

export type SearchResult = { results: Array<Hit>,
/**
 * From 0 to 1: how likely it is that the memory holds an answer. 0.5 divides yes from no.
 */
confidence: number,
/**
 * How many records were ranked without their vectors.
 */
pending: number,
/**
 * With `explain`: the signals behind the confidence, which is the logistic function of their shares' sum.
 */
explanation?: { [key in string]: SignalShare },
/**
 * With `explain`: what kind of turn the query was taken for, each kind from 0 to 1. It changes the weights.
 */
conditions?: Record<string, number>,
/**
 * With `explain`: how likely it is that the turn wants each thing, such as "advice", "detail" or "nothing".
 */
wants?: Record<string, number>,
/**
 * With `explain`: each of the first results, compared with later messages that may replace it.
 */
comparisons?: Array<Comparison>, };

export type Section = { text: string,
/**
 * The position of its first character. Each further UTF-16 unit is one more.
 */
position: number,
/**
 * Laid over the call's.
 */
metadata?: object, };

/**
 * One signal's part in a score.
 */
export type SignalShare = { value: number,
/**
 * The value times its weight. A score is the logistic function of half the sum of the shares.
 */
share: number, };

export type SkippedRecord = {
/**
 * Its position in the batch.
 */
index: number, reason: string,
/**
 * Why it was refused.
 */
message?: string, };

export type SkippedRecords = { reason: string, count: number,
/**
 * The ids of the first few.
 */
examples: Array<string>, };

export type Stats = { messages: number,
/**
 * The facts that hold now, and those that were superseded, were retired or have expired.
 */
facts: number, endedFacts: number, conversations: number,
/**
 * The passages of documents, and those of all records.
 */
documents: number, passages: number,
/**
 * The passages that have a vector.
 */
vectors: number,
/**
 * The sealed HNSW graphs.
 */
segments: number,
/**
 * The size of the records and their vectors, without the store's overhead.
 */
bytes: number,
/**
 * Rises with each commit.
 */
revision: number,
/**
 * The id of the model that made the vectors.
 */
model?: string, pending: PendingWork,
/**
 * LLM jobs that were given up.
 */
failed: number, llm: LlmUsage, errors: Array<CurrentError>, };

export type StorePart = "head" | "records" | "vectors" | "indexes" | "receipts" | "tombstones";

export type StoreProblem = { what: StorePart, count: number, repaired: boolean, message: string, };

export type StoredExchange = {
/**
 * To store the reply alone, give this as `after`.
 */
after: string, };

export type SyncStep = {
/**
 * The body to post. Absent when this device and the relay agree.
 */
request?: string,
/**
 * When they agree: a body that the relay answers once another device has written.
 */
listen?: string, unsent: number,
/**
 * Operations that have arrived, and need one that has not.
 */
waiting: number,
/**
 * Something to tell the app, which does not stop the sync.
 */
problem?: Failure, };

/**
 * A `Date`, ISO 8601 text or epoch milliseconds. Text with no offset is in the user's time zone.
 */
export type TimeInput = Date | string | number;

export type WhyReason = "returned" | "not_stored" | "hidden" | "no_match" | "outranked";

export type WhyResult = { returned: boolean, reason: WhyReason,
/**
 * The reason in a sentence.
 */
message: string,
/**
 * The option that hid the record.
 */
hiddenBy?: string,
/**
 * Its place among all candidates, from 1.
 */
rank?: number, score?: number,
/**
 * The score of the last result that was returned.
 */
needed?: number, explanation?: { [key in string]: SignalShare }, };

/**
 * How long Anthropic is asked to cache what comes before a window's note.
 */
export type WindowCache = "5m" | "1h" | "none";

/**
 * Where instructions go. Messages come back in the form in which they were added.
 */
export type WindowFormat = "openai" | "anthropic" | "ai-sdk" | "responses" | "gemini";

export type WindowOptions = {
/**
 * The budget. By default, 8,000.
 */
tokens?: number, scope?: string,
/**
 * By default "openai", which also has `system` as the first of the messages.
 */
format?: WindowFormat,
/**
 * How to recall for this turn. Its `tokens` are by default a tenth of the budget, and 0 recalls nothing.
 * Its `upTo`, `asOf` and `knownAt` hold for the whole window.
 */
recall?: ContextOptions,
/**
 * For the formats "anthropic" and "ai-sdk". By default, "5m".
 */
cache?: WindowCache, };
