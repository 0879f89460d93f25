//! A memory is one user's, and a file may hold the records of several.

use std::collections::BTreeSet;

use crate::batch::label;
use crate::{Error, Result};

/// How many users an error names.
const NAMED: usize = 20;

#[derive(Default)]
pub struct Users {
    chosen: Option<String>,
    has_chosen: bool,
    /// The first few others.
    others: BTreeSet<String>,
}

impl Users {
    pub fn new(chosen: Option<String>) -> Self {
        Self { chosen, ..Self::default() }
    }

    /// A record that names no user, such as an agent's, is nobody else's.
    pub fn admit(&mut self, user: Option<String>) -> bool {
        match user {
            None => {}
            Some(user) if self.chosen.as_ref() == Some(&user) => self.has_chosen = true,
            Some(user) => {
                if self.others.len() <= NAMED {
                    self.others.insert(user);
                }
                return self.chosen.is_none() && !self.are_mixed();
            }
        }
        !self.are_mixed()
    }

    pub fn are_mixed(&self) -> bool {
        self.chosen.is_none() && self.others.len() > 1
    }

    /// For the end of the file.
    pub fn check(&self) -> Result<()> {
        let names: Vec<_> =
            self.others.iter().take(NAMED).map(|user| format!("{:?}", label("", user))).collect();
        let names = names.join(", ") + if self.others.len() > NAMED { " and more" } else { "" };
        if self.are_mixed() {
            return Err(Error::invalid(format!(
                "The file holds the records of several users: {names}. Choose one with options.fromUser."
            )));
        }
        if self.chosen.is_some() && !self.has_chosen && !self.others.is_empty() {
            return Err(Error::invalid(format!(
                "options.fromUser is none of the file's users, who are: {names}."
            )));
        }
        Ok(())
    }
}
