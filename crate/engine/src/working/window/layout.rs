//! Putting a window's messages in order.

use serde_json::Value;

use super::step::Step;
use super::{WindowFormat, forms};
use crate::record::Role;

pub const NOTE: &str = "[From your memory. The user did not write this, and does not see it.]\n";

pub struct Layout<'a> {
    pub system: &'a str,
    pub format: WindowFormat,
    /// What has changed in the blocks and what was recalled, and the step that this follows, if it is not the last.
    pub note: &'a str,
    pub note_after: Option<usize>,
    /// The first step whose tool output is not old.
    pub recent: usize,
}

impl Layout<'_> {
    /// The messages, with the system text as the first, and how many are likely to begin the next window too.
    pub fn of(&self, steps: &[Step]) -> (Vec<Value>, usize) {
        let is_waiting = steps.last().is_some_and(Step::is_waiting);
        let mut note = (!self.note.is_empty() && !is_waiting)
            .then(|| forms::plain(Role::User, &[NOTE, self.note].concat(), self.format));
        let (mut messages, mut stable) =
            (vec![forms::plain(Role::System, self.system, WindowFormat::OpenAi)], 1);
        for (n, step) in steps.iter().enumerate() {
            let stays = stable == messages.len() && (n < self.recent || step.is_plain());
            messages.extend(step.messages().cloned());
            stable = if stays { messages.len() } else { stable };
            messages.extend(note.take_if(|_| self.note_after == Some(n)));
        }
        messages.extend(note);
        (messages, stable)
    }
}
