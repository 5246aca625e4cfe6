//! Names and types an imported model's columns, from its file and the options.

use dtree_model::schema::names::{Case, distinct};
use dtree_model::schema::{ColumnIndex, Field, FieldType, Key, NumberType, Schema};
use dtree_model::text::{normalized, quoted, suggestion};
use dtree_model::{Error, ErrorKind, Result, limits};
use dtree_options::{Reading, Settings};

use crate::foreign::{Foreign, Output};

/// A schema, and where the library's numbers went in it, since a schema sorts its labels.
pub(crate) struct Naming {
    pub schema: Schema,
    /// By feature, and then by the code of a named category: its key, unless it counts as missing.
    pub categories: Vec<Vec<Option<usize>>>,
    /// By the library's class: its index.
    pub classes: Vec<usize>,
    /// Whether the inputs have names.
    is_named: bool,
    /// Whether the classes have none.
    are_numbered: bool,
}

impl Naming {
    pub(crate) fn of(foreign: &Foreign, settings: &Settings) -> Result<Self> {
        let (reading, columns) = (&settings.reading, columns(foreign, &settings.reading)?);
        let names = distinct(columns.iter().map(String::as_str), Case::Snake, &[]);
        let (mut features, mut categories) = (Vec::new(), Vec::new());
        for (feature, (column, name)) in columns.into_iter().zip(names).enumerate() {
            let input = &foreign.inputs[feature];
            let (ty, places) = match &input.labels {
                None => (FieldType::Number(foreign.width), Vec::new()),
                Some(labels) if labels.is_empty() => {
                    (FieldType::Number(NumberType::I32), Vec::new())
                }
                Some(labels) => named_category(foreign, feature, labels)
                    .map_err(|why| unfit(&format!("categories of {}", quoted(&column)), why))?,
            };
            features.push(Field { name, column, ty, optional: input.labels.is_some() });
            categories.push(places);
        }
        retype(&mut features, reading)?;
        let (ty, classes, places) = target(&foreign.output, settings.output.classes.as_deref())?;
        let column =
            reading.target.as_deref().map(|name| normalized(name).to_string()).unwrap_or_default();
        if features.iter().any(|field| field.column == column) {
            return Err(Error::of(
                "target",
                format!("`target` names {}, which is a feature", quoted(&column)),
            ));
        }
        let taken: Vec<_> = features.iter().map(|field| field.name.as_str()).collect();
        let usual = if classes.is_empty() { "value" } else { "class" };
        let name =
            distinct([reading.target.as_deref().unwrap_or(usual)], Case::Snake, &taken).remove(0);
        let is_named =
            reading.features.is_some() || foreign.inputs.iter().any(|input| input.name.is_some());
        Ok(Self {
            schema: Schema {
                features,
                target: Field { name, column, ty, optional: false },
                classes,
            },
            categories,
            classes: places,
            is_named,
            are_numbered: matches!(foreign.output, Output::Numbered(_))
                && settings.output.classes.is_none(),
        })
    }

    /// What had to be named without the file's help.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.is_named {
            notes.push(
                "its inputs have no names, and are called x0, x1 and so on; `features` names them"
                    .into(),
            );
        }
        if self.are_numbered {
            notes.push("its classes are numbered from 0, in the sorted order of their labels; `classes` names them".into());
        }
        notes
    }
}

fn unfit(what: &str, why: Unfit) -> Error {
    let cause = match why {
        Unfit::Empty => "of which one is empty, as a missing value is; rename it".into(),
        Unfit::Repeated => "of which two differ only in the spaces around them; rename one".into(),
        Unfit::TooMany => {
            format!("that are over the limit of {}; merge the rare ones", limits::LABELS)
        }
    };
    Error::of_kind(ErrorKind::Model, format!("has {what} {cause}, and train again"))
}

/// Why some texts cannot be labels or names.
#[derive(Clone, Copy)]
enum Unfit {
    Empty,
    Repeated,
    TooMany,
}

/// A feature's type, and each code's key. Past the limit on labels, it drops those that every split
/// treats as missing anyway, as nearly all of an identifier's are.
fn named_category(
    foreign: &Foreign,
    feature: usize,
    labels: &[String],
) -> Result<(FieldType, Vec<Option<usize>>), Unfit> {
    let mut codes = Vec::from_iter(0..labels.len());
    if labels.len() > limits::LABELS {
        codes = foreign.codes_that_matter(feature, labels.len()).ok_or(Unfit::TooMany)?;
    }
    let (ty, places) = category(&Vec::from_iter(codes.iter().map(|&code| labels[code].clone())))?;
    let mut keys = vec![None; labels.len()];
    for (code, place) in codes.into_iter().zip(places) {
        keys[code] = Some(place);
    }
    Ok((ty, keys))
}

/// The items in order, and each one's place there, unless two are equal.
fn sorted<T: Ord + Clone>(items: &[T]) -> Option<(Vec<T>, Vec<usize>)> {
    let mut sorted = items.to_vec();
    sorted.sort();
    let places = items.iter().map(|item| sorted.partition_point(|other| other < item)).collect();
    sorted.is_sorted_by(|a, b| a < b).then_some((sorted, places))
}

