//! Leases: of all the handles on a store, one at a time works on each lane.
//!
//! A lease only saves work. Results are safe without it, because each commits only if its inputs
//! are unchanged. So leases are short, and a handle that died holds nobody up for long.

use macro_rules_attribute::apply;

use crate::error::Result;
use crate::index::Replica;
use crate::index::Transaction;
use crate::log::head::Lease;
use crate::time::Time;

/// Hosts renew every two seconds, so one late renewal does not lose the lease.
const TERM_MS: i64 = 6_000;
const RENEW_BELOW_MS: i64 = 4_500;
/// How often a handle looks whether the holder has finished.
const POLL_MS: i64 = 200;

#[apply(choice)]
pub enum Lane {
    Embed,
    Llm,
    Graph,
}

fn lease(replica: &Replica, lane: Lane) -> Option<&Lease> {
    replica.log.head.leases[lane as usize].as_ref().filter(|_| !replica.log.is_alone)
}

fn own_lease(replica: &Replica, lane: Lane) -> Option<&Lease> {
    lease(replica, lane).filter(|lease| lease.holder == replica.name)
}

/// How long to wait because another handle has the lane. A lease that ends too far ahead was
/// written by a wrong clock.
pub fn leased_elsewhere(replica: &Replica, lane: Lane) -> Option<i64> {
    let left = lease(replica, lane).filter(|_| own_lease(replica, lane).is_none())?.until.0 - replica.now.0;
    (1..=10 * TERM_MS).contains(&left).then_some(left.min(POLL_MS))
}

/// Takes or renews the lease, unless another handle has it.
pub async fn take_lease(replica: &mut Replica, lane: Lane) -> Result<()> {
    let fresh = own_lease(replica, lane).is_some_and(|lease| lease.until.0 - replica.now.0 > RENEW_BELOW_MS);
    if fresh || replica.log.is_alone || leased_elsewhere(replica, lane).is_some() {
        return Ok(());
    }
    let transaction = leased_transaction(replica, lane);
    replica.commit(transaction).await
}

/// A transaction that also renews the lease.
pub fn leased_transaction(replica: &Replica, lane: Lane) -> Transaction {
    let mut transaction = replica.transaction();
    if !replica.log.is_alone && leased_elsewhere(replica, lane).is_none() {
        let lease = Lease { holder: replica.name.clone(), until: Time(replica.now.0 + TERM_MS) };
        transaction.head.leases[lane as usize] = Some(lease);
    }
    transaction
}

pub async fn release_lease(replica: &mut Replica, lane: Lane) -> Result<()> {
    if own_lease(replica, lane).is_none() {
        return Ok(());
    }
    let mut transaction = replica.transaction();
    transaction.head.leases[lane as usize] = None;
    replica.commit(transaction).await
}
