//! The village that `plots/pub.world.xml` describes. Distances are metres, and times minutes.

use std::collections::{BTreeMap, BTreeSet};

use petriplot::Arguments;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

type Name = &'static str;
type Point = [f64; 2];

const PLACES: [(Name, Point); 6] = [
    ("road", [-1500.0, 0.0]),
    ("pub", [0.0, 0.0]),
    ("square", [150.0, 0.0]),
    ("gate", [450.0, 100.0]),
    ("mill", [300.0, -400.0]),
    ("forest", [400.0, 1100.0]),
];

/// Each with how far it walks in a minute.
const ACTORS: [(Name, f64); 5] =
    [("player", 80.0), ("theatre", 50.0), ("villagers", 70.0), ("guards", 55.0), ("robbers", 50.0)];

/// Each with how long it usually takes.
const CHORES: [(Name, f64); 3] = [("set-up", 15.0), ("perform", 40.0), ("pack-up", 5.0)];

/// The afternoon starts half an hour before the first.
const BELLS: [Name; 6] = ["15:30", "16:00", "16:30", "17:00", "17:30", "18:00"];

const SIGHT: f64 = 120.0;
const REACH: f64 = 5.0;
/// A drive that reaches this is an urge.
const HEIGHT: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Plan {
    Idle,
    Walk(Name),
    Run(Name),
    Work(Name),
    Watch(Name),
    Patrol(Name),
    Chase,
    Defend,
    Brawl,
}

#[derive(Clone, Copy)]
struct Actor {
    at: Point,
    plan: Plan,
    /// How quick it is at everything today, around 1.
    pace: f64,
    /// The share of its chore that is done.
    progress: f64,
    suspicion: f64,
    anger: f64,
}

pub struct Village {
    pub luck: Xoshiro256PlusPlus,
    /// Those that the game has not told the story yet.
    pub events: Vec<(Name, Vec<(Name, Name)>)>,
    /// The magician's deeds and spells so far.
    pub tried: BTreeSet<Name>,
    minutes: f64,
    actors: BTreeMap<Name, Actor>,
    /// The share of the wagon that has burnt, while there is a fire.
    fire: Option<f64>,
}

/// The entry for `name`, from one of the tables above.
fn entry<T: Copy>(table: &[(Name, T)], name: &str) -> Result<(Name, T), String> {
    let found = table.iter().find(|it| it.0 == name);
    found.copied().ok_or_else(|| format!("the village has no `{name}`"))
}

fn point(place: Name) -> Point {
    entry(&PLACES, place).expect("a plan holds a known place").1
}

fn distance([ax, ay]: Point, [bx, by]: Point) -> f64 {
    ((ax - bx) * (ax - bx) + (ay - by) * (ay - by)).sqrt()
}

impl Actor {
    /// Returns whether it is there.
    fn go(&mut self, to: Point, metres: f64) -> bool {
        let share = (metres / distance(self.at, to)).min(1.0);
        self.at = [0, 1].map(|axis| self.at[axis] + share * (to[axis] - self.at[axis]));
        share == 1.0
    }
}

impl Village {
    pub fn new(seed: u64) -> Self {
        let (luck, (events, tried, actors)) =
            (Xoshiro256PlusPlus::seed_from_u64(seed), Default::default());
        let mut village = Self { luck, events, tried, minutes: 0.0, actors, fire: None };
        for (actor, place) in [("player", "square"), ("villagers", "square"), ("guards", "gate")] {
            village.create(actor, point(place));
        }
        village.give("guards", Plan::Patrol("square"));
        village
    }

    fn create(&mut self, name: Name, at: Point) {
        let (plan, pace) = (Plan::Idle, self.luck.random_range(0.75..1.25));
        self.actors
            .insert(name, Actor { at, plan, pace, progress: 0.0, suspicion: 0.0, anger: 0.0 });
    }

    pub fn give(&mut self, name: Name, plan: Plan) {
        self.actors.entry(name).and_modify(|actor| (actor.plan, actor.progress) = (plan, 0.0));
    }

