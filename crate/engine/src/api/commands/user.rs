//! The commands on a whole store: `clear`, and the two behind `deleteUser` and `listUsers`.

use crate::error::{Code, Result};
use crate::index::Replica;
use crate::log::head::Head;
use crate::log::sealing;

/// Leaves one operation, which erases the same on any other device, and nothing that this one had not seen.
pub async fn clear(replica: &mut Replica) -> Result<()> {
    replica.load_erasures().await?;
    let mut transaction = replica.transaction();
    transaction.clear(&replica.index);
    if let Some(key) = replica.log.tracking_key() {
        transaction.changes.before = replica.names(&key).await?;
        // The outbox goes too, and what it was to remove must still be removed.
        let entries = replica.outbox().await?.into_iter().flat_map(|(_, entries)| entries);
        transaction
            .changes
            .arrived
            .extend(entries.filter(|entry| entry.removes).map(|entry| (entry.name, None)));
        let is_whole = replica.index.damaged.is_empty();
        transaction.head.sync.iter_mut().for_each(|sync| sync.is_tracked = is_whole);
    }
    replica.commit(transaction).await
}

/// Leaves only a head that says so. Without it, a handle that is still open could not tell a
/// deletion from an eviction, and would write the user back.
pub async fn destroy(replica: &mut Replica) -> Result<()> {
    replica.log.head_bytes = replica.log.port.head().await?;
    replica.log.head = match replica.log.open_head(replica.log.head_bytes.as_deref()) {
        Err(error) if matches!(error.code, Code::StorageDamaged | Code::MissingKey | Code::WrongKey) => {
            Head {
                deletions: replica.log.head_bytes.as_deref().map_or(0, sealing::deletions),
                ..Head::default()
            }
        }
        other => other?,
    };
    replica.loaded = false;
    let mut transaction = replica.transaction();
    transaction.wipe();
    transaction.head.deletions += 1;
    (transaction.head.deleted, transaction.head.sync) = (true, None);
    replica.commit(transaction).await
}

/// A store that cannot be opened is still there.
pub async fn exists(replica: &Replica) -> Result<bool> {
    let bytes = replica.log.port.head().await?;
    Ok(bytes.is_some() && !replica.log.open_head(bytes.as_deref()).is_ok_and(|head| head.deleted))
}
