//! One sort for all that is not hot. Every user compiles this crate, and each use of the standard
//! library's sorts and ordered maps is compiled anew: together they were a fifth of the code.

/// The items by ascending rank, equals in their old order.
pub(crate) fn by_rank<T>(items: Vec<T>, rank: impl Fn(&T) -> u128) -> Vec<T> {
    let order = order(items.iter().map(rank).zip(0..).collect());
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    order.into_iter().filter_map(|(_, index)| items[index].take()).collect()
}

fn order(mut ranks: Vec<(u128, usize)>) -> Vec<(u128, usize)> {
    ranks.sort_unstable();
    ranks
}

/// A rank that rises with the number.
pub(crate) fn rank(number: f64) -> u128 {
    dtree_runtime::key::f64(number).into()
}

/// The different keys, ascending.
pub(crate) fn distinct(mut keys: Vec<u64>) -> Vec<u64> {
    keys.sort_unstable();
    keys.dedup();
    keys
}
