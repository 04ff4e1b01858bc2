//! Messages and what they hold: files, replies, reactions, pins and stickers. Search too.

mod batches;
mod cards;
mod catching_up;
mod chat;
mod file_store;
mod files;
mod media;
mod retries;
mod search;
mod taking_back;
