//! Tells copies of a row from rows that are equal by chance.
//!
//! In a table of a few categories, a fresh row is nearly always equal to an old one, and a score
//! should show that. In a table of measurements it never is, so equal rows there are copies.
//! A whole weight counts as that many equal rows.

use std::collections::BTreeMap;

use dtree_data::{Table, Targets};
use dtree_model::schema::{FieldType, NumberType};

use super::grain::Grain;
use super::order::{self, target_key};
use crate::random::mix;

/// Up to this many different rows are a table of counts, unless their numbers are fine-grained.
const MOST_ROWS_OF_COUNTS: usize = 64;
/// One fine-grained column may be a price list's. This many are measurements.
const LEAST_FINE_COLUMNS: usize = 2;
/// This many different rows show how fine-grained the columns are.
const SAMPLED_ROWS: usize = 2_048;
/// Rows that are less likely than this to meet an equal never do, however their columns are related.
const NEVER: f64 = 1e-5;
/// Rows repeat too often for chance at this many times the expected rate.
const EXCESS_OF_REPEATS: f64 = 2.0;
/// They also do if rows without an equal are this many times rarer than expected.
const LACK_OF_NEW_ROWS: f64 = 4.0;
/// That second test applies only where at least this share of the rows should have no equal.
const LEAST_SHARE_OF_NEW_ROWS: f64 = 0.1;
/// Equal fine-grained rows whose targets differ are still copies, some with a wrong label, if the
/// targets agree this well by Cohen's kappa.
const LEAST_AGREEMENT: f64 = 0.35;
/// Two files must have this many rows in common before their share of such rows means anything.
const LEAST_IN_COMMON: usize = 20;
/// Plain features that this share of a table has, such as all zeros, will come again.
const COMMON_SHARE: f64 = 0.05;
/// An amount that occurs with this share of the different features, such as 0, will come again.
const COMMON_TARGET_SHARE: f64 = 0.1;

/// By row: the first row of its family, which is the row and its copies. It is `None` for a row
/// that can be equal to another by chance.
pub(super) type Originals = Vec<Option<u32>>;

/// There are none if no row is repeated, by a line or by its weight.
pub(super) fn originals(table: &Table) -> Option<Originals> {
    with_census(table, |census| {
        let mut originals = vec![None; table.rows.len()];
        for family in census.families() {
            for &row in family {
                originals[row as usize] = Some(family[0]);
            }
        }
        originals
    })
}

/// The rows of a second file that are copies of the first's, where `joined` has both in turn. They
/// are counted from the second file's first.
pub(super) fn copied_from_first(joined: &Table, first_rows: usize) -> Vec<usize> {
    let is_first = |row: &u32| (*row as usize) < first_rows;
    let copied = with_census(joined, |census| {
        let families = if census.are_one_sample(first_rows) {
            census.sets.clone()
        } else if census.never_meet() || !census.are_copies(&census.uncommon_sets()) {
            census.families()
        } else {
            // Related columns explain these as well, and leaving them out would leave only odd rows.
            Vec::new()
        };
        let shared = families.into_iter().filter(|family| family.iter().any(is_first));
        let copies = shared.flatten().filter(|row| !is_first(row));
        copies.map(|&row| row as usize - first_rows).collect()
    });
    copied.unwrap_or_default()
}

/// Runs a job, unless no row is repeated.
fn with_census<R>(table: &Table, job: impl FnOnce(Census) -> R) -> Option<R> {
    let hashes = hashes(table);
    let hash = |row: u32| hashes.as_slice()[row as usize];
    let target = |row: u32| target_key(&table.targets, row);
    let rows = order::sorted(
        &table.all_rows(),
        |row| (hash(row) >> 32) as u32,
        |a, b| (hash(a), target(a)).cmp(&(hash(b), target(b))),
    );
    let sets: Vec<_> = rows.chunk_by(|&a, &b| hash(a) == hash(b)).collect();
    let counts = table.counts();
    (sets.len() < rows.len() || counts.is_some()).then(|| job(Census::new(table, counts, sets)))
}

