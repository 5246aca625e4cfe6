#![allow(dead_code, reason = "each test program uses some of it")]

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A folder to run in. `@name` in a command line stands for a shipped data set.
pub(crate) struct Folder(pub TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let shipped = |word: &str| {
            word.strip_prefix('@').map_or(word.into(), |name| {
                format!("{}/../data/{name}.csv", env!("CARGO_MANIFEST_DIR"))
            })
        };
        let mut command = Command::new(env!("CARGO_BIN_EXE_dtree"));
        command.current_dir(&self.0).args(line.split(' ').map(shipped));
        command
    }

    /// The exit code, the output and the messages.
    pub(crate) fn try_run(&self, line: &str) -> (i32, String, String) {
        let output = self.command(line).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    pub(crate) fn run(&self, line: &str) -> String {
        let (code, output, messages) = self.try_run(line);
        assert_eq!(code, 0, "{messages}");
        output
    }

    pub(crate) fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// The messages of a command that must fail with this code, and print nothing.
    pub(crate) fn refusal(&self, line: &str, expected: i32) -> String {
        let (code, output, messages) = self.try_run(line);
        assert!(code == expected && output.is_empty(), "{line}: {code} {output} {messages}");
        messages
    }

    /// The messages of a command that must succeed.
    pub(crate) fn messages(&self, line: &str) -> String {
        let (code, _, messages) = self.try_run(line);
        assert_eq!(code, 0, "{line}: {messages}");
        messages
    }

    /// Writes a table in which ` / ` is a line break.
    pub(crate) fn table(&self, name: &str, text: &str) {
        self.write(name, text.replace(" / ", "\n") + "\n");
    }

    /// Writes a header and so many rows.
    pub(crate) fn rows(
        &self,
        name: &str,
        header: &str,
        count: usize,
        row: impl FnMut(usize) -> String,
    ) {
        self.write(
            name,
            format!("{header}\n{}\n", (0..count).map(row).collect::<Vec<_>>().join("\n")),
        );
    }
}

#[track_caller]
pub(crate) fn assert_says(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "no {part:?} in: {}", text.as_ref());
}
