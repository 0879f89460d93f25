//! What an import leaves out that is no record of the file, and so has no place among the skipped.

use serde_json::Value;

use crate::batch::label;

const EXAMPLES: usize = 5;

#[derive(Default)]
pub struct Notes {
    /// Pictures and files beside the text of a message.
    pub files: usize,
    /// Reasoning and calls to tools inside a message.
    pub steps: usize,
    /// Of a paged result: how many items its pages here hold, how many it has, and whether a page follows the last.
    listed: u64,
    total: Option<u64>,
    goes_on: bool,
    /// The files of a zip that were passed over, and the names of some.
    unread: usize,
    examples: Vec<String>,
    /// One of them is from Google Takeout.
    pub is_takeout: bool,
}

impl Notes {
    /// `wrapper` holds a list of this many items.
    pub fn page(&mut self, wrapper: &Value, items: usize) {
        if !wrapper.is_object() {
            return;
        }
        self.listed += items as u64;
        self.total = self.total.max(["count", "total"].iter().find_map(|field| wrapper[field].as_u64()));
        let next = &wrapper["next"];
        self.goes_on = next.is_number()
            || next.as_str().is_some_and(|next| !next.is_empty())
            || wrapper["has_more"] == true;
    }

    pub fn unread(&mut self, name: &str) {
        if name.ends_with('/') || name.starts_with("__MACOSX/") {
            return;
        }
        self.unread += 1;
        self.is_takeout |= name.starts_with("Takeout/");
        self.examples.push(label("", name));
        // Such files as memories.json and projects.json say more than a picture's name.
        self.examples.sort_by_key(|name| !name.ends_with(".json"));
        self.examples.truncate(EXAMPLES);
    }

    pub fn unread_examples(&self) -> Option<String> {
        (self.unread > 0).then(|| self.examples.join(", "))
    }

    pub fn sentences(&self) -> Vec<String> {
        let Self { files, steps, listed, unread, .. } = self;
        let cure = "Fetch the other pages, and import them too.";
        let page = match self.total {
            Some(total) if total > *listed => {
                Some(format!("The file holds only {listed} of {total} results. {cure}"))
            }
            None if self.goes_on => {
                Some(format!("The file is one page of a result, and more follow. {cure}"))
            }
            _ => None,
        };
        let notes = [
            page,
            (*files > 0)
                .then(|| format!("Pictures and files that were left out of their messages: {files}.")),
            (*steps > 0).then(|| {
                format!("Steps of reasoning and calls to tools that were left out of replies: {steps}.")
            }),
            self.unread_examples()
                .map(|names| format!("Files in the zip that were not read: {unread}, such as {names}.")),
        ];
        notes.into_iter().flatten().collect()
    }
}
