//! The plot with typical luck: most-likely-outcome determinisation.
//!
//! A search takes whatever luck it likes, so its plays find a gem with every swing of the pick. A
//! play of this copy has to do without that.

use petriplot_engine::net::{Container, Id, Kind, Law, Net};
use petriplot_engine::step::State;
use petriplot_syntax::plot::{MAX_STEPS, Step};

pub struct Typical {
    /// Each drawn wait lasts its median.
    pub net: Net,
    /// The tokens of the hidden bags that are never drawn.
    unlikely: Vec<Id<Kind>>,
}

impl Typical {
    /// None if that is the plot itself.
    pub fn of(plot: &Net) -> Option<Self> {
        let start = State::declared(plot);
        let bags = plot.containers.iter().filter(|it| it.is_bag);
        let unlikely: Vec<_> = bags.flat_map(|bag| unlikely(plot, &start, bag)).collect();
        let is_drawn = |id: &Id<_>| plot.waits[*id].law.is_drawn() && !plot.waits[*id].redraw;
        let drawn: Vec<_> = plot.waits.ids().filter(is_drawn).collect();
        if unlikely.is_empty() && drawn.is_empty() {
            return None;
        }
        let mut net = plot.clone();
        for id in drawn {
            net.waits[id].law = Law::exactly(median(&plot.waits[id].law));
        }
        Some(Self { net, unlikely })
    }

    pub fn state(&self, real: &State) -> State {
        let mut state = real.clone();
        self.unlikely.iter().for_each(|kind| state.cells[kind.index()] = 0);
        state
    }
}

/// All but the likeliest outcomes, or all but the middle face of a die.
fn unlikely(net: &Net, start: &State, bag: &Container) -> Vec<Id<Kind>> {
    let count = |kind: &Id<Kind>| start.cells[kind.index()];
    let mut kinds: Vec<_> = bag.kinds.iter().copied().filter(|it| count(it) > 0).collect();
    let face = |kind: &Id<Kind>| net.kinds[*kind].fields.first()?.1.parse::<i64>().ok();
    if kinds.iter().any(|it| face(it).is_some()) {
        kinds.sort_by_key(face);
        kinds.remove(kinds.len() / 2);
    } else {
        let most = kinds.iter().map(count).max();
        kinds.retain(|it| Some(count(it)) != most);
    }
    kinds
}

fn median(law: &Law) -> Step {
    let (mut low, mut high) = (law.shortest, law.longest.min(MAX_STEPS));
    while low < high {
        match low.midpoint(high) {
            middle if law.within(middle) < 0.5 => low = middle + 1,
            middle => high = middle,
        }
    }
    low
}
