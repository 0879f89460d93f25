//! What the table of commands becomes: the function that runs one, and a description of each for TypeScript.

use std::pin::Pin;

use crate::recall::need::Stop;

/// A command under way. Its result is JSON.
pub type Running<'a> = Pin<Box<dyn Future<Output = Result<String, Stop>> + 'a>>;

macro_rules! commands {
    (
        |$replica:ident, $embedder:ident, $llm:ident, $jobs:ident, $session:ident, $data:ident, $made:ident|
        $(
            $(#[doc = $doc:literal])+
            $name:ident(
                $($param:ident: $type:ty $(as $ts:literal)?),*
                $(; $($own:ident: $own_type:ty),+)?
            ) -> $result:ty, $reach:ident, $effect:ident $(, $unloaded:ident)? => $call:expr;
        )+
    ) => {
        /// Runs a command once. Returns its result as JSON, and any bytes that go with that.
        pub async fn dispatch(
            engine: &mut super::engine::Engine,
            command: &super::engine::Command,
        ) -> Result<(String, Vec<u8>), crate::recall::need::Stop> {
            let super::engine::Engine { replica: $replica, embedder: $embedder, llm, jobs: $jobs, session: $session } =
                engine;
            let ($llm, $data, mut bytes) = (llm.as_ref(), &*command.data, Vec::new());
            let $made = &mut bytes;
            let args = if command.args.is_empty() { "{}" } else { &command.args };
            // Each is boxed. Otherwise all would be compiled into one huge function, which a browser is slow to optimise.
            let run: super::dispatch::Running = match command.op.as_str() {
                $(stringify!($name) => Box::pin(async {
                    #[derive(serde::Deserialize)]
                    #[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
                    struct Args {
                        $($param: $type,)*
                        $($(#[serde(default)] $own: $own_type,)+)?
                    }

                    if stringify!($($unloaded)?).is_empty() {
                        $replica.catch_up().await?;
                        $jobs.follow(&$replica.log.head.identity);
                    }
                    let Args { $($param,)* $($($own,)+)? } = crate::json::parse(args)?;
                    let result: $result = $call;
                    Ok(crate::json::to_json(&result))
                }),)+
                op => {
                    let cause = format!("There is no command {op:?}.");
                    return Err(crate::error::Error::new(crate::error::Code::Unsupported, cause).into());
                }
            };
            let json = run.await?;
            Ok((json, bytes))
        }

        #[cfg(feature = "ts")]
        pub fn describe(types: &mut super::typescript::Types) -> Vec<super::typescript::Signature> {
            use super::typescript::{Effect, Reach, Signature};

            vec![$(Signature {
                name: stringify!($name),
                doc: concat!($($doc),+),
                reach: Reach::$reach,
                effect: Effect::$effect,
                params: vec![$((stringify!($param), typescript_type!(types, $type $(, $ts)?))),*],
                result: types.name::<$result>(),
            }),+]
        }
    };
}

/// A parameter that is parsed by hand has its TypeScript type spelt out.
#[cfg(feature = "ts")]
macro_rules! typescript_type {
    ($types:ident, $type:ty) => {
        $types.name::<$type>()
    };
    ($types:ident, $type:ty, $ts:literal) => {
        $ts.to_owned()
    };
}
