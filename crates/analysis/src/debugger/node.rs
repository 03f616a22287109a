//! The parts of a plot that an author can ask about.

use petriplot_engine::net::{
    Conflict, Container, Goal, Id, Named, Net, Origin, Rule, Variable, Will,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Node {
    Will(Id<Will>),
    Container(Id<Container>),
    Variable(Id<Variable>),
    Action(Id<Rule>),
    Conflict(Id<Conflict>),
    Ending(Id<Goal>),
    Never(Id<Goal>),
}

impl Node {
    pub fn all(net: &Net) -> impl Iterator<Item = Self> {
        (net.rules.ids().filter(|&it| !net.rules[it].origin.is_lowered()).map(Self::Action))
            .chain(net.wills.ids().map(Self::Will))
            .chain(net.endings.ids().map(Self::Ending))
            .chain(Self::containers(net).map(Self::Container))
            .chain(Self::variables(net).map(Self::Variable))
            .chain(net.conflicts.ids().map(Self::Conflict))
            .chain(net.nevers.ids().map(Self::Never))
    }

    /// Not those that outcomes and the director's moves are compiled to.
    pub fn containers(net: &Net) -> impl Iterator<Item = Id<Container>> {
        let is_cue =
            |id| !net.drama.moves.is_empty() && net.containers[id].name() == "director.after";
        let authored = net.containers.ids().filter(|&id| !net.containers[id].origin.is_lowered());
        authored.filter(move |&id| net.drawer_from(id).is_none() && !is_cue(id))
    }

    /// Not those that only the lowering knows of.
    pub fn variables(net: &Net) -> impl Iterator<Item = Id<Variable>> {
        net.variables.ids().filter(|&id| !net.variables[id].origin.is_lowered())
    }

    pub fn origin(self, net: &Net) -> &Origin {
        match self {
            Self::Will(id) => &net.wills[id].origin,
            Self::Container(id) => &net.containers[id].origin,
            Self::Variable(id) => &net.variables[id].origin,
            Self::Action(id) => &net.rules[id].origin,
            Self::Conflict(id) => &net.conflicts[id].origin,
            Self::Ending(id) => &net.endings[id].origin,
            Self::Never(id) => &net.nevers[id].origin,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Will(_) => "will",
            Self::Container(_) => "container",
            Self::Variable(_) => "variable",
            Self::Action(_) => "action",
            Self::Conflict(_) => "conflict",
            Self::Ending(_) => "ending",
            Self::Never(_) => "never",
        }
    }

    /// The node of the same name in an edited plot.
    pub fn carried(self, old: &Net, new: &Net) -> Option<Self> {
        Self::all(new)
            .find(|it| it.noun() == self.noun() && it.origin(new).name == self.origin(old).name)
    }
}
