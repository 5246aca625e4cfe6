//! What dtree tells its users: errors, warnings and notes.

mod diagnostic;
mod error;
mod message;
pub mod text;
mod value;

pub use diagnostic::{Diagnostic, DiagnosticKind};
pub use error::{Error, ErrorKind, Position, Result};
pub use message::Message;
pub use value::Value;
