//! `merge`: takes another device's operations with no relay, as lines.

use macro_rules_attribute::apply;

use super::settle::erase_unfounded;
use crate::error::Result;
use crate::index::Replica;
use crate::sync::{self, lines};

#[apply(output)]
pub struct Merged {
    /// The lines that rest on an operation which has not come yet. Give them again with later ones.
    pub waiting: String,
}

/// `last` says that the other devices have no more operations for now.
pub async fn merge(replica: &mut Replica, text: &str, last: bool) -> Result<Merged> {
    let (lines, mut offered): (Vec<_>, _) = (text.lines().collect(), Vec::new());
    for (n, line) in lines.iter().enumerate() {
        let read = lines::operation(line).map_err(|error| error.at(&format!("Line {}", n + 1)))?;
        offered.extend(read.map(|operation| (operation, n)));
    }
    let (transaction, waiting) = sync::merge::merge(replica, offered).await?;
    if !transaction.is_empty() {
        replica.commit(transaction).await?;
    }
    if last {
        erase_unfounded(replica).await?;
    }
    Ok(Merged { waiting: waiting.into_iter().flat_map(|n| [lines[n], "\n"]).collect() })
}
