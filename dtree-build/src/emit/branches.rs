//! A function as nested `if` and `match`.

use dtree_learn::pack::{Arm, Form, Logic};
use dtree_learn::schema::{FieldType, Key, NumberType};

use super::Function;
use super::names::Names;
use super::writer::{Writer, code};

/// Deeper subtrees move to helpers: rustc's stack ends near 750 levels, and other tools' sooner.
const MOST_NESTING: usize = 40;
/// So do the subtrees of larger trees, as the time to optimise a function grows faster than it.
const MOST_LEAVES: usize = 256;
const HELPER_LEAVES: usize = 16;
/// A tree this small is left plain for its readers.
const PLAIN_LEAVES: usize = 8;
/// What a wrongly guessed branch costs, in tests.
const MISS_COST: f64 = 40.0;
const MOST_BRANCH_FREE_LEAVES: usize = 16;

struct Emitter<'a> {
    out: &'a mut Writer,
    names: &'a Names<'a>,
    function: &'a Function<'a>,
    branch_free: Vec<bool>,
    /// The decisions that get helpers, in the order of their numbers.
    helpers: Vec<usize>,
    /// Whether the function being written is too large to hold all its subtrees.
    is_large: bool,
}

/// By decision: its cost for all its training rows, in tests, and whether that is lower if every
/// test below it is made and no branch is taken.
pub(super) fn costs(logic: &Logic) -> Vec<(f64, bool)> {
    let (mut costs, mut two_way) = (Vec::<(f64, bool)>::new(), Vec::new());
    let is_plain = logic.decisions[logic.root].leaves <= PLAIN_LEAVES;
    for decision in &logic.decisions {
        let next = decision.form.next();
        two_way.push(next.len() <= 2 && next.iter().all(|&next| two_way[next]));
        let heaviest = next.iter().map(|&next| logic.decisions[next].weight).reduce(f64::max);
        let own = heaviest
            .map_or(0.0, |heaviest| decision.weight + MISS_COST * (decision.weight - heaviest));
        let branching = next.iter().fold(own, |sum, &next| sum + costs[next].0);
        let branch_free = decision.weight * (decision.leaves - 1) as f64;
        let is_open =
            !is_plain && decision.leaves <= MOST_BRANCH_FREE_LEAVES && two_way[costs.len()];
        costs.push(if is_open && branch_free < branching {
            (branch_free, true)
        } else {
            (branching, false)
        });
    }
    costs
}

pub(super) fn write(out: &mut Writer, names: &Names, function: &Function) {
    let Function { name, prefix, output, logic, .. } = *function;
    let branch_free = costs(logic).into_iter().map(|(_, free)| free).collect();
    let mut emitter =
        Emitter { out, names, function, branch_free, helpers: Vec::new(), is_large: false };
    let unused = if logic.decisions[logic.root].leaves == 1 { "_" } else { "" };
    code!(
        emitter.out,
        "#[inline]\n{prefix}const fn {name}({unused}features: &Features) -> {output} {{"
    );
    emitter.body(logic.root);
    let mut written = 0;
    while let Some(&root) = emitter.helpers.get(written) {
        written += 1;
        code!(
            emitter.out,
            "#[inline(never)]\nconst fn {name}_{written}(features: &Features) -> {output} {{"
        );
        emitter.body(root);
    }
}