/// Texts as a data file's cells would give them, if those are filled and all differ.
fn as_cells(texts: &[String]) -> Result<Vec<String>, Unfit> {
    let cells: Vec<_> = texts.iter().map(|text| normalized(text)).collect();
    if cells.iter().any(String::is_empty) {
        return Err(Unfit::Empty);
    }
    sorted(&cells).ok_or(Unfit::Repeated)?;
    Ok(cells)
}

fn category(labels: &[String]) -> Result<(FieldType, Vec<usize>), Unfit> {
    if labels.len() > limits::LABELS {
        return Err(Unfit::TooMany);
    }
    let (labels, places) = sorted(&as_cells(labels)?).ok_or(Unfit::Repeated)?;
    Ok((FieldType::Category(labels), places))
}

fn columns(foreign: &Foreign, reading: &Reading) -> Result<Vec<String>> {
    let own = foreign
        .inputs
        .iter()
        .enumerate()
        .map(|(index, input)| input.name.clone().unwrap_or_else(|| format!("x{index}")));
    let own: Vec<_> = own.collect();
    let Some(given) = &reading.features else {
        return as_cells(&own).map_err(|why| unfit("names of features", why));
    };
    let wrong = |why: String| {
        Error::of("features", format!("`features` names the model's inputs in order, {why}"))
    };
    if given.len() != own.len() {
        return Err(wrong(format!("and they are {}, not {}", own.len(), given.len())));
    }
    let known = ColumnIndex::new(own.iter().map(|name| (name.as_str(), name.as_str())));
    let moved = given.iter().enumerate().find_map(|(place, name)| {
        Some((
            name,
            known.find(name).filter(|&own| own != place && foreign.inputs[own].name.is_some())?,
        ))
    });
    if let Some((name, place)) = moved {
        return Err(wrong(format!("and the file has {} as number {}", quoted(name), place + 1)));
    }
    as_cells(given).map_err(|_| wrong("each with a name of its own".into()))
}

fn retype(features: &mut [Field], reading: &Reading) -> Result<()> {
    let Some(types) = &reading.types else { return Ok(()) };
    let index =
        ColumnIndex::new(features.iter().map(|field| (field.column.as_str(), field.name.as_str())));
    let mut choices: Vec<_> =
        features.iter().map(|field| types.numeric.as_ref().filter(|_| !field.optional)).collect();
    for (name, choice) in &types.columns {
        let hint = || suggestion(name, features.iter().map(|field| field.column.as_str()));
        choices[index.find(&normalized(name)).ok_or_else(|| {
            Error::of("types", format!("no feature {}; {}", quoted(name), hint()))
        })?] = Some(choice);
    }
    for (field, choice) in
        features.iter_mut().zip(choices).filter_map(|(field, choice)| Some((field, choice?)))
    {
        // That only confirms what the file suggests.
        if matches!((&field.ty, &choice.ty), (FieldType::Category(_), FieldType::Category(_))) {
            continue;
        }
        if field.ty.categories().is_some() || choice.ty.categories().is_some() {
            return Err(Error::of(
                "types",
                format!(
                    "`types` can only make an imported number another number, which {} would not be",
                    quoted(&field.column)
                ),
            ));
        }
        (field.ty, field.optional) = (choice.ty.clone(), choice.optional);
    }
    Ok(())
}

/// The target's type, its classes' keys, and the place among those of each of the library's classes.
fn target(output: &Output, given: Option<&[String]>) -> Result<(FieldType, Vec<Key>, Vec<usize>)> {
    let wrong = |why: String| {
        Error::of("classes", format!("`classes` names the model's classes in order, {why}"))
    };
    match (output, given) {
        (Output::Amount(ty), None) => Ok((FieldType::Number(*ty), Vec::new(), Vec::new())),
        (Output::Amount(_), Some(_)) => Err(wrong("and this model gives an amount".into())),
        (_, Some(given)) if given.len() != output.classes() => {
            Err(wrong(format!("and they are {}, not {}", output.classes(), given.len())))
        }
        (_, Some(given)) => {
            of_labels(given).map_err(|_| wrong("each with a name of its own".into()))
        }
        (Output::Labels(labels), None) => of_labels(labels).map_err(|why| unfit("classes", why)),
        (Output::Numbered(count), None) => {
            of_labels(&(0..*count).map(|class| class.to_string()).collect::<Vec<_>>())
                .map_err(|why| unfit("classes", why))
        }
    }
}

/// Classes get the type that a data file's column of them would.
fn of_labels(labels: &[String]) -> Result<(FieldType, Vec<Key>, Vec<usize>), Unfit> {
    let typed = |ty: FieldType| {
        let key =
            |label: String| ty.parse(&label).filter(|&key| ty.datum(key).to_string() == label);
        let (keys, places) = sorted(
            &labels.iter().map(|label| key(label.to_lowercase())).collect::<Option<Vec<_>>>()?,
        )?;
        Some((ty, keys, places))
    };
    let plain =
        [FieldType::Bool, FieldType::Number(NumberType::I32), FieldType::Number(NumberType::I64)]
            .into_iter()
            .find_map(typed);
    if let Some(plain) = plain {
        return Ok(plain);
    }
    let (ty, places) = category(labels)?;
    Ok((ty, (0..places.len() as Key).collect(), places))
}
