//! Turns a foreign tree into one of dtree's, whose tests compare keys of the fields' own types.
//!
//! A question with several bounds becomes a chain of tests. Each path keeps track of what can still
//! reach it, so that no test is made whose answer is known.

use dtree_model::limits;
use dtree_model::schema::{FieldType, Key, Number, NumberType, distinct_keys};
use dtree_model::tree::{self, NodeId, Prediction, Test, Tree};

use crate::foreign::{Node, Question, Read, Refusal, Split, within};
use crate::schema::Naming;

/// The values of one feature that can reach a node.
#[derive(Clone, Copy)]
struct Reach {
    /// The least key and the greatest, if any.
    keys: Option<(Key, Key)>,
    missing: bool,
}

enum Step {
    /// Fills a node, at a depth, from the foreign one of this number.
    Fill(NodeId, usize, usize),
    Narrow(usize, Reach),
}

/// A test, the branch of a missing value, and each branch's foreign node with what reaches it.
type Fork = (Test, usize, [(usize, Reach); 2]);

pub(crate) struct Converter<'a> {
    naming: &'a Naming,
    width: NumberType,
    reaches: Vec<Reach>,
    steps: usize,
}

/// The least and the greatest key of a type.
fn ends(ty: &FieldType) -> (Key, Key) {
    let FieldType::Number(ty) = *ty else { return (0, Key::MAX) };
    let ends = if ty.is_float() {
        [f64::NEG_INFINITY, f64::INFINITY].map(Number::F64)
    } else {
        [ty.range().0, ty.range().1].map(Number::Whole)
    };
    ends.map(|end| ty.key(end).unwrap_or_default()).into()
}

impl<'a> Converter<'a> {
    pub(crate) fn new(naming: &'a Naming, width: NumberType) -> Self {
        let reaches = naming
            .schema
            .features
            .iter()
            .map(|field| Reach { keys: Some(ends(&field.ty)), missing: true })
            .collect();
        Self { naming, width, reaches, steps: 0 }
    }

    /// Only its leaves have their values and their shares of the rows.
    pub(crate) fn tree(&mut self, nodes: &[Node]) -> Read<Tree<(Prediction, f64)>> {
        let (mut tree, mut pending) =
            (Tree::leaf(Default::default()), vec![Step::Fill(NodeId::ROOT, 0, 0)]);
        while let Some(step) = pending.pop() {
            let (id, depth, from) = match step {
                Step::Fill(id, depth, from) => {
                    (id, within(depth, limits::DEPTH, "tests on a path")?, from)
                }
                Step::Narrow(feature, reach) => {
                    self.reaches[feature] = reach;
                    continue;
                }
            };
            self.steps = within(
                self.steps + 1,
                limits::IMPORT_NODES,
                "nodes, once each test is a plain one",
            )?;
            let split = match &nodes[from] {
                Node::Split(split) => split,
                Node::Leaf(value, rows) => {
                    tree[id].value = (value.clone(), *rows);
                    continue;
                }
            };
            let (feature, first_child) = (split.feature, NodeId(tree.nodes.len()));
            let (test, missing, branches) = match self.fork(split, from)? {
                Ok(fork) => fork,
                Err(only_child) => {
                    pending.push(Step::Fill(id, depth, only_child));
                    continue;
                }
            };
            tree[id].split = Some(tree::Split { feature, test, missing, first_child });
            pending.push(Step::Narrow(feature, self.reaches[feature]));
            for (branch, (from, reach)) in branches.into_iter().enumerate() {
                pending.push(Step::Fill(NodeId(tree.nodes.len()), depth + 1, from));
                pending.push(Step::Narrow(
                    feature,
                    Reach { missing: reach.missing && branch == missing, ..reach },
                ));
                tree.nodes.push(Default::default());
            }
        }
        Ok(tree)
    }

