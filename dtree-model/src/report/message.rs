use std::fmt;

use super::Value;

/// Text in which options are kept apart, so that each front end can spell them its own way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message(Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Text(String),
    Setting(&'static str, Value),
}

/// Joins format strings, `option = value` settings and other messages into a [`Message`].
#[macro_export]
macro_rules! message {
    (@ $message:expr;) => { $message };
    (@ $message:expr; $option:ident = $value:expr $(, $($rest:tt)*)?) => {
        $crate::message!(@ $message.setting(stringify!($option), $value); $($($rest)*)?)
    };
    (@ $message:expr; $text:literal $(, $($rest:tt)*)?) => {
        $crate::message!(@ $message.then(format!($text)); $($($rest)*)?)
    };
    (@ $message:expr; $part:expr $(, $($rest:tt)*)?) => {
        $crate::message!(@ $message.then($part); $($($rest)*)?)
    };
    ($($parts:tt)*) => { $crate::message!(@ $crate::report::Message::default(); $($parts)*) };
}

impl Message {
    /// Appends more.
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// Appends an option with its value.
    pub fn setting(mut self, option: &'static str, value: impl Into<Value>) -> Self {
        self.0.push(Part::Setting(option, value.into()));
        self
    }

    /// The text, with each setting as `spell` writes it.
    pub fn worded(&self, spell: impl Fn(&str, &Value) -> String) -> String {
        let word = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Setting(option, value) => format!("`{}`", spell(option, value)),
        };
        self.0.iter().map(word).collect()
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// With settings as the macro takes them.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(|option, value| format!("{option} = {value}")))
    }
}
