use core::fmt;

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
    /// The way from the root to the branch `leaf`.
    pub const fn to(&'static self, leaf: usize) -> Explanation {
        Explanation { paths: self, at: 0, leaf }
    }
}

/// The tests on one row's path, from the root down.
#[derive(Clone)]
pub struct Explanation {
    paths: &'static Paths,
    at: usize,
    leaf: usize,
}

impl Iterator for Explanation {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        if self.at >= self.leaf {
            return None;
        }
        let field = |branch: usize, index: usize| word(self.paths.branches, branch * 4 + index);
        let mut child = self.at + 1;
        while field(child, 0) <= self.leaf {
            child = field(child, 0);
        }
        self.at = child;
        Some(Step {
            feature: self.paths.features.get(field(child, 1))?,
            wording: self.paths.wording.get(field(child, 2)..field(child, 3))?,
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
