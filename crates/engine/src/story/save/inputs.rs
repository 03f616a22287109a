//! Drops the wills, events and facts of a save that the plot no longer has.

use std::collections::BTreeSet;
use std::mem::take;

use petriplot_syntax::plot::Sort;
use petriplot_syntax::plot::visit::Kind;

use super::adjustment::{Harm, Part};
use super::fit::Fitter;
use crate::story::input::Input;

impl Fitter<'_> {
    pub fn inputs(&mut self) {
        let Self { net, save, renames, adjustments, .. } = self;
        let mut known = save.declared.as_ref().map_or_else(BTreeSet::new, |it| it.inputs.clone());
        for (_, input) in &save.inputs {
            if let Input::Event { name, .. } | Input::Fact { name, .. } = input {
                known.insert(name.clone());
            }
        }
        for (step, input) in take(&mut save.inputs) {
            let Err(error) = input.target(net) else {
                save.inputs.push((step, input));
                continue;
            };
            let (sort, kind, part, name) = match &input {
                Input::Will { name, .. } | Input::Call { name } => {
                    let message = format!("the will `{name}` is gone");
                    adjustments.gone(Part::Will, name, None, message);
                    continue;
                }
                Input::Event { name, .. } => (Sort::Event, Kind::Event, Part::Event, name),
                Input::Fact { name, .. } => (Sort::Fact, Kind::Fact, Part::Fact, name),
            };
            let offers = net.world.iter().flat_map(|world| world.offers(sort));
            let offers = Vec::from_iter(offers.map(|it| it.name.text.as_str()));
            if offers.contains(&name.as_str()) {
                adjustments.add(Harm::Loss, part, name, format!("an input is lost: {error}"));
            } else {
                let heir = offers.into_iter().find(|it| !known.contains(*it));
                let heir = heir.filter(|_| !renames.is_retired(kind, name));
                adjustments.gone(part, name, heir, format!("the {kind} `{name}` is gone"));
            }
        }
    }
}
