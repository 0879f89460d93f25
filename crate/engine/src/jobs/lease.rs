//! Leases: of all the handles on a store, one at a time works on each lane.
//!
//! A lease only saves work. Results are safe without it, because each commits only if its inputs
//! are unchanged. So leases are short, and a handle that died holds nobody up for long.

use macro_rules_attribute::apply;
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::error::Result;
use crate::store::Transaction;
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lease {
    holder: String,
    until: Time,
}

pub type Leases = [Option<Lease>; 3];

impl Engine {
    fn lease(&self, lane: Lane) -> Option<&Lease> {
        self.head.leases[lane as usize].as_ref()
    }

    fn own_lease(&self, lane: Lane) -> Option<&Lease> {
        self.lease(lane).filter(|lease| lease.holder == self.jobs.holder)
    }

    /// How long to wait because another handle has the lane. A lease that ends too far ahead was
    /// written by a wrong clock.
    pub(super) fn leased_elsewhere(&self, lane: Lane) -> Option<i64> {
        let left = self.lease(lane).filter(|_| self.own_lease(lane).is_none())?.until.0 - self.now.0;
        (1..=10 * TERM_MS).contains(&left).then_some(left.min(POLL_MS))
    }

    /// Takes or renews the lease, unless another handle has it.
    pub(super) async fn hold(&mut self, lane: Lane) -> Result<()> {
        let fresh = self.own_lease(lane).is_some_and(|lease| lease.until.0 - self.now.0 > RENEW_BELOW_MS);
        if fresh || self.leased_elsewhere(lane).is_some() {
            return Ok(());
        }
        let transaction = self.holding(lane);
        self.commit(transaction).await
    }

    /// A transaction that also renews the lease.
    pub(crate) fn holding(&self, lane: Lane) -> Transaction {
        let mut transaction = self.transaction();
        if self.leased_elsewhere(lane).is_none() {
            let lease = Lease { holder: self.jobs.holder.clone(), until: Time(self.now.0 + TERM_MS) };
            transaction.head.leases[lane as usize] = Some(lease);
        }
        transaction
    }

    pub(super) async fn release(&mut self, lane: Lane) -> Result<()> {
        if self.own_lease(lane).is_none() {
            return Ok(());
        }
        let mut transaction = self.transaction();
        transaction.head.leases[lane as usize] = None;
        self.commit(transaction).await
    }
}
