//! Facts and tokens in a few of the author's words.

use petriplot_engine::net::{Cell, Id, Named};
use petriplot_syntax::plot::Interval;

use super::{FactId, Synopsis};

impl Synopsis<'_> {
    /// Where a track's token is, or what state it is in. None for somebody who is on the way.
    pub fn whereabouts(&self, track: usize, kind: Cell) -> Option<String> {
        let (net, track) = (self.net, &self.tracks.all[track]);
        if let Some(person) = track.person {
            let at =
                net.setting.people[person].as_kind(Id::new(kind)).filter(|it| !it.is_walking)?;
            return Some(net.setting.places[at.place].title().into());
        }
        let own = &net.kinds[Id::new(kind)];
        let container = own.container.filter(|_| track.varies.container);
        let state = own.state.clone().filter(|_| track.varies.state);
        let field = track.varies.field.and_then(|it| own.fields.get(it));
        let field = field.map(|(name, value)| match value.parse::<i64>() {
            Ok(_) => format!("{name} {value}"),
            Err(_) => value.clone(),
        });
        let container = container.map(|it| net.containers[it].title().to_owned());
        Some(Vec::from_iter([container, state, field].into_iter().flatten()).join(", "))
    }

    /// Such as `coins ≥ 60`, `ledger` or `tobin: laundry`. Empty for the firing of an action.
    pub fn phrase(&self, fact: FactId) -> String {
        let (net, fact) = (self.net, &self.facts.all[fact]);
        let variable = |cell: &Cell| net.variables.iter().find(|it| it.cell == *cell);
        if let Some(track) = fact.track {
            let subject = &self.tracks.all[track];
            let places = |truth| {
                let kinds = subject.kinds.iter().filter(|&&it| fact.holds_in(Some(it)) == truth);
                let mut places =
                    Vec::from_iter(kinds.filter_map(|&it| self.whereabouts(track, it)));
                places.sort_unstable();
                places.dedup();
                places
            };
            let who = subject.title.split([',', ':']).next().unwrap_or_default();
            return match (&places(true)[..], &places(false)[..]) {
                ([place], _) => format!("{who}: {place}"),
                (_, [place]) => format!("{who}: not {place}"),
                _ => who.into(),
            };
        }
        let kinds = Vec::from_iter(fact.cells.iter().filter_map(|&it| net.kinds.get(it)));
        match (&fact.bound, kinds.first(), fact.cells.first().and_then(variable)) {
            (Some(bound), None, Some(it)) if bound.sum.len() == 1 && bound.sum[0].1.abs() == 1 => {
                let range = if bound.sum[0].1 < 0 { bound.range.negated() } else { bound.range };
                let (name, range) = (it.name(), range.meet(it.range()));
                match range {
                    Interval { low, high } if low == high && (!it.values.is_empty() || low < 2) => {
                        format!("{name} = {}", it.show(low))
                    }
                    Interval { low, high } if high == it.max => {
                        format!("{name} ≥ {}", it.show(low))
                    }
                    Interval { low, high } if low == it.min => {
                        format!("{name} ≤ {}", it.show(high))
                    }
                    Interval { low, high } if low == high => format!("{name} = {low}"),
                    _ => name.into(),
                }
            }
            (Some(bound), Some(first), _) if kinds.len() == fact.cells.len() => {
                let Some(container) = first.container.map(|it| &net.containers[it]) else {
                    return String::new();
                };
                if container.origin.is_lowered() {
                    return String::new();
                }
                let token = first
                    .token
                    .as_deref()
                    .filter(|_| kinds.iter().all(|it| it.token == first.token));
                let state =
                    first.state.clone().filter(|_| kinds.iter().all(|it| it.state == first.state));
                let field = first
                    .fields
                    .iter()
                    .find(|field| kinds.iter().all(|it| it.fields.contains(field)));
                // One kind of a token with many fields is too much to spell out.
                let field = field.filter(|_| kinds.len() > 1 || first.fields.len() == 1);
                let field = field.map(|(name, value)| format!("{name} {value}"));
                let how = state.or(field).map(|it| format!(": {it}")).unwrap_or_default();
                let no = if bound.range.high == 0 { "no " } else { "" };
                format!("{no}{}{how}", token.unwrap_or(container.title()))
            }
            _ => {
                let mut names =
                    Vec::from_iter(fact.cells.iter().filter_map(variable).map(Named::name));
                names.dedup();
                names.join(", ")
            }
        }
    }
}
