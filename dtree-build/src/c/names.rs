//! What a schema's types and values are called in C. `$` stands for the model's name, and `$$`
//! for the same in capitals.

use dtree_model::schema::names::{Case, distinct};
use dtree_model::schema::{FieldType, Key, NumberType, Schema};

use super::literals;

/// The keywords of C and C++ that are not Rust's too, which `distinct` avoids by itself; and the
/// lower-case macros and types that are likely to be in scope.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool case catch char char8_t char16_t \
    char32_t class co_await co_return co_yield compl complex concept const_cast consteval constexpr constinit \
    decltype default delete double dynamic_cast errno explicit export float friend goto i386 imaginary inline int \
    int8_t int16_t int32_t int64_t linux long mips mutable namespace new noexcept noreturn not not_eq nullptr \
    operator or or_eq private protected public register reinterpret_cast requires restrict short signed sizeof \
    sparc static_assert static_cast stderr stdin stdout sun switch template this thread_local throw typedef \
    typeid typename typeof_unqual uint8_t uint16_t uint32_t uint64_t union unix unsigned using void volatile \
    wchar_t xor xor_eq \
    cdecl far h_errno hyper interface math_errhandling near pascal small st_atime st_ctime st_mtime";
/// What else follows the model's name.
const OWN: &str = "class features label predict predict_proba self_test optional_bool optional_i8 optional_i16 \
    optional_i32 optional_i64 optional_u8 optional_u16 optional_u32 optional_u64";

pub(super) struct Names<'a> {
    pub schema: &'a Schema,
    pub fields: Vec<String>,
    /// By feature, and last for the classes.
    pub enums: Vec<Option<Enum>>,
}

pub(super) struct Enum {
    pub name: String,
    /// By key or by class: a constant, and the text that it stands for.
    pub constants: Vec<(String, String)>,
    /// The constant for no value, if the field is optional.
    pub missing: Option<String>,
}

impl<'a> Names<'a> {
    pub(super) fn of(schema: &'a Schema, model: &str) -> Self {
        let given = || schema.features.iter().map(|field| field.name.as_str());
        let mut stems = distinct(given(), Case::Ascii, &Vec::from_iter(OWN.split(' ')));
        // In C++ a field may not have the name of a type that its struct uses.
        let types: Vec<_> = stems
            .iter()
            .map(String::as_str)
            .chain(OWN.split(' '))
            .map(|stem| format!("{model}_{stem}"))
            .collect();
        let fields = distinct(
            given(),
            Case::Ascii,
            &Vec::from_iter(RESERVED.split(' ').chain(types.iter().map(String::as_str))),
        );
        stems.push("class".into());
        let classes = (0..schema.classes.len()).map(|class| schema.class(class).to_string());
        let labels = schema.features.iter().map(|field| match &field.ty {
            FieldType::Category(labels) => (labels.clone(), field.optional),
            _ => (Vec::new(), false),
        });
        let labels: Vec<_> = labels.chain([(classes.collect(), false)]).collect();
        let words = labels.iter().zip(&stems).flat_map(|((labels, optional), stem)| {
            let words = distinct(labels.iter().map(String::as_str), Case::Ascii, &["missing"]);
            words
                .into_iter()
                .chain(optional.then(|| "missing".into()))
                .map(move |word| format!("{stem} {word}"))
        });
        let constants = distinct(
            Vec::from_iter(words).iter().map(String::as_str),
            Case::Ascii,
            &["software_floats"],
        );
        let mut constants =
            constants.iter().map(|constant| format!("$$_{}", constant.to_uppercase()));
        let enums = labels.into_iter().zip(&stems).map(|((labels, optional), stem)| {
            let own: Vec<_> = labels
                .into_iter()
                .zip(&mut constants)
                .map(|(label, constant)| (constant, label))
                .collect();
            let missing = optional.then(|| constants.next()).flatten();
            (!own.is_empty()).then(|| Enum { name: format!("$_{stem}"), constants: own, missing })
        });
        Self { schema, fields, enums: enums.collect() }
    }

