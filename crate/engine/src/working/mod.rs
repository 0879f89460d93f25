//! An agent's working memory: text that is always in view, files, the messages to send next, and tidying.

pub mod blocks;
pub mod consolidate;
pub mod context;
pub mod files;
pub mod window;