impl Emitter<'_> {
    fn body(&mut self, root: usize) {
        self.is_large = self.function.logic.decisions[root].leaves > MOST_LEAVES;
        self.expression(root, 0);
        code!(self.out, "}}\n");
    }

    /// The decision on one line, if it is an answer or moves to a helper.
    fn atom(&mut self, at: usize, nesting: usize) -> Option<String> {
        let decision = &self.function.logic.decisions[at];
        if let Form::Answer(number) = decision.form {
            return Some(self.function.answer(number));
        }
        let is_own_size = self.is_large && (HELPER_LEAVES..=MOST_LEAVES).contains(&decision.leaves);
        (nesting >= MOST_NESTING || is_own_size).then(|| {
            self.helpers.push(at);
            format!("{}_{}(features)", self.function.name, self.helpers.len())
        })
    }

    fn expression(&mut self, at: usize, nesting: usize) {
        match self.atom(at, nesting) {
            Some(atom) => self.out.lines(&atom),
            None => self.compound("", at, nesting),
        }
    }

    /// Writes a decision that is no atom, after `lead` on its first line.
    fn compound(&mut self, lead: &str, at: usize, nesting: usize) {
        let form = &self.function.logic.decisions[at].form;
        if let &Form::Cases { feature, ref arms, otherwise } = form
            && arms.len() > 1
        {
            code!(self.out, "{lead}match features.{} {{", self.names.field(feature).name);
            let arms = arms.iter().map(|arm| (pattern(self.names, feature, arm), arm.next));
            for (pattern, next) in arms.chain([("_".into(), otherwise)]).collect::<Vec<_>>() {
                if let Some(atom) = self.atom(next, nesting + 1) {
                    code!(self.out, "{pattern} => {atom},");
                } else {
                    code!(self.out, "{pattern} => {{");
                    self.compound("", next, nesting + 1);
                    code!(self.out, "}}");
                }
            }
            return code!(self.out, "}}");
        }
        if self.branch_free[at] {
            return self.selection(at);
        }
        let Some((test, yes, no)) = self.two_way(at) else { return };
        code!(self.out, "{lead}if {test} {{");
        self.expression(yes, nesting + 1);
        match self.atom(no, nesting + 1) {
            Some(atom) => code!(self.out, "}} else {{\n{atom}\n}}"),
            None if !self.branch_free[no]
                && self.function.logic.decisions[no].form.next().len() == 2 =>
            {
                self.compound("} else ", no, nesting + 1)
            }
            None => {
                code!(self.out, "}} else {{");
                self.compound("", no, nesting + 1);
                code!(self.out, "}}");
            }
        }
    }

    /// A small subtree whose tests are all made, since they are hard to guess.
    fn selection(&mut self, at: usize) {
        let function = self.function;
        let answer = |at: usize| match function.logic.decisions[at].form {
            Form::Answer(number) => Some(function.answer(number)),
            _ => None,
        };
        if let Some(answer) = answer(at) {
            return self.out.lines(&answer);
        }
        let Some((test, yes, no)) = self.two_way(at) else { return };
        self.out.helpers.insert("either");
        if let (Some(yes), Some(no)) = (answer(yes), answer(no)) {
            return code!(self.out, "either!({test}, {yes}, {no})");
        }
        code!(self.out, "either!(\n{test},");
        for next in [yes, no] {
            self.selection(next);
            self.out.append(",");
        }
        code!(self.out, ")");
    }

    /// A two-way decision's test, and where it leads if true and if false.
    fn two_way(&mut self, at: usize) -> Option<(String, usize, usize)> {
        match &self.function.logic.decisions[at].form {
            Form::Answer(_) => None,
            // Every comparison is false for a missing value, so the test names the other side.
            &Form::Threshold { feature, key, missing_low: true, low, high } => {
                Some((self.comparison(feature, key, true), high, low))
            }
            &Form::Threshold { feature, key, low, high, .. } => {
                Some((self.comparison(feature, key, false), low, high))
            }
            Form::Cases { feature, arms, otherwise } => {
                Some((self.membership(*feature, &arms[0]), arms[0].next, *otherwise))
            }
        }
    }

    fn comparison(&mut self, feature: usize, key: Key, above: bool) -> String {
        let (field, threshold) = (self.names.field(feature), self.names.value(feature, key));
        let subject = format!("features.{}", field.name);
        let value = if field.optional { "x" } else { &subject };
        let test = match (&field.ty, above) {
            (FieldType::Number(NumberType::F32), true) => self.call("above", &[value, &threshold]),
            (FieldType::Number(NumberType::F32), false) => {
                self.call("at_most", &[value, &threshold])
            }
            (FieldType::Number(NumberType::F64), true) => {
                self.call("above64", &[value, &threshold])
            }
            (FieldType::Number(NumberType::F64), false) => {
                self.call("at_most64", &[value, &threshold])
            }
            // Nothing is below a type's least value, and lints say so.
            (_, false) if key == 0 => format!("{value} == {threshold}"),
            _ => format!("{value} {} {threshold}", if above { ">" } else { "<=" }),
        };
        if field.optional { format!("matches!({subject}, Some(x) if {test})") } else { test }
    }

    fn membership(&mut self, feature: usize, arm: &Arm) -> String {
        let field = self.names.field(feature);
        let subject = format!("features.{}", field.name);
        let is_nan =
            if field.ty == FieldType::Number(NumberType::F32) { "is_nan" } else { "is_nan64" };
        match (&field.ty, field.optional, &arm.categories[..]) {
            (FieldType::Number(ty), true, _) if ty.is_float() => {
                format!("!matches!({subject}, Some(x) if !{})", self.call(is_nan, &["x"]))
            }
            (FieldType::Number(_), false, _) => self.call(is_nan, &[&subject]),
            (_, true, []) => format!("{subject}.is_none()"),
            (FieldType::Bool, false, [0]) => format!("!{subject}"),
            (FieldType::Bool, false, [1]) => subject,
            _ => format!("matches!({subject}, {})", pattern(self.names, feature, arm)),
        }
    }

    fn call(&mut self, helper: &'static str, arguments: &[&str]) -> String {
        self.out.helpers.insert(helper);
        format!("{helper}({})", arguments.join(", "))
    }
}

fn pattern(names: &Names, feature: usize, arm: &Arm) -> String {
    let values =
        arm.categories.iter().map(|&key| names.value(feature, key)).collect::<Vec<_>>().join(" | ");
    match (names.field(feature).optional, values.is_empty(), arm.missing) {
        (false, ..) => values,
        (true, true, _) => "None".into(),
        (true, false, true) => format!("Some({values}) | None"),
        (true, false, false) => format!("Some({values})"),
    }
}