/// Whether the `found` share of the rows has an equal, where chance explains far less.
fn is_beyond_chance(found: f64, expected: f64) -> bool {
    let expected_new = 1.0 - expected;
    found > EXCESS_OF_REPEATS * expected
        || expected_new >= LEAST_SHARE_OF_NEW_ROWS
            && expected_new > LACK_OF_NEW_ROWS * (1.0 - found)
}

/// By row: a hash of its features.
fn hashes(table: &Table) -> Vec<u64> {
    let mut hashes = vec![0; table.rows.len()];
    for column in &table.rows.columns {
        let (all, mut row) = (hashes.as_mut_slice(), 0);
        while row < all.len() {
            all[row] = match column.get(row) {
                Some(key) => mix(all[row] ^ key),
                None => !mix(all[row]),
            };
            row += 1;
        }
    }
    hashes
}

/// How many of some equal rows each of two files has.
struct Shares {
    first: f64,
    second: f64,
    /// The same, whatever their weights.
    second_lines: usize,
}

struct Census<'a> {
    table: &'a Table,
    /// By row: its weight, if the weights could be counts.
    counts: Option<&'a [f64]>,
    /// The rows that have equal features, each set sorted by target. Their order is random.
    sets: Vec<&'a [u32]>,
    /// By feature, from the first sets.
    grains: Vec<Grain>,
}

impl<'a> Census<'a> {
    fn new(table: &'a Table, counts: Option<&'a [f64]>, sets: Vec<&'a [u32]>) -> Self {
        let mut census = Self { table, counts, sets, grains: Vec::new() };
        let sampled: Vec<_> =
            census.sampled().iter().map(|set| (set[0], census.count(set))).collect();
        for (field, column) in table.schema.features.iter().zip(&table.rows.columns) {
            let values = sampled.iter().map(|&(row, count)| (column.get(row as usize), count));
            census.grains.push(Grain::of(&field.ty, values.collect()));
        }
        census
    }

    fn sampled(&self) -> &[&'a [u32]] {
        &self.sets[..self.sets.len().min(SAMPLED_ROWS)]
    }

