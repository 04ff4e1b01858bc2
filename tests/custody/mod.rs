//! What becomes of people's data: erasure, retention, deletion, import, export and copy. Shutting sessions out too.

mod deletion;
pub mod erasure;
mod export;
mod finding;
mod import;
mod import_batches;
mod import_faults;
mod inventory;
mod retention;
mod sessions;