    pub(super) fn classes(&self) -> Option<&Enum> {
        self.enums.last()?.as_ref()
    }

    /// Whether a feature is a struct of `is_present` and `value`. A float has NaN instead, and an
    /// enum a constant.
    pub(super) fn is_wrapped(&self, feature: usize) -> bool {
        let field = &self.schema.features[feature];
        field.optional && !field.is_float() && self.enums[feature].is_none()
    }

    /// The type of a column's values.
    pub(super) fn inner_type(&self, column: usize) -> String {
        match (&self.enums[column], &self.schema.field(column).ty) {
            (Some(named), _) => named.name.clone(),
            (_, FieldType::Number(NumberType::F32)) => "float".into(),
            (_, FieldType::Number(NumberType::F64)) => "double".into(),
            (_, FieldType::Number(ty)) => {
                format!("{}int{}_t", if ty.range().0 == 0 { "u" } else { "" }, 8 * ty.bytes())
            }
            _ => "bool".into(),
        }
    }

    pub(super) fn type_of(&self, feature: usize) -> String {
        if self.is_wrapped(feature) {
            format!("$_optional_{}", self.schema.features[feature].ty.name())
        } else {
            self.inner_type(feature)
        }
    }

    /// The type that `predict` returns.
    pub(super) fn output(&self) -> String {
        self.inner_type(self.schema.features.len())
    }

    /// A feature's value with this key.
    pub(super) fn value(&self, feature: usize, key: Key) -> String {
        match (&self.enums[feature], &self.schema.features[feature].ty) {
            (Some(named), _) => named.constants[key as usize].0.clone(),
            (_, FieldType::Number(ty)) => literals::number(*ty, key),
            _ => (key == 1).to_string(),
        }
    }

    /// The index of the class that has this key of the target.
    pub(super) fn class(&self, key: Key) -> usize {
        self.schema.classes.iter().position(|&class| class == key).unwrap_or(0)
    }

    /// The answer with this key.
    pub(super) fn answer(&self, key: Key) -> String {
        match (self.classes(), &self.schema.target.ty) {
            (None, FieldType::Number(ty)) => literals::number(*ty, key),
            (classes, _) => classes
                .map(|classes| classes.constants[self.class(key)].0.clone())
                .unwrap_or_default(),
        }
    }

    /// The value in a feature's field.
    pub(super) fn read(&self, feature: usize, field: &str) -> String {
        if self.is_wrapped(feature) { format!("{field}.value") } else { field.into() }
    }

    /// Whether it has one, unless it must. A number that is none of an enum's counts as missing.
    pub(super) fn is_present(&self, feature: usize, field: &str) -> Option<String> {
        let own = &self.schema.features[feature];
        match &self.enums[feature] {
            // Where such an enum is a byte, gcc would warn that `<` always holds.
            Some(named) if named.constants.len() == 256 => {
                Some(format!("(unsigned){field} >> 8 == 0"))
            }
            Some(named) => Some(format!("(unsigned){field} < {}", named.constants.len())),
            None if own.is_float() => Some(format!("$_is_{}_({field})", own.ty.name())),
            None => own.optional.then(|| format!("{field}.is_present")),
        }
    }

    /// The key of a value of a feature's type.
    pub(super) fn key(&self, feature: usize, value: &str) -> String {
        match self.schema.features[feature].ty {
            FieldType::Number(ty) if ty.is_float() => format!("$_{}_key_({value})", ty.name()),
            FieldType::Number(ty) if ty.range().0 < 0 => {
                format!("(uint{}_t){value} ^ {:#x}u", 8 * ty.bytes(), -ty.range().0)
            }
            FieldType::Number(_) => value.into(),
            _ => format!("(unsigned){value}"),
        }
    }
}
