//! Keeps each generated module, so that editing code or typing in an editor does not train again.
//!
//! An entry is named by a hash of the generator, the options and every input's bytes. It is
//! written whole or not at all, and is only believed if its checksum holds. Any failure here only
//! means training again.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use dtree_build::Module;
use dtree_model::Result;
use dtree_model::files::write_atomically;
use dtree_options::{Options, Settings};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::{Xxh64, xxh64};

/// Older entries than these are deleted, or trying out options would fill the disk.
const MOST_ENTRIES: usize = 256;

/// A module, and what to tell the user of it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub name: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// It follows the JSON as plain text, which the unoptimised macro reads far faster.
    #[serde(skip)]
    pub source: String,
}

impl Entry {
    fn of(Module { name, source, diagnostics }: Module) -> Self {
        let texts = |is_warning| {
            diagnostics
                .iter()
                .filter(|each| each.is_warning == is_warning)
                .map(ToString::to_string)
                .collect()
        };
        Self { name, notes: texts(false), warnings: texts(true), source }
    }

    /// The file has a checksum of the rest, a line of JSON, and the source.
    fn read(path: &Path, key: u64) -> Option<Self> {
        let text = fs::read_to_string(path).ok()?;
        let (_, rest) = text.split_once('\n').filter(|(sum, rest)| *sum == checksum(rest, key))?;
        let (json, source) = rest.split_once('\n')?;
        Some(Self { source: source.into(), ..serde_json::from_str(json).ok()? })
    }

    fn write(&self, path: &Path, key: u64) -> Option<()> {
        let rest = format!("{}\n{}", serde_json::to_string(self).ok()?, self.source);
        fs::create_dir_all(path.parent()?).ok()?;
        write_atomically(path, &format!("{}\n{rest}", checksum(&rest, key))).ok()?;
        trim(path.parent()?).ok()
    }
}

fn checksum(text: &str, key: u64) -> String {
    format!("{:016x}", xxh64(text.as_bytes(), key))
}

pub(crate) fn get_or_make(
    options: &Options,
    settings: &Settings,
    make: impl FnOnce() -> Result<Module>,
) -> Result<Entry> {
    let (Ok(before), Some(folder)) = (key(options, settings), folder()) else {
        return make().map(Entry::of);
    };
    let path = folder.join(format!("{before:016x}.rs"));
    if let Some(entry) = Entry::read(&path, before) {
        return Ok(entry);
    }
    let entry = Entry::of(make()?);
    // A file that changed during training must not be remembered under its old hash.
    if key(options, settings).is_ok_and(|after| after == before) {
        entry.write(&path, before);
    }
    Ok(entry)
}

/// Cargo does not rebuild the macro when the target folder moves. The compiler's own output
/// folder then shows where it is.
fn folder() -> Option<PathBuf> {
    let moved = || std::env::args_os().skip_while(|argument| argument != "--out-dir").nth(1);
    let own = Some(Path::new(env!("OUT_DIR"))).filter(|folder| folder.is_dir());
    own.map(|own| own.join("cache")).or_else(|| Some(Path::new(&moved()?).join("dtree-cache")))
}

fn key(options: &Options, settings: &Settings) -> io::Result<u64> {
    let mut hash = Xxh64::new(0);
    hash.update(
        format!("{} {}", env!("DTREE_GENERATOR"), options.clone().without("threads")).as_bytes(),
    );
    let mut buffer = vec![0; 1 << 16];
    for input in settings.inputs() {
        let metadata = fs::metadata(input)?;
        if !metadata.is_file() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        hash.update(&metadata.len().to_le_bytes());
        let mut file = File::open(input)?;
        while let count @ 1.. = file.read(&mut buffer)? {
            hash.update(&buffer[..count]);
        }
    }
    Ok(hash.digest())
}

fn trim(folder: &Path) -> io::Result<()> {
    let dated = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
    let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(dated).collect();
    entries.sort_unstable();
    entries.iter().rev().skip(MOST_ENTRIES).try_for_each(|(_, path)| fs::remove_file(path))
}
