//! The data directory, database and settings that one test's runs of the binary share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::postgres::ScratchDatabase;
use super::process::Process;

pub(super) const JWT_SECRET: &str = "the tests sign their tokens with this";
pub const BACKEND_KEY: &str = "backend-key-for-the-tests-and-nothing-else";

pub struct Sandbox {
    dir: TempDir,
    settings: BTreeMap<String, String>,
    _database: Option<ScratchDatabase>,
}

impl Sandbox {
    /// Known secrets, any free port and no rate limit.
    pub async fn create() -> Self {
        let database = ScratchDatabase::create().await;
        let database_url = database.as_ref().map(ScratchDatabase::url);
        let mut sandbox = Self { dir: TempDir::new().unwrap(), settings: BTreeMap::new(), _database: database };
        let data_dir = sandbox.data_dir();
        sandbox.set("DENGON_DATA_DIR", data_dir.to_str().unwrap());
        sandbox.set("DENGON_LISTEN", "127.0.0.1:0");
        sandbox.set("DENGON_JWT_SECRET", JWT_SECRET);
        sandbox.set("DENGON_BACKEND_KEY", BACKEND_KEY);
        sandbox.set("DENGON_RATE_LIMIT", "0");
        sandbox.use_test_bucket();
        if let Some(url) = database_url {
            sandbox.set("DENGON_DATABASE_URL", &url);
        }
        sandbox
    }

    /// For a test that is `#[ignore]`d because it cannot run on SQLite.
    pub async fn on_postgres() -> Self {
        let sandbox = Self::create().await;
        assert!(sandbox.is_postgres(), "this test needs DENGON_TEST_POSTGRES");
        sandbox
    }

    /// For a test of SQLite itself, whichever database the run is for.
    pub async fn on_sqlite() -> Self {
        let mut sandbox = Self::create().await;
        sandbox.unset("DENGON_DATABASE_URL");
        sandbox
    }

    /// It does not exist until dengon creates it.
    pub fn data_dir(&self) -> PathBuf {
        self.dir.path().join("data")
    }

    /// Applies from the next run.
    pub fn set(&mut self, name: &str, value: &str) {
        self.settings.insert(name.to_owned(), value.to_owned());
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.settings.get(name).map(String::as_str)
    }

    /// For another node on the same database and files. It must not outlive this one.
    pub fn share(&self) -> Self {
        Self { dir: TempDir::new().unwrap(), settings: self.settings.clone(), _database: None }
    }

    pub fn unset(&mut self, name: &str) {
        self.settings.remove(name);
    }

    pub fn spawn(&self, arguments: &[&str]) -> Process {
        self.spawn_through(Command::new(env!("CARGO_BIN_EXE_dengon")), arguments)
    }

    /// `command` is dengon, or what starts it.
    pub fn spawn_through(&self, mut command: Command, arguments: &[&str]) -> Process {
        Process::spawn(command.args(arguments).current_dir(self.dir.path()).env_clear().envs(&self.settings))
    }

    /// What a `serve` that must not start says about it.
    pub async fn refusal(&self) -> String {
        let mut process = self.spawn(&["serve"]);
        assert_eq!(process.exit().await.code(), Some(1), "{}", process.stderr());
        process.stderr()
    }

    /// The standard output of a command that must succeed.
    pub async fn run(&self, arguments: &[&str]) -> String {
        let mut process = self.spawn(arguments);
        assert!(process.exit().await.success(), "dengon {arguments:?} failed");
        process.stdout()
    }
}
