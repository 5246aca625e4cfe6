//! Keeps each generated module, so that editing code or typing in an editor does not train again.
//!
//! An entry is named by a hash of the options and of every input's bytes. It is written whole or
//! not at all, so parallel and interrupted builds are safe. `build.rs` empties the folder when dtree
//! changes, and `cargo clean` removes it. Any failure here only means training again.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use dtree_build::Module;
use dtree_learn::options::Settings;
use dtree_learn::{Options, Result, write_atomically};
use xxhash_rust::xxh64::Xxh64;

/// Older entries than these are deleted, or trying out options would fill the disk.
const MOST_ENTRIES: usize = 256;

pub(crate) fn get_or_make(
    options: &Options,
    settings: &Settings,
    make: impl FnOnce() -> Result<Module>,
) -> Result<Module> {
    let entry = entry(options, settings).ok();
    if let Some(module) = entry.as_deref().and_then(read) {
        return Ok(module);
    }
    let module = make()?;
    // A file that changed during training must not be remembered under its old hash.
    if let Some(entry) =
        entry.filter(|entry| self::entry(options, settings).is_ok_and(|now| now == *entry))
    {
        let warnings: String =
            module.warnings.iter().map(|warning| format!("\n{warning}")).collect();
        let _ =
            write_atomically(&entry, &format!("{}{warnings}\n\n{}", module.name, module.source));
        let _ = trim();
    }
    Ok(module)
}

fn folder() -> &'static Path {
    Path::new(concat!(env!("OUT_DIR"), "/cache"))
}

fn entry(options: &Options, settings: &Settings) -> io::Result<PathBuf> {
    let mut hash = Xxh64::new(0);
    hash.update(options.clone().without("threads").to_string().as_bytes());
    let mut buffer = vec![0; 1 << 16];
    for input in settings.inputs() {
        let metadata = fs::metadata(input)?;
        if !metadata.is_file() || metadata.len() > dtree_learn::MOST_FILE_BYTES {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        hash.update(&metadata.len().to_le_bytes());
        let mut file = File::open(input)?;
        while let count @ 1.. = file.read(&mut buffer)? {
            hash.update(&buffer[..count]);
        }
    }
    Ok(folder().join(format!("{:016x}.rs", hash.digest())))
}

/// An entry is the module's name, a line for each warning, an empty line and the source.
fn read(entry: &Path) -> Option<Module> {
    let text = fs::read_to_string(entry).ok()?;
    let (head, source) = text.split_once("\n\n")?;
    let mut lines = head.lines().map(String::from);
    Some(Module { name: lines.next()?, warnings: lines.collect(), source: source.into() })
}

fn trim() -> io::Result<()> {
    let dated = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
    let mut entries: Vec<_> = fs::read_dir(folder())?.flatten().filter_map(dated).collect();
    entries.sort_unstable();
    entries.iter().rev().skip(MOST_ENTRIES).try_for_each(|(_, path)| fs::remove_file(path))
}
