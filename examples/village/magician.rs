//! Stands in for the person at the controls. She sees the village, and knows nothing of the plot.

use rand::RngExt;

use crate::world::{Plan, Village};

#[derive(Clone, Copy, Debug)]
pub enum Temper {
    Onlooker,
    Buyer,
    Thief,
    Friend,
}

impl Temper {
    pub const ALL: [Self; 4] = [Self::Onlooker, Self::Buyer, Self::Thief, Self::Friend];

    pub fn act(self, village: &mut Village) {
        let Some(troupe) = village.plan_of("theatre") else { return };
        if !village.is_at("player", "pub") {
            return village.give("player", Plan::Walk("pub"));
        }
        // She takes a minute or two to make up her mind.
        if !village.luck.random_bool(0.15) {
            return;
        }
        let urges: &[_] = match (self, troupe) {
            (Self::Friend, _) if village.is_burning() => &[("cast", "spell", "douse")],
            (Self::Friend, Plan::Defend) => &[("cast", "spell", "call"), ("did", "deed", "help")],
            (Self::Buyer, Plan::Work("set-up")) => &[("did", "deed", "buy")],
            (Self::Thief, Plan::Defend) => &[("did", "deed", "steal")],
            _ => &[],
        };
        if let Some(&(event, kind, what)) = urges.iter().find(|it| village.tried.insert(it.2)) {
            village.events.push((event, vec![(kind, what)]));
        }
    }
}
