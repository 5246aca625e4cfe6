//! A function as nested `if`s.

use dtree_model::lower::{Comparison, Expression, Set};
use dtree_model::schema::Key;

use super::names::Names;
use super::template::{fill, indented};

pub(super) struct Printer<'a> {
    pub names: &'a Names<'a>,
    pub name: &'a str,
    pub output: &'a str,
    /// The expression for an answer's number.
    pub answer: &'a dyn Fn(usize) -> String,
}

impl Printer<'_> {
    /// The helpers come first, as C wants a function declared before its use.
    pub(super) fn functions(&self, bodies: &[Expression]) -> String {
        let function = |(number, body): (usize, &Expression)| {
            let mut lines =
                Vec::from_iter(matches!(body, Expression::Answer(_)).then(|| "(void)row;".into()));
            self.statements(body, 0, &mut lines);
            fill!(
                "function",
                output = self.output,
                name = self.helper(number),
                body = indented(1, lines)
            )
        };
        bodies.iter().enumerate().rev().map(function).collect()
    }

    fn helper(&self, number: usize) -> String {
        if number == 0 {
            self.name.into()
        } else {
            format!("{}_part{number}_", self.name.trim_end_matches('_'))
        }
    }

    fn statements(&self, expression: &Expression, depth: usize, lines: &mut Vec<String>) {
        let indent = "    ".repeat(depth);
        let mut block = |test: String, inner: &Expression| {
            lines.push(format!("{indent}if ({test}) {{"));
            self.statements(inner, depth + 1, lines);
            lines.push(format!("{indent}}}"));
        };
        match expression {
            Expression::Answer(answer) => {
                lines.push(format!("{indent}return {};", (self.answer)(*answer)))
            }
            Expression::Call(helper) => {
                lines.push(format!("{indent}return {}(row);", self.helper(*helper)))
            }
            Expression::If(feature, comparison, sides)
            | Expression::Select(feature, comparison, sides) => {
                let test = match comparison {
                    Comparison::AtMost(key) => self.compared(*feature, "<=", *key),
                    Comparison::Above(key) => self.compared(*feature, ">", *key),
                    Comparison::In(set) => self.membership(*feature, set),
                };
                block(test, &sides[0]);
                self.statements(&sides[1], depth, lines);
            }
            Expression::Match(feature, arms, otherwise) => {
                arms.iter().for_each(|(set, next)| block(self.membership(*feature, set), next));
                self.statements(otherwise, depth, lines);
            }
        }
    }

    /// Whether a feature has a value, and that compares so.
    fn compared(&self, feature: usize, operator: &str, key: Key) -> String {
        let (names, own) = (self.names, &self.names.schema.features[feature]);
        let (field, other) = (format!("row->{}", names.fields[feature]), names.value(feature, key));
        let test = format!("{} {operator} {other}", names.read(feature, &field));
        match (own.is_float(), operator) {
            (true, "==") => {
                format!("{} == {}", names.key(feature, &field), names.key(feature, &other))
            }
            (true, _) => format!(
                "$_{}_{}_({field}, {other})",
                own.ty.name(),
                if operator == ">" { "above" } else { "at_most" }
            ),
            _ if names.is_wrapped(feature) => format!("{field}.is_present && {test}"),
            _ => test,
        }
    }

    fn membership(&self, feature: usize, set: &Set) -> String {
        let is_present =
            self.names.is_present(feature, &format!("row->{}", self.names.fields[feature]));
        let missing = is_present.filter(|_| set.missing).map(|test| format!("!({test})"));
        let is_grouped =
            self.names.is_wrapped(feature) && set.categories.len() + usize::from(set.missing) > 1;
        let each = set.categories.iter().map(|&key| self.compared(feature, "==", key));
        Vec::from_iter(
            each.map(|test| if is_grouped { format!("({test})") } else { test }).chain(missing),
        )
        .join(" || ")
    }
}
