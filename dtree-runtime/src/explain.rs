use core::fmt;

use crate::Contributions;
use crate::bytes::word;

/// The limit on a tree's depth. On 16 bits, the branches of a deeper path do not fit an array.
const MOST_STEPS: usize = if usize::BITS > 16 { 4_096 } else { 1_024 };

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
        let mut nans = [0; MOST_STEPS / 8];
        let (mut at, mut step) = (0, 0);
        while at < leaf && step < MOST_STEPS && !is_nan.is_empty() {
            at = self.toward(at, leaf);
            let feature = self.field(at, 1);
            if feature < is_nan.len() && is_nan[feature] {
                nans[step / 8] |= 1 << (step % 8);
            }
            step += 1;
        }
        Explanation { paths: self, at: 0, leaf, step: 0, nans }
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
    /// The steps taken so far.
    step: usize,
    /// A bit for each step: whether it tests a NaN.
    nans: [u8; MOST_STEPS / 8],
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
        let paths = self.paths;
        let is_nan =
            self.nans.get(self.step / 8).is_some_and(|bits| bits >> (self.step % 8) & 1 == 1);
        self.at = paths.toward(self.at, self.leaf);
        self.step += 1;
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
