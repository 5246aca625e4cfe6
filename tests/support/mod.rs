//! Builds small packages as a user would.
#![allow(dead_code, reason = "each test program uses some of it")]

mod headers;
pub(crate) mod program;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub(crate) const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// All the packages share it, so that the macro is compiled once.
pub(crate) fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("target")
}

pub(crate) fn cargo(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command
        .args(arguments.split(' '))
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", target())
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0")
        .env("CARGO_TERM_COLOR", "never");
    command
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

/// What a successful command printed.
pub(crate) fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}{}", text(&output.stderr), text(&output.stdout));
    text(&output.stdout)
}

pub(crate) struct Package(pub PathBuf);

impl Package {
    /// A fresh package. `{dtree}` in its manifest stands for this checkout's.
    pub(crate) fn new(name: &str, manifest: &str) -> Self {
        let package = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        let _ = fs::remove_dir_all(&package.0);
        package.manifest("Cargo.toml", name, &format!("[workspace]\n{manifest}"));
        package.write("Cargo.lock", fs::read(format!("{ROOT}/Cargo.lock")).unwrap());
        package
    }

    pub(crate) fn plain(name: &str) -> Self {
        Self::new(name, "[dependencies]\ndtree-ml = { {dtree} }")
    }

    /// Every package has the builder and the same features, or each would compile dtree anew.
    /// `.ci/install` tries the default ones.
    pub(crate) fn manifest(&self, path: &str, name: &str, rest: &str) {
        let rest =
            rest.replace("{dtree}", &format!("path = {ROOT:?}, features = [\"onnx\", \"serde\"]"));
        let builder = format!(
            "[build-dependencies]\ndtree-build = {{ path = {:?} }}",
            format!("{ROOT}/dtree-build")
        );
        self.write(
            path,
            format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n{rest}\n{builder}\n"),
        );
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub(crate) fn try_cargo(&self, arguments: &str) -> Output {
        cargo(&self.0, arguments).output().unwrap()
    }

    pub(crate) fn cargo(&self, arguments: &str) -> String {
        printed(self.try_cargo(arguments))
    }
}

/// The `dtree` command. `cargo test --workspace` has built it already.
pub(crate) fn dtree() -> Command {
    static BUILT: std::sync::Once = std::sync::Once::new();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    BUILT.call_once(|| {
        let mut build = Command::new(env!("CARGO"));
        build.args("test --workspace --no-run --test command --target-dir".split(' ')).arg(folder);
        printed(build.current_dir(ROOT).output().unwrap());
    });
    Command::new(folder.join("debug/dtree"))
}

/// Options as the command's flags.
pub(crate) fn flags(options: &dtree_learn::Options) -> Vec<String> {
    use dtree_learn::options::Value;
    fn plain(value: &Value) -> String {
        match value {
            Value::Bare(text) | Value::Text(text) => text.clone(),
            Value::List(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
            Value::Map(pairs) => pairs
                .iter()
                .map(|(name, value)| format!("{name}={}", plain(value)))
                .collect::<Vec<_>>()
                .join(","),
        }
    }
    options
        .iter()
        .map(|(name, value)| format!("--{}={}", name.replace('_', "-"), plain(value)))
        .collect()
}
