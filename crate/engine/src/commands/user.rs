//! The commands on a whole store: `clear`, and the two behind `deleteUser` and `listUsers`.

use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::store::head::Head;

impl Engine {
    pub(crate) async fn clear(&mut self) -> Result<()> {
        let mut transaction = self.transaction();
        transaction.wipe();
        self.commit(transaction).await
    }

    /// Leaves only a head that says so. Without it, a handle that is still open could not tell a
    /// deletion from an eviction, and would write the user back.
    pub(crate) async fn destroy(&mut self) -> Result<()> {
        self.head_bytes = self.port.head().await?;
        self.head = match Head::decode(self.head_bytes.as_deref()) {
            Err(error) if error.code == Code::StorageDamaged => Head::default(),
            other => other?,
        };
        self.loaded = false;
        let mut transaction = self.transaction();
        transaction.wipe();
        transaction.head.deletions += 1;
        transaction.head.deleted = true;
        self.commit(transaction).await
    }

    /// A store that cannot be opened is still there.
    pub(crate) async fn exists(&self) -> Result<bool> {
        let bytes = self.port.head().await?;
        Ok(bytes.is_some() && !Head::decode(bytes.as_deref()).is_ok_and(|head| head.deleted))
    }
}
