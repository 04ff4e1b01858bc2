//! Files to import, and running the commands that read and write them.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Sandbox, now};

pub const DAY: u64 = 24 * 3600;

/// As Unix seconds.
pub fn ago(seconds: u64) -> u64 {
    now() - seconds
}

pub fn people(ids: &[&str]) -> Vec<Value> {
    ids.iter().map(|id| json!({"type": "user", "id": id})).collect()
}

/// Alice, Bob and their DM, whose ref is `dm`.
pub fn direct() -> Vec<Value> {
    let dm = json!({"type": "conversation", "ref": "dm", "kind": "DIRECT", "memberIds": ["alice", "bob"]});
    [people(&["alice", "bob"]), vec![dm]].concat()
}

/// Its body is its ref too.
pub fn said(conversation: &str, at: impl Into<Value>, sender: &str, body: &str) -> Value {
    json!({"type": "message", "conversation": conversation, "ref": body, "createdAt": at.into(), "senderId": sender, "body": body})
}

/// A folder with these lines as `dengon.jsonl`.
pub fn folder_of(lines: &[Value]) -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(
        folder.path().join("dengon.jsonl"),
        lines.iter().map(|line| format!("{line}\n")).collect::<String>(),
    )
    .unwrap();
    folder
}

impl Sandbox {
    /// The summary, with single spaces.
    pub async fn import_from(&self, folder: &TempDir) -> String {
        let output = self.run(&["import", folder.path().to_str().unwrap()]).await;
        Vec::from_iter(output.split_once("Imported:").unwrap().1.lines().skip(1).map(str::trim)).join(", ")
    }

    pub async fn import(&self, lines: &[Value]) -> String {
        self.import_from(&folder_of(lines)).await
    }

    /// The lines of standard error of an import that must fail, with a dry run too.
    pub async fn faults_in(&self, folder: &TempDir) -> Vec<String> {
        let (path, mut said) = (folder.path().to_str().unwrap(), Vec::new());
        for arguments in [&["import", path, "--dry-run"][..], &["import", path]] {
            let mut import = self.spawn(arguments);
            assert_eq!(import.exit().await.code(), Some(1));
            said.push(import.stderr());
        }
        assert_eq!(said[0], said[1]);
        said[0].lines().map(str::to_owned).collect()
    }

    /// The folder, and its lines.
    pub async fn export(&self, options: &[&str]) -> (TempDir, Vec<Value>) {
        let folder = TempDir::new().unwrap();
        self.run(&[&["export", folder.path().to_str().unwrap()], options].concat()).await;
        let text = std::fs::read_to_string(folder.path().join("dengon.jsonl")).unwrap();
        (folder, text.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }
}
