//! The TypeScript that is generated from the table of commands, so that it cannot drift from Rust.

use std::collections::BTreeMap;

use itertools::Itertools;
use ts_rs::{Config, TS, TypeVisitor};

use super::commands::documents::Section;
use super::commands::import_records::ImportRecord;
use super::commands::revert::RevertOptions;
use crate::facts::settings::LlmSettings;
use crate::recall::need::Need;
use crate::record::input::AnyMessage;

const HEADER: &str = "// Generated from crate/engine. To refresh: npm run generate\n";
/// How [`Types::name`] ends for an `Option`.
const OPTIONAL: &str = " | undefined";

#[derive(PartialEq)]
pub enum Reach {
    Method,
    Route,
    Host,
}

#[derive(PartialEq)]
pub enum Effect {
    Read,
    Write,
}

/// One row of the table.
pub struct Signature {
    pub name: &'static str,
    pub doc: &'static str,
    pub reach: Reach,
    pub effect: Effect,
    /// Each one's name and type.
    pub params: Vec<(&'static str, String)>,
    pub result: String,
}

/// The declarations of all the types that have been named.
pub struct Types {
    config: Config,
    found: BTreeMap<String, String>,
}

impl Types {
    pub fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        let name = T::name(&self.config);
        if let Some(item) = name.strip_prefix("Array<").and_then(|rest| rest.strip_suffix('>')) {
            return format!("{item}[]");
        }
        if name == "null" { "void".into() } else { name.replace(" | null", OPTIONAL) }
    }
}

impl TypeVisitor for Types {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only types that we derived have a path. Others, such as `Vec`, are written inline.
        if T::output_path().is_none() {
            return T::visit_generics(self);
        }
        let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        if self.found.insert(T::ident(&self.config), text).is_none() {
            T::visit_dependencies(self);
        }
    }
}

impl Signature {
    fn method(&self) -> String {
        let params = self.params.iter().map(|(name, ts)| match ts.strip_suffix(OPTIONAL) {
            Some(ts) => format!("{name}?: {ts}"),
            None => format!("{name}: {ts}"),
        });
        let Self { doc, name, result, .. } = self;
        format!("  /**{doc} */\n  {name}({}): Promise<{result}>;", params.format(", "))
    }

    fn row(&self) -> String {
        let effect = if self.effect == Effect::Read { "read" } else { "write" };
        let cells = [self.name, effect].into_iter().chain(self.params.iter().map(|param| param.0));
        format!("  [{}],", cells.map(|cell| format!("{cell:?}")).format(", "))
    }
}

/// The name and the contents of each file that the engine writes in `pkg/src/generated`.
pub fn generated_files() -> [(&'static str, String); 2] {
    let mut types = Types { config: Config::new().with_large_int("number"), found: BTreeMap::new() };
    let commands = super::table::describe(&mut types);
    // The table names these only in text, or not at all.
    types.visit::<(AnyMessage, Section, ImportRecord, RevertOptions, LlmSettings, Need)>();

    let methods = || commands.iter().filter(|command| command.reach == Reach::Method);
    let interface = format!(
        "/** The methods of `Memory` that are one command each. */\nexport interface Methods {{\n{}\n}}\n",
        methods().map(Signature::method).format("\n"),
    );
    let parts = [HEADER, include_str!("message.ts"), include_str!("filter.ts"), &interface];
    let parts = parts.into_iter().chain(types.found.values().map(String::as_str));
    let declarations = parts.flat_map(|part| part.lines().chain([""])).map(str::trim_end).join("\n");

    let rows =
        |reach| commands.iter().filter(move |command| command.reach == reach).map(Signature::row).join("\n");
    let reads = commands.iter().filter(|command| command.effect == Effect::Read);
    let table = format!(
        "{HEADER}\n/** The commands that `Methods` declares, each with its effect and its parameters. */\n\
         export const METHODS = [\n{}\n] as const;\n\n\
         /** The other commands that an app can reach. */\nexport const OTHER_ROUTES = [\n{}\n] as const;\n\n\
         /** The commands that write nothing, the host's own among them. */\n\
         export const READS: readonly string[] = [\n{}\n];\n",
        rows(Reach::Method),
        rows(Reach::Route),
        reads.map(|command| format!("  {:?},", command.name)).join("\n"),
    );
    [("types.ts", declarations), ("commands.ts", table)]
}
