//! The commands on a whole store: `clear`, and the two behind `deleteUser` and `listUsers`.

use crate::error::{Code, Result};
use crate::index::Replica;
use crate::log::head::Head;

/// Leaves one operation, which erases the same on any other device, and nothing that this one had not seen.
pub async fn clear(replica: &mut Replica) -> Result<()> {
    replica.load_erasures().await?;
    let mut transaction = replica.transaction();
    transaction.clear(&replica.index);
    replica.commit(transaction).await
}

/// Leaves only a head that says so. Without it, a handle that is still open could not tell a
/// deletion from an eviction, and would write the user back.
pub async fn destroy(replica: &mut Replica) -> Result<()> {
    replica.log.head_bytes = replica.log.port.head().await?;
    replica.log.head = match Head::decode(replica.log.head_bytes.as_deref()) {
        Err(error) if error.code == Code::StorageDamaged => Head::default(),
        other => other?,
    };
    replica.loaded = false;
    let mut transaction = replica.transaction();
    transaction.wipe();
    transaction.head.deletions += 1;
    transaction.head.deleted = true;
    replica.commit(transaction).await
}

/// A store that cannot be opened is still there.
pub async fn exists(replica: &Replica) -> Result<bool> {
    let bytes = replica.log.port.head().await?;
    Ok(bytes.is_some() && !Head::decode(bytes.as_deref()).is_ok_and(|head| head.deleted))
}