    /// Each row that does not recur by chance, together with its copies.
    fn families(&self) -> Vec<&'a [u32]> {
        let uncommon = self.uncommon_sets();
        if self.are_copies(&uncommon) { uncommon } else { self.families_by_amount() }
    }

    fn uncommon_sets(&self) -> Vec<&'a [u32]> {
        let total: f64 = self.sets.iter().map(|set| self.count(set)).sum();
        let mut sets = self.sets.clone();
        sets.retain(|set| self.count(set) < COMMON_SHARE * total || self.is_telling(set[0]));
        sets
    }

    /// How many rows these stand for.
    fn count(&self, rows: &[u32]) -> f64 {
        match self.counts {
            Some(counts) => rows.iter().map(|&row| counts[row as usize]).sum(),
            None => rows.len() as f64,
        }
    }

    fn is_telling(&self, row: u32) -> bool {
        let mut grains = self.grains.iter().enumerate();
        grains.any(|(feature, grain)| grain.is_telling(self.table.key(row, feature)))
    }

    fn has_several_targets(&self, set: &[u32]) -> bool {
        let targets = &self.table.targets;
        target_key(targets, set[0]) != target_key(targets, set[set.len() - 1])
    }

    /// A set's rows, by target.
    fn by_target(&self, set: &'a [u32]) -> impl Iterator<Item = &'a [u32]> + use<'a> {
        let targets = &self.table.targets;
        set.chunk_by(|&a, &b| target_key(targets, a) == target_key(targets, b))
    }

    fn are_measurements(&self) -> bool {
        self.grains.iter().filter(|grain| grain.is_fine()).count() >= LEAST_FINE_COLUMNS
    }

    fn is_table_of_counts(&self) -> bool {
        self.sets.len() <= MOST_ROWS_OF_COUNTS && !self.are_measurements()
    }

    fn never_meet(&self) -> bool {
        self.are_measurements() || self.chance_of_an_equal() < NEVER
    }

    /// Whether the rows of each of these sets are copies of one another.
    fn are_copies(&self, sets: &[&'a [u32]]) -> bool {
        let mut total = 0.0;
        let mut repeated = 0.0;
        let mut disagreeing = 0.0;
        for set in sets {
            let count = self.count(set);
            total += count;
            if count > 1.0 {
                repeated += count;
            }
            if self.has_several_targets(set) {
                disagreeing += count;
            }
        }
        if self.is_table_of_counts()
            || !is_beyond_chance(repeated / total, self.chance_of_an_equal())
        {
            return false;
        }
        // Copies have one target, so features that mostly come with several were met anew each time.
        disagreeing <= repeated / 2.0
            || self.never_meet() && self.agreement(sets) >= LEAST_AGREEMENT
    }

    /// How much more often two rows of a set share their target than any two do: from 0 to 1.
    fn agreement(&self, sets: &[&'a [u32]]) -> f64 {
        let mut repeated = 0.0;
        let mut agreeing = 0.0;
        let mut by_target = BTreeMap::new();
        for set in sets.iter().filter(|set| self.count(set) > 1.0) {
            let others = self.count(set) - 1.0;
            for equals in self.by_target(set) {
                let count = self.count(equals);
                repeated += count;
                agreeing += count * (count - 1.0) / others;
                *by_target.entry(target_key(&self.table.targets, equals[0])).or_insert(0.0) +=
                    count;
            }
        }
        let by_chance: f64 =
            by_target.values().map(|count| (count / repeated) * (count / repeated)).sum();
        (agreeing / repeated - by_chance) / (1.0 - by_chance)
    }

    /// The chance that a fresh row has an old one's features, if the columns are independent. It is
    /// an estimate, and may pass 1.
    fn chance_of_an_equal(&self) -> f64 {
        let mut sum = 0.0;
        for set in self.sampled() {
            let grains = self.grains.iter().enumerate();
            let chances =
                grains.map(|(feature, grain)| grain.chance_of(self.table.key(set[0], feature)));
            sum += chances.product::<f64>();
        }
        sum / self.sampled().len() as f64 * self.sets.len() as f64
    }

    /// Whether the rows after the `first_rows` were taken from those. Were they fresh, they would
    /// equal one of those about as often as those equal one another, however the columns are related.
    fn are_one_sample(&self, first_rows: usize) -> bool {
        let mut shares = Vec::new();
        for set in &self.sets {
            let (first, second): (Vec<_>, Vec<_>) =
                set.iter().partition(|&&row| (row as usize) < first_rows);
            shares.push(Shares {
                first: self.count(&first),
                second: self.count(&second),
                second_lines: second.len(),
            });
        }
        let common = shares.iter().filter(|set| set.first > 0.0);
        let in_common: usize = common.map(|set| set.second_lines).sum();
        if self.is_table_of_counts() || in_common < LEAST_IN_COMMON {
            return false;
        }

        // Where every row is repeated, only this shows that the files hold the same ones.
        let is_in_proportion =
            |set: &Shares| set.first * shares[0].second == set.second * shares[0].first;
        let found = in_common as f64 / (self.table.rows.len() - first_rows) as f64;
        let firsts = shares.iter().map(|set| set.first);
        let expected =
            firsts.clone().filter(|&count| count > 1.0).sum::<f64>() / firsts.sum::<f64>();
        shares.iter().all(is_in_proportion) || is_beyond_chance(found, expected)
    }

    /// Where features are equal by chance, a regression's target may still show the copies.
    fn families_by_amount(&self) -> Vec<&'a [u32]> {
        let targets = &self.table.targets;
        if let Targets::Classes { .. } = targets {
            return Vec::new();
        }
        // If the features settle the target, it adds nothing to them.
        let varied = self.sets.iter().filter(|set| self.has_several_targets(set));
        let mut equals: Vec<_> = varied.flat_map(|set| self.by_target(set)).collect();

        let key = |rows: &[u32]| Some(target_key(targets, rows[0]));
        let keys = equals.iter().map(|rows| (key(rows), 1.0)).collect();
        let grain = Grain::of(&FieldType::Number(NumberType::F64), keys);
        if equals.len() <= MOST_ROWS_OF_COUNTS && !grain.is_fine() {
            return Vec::new();
        }
        let targets_per_set = equals.len() as f64 / self.sets.len() as f64;
        equals.retain(|rows| grain.chance_of(key(rows)) * targets_per_set < COMMON_TARGET_SHARE);
        equals
    }
}
