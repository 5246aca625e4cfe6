//! Pictures that need no other program. All text goes through [`Canvas::text`], which escapes it.

mod chart;
pub(crate) mod plots;
pub(crate) mod tree;

use std::fmt::Display;

use unicode_width::UnicodeWidthChar;

const STYLE: &str = "text{font-family:'DejaVu Sans','Segoe UI',Helvetica,Arial,sans-serif;font-size:12px;fill:#1f2328}\
    .strong{font-weight:600}.title{font-size:15px;font-weight:600}.faint{font-size:11px;fill:#59636e}\
    .middle{text-anchor:middle}.end{text-anchor:end}";

#[derive(Default)]
struct Canvas(String);

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// An upper estimate of a text's width at a font size, since the viewer's font is unknown.
fn width(text: &str, size: f64) -> f64 {
    let ems = |c: char| match c {
        'i' | 'j' | 'l' | '.' | ',' | ' ' | ':' | '!' | '|' | '\'' => 0.36,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' => 1.02,
        'a'..='z' | '0'..='9' | '_' | '-' => 0.65,
        _ if c.is_ascii() => 0.84,
        _ => [0.0, 0.9, 1.05, 1.05][c.width().unwrap_or(1).min(3)],
    };
    size * text.chars().map(ems).sum::<f64>()
}

/// The text in up to so many lines of a width, broken after spaces where it can be, and cut short
/// if need be.
pub(super) fn wrapped(text: &str, most_width: f64, most_lines: usize) -> Vec<String> {
    let (mut lines, mut rest) = (Vec::new(), text);
    while let Some((end, _)) =
        rest.char_indices().find(|&(at, c)| width(&rest[..at + c.len_utf8()], 12.0) > most_width)
    {
        if lines.len() + 1 == most_lines {
            lines.push(format!("{}…", &rest[..end]));
            return lines;
        }
        let end = rest[..end].rfind(' ').filter(|&space| 2 * space > end).unwrap_or(end);
        lines.push(rest[..end].into());
        rest = rest[end..].trim_start();
    }
    lines.push(rest.into());
    lines
}

impl Canvas {
    fn text(&mut self, (x, y): (f64, f64), class: &str, text: &str) {
        self.0 += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" class=\"{class}\">{}</text>\n",
            escaped(text)
        );
    }

    fn rect(
        &mut self,
        (x, y): (f64, f64),
        (width, height): (f64, f64),
        fill: impl Display,
        more: &str,
    ) {
        self.0 += &format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{fill}\"{more}/>\n"
        );
    }

    fn path(&mut self, path: &str, stroke: impl Display, width: f64) {
        self.0 += &format!(
            "<path d=\"{path}\" fill=\"none\" stroke=\"{stroke}\" stroke-width=\"{width:.1}\" stroke-linejoin=\"round\"/>\n"
        );
    }

    /// Draws things that show a tooltip.
    fn titled(&mut self, title: &str, draw: impl FnOnce(&mut Self)) {
        self.0 += &format!("<g><title>{}</title>\n", escaped(title));
        draw(self);
        self.0 += "</g>\n";
    }

    fn finish(self, width: f64, height: f64) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\">\n\
             <style>{STYLE}</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
            self.0
        )
    }
}
