//! A decision graph as nested branches, in functions that a compiler handles well.

use super::graph::{Action, Graph, Set};
use crate::schema::Key;

/// Deeper subtrees move to helpers: rustc's stack ends near 750 levels, and other tools' sooner.
const MOST_NESTING: usize = 40;
/// So do the subtrees of larger trees, as the time to optimise a function grows faster than it.
const MOST_LEAVES: usize = 256;
const HELPER_LEAVES: usize = 16;
/// A tree this small is left plain for its readers.
const PLAIN_LEAVES: usize = 8;
/// What a mispredicted branch costs, in tests.
const MISS_COST: f64 = 40.0;
const MOST_BRANCH_FREE_LEAVES: usize = 16;

/// Code that gives a number.
pub enum Expression {
    /// This number.
    Answer(usize),
    /// The result of the helper with this number.
    Call(usize),
    /// The first expression if the feature meets the comparison, and otherwise the second.
    If(usize, Comparison, Box<[Expression; 2]>),
    /// The same, but it works out both and takes no branch, as the test is hard to predict.
    Select(usize, Comparison, Box<[Expression; 2]>),
    /// The expression of the set that has the feature's value, and otherwise the last.
    Match(usize, Vec<(Set, Expression)>, Box<Expression>),
}

/// What a feature's value may meet.
pub enum Comparison {
    /// It is present, and at most this.
    AtMost(Key),
    /// It is present, and above this.
    Above(Key),
    /// It is in this set.
    In(Set),
}

/// The cost of a decision and all below it for its training rows, in tests.
#[derive(Clone, Copy)]
struct Cost {
    tests: f64,
    /// Whether it is least with every test made and no branch taken.
    is_branch_free: bool,
    is_two_way: bool,
}

fn costs(graph: &Graph) -> Vec<Cost> {
    let mut costs = Vec::<Cost>::new();
    let is_plain = graph.decisions[graph.root].leaves <= PLAIN_LEAVES;
    for decision in &graph.decisions {
        let next = decision.action.next();
        let is_two_way = next.len() <= 2 && next.iter().all(|&next| costs[next].is_two_way);
        let heaviest = next.iter().map(|&next| graph.decisions[next].weight).reduce(f64::max);
        let own = heaviest
            .map_or(0.0, |heaviest| decision.weight + MISS_COST * (decision.weight - heaviest));
        let branching = next.iter().fold(own, |sum, &next| sum + costs[next].tests);
        let selecting = decision.weight * (decision.leaves - 1) as f64;
        let may_select = !is_plain && decision.leaves <= MOST_BRANCH_FREE_LEAVES && is_two_way;
        let is_branch_free = may_select && selecting < branching;
        let tests = if is_branch_free { selecting } else { branching };
        costs.push(Cost { tests, is_branch_free, is_two_way });
    }
    costs
}

/// What the graph's training rows cost as branches, in tests.
pub(super) fn cost(graph: &Graph) -> f64 {
    costs(graph)[graph.root].tests
}

/// The body of the graph's function, and then of each helper.
pub(super) fn bodies(graph: &Graph) -> Vec<Expression> {
    let mut nester =
        Nester { graph, costs: costs(graph), roots: vec![graph.root], is_large: false };
    let mut bodies = Vec::new();
    while let Some(&root) = nester.roots.get(bodies.len()) {
        nester.is_large = graph.decisions[root].leaves > MOST_LEAVES;
        bodies.push(nester.expression(root, 0, false));
    }
    bodies
}

struct Nester<'a> {
    graph: &'a Graph,
    costs: Vec<Cost>,
    /// The first decision of each function.
    roots: Vec<usize>,
    /// Whether the current function is too large to hold all its subtrees.
    is_large: bool,
}

impl Nester<'_> {
    fn expression(&mut self, at: usize, nesting: usize, in_select: bool) -> Expression {
        let decision = &self.graph.decisions[at];
        let suits_helper =
            self.is_large && (HELPER_LEAVES..=MOST_LEAVES).contains(&decision.leaves);
        let (feature, comparison, sides) = match &decision.action {
            Action::Answer(number) => return Expression::Answer(*number),
            _ if !in_select && (nesting >= MOST_NESTING || suits_helper) => {
                self.roots.push(at);
                return Expression::Call(self.roots.len() - 1);
            }
            // Every comparison is false for a missing value, so it names the other side.
            &Action::Threshold { feature, key, missing_low: true, low, high } => {
                (feature, Comparison::Above(key), [high, low])
            }
            &Action::Threshold { feature, key, low, high, .. } => {
                (feature, Comparison::AtMost(key), [low, high])
            }
            Action::Cases { feature, arms, otherwise } if arms.len() == 1 => {
                (*feature, Comparison::In(arms[0].set.clone()), [arms[0].next, *otherwise])
            }
            Action::Cases { feature, arms, otherwise } => {
                let mut below = |next| self.expression(next, nesting + 1, false);
                let arms = arms.iter().map(|arm| (arm.set.clone(), below(arm.next))).collect();
                return Expression::Match(*feature, arms, below(*otherwise).into());
            }
        };
        let selects = in_select || self.costs[at].is_branch_free;
        let sides = sides.map(|next| self.expression(next, nesting + 1, selects)).into();
        (if selects { Expression::Select } else { Expression::If })(feature, comparison, sides)
    }
}
