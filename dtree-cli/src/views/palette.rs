//! The colours of pictures.

use dtree_learn::tree::NodeId;
use dtree_model::Model;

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
}

impl std::fmt::Display for Colour {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

/// Colours a model's nodes by their answers.
pub(super) struct Palette<'a> {
    model: &'a Model,
    /// In a regression, the nodes with the lowest and the highest mean.
    pub extremes: [NodeId; 2],
}

impl<'a> Palette<'a> {
    pub(super) fn of(model: &'a Model) -> Self {
        let by_mean = |a: &NodeId, b: &NodeId| {
            model.tree()[*a].value.score(0).total_cmp(&model.tree()[*b].value.score(0))
        };
        let ends = [model.tree().ids().min_by(by_mean), model.tree().ids().max_by(by_mean)];
        Self { model, extremes: ends.map(|id| id.unwrap_or(NodeId::ROOT)) }
    }

    /// Where a node's mean lies between the extremes, from 0 to 1.
    pub(super) fn level(&self, id: NodeId) -> f64 {
        let [mean, low, high] =
            [id, self.extremes[0], self.extremes[1]].map(|id| self.model.tree()[id].value.score(0));
        if high > low { (mean - low) / (high - low) } else { 0.5 }
    }

    pub(super) fn colour(&self, id: NodeId) -> Colour {
        self.model.class_at(id).map_or_else(|| Colour::of_level(self.level(id)), Colour::of_class)
    }

    /// Pale enough to write on. With two classes it is white at even odds, and deepens either way.
    pub(super) fn fill(&self, id: NodeId) -> Colour {
        let value = &self.model.tree()[id].value;
        match self.model.schema().classes.len() {
            2 => Colour::of_class(value.class(None))
                .towards(WHITE, 1.0 - 0.4 * (value.score(0) - value.score(1)).abs()),
            _ => self.colour(id).towards(WHITE, 0.82),
        }
    }
}
