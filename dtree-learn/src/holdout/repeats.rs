//! Tells copies of a row from rows that are equal by chance.
//!
//! In a table of a few categories, a fresh row is nearly always equal to an old one, and a score
//! should show that. In a table of measurements it never is, so equal rows there are copies.
//! A whole weight counts as that many equal rows.

use dtree_data::{Table, Targets};
use dtree_model::Column;
use dtree_model::schema::{FieldType, NumberType};

use super::grain::Grain;
use super::order::{self, target_key};
use crate::random::mix;

/// Up to this many different rows, none of them fine-grained, are a table of counts.
const MOST_ROWS_OF_COUNTS: usize = 64;
/// This many different rows show how fine-grained the columns are.
const SAMPLED_ROWS: usize = 2_048;
/// Rows are copies if they repeat this many times as often as the columns explain.
const EXCESS: f64 = 2.0;
/// Plain features that this share of a table has, such as all zeros, will come again.
const COMMON_SHARE: f64 = 0.05;
/// An amount that occurs with this share of the different features, such as 0, will come again.
const COMMON_TARGET_SHARE: f64 = 0.1;

/// By row: the first row of its family, which is the row and its copies. It is `None` for a row
/// that can be equal to another by chance.
pub(super) type Originals = Vec<Option<u32>>;

/// There are none if no row is repeated, by a line or by its weight.
pub(super) fn originals(table: &Table) -> Option<Originals> {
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
    if sets.len() == rows.len() && counts.is_none() {
        return None;
    }

    let mut originals = vec![None; rows.len()];
    for family in Census::new(table, counts, sets).families() {
        for &row in family {
            originals[row as usize] = Some(family[0]);
        }
    }
    Some(originals)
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
        let sampled_keys = |column: &Column| {
            sets.iter().take(SAMPLED_ROWS).map(|set| column.get(set[0] as usize)).collect()
        };
        let columns = table.schema.features.iter().zip(&table.rows.columns);
        let grains =
            columns.map(|(field, column)| Grain::of(&field.ty, sampled_keys(column))).collect();
        Self { table, counts, sets, grains }
    }

    /// Each row that does not recur by chance, together with its copies.
    fn families(&self) -> Vec<&'a [u32]> {
        let total: f64 = self.sets.iter().map(|set| self.count(set)).sum();
        let mut uncommon = self.sets.clone();
        uncommon.retain(|set| self.count(set) < COMMON_SHARE * total || self.is_telling(set[0]));

        if self.are_copies(&uncommon) { uncommon } else { self.families_by_amount() }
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

    /// Whether the rows of each of these sets are copies of one another.
    fn are_copies(&self, sets: &[&[u32]]) -> bool {
        if self.sets.len() <= MOST_ROWS_OF_COUNTS && !self.grains.iter().any(Grain::is_fine) {
            return false;
        }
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
        // Copies have one target, so features that mostly come with several were met anew each time.
        let mostly_disagree = disagreeing > repeated / 2.0;
        !mostly_disagree && repeated > EXCESS * self.chance_of_an_equal() * total
    }

    /// The chance that a fresh row has an old one's features, if the columns are independent.
    fn chance_of_an_equal(&self) -> f64 {
        let sampled = &self.sets[..self.sets.len().min(SAMPLED_ROWS)];
        let mut sum = 0.0;
        for set in sampled {
            let grains = self.grains.iter().enumerate();
            let chances =
                grains.map(|(feature, grain)| grain.chance_of(self.table.key(set[0], feature)));
            sum += chances.product::<f64>();
        }
        sum / sampled.len() as f64 * self.sets.len() as f64
    }

    /// Where features are equal by chance, a regression's target may still show the copies.
    fn families_by_amount(&self) -> Vec<&'a [u32]> {
        let targets = &self.table.targets;
        if let Targets::Classes { .. } = targets {
            return Vec::new();
        }
        // If the features settle the target, it adds nothing to them.
        let varied = self.sets.iter().filter(|set| self.has_several_targets(set));
        let same_target = |&a: &u32, &b: &u32| target_key(targets, a) == target_key(targets, b);
        let mut equals: Vec<_> = varied.flat_map(|set| set.chunk_by(same_target)).collect();

        let key = |rows: &[u32]| Some(target_key(targets, rows[0]));
        let keys = equals.iter().map(|rows| key(rows)).collect();
        let grain = Grain::of(&FieldType::Number(NumberType::F64), keys);
        if equals.len() <= MOST_ROWS_OF_COUNTS && !grain.is_fine() {
            return Vec::new();
        }
        let targets_per_set = equals.len() as f64 / self.sets.len() as f64;
        equals.retain(|rows| grain.chance_of(key(rows)) * targets_per_set < COMMON_TARGET_SHARE);
        equals
    }
}
