//! `nextSync`: the next request to the relay. The host sends it, and hands the reply to `finishSync`.

use super::settle::settle;
use crate::error::Result;
use crate::index::Replica;
use crate::sync::relay::{Session, SyncStep};

/// `begins` says that what the relay last said may be out of date.
pub async fn next_sync(
    replica: &mut Replica,
    session: &mut Session,
    has_llm: bool,
    begins: bool,
) -> Result<SyncStep> {
    if begins {
        session.begin();
    }
    loop {
        session.follow(&replica.log.head);
        if let Some(arrived) = session.due_to_settle(replica) {
            settle(replica, arrived).await?;
        } else if let Some(step) = session.next(replica, has_llm).await? {
            session.follow(&replica.log.head);
            return Ok(step);
        }
        replica.catch_up().await?;
    }
}
