//! Prints a lowered program as one C99 header:
//!
//! ```text
//! typedef enum { .. } har_class;                  types
//! typedef struct { .. } har_features;
//! static inline .. har_bits_(..)                  support
//! static inline har_class har_predict(..)         tree or ensemble: branches, or table
//! static inline void har_predict_proba(..)
//! static inline const char *har_label(..)         types
//! static inline int har_self_test(void)           self_test
//! ```
//!
//! Users' text enters it only as an identifier from `names`, or `escaped`.

mod branches;
mod ensemble;
mod literals;
mod names;
mod self_test;
mod support;
mod table;
mod template;
mod tree;
mod types;

use dtree_model::lower::{Compact, Layout, Lowered};
use dtree_model::schema::names::{Case, name};
use dtree_model::schema::{FieldType, NumberType};
use dtree_model::{Error, Model, Result};

use literals::escaped;
use names::Names;
use template::fill;

/// The header of a model. Its names all start with `prefix`.
pub fn header(model: &Model, prefix: &str, layout: Option<Layout>) -> Result<String> {
    if !prefix.starts_with(|c: char| c.is_ascii_alphabetic())
        || prefix.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_')
    {
        return Err(Error::of(
            "name",
            format!(
                "{} is not a C name; set `name` to `{}` or another",
                dtree_model::text::quoted(prefix),
                name(prefix, Case::Ascii)
            ),
        ));
    }
    let (schema, estimator, facts) = (model.schema(), model.estimator(), model.facts());
    let names = Names::of(schema, prefix);
    let functions = match (&estimator.ensemble, estimator.head()) {
        (Some(ensemble), Some(head)) => {
            ensemble::functions(&names, &head, &Compact::of(estimator, ensemble, schema, layout)?)
        }
        _ => {
            let Lowered::Tree(program) = model.lower(layout)? else {
                unreachable!("a tree is lowered as one")
            };
            tree::predict(&names, &program) + &tree::predict_proba(&names, &program)
        }
    };
    let label = names.classes().map(types::label).transpose()?.unwrap_or_default();
    let code = functions + &label + &self_test::function(&names, model);
    let is_f64 = |feature: usize| {
        model.tests(feature) && schema.features[feature].ty == FieldType::Number(NumberType::F64)
    };
    let tests_doubles = (0..schema.features.len()).any(is_f64);
    let text = fill!(
        "header",
        code,
        target = escaped(schema.target.title()),
        recipe = escaped(&facts.recipe),
        extent = model.extent(),
        score = facts.score.to_string().replace('²', "^2"),
        output = names.output(),
        classes = schema.classes.len(),
        tests_doubles,
        has_doubles = tests_doubles || names.output() == "double",
        types = types::all(&names),
        support = support::needed_by(&code),
    );
    let text =
        text.replace("\n\n\n", "\n\n").replace("$$", &prefix.to_uppercase()).replace('$', prefix);
    Ok(text.trim_end().to_owned() + "\n")
}
