//! How fine-grained a column is: how likely a new row is to have one of its values.

use dtree_model::schema::{FieldType, Key};

/// With fewer different numbers, uneven gaps are as likely to be a dose's or a scale's.
const LEAST_FINE_VALUES: usize = 16;
/// Numbers are fine-grained if they take at most this share of the values that their digits allow.
const MOST_FINE_FILL: f64 = 0.125;

/// Some values of one column.
pub(super) struct Grain {
    /// Each different value, ascending, with its share of the rows.
    shares: Vec<(Option<Key>, f64)>,
    /// Those that recur however fine the others are: missing, zero, and the least and the greatest,
    /// which may be a sensor's limits or stand for a gap.
    plain: Vec<Option<Key>>,
    /// The share of the values that its digits allow which do occur, or 1 if it is not fine-grained.
    fill: f64,
}

impl Grain {
    /// Takes values with the rows that each stands for.
    pub(super) fn of(ty: &FieldType, mut counts: Vec<(Option<Key>, f64)>) -> Self {
        counts.sort_unstable_by_key(|(key, _)| *key);
        let rows_of =
            |counts: &[(Option<Key>, f64)]| counts.iter().map(|(_, count)| count).sum::<f64>();
        let total = rows_of(&counts);
        let equals = counts.chunk_by(|a, b| a.0 == b.0);
        let shares: Vec<_> = equals.map(|equals| (equals[0].0, rows_of(equals) / total)).collect();
        let FieldType::Number(ty) = ty else {
            return Self { shares, plain: Vec::new(), fill: 1.0 };
        };

        let different: Vec<_> = shares.iter().filter_map(|(key, _)| *key).collect();
        let numbers: Vec<_> = different.iter().map(|&key| ty.number(key).to_f64()).collect();
        let zero = numbers.iter().position(|&number| number == 0.0).map(|place| different[place]);
        let plain = vec![None, zero, different.first().copied(), different.last().copied()];
        Self { shares, plain, fill: fill(&numbers) }
    }

    pub(super) fn is_fine(&self) -> bool {
        self.fill < 1.0
    }

    /// Whether the value has so many digits that it would hardly come twice by chance.
    pub(super) fn is_telling(&self, key: Option<Key>) -> bool {
        self.is_fine() && !self.plain.contains(&key)
    }

    /// The chance that a new row has this value.
    pub(super) fn chance_of(&self, key: Option<Key>) -> f64 {
        let place = self.shares.binary_search_by_key(&key, |(own, _)| *own);
        let share = place.map_or(0.0, |place| self.shares[place].1);
        if self.is_telling(key) { share * self.fill } else { share }
    }
}

/// The least gap between ascending numbers shows their digits, and the usual gap how many are unused.
fn fill(numbers: &[f64]) -> f64 {
    if numbers.len() < LEAST_FINE_VALUES {
        return 1.0;
    }
    let mut gaps: Vec<_> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
    gaps.sort_unstable_by(f64::total_cmp);
    let fill = gaps[0] / gaps[gaps.len() / 2];
    if fill <= MOST_FINE_FILL { fill } else { 1.0 }
}