    /// The next test for the foreign split of this number, or the child that all its rows go to.
    fn fork(&self, split: &Split, own: usize) -> Read<Result<Fork, usize>> {
        let (reach, field) =
            (self.reaches[split.feature], &self.naming.schema.features[split.feature]);
        let Some((least, greatest)) = reach.keys else {
            return Ok(Err(split.children[split.missing]));
        };
        let side = match (&split.question, &field.ty) {
            (Question::Among(_), _) | (_, FieldType::Category(_)) => match self.keys(split) {
                keys if keys.is_empty() => 1,
                keys => {
                    return Ok(Ok((
                        Test::Among(keys),
                        split.missing,
                        split.children.map(|child| (child, reach)),
                    )));
                }
            },
            (Question::Bounds(bounds), FieldType::Number(ty)) => {
                match self.first_stretch(*ty, bounds, least, greatest)? {
                    (side, end) if end == greatest => side,
                    (side, end) => {
                        let part = |keys| Reach { keys: Some(keys), ..reach };
                        let branches = [
                            (split.children[side], part((least, end))),
                            (own, part((end + 1, greatest))),
                        ];
                        return Ok(Ok((
                            Test::AtMost(end),
                            usize::from(split.missing != side),
                            branches,
                        )));
                    }
                }
            }
            (_, FieldType::Bool) => unreachable!("an imported feature is a number or a category"),
        };
        let branches = [
            (split.children[split.missing], Reach { keys: None, ..reach }),
            (split.children[side], reach),
        ];
        Ok(if reach.missing && split.missing != side {
            Ok((Test::Among(Vec::new()), 0, branches))
        } else {
            Err(split.children[side])
        })
    }

    /// The side that the key `least` takes, and the last key up to `greatest` that goes with it.
    fn first_stretch(
        &self,
        ty: NumberType,
        bounds: &[(f64, usize)],
        least: Key,
        greatest: Key,
    ) -> Read<(usize, Key)> {
        let mut stretch: Option<(usize, Key)> = None;
        for &(bound, side) in bounds.iter().chain(&[(f64::INFINITY, 1)]) {
            if bound.is_nan() || bound == f64::NEG_INFINITY {
                return Err(Refusal::inexact(
                    "a threshold that is NaN or −∞",
                    "train on finite numbers",
                ));
            }
            let next = stretch.map_or(least, |stretch| stretch.1 + 1);
            let Some(end) = self.last_key_within(ty, bound, next, greatest) else { continue };
            if stretch.is_some_and(|stretch| stretch.0 != side) {
                break;
            }
            stretch = Some((side, end));
            if end == greatest {
                break;
            }
        }
        Ok(stretch.expect("the last bound takes in every key"))
    }

    /// The greatest key from `least` to `greatest` whose value, as the library rounds it, is at most `bound`.
    fn last_key_within(
        &self,
        ty: NumberType,
        bound: f64,
        least: Key,
        greatest: Key,
    ) -> Option<Key> {
        if ty == self.width {
            return ty
                .key(Number::F64(bound))
                .map(|key| key.min(greatest))
                .filter(|&key| key >= least);
        }
        let is_within = |key: Key| {
            let value = ty.number(key).to_f64();
            (if self.width == NumberType::F32 { (value as f32).into() } else { value }) <= bound
        };

        let (mut low, mut high) = (Some(least).filter(|&least| is_within(least))?, greatest);
        while low < high {
            let middle = low + (high - low).div_ceil(2);
            (low, high) = if is_within(middle) { (middle, high) } else { (low, middle - 1) };
        }
        // A threshold must be finite to be written. Only a bound below all the type's numbers is not.
        Some(low).filter(|&key| ty.number(key).to_f64() > f64::NEG_INFINITY)
    }

    /// The keys that take side 0 of a split on a category, or on a list of numbers.
    fn keys(&self, split: &Split) -> Vec<Key> {
        let by_code = &self.naming.categories[split.feature];
        let of_code = |code: usize| Some(by_code.get(code).copied()?? as Key);
        match (&split.question, &self.naming.schema.features[split.feature].ty) {
            (Question::Among(values), FieldType::Number(ty)) => {
                let is_exact =
                    |key: Key, value: f64| value.is_finite() && ty.number(key).to_f64() == value;
                let key =
                    |&value: &f64| ty.key(Number::F64(value)).filter(|&key| is_exact(key, value));
                distinct_keys(values.iter().filter_map(key))
            }
            (Question::Among(codes), _) => {
                distinct_keys(codes.iter().filter_map(|&code| of_code(code as usize)))
            }
            // An ordered category is split as its codes are.
            (question, _) => {
                let passing = (0..by_code.len()).filter(|&code| question.side_of(code as f64) == 0);
                distinct_keys(passing.filter_map(of_code))
            }
        }
    }
}
