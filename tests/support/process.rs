//! One run of the binary, which never outlives its test.

use std::process::{Child, Command, ExitStatus, Stdio};

use tempfile::NamedTempFile;

use super::eventually;

pub struct Process {
    child: Child,
    // Files, not pipes: nobody has to drain them, and they can be read at any moment.
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        command.stdin(Stdio::null()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        Self { child: command.spawn().unwrap(), stdout, stderr }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout(&self) -> String {
        read(&self.stdout)
    }

    pub fn stderr(&self) -> String {
        read(&self.stderr)
    }

    /// Waits for a whole line of standard output that starts with `prefix`, and returns the rest of it.
    pub async fn line_after(&mut self, prefix: &str) -> String {
        eventually(prefix, async || {
            let exit = self.child.try_wait().unwrap();
            let output = self.stdout();
            let rest = output.split_inclusive('\n').find_map(|line| line.strip_prefix(prefix)?.strip_suffix('\n'));
            assert!(rest.is_some() || exit.is_none(), "dengon ended ({exit:?}) before it printed {prefix:?}");
            rest.map(str::to_owned)
        })
        .await
    }

    pub async fn exit(&mut self) -> ExitStatus {
        eventually("dengon to exit", async || self.child.try_wait().unwrap()).await
    }

    pub fn signal(&self, name: &str) {
        // The shell's `kill`, since slim systems have no other.
        let script = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").arg("-c").arg(script).status().unwrap().success());
    }

    /// Sends SIGTERM and waits for the exit.
    pub async fn terminate(&mut self) -> ExitStatus {
        self.signal("TERM");
        self.exit().await
    }

    /// Sends SIGKILL, unless the process has ended already.
    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.stderr();
            let lines: Vec<&str> = log.lines().collect();
            eprintln!("--- the end of dengon's log ---\n{}", lines[lines.len().saturating_sub(60)..].join("\n"));
        }
    }
}

fn read(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&std::fs::read(file.path()).unwrap_or_default()).into_owned()
}
