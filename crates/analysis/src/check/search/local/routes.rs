//! Shortest ways for a token that the player moves about, so that a search can choose what to do
//! and leave the getting there aside.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use foldhash::HashMap;
use petriplot_engine::net::{Cell, Id, Rule};
use petriplot_syntax::plot::Step;

use crate::check::model::Model;

/// For each kind that can become one of some others, the first rule on the way, and whether the
/// player has a hand in that way. The nearest first.
type Signposts = Rc<[(Cell, Id<Rule>, bool)]>;

pub struct Routes {
    /// By kind: each rule that does little but turn another kind into it, that kind, and its wait.
    ways_in: Vec<Vec<(Id<Rule>, Cell, Step)>>,
    is_willed: Vec<bool>,
    known: HashMap<Vec<Cell>, Signposts>,
    /// By rule, whether it is a way that the player can take, and then choose to come back from.
    pub is_travel: Vec<bool>,
    /// The ticks that it has taken, for its user to pay.
    pub unpaid: usize,
}

impl Routes {
    pub fn new(model: &Model) -> Self {
        let (net, mut ways) = (model.net, Vec::new());
        for (id, outline) in model.rules() {
            let (rule, changes) = (&net.rules[id], &outline.changes);
            // A road may have a toll.
            let is_bare = outline.ready.is_avoidable() || changes.sets.is_empty();
            let [take] = &rule.takes[..] else { continue };
            if !is_bare || take.pattern.count != 1 || !rule.puts.is_empty() || rule.times.is_some()
            {
                continue;
            }
            let wait = take.pattern.age.map_or(1, |it| net.waits[it].law.shortest.max(1));
            for flow in changes.all_flows() {
                let Some(to) = flow.to.filter(|&it| it < net.kinds.len()) else { continue };
                let sources =
                    take.pattern.cells().filter(|&it| flow.from.is_none_or(|from| from == it));
                ways.extend(sources.filter(|&from| from != to).map(|from| (id, from, to, wait)));
            }
        }
        let mut ways_in = vec![Vec::new(); net.kinds.len()];
        ways.iter().for_each(|&(rule, from, to, wait)| ways_in[to].push((rule, from, wait)));
        let (is_travel, unpaid) = (vec![false; net.rules.len()], net.rules.len() + ways.len() / 8);
        let is_willed = model.rules().map(|it| it.1.ready.is_avoidable()).collect();
        let mut routes = Self { ways_in, is_willed, known: HashMap::default(), is_travel, unpaid };
        ways.dedup_by_key(|it| it.0);
        for (rule, from, to, _) in ways {
            routes.is_travel[rule.index()] = routes.is_willed[rule.index()]
                && routes.towards(vec![from]).iter().any(|it| it.0 == to && it.2);
        }
        routes
    }

    /// By Dijkstra's algorithm, backwards.
    pub fn towards(&mut self, kinds: Vec<Cell>) -> Signposts {
        let found = self.known.entry(kinds).or_insert_with_key(|kinds| {
            let mut open =
                BinaryHeap::from_iter(kinds.iter().map(|&it| Reverse((0, it, None, false))));
            let (mut seen, mut signposts) = (foldhash::HashSet::default(), Vec::new());
            while let Some(Reverse((steps, kind, rule, is_willed))) = open.pop() {
                if seen.insert(kind) {
                    signposts.extend(rule.map(|it| (kind, it, is_willed)));
                    let ways = &self.ways_in[kind];
                    open.extend(ways.iter().map(|it| {
                        Reverse((
                            steps + it.2,
                            it.1,
                            Some(it.0),
                            is_willed || self.is_willed[it.0.index()],
                        ))
                    }));
                    self.unpaid += 1 + ways.len() / 4;
                }
            }
            signposts.into()
        });
        found.clone()
    }
}