    /// Does what the plot says.
    pub fn perform(&mut self, effect: &str, arguments: &Arguments) -> Result<(), String> {
        let word = |name| arguments.get(name).map_or("", String::as_str);
        let (actor, at) = (entry(&ACTORS, word("actor")), entry(&PLACES, word("at")));
        match (effect, word("object")) {
            ("create", "fire") => self.fire = Some(0.0),
            ("remove", "fire") => self.fire = None,
            ("create", "") => self.create(actor?.0, at?.1),
            ("plan", _) => {
                let plan = match word("plan") {
                    "walk" => Plan::Walk(at?.0),
                    "run" => Plan::Run(at?.0),
                    "watch" => Plan::Watch(at?.0),
                    "patrol" => Plan::Patrol("square"),
                    "chase" => Plan::Chase,
                    "defend" => Plan::Defend,
                    "brawl" => Plan::Brawl,
                    chore => Plan::Work(entry(&CHORES, chore)?.0),
                };
                self.give(actor?.0, plan);
            }
            ("drive", _) => {
                let by: f64 = word("by").parse().map_err(|_| "`by` is a number")?;
                self.actors.entry(actor?.0).and_modify(|actor| match word("drive") {
                    "anger" => actor.anger += by,
                    _ => actor.suspicion += by,
                });
            }
            // Five actors can all be simulated in full, wherever they are.
            ("detail", _) => {}
            _ => return Err(format!("the village cannot {effect} {arguments:?}")),
        }
        Ok(())
    }

    pub fn live(&mut self, minutes: f64) {
        let rung = (self.minutes / 30.0) as usize;
        self.minutes += minutes;
        let bells = BELLS.into_iter().take((self.minutes / 30.0) as usize).skip(rung);
        self.events.extend(bells.map(|time| ("bell", vec![("time", time)])));
        for (name, speed) in ACTORS {
            let Some(mut actor) = self.actors.get(name).copied() else { continue };
            let effort = minutes * actor.pace * self.luck.random_range(0.5..1.5);
            self.follow_plan(name, &mut actor, effort, effort * speed);
            self.actors.insert(name, actor);
        }
        self.fire = self.fire.map(|burnt| burnt + minutes / self.luck.random_range(3.0..6.0));
        if self.fire.take_if(|burnt| *burnt >= 1.0).is_some() {
            self.events.push(("burnt", vec![("object", "wagon")]));
        }
    }

    fn follow_plan(&mut self, name: Name, actor: &mut Actor, effort: f64, metres: f64) {
        let robbers = self.actors.get("robbers").map(|robbers| robbers.at);
        let sees_robbers = robbers.is_some_and(|at| distance(at, actor.at) < SIGHT);
        let mut raise = |event, detail| self.events.push((event, vec![("actor", name), detail]));
        let mut swell = |drive: &mut f64, name, by: f64| {
            if (HEIGHT - by..HEIGHT).contains(drive) {
                raise("urge", ("drive", name));
            }
            *drive += by;
        };
        match actor.plan {
            Plan::Idle | Plan::Defend => actor.anger -= 7.0 * effort,
            Plan::Walk(place) | Plan::Run(place) => {
                let haste = if actor.plan == Plan::Run(place) { 1.8 } else { 1.0 };
                if actor.go(point(place), haste * metres) {
                    raise("arrived", ("at", place));
                    actor.plan = Plan::Idle;
                }
            }
            Plan::Work(chore) => {
                actor.progress += effort / entry(&CHORES, chore).map_or(1.0, |it| it.1);
                if actor.progress >= 1.0 {
                    raise("finished", ("plan", chore));
                    actor.plan = Plan::Idle;
                }
            }
            // One of the players looks very like a robber.
            Plan::Watch(place) => {
                if actor.go(point(place), metres) {
                    swell(&mut actor.suspicion, "suspicion", 3.2 * effort);
                }
            }
            Plan::Brawl => swell(&mut actor.anger, "anger", 6.0 * effort),
            Plan::Patrol(_) if sees_robbers => {
                raise("saw", ("whom", "robbers"));
                actor.plan = Plan::Idle;
            }
            Plan::Patrol(place) => {
                if actor.go(point(place), metres) {
                    actor.plan = Plan::Patrol(if place == "gate" { "square" } else { "gate" });
                }
            }
            Plan::Chase => {
                if robbers.is_some_and(|at| actor.go(at, 2.0 * metres + REACH)) {
                    raise("caught", ("whom", "robbers"));
                    actor.plan = Plan::Idle;
                }
            }
        }
        actor.anger = actor.anger.max(0.0);
    }

    pub fn plan_of(&self, actor: Name) -> Option<Plan> {
        self.actors.get(actor).map(|actor| actor.plan)
    }

    pub fn is_at(&self, actor: Name, place: Name) -> bool {
        self.actors.get(actor).is_some_and(|actor| distance(actor.at, point(place)) < 0.01)
    }

    pub fn is_calm(&self) -> bool {
        self.actors["villagers"].anger < 30.0
    }

    pub fn is_burning(&self) -> bool {
        self.fire.is_some()
    }
}
