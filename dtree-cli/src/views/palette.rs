//! The colours of pictures.

use dtree_learn::Model;
use dtree_learn::tree::{Node, Outcome};

/// Okabe and Ito's colours, which most colour-blind readers can tell apart, then further ones.
const CLASSES: [u32; 14] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xd9c826, 0x6b4c9a, 0x8c564b,
    0x7fbf3f, 0xb0235a, 0x17a2a8, 0x7a7a7a, 0x2c3e70,
];
const LOW: u32 = 0x0072b2;
const MIDDLE: u32 = 0xb5b838;
const HIGH: u32 = 0xd55e00;
const WHITE: u32 = 0xffffff;

#[derive(Clone, Copy)]
pub(super) struct Colour(u32);

impl Colour {
    /// Past the list, colours return in lighter and darker shades.
    pub(super) fn of_class(class: usize) -> Self {
        let base = Self(CLASSES[class % CLASSES.len()]);
        match class / CLASSES.len() % 3 {
            0 => base,
            1 => base.towards(WHITE, 0.45),
            _ => base.towards(0, 0.4),
        }
    }

    /// From 0 for the lowest mean to 1 for the highest.
    pub(super) fn of_level(level: f64) -> Self {
        if level < 0.5 {
            Self(LOW).towards(MIDDLE, 2.0 * level)
        } else {
            Self(MIDDLE).towards(HIGH, 2.0 * level - 1.0)
        }
    }

    fn towards(self, other: u32, share: f64) -> Self {
        let channel = |shift: u32| {
            let [from, to] = [self.0, other].map(|colour| f64::from(colour >> shift & 0xff));
            ((from + (to - from) * share).round() as u32) << shift
        };
        Self(channel(16) | channel(8) | channel(0))
    }

    /// Pale enough to write on.
    pub(super) fn tint(self) -> Self {
        self.towards(WHITE, 0.82)
    }
}

impl std::fmt::Display for Colour {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

/// Colours a model's nodes by their answers.
pub(super) struct Palette<'a> {
    /// In a regression, the nodes with the lowest and the highest mean.
    pub extremes: [&'a Node; 2],
}

fn mean(node: &Node) -> f64 {
    if let Outcome::Mean(mean) = node.outcome { mean } else { 0.0 }
}

impl<'a> Palette<'a> {
    pub(super) fn of(model: &'a Model) -> Self {
        let nodes = model.tree().nodes();
        let widen = |[low, high]: [&'a Node; 2], node: &'a Node| {
            [
                if mean(node) < mean(low) { node } else { low },
                if mean(node) > mean(high) { node } else { high },
            ]
        };
        Self { extremes: nodes.iter().fold([&nodes[0]; 2], widen) }
    }

    pub(super) fn level(&self, node: &Node) -> f64 {
        let [low, high] = self.extremes.map(mean);
        if high > low { (mean(node) - low) / (high - low) } else { 0.5 }
    }

    pub(super) fn colour(&self, node: &Node) -> Colour {
        node.majority().map_or_else(
            || Colour::of_level(self.level(node)),
            |(class, _)| Colour::of_class(class),
        )
    }
}
