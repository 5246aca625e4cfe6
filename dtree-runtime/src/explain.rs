use core::fmt;

use crate::Contributions;
use crate::bytes::word;

/// A tree's branches in preorder, with the wording of each.
#[derive(Debug)]
pub struct Paths {
    /// Four words a branch: the branch after its last descendant, its feature, and the start and
    /// end of its wording.
    pub branches: &'static [u8],
    /// The names of the fields.
    pub features: &'static [&'static str],
    /// Every distinct wording.
    pub wording: &'static str,
}

impl Paths {
    /// The way from the root to the branch `leaf`. `is_nan` is by feature, or empty if none can be.
    pub const fn to(&'static self, leaf: usize, is_nan: &[bool]) -> Explanation {
        let (mut at, mut step, mut nans) = (0, 0, 0);
        while at < leaf && step < u128::BITS && !is_nan.is_empty() {
            at = self.toward(at, leaf);
            let feature = self.field(at, 1);
            nans |= ((feature < is_nan.len() && is_nan[feature]) as u128) << step;
            step += 1;
        }
        Explanation { paths: self, at: 0, leaf, nans }
    }

    /// Each feature's part of the change in `score`, which is by branch, on the way to `leaf`.
    pub fn contributions<const N: usize>(
        branches: &'static [u8],
        leaf: usize,
        features: &'static [&'static str; N],
        score: impl Fn(usize) -> f64,
    ) -> Contributions<N> {
        let (paths, mut at) = (Self { branches, features, wording: "" }, 0);
        let mut parts = Contributions { base: score(0), values: [0.0; N], features };
        while at < leaf {
            let child = paths.toward(at, leaf);
            parts
                .values
                .get_mut(paths.field(child, 1))
                .into_iter()
                .for_each(|part| *part += score(child) - score(at));
            at = child;
        }
        parts
    }

    const fn field(&self, branch: usize, index: usize) -> usize {
        word(self.branches, branch * 4 + index)
    }

    /// The child of a branch that leads to `leaf`.
    const fn toward(&self, branch: usize, leaf: usize) -> usize {
        let mut child = branch + 1;
        while self.field(child, 0) <= leaf {
            child = self.field(child, 0);
        }
        child
    }
}

/// The tests on one row's path, from the root down.
#[derive(Clone)]
pub struct Explanation {
    paths: &'static Paths,
    at: usize,
    leaf: usize,
    /// A bit for each of the next steps: whether it tests a NaN.
    nans: u128,
}

impl Explanation {
    /// No tests at all.
    #[doc(hidden)]
    pub const EMPTY: Self = Paths { branches: &[], features: &[], wording: "" }.to(0, &[]);
}

impl Iterator for Explanation {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        if self.at >= self.leaf {
            return None;
        }
        let (paths, is_nan) = (self.paths, self.nans & 1 == 1);
        (self.at, self.nans) = (paths.toward(self.at, self.leaf), self.nans >> 1);
        let wording = paths.wording.get(paths.field(self.at, 2)..paths.field(self.at, 3))?;
        Some(Step {
            feature: paths.features.get(paths.field(self.at, 1))?,
            wording: if is_nan { "is missing" } else { wording },
        })
    }
}

impl fmt::Debug for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

/// One test that a row met. It displays as, for example, `petal_width <= 0.8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    feature: &'static str,
    wording: &'static str,
}

impl Step {
    /// The name of the field that was tested.
    pub const fn feature(&self) -> &'static str {
        self.feature
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.feature, self.wording)
    }
}
