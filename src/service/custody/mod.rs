//! What becomes of people's data: erasure, retention, deletion, import and export. Shutting sessions out too.

pub mod erasure;
pub mod export;
pub mod finding;
pub mod import;
pub mod import_check;
pub mod import_commits;
pub mod import_files;
pub mod import_folder;
pub mod purging;
pub mod sessions;
