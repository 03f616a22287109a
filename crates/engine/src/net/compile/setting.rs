//! Looks up the names in the manuscript's glossary.

use petriplot_syntax::plot::Name;

use super::{Compiler, origin};
use crate::net::{Named, Person, Place, Sending, Setting, Whereabouts};

impl Compiler<'_> {
    /// To be called once the kinds and the wills are there.
    pub(super) fn setting(&mut self) {
        let (glossary, names, net) = (&self.plot.glossary, &self.names, &mut self.net);
        let named = |text: &str| Name { text: text.into(), ..Name::default() };
        let mut setting = Setting { first_weekday: glossary.first_weekday, ..Setting::default() };
        for (name, label, phrase) in &glossary.places {
            let origin = origin(name, label);
            let phrase = phrase.clone().unwrap_or_else(|| format!("at {}", origin.title()));
            setting.places.add(Place { origin, phrase });
        }
        for (name, is_played) in &glossary.people {
            let Some(container) = names.containers.get(name) else { continue };
            let rule = |name: &str| names.rules.get(&named(name));
            let kinds = net.containers[container].kinds.iter().filter_map(|&kind| {
                Some((kind, Whereabouts::of(&net.kinds[kind], &setting.places, rule)?))
            });
            let (origin, kinds) = (net.containers[container].origin().clone(), kinds.collect());
            setting.people.add(Person { origin, container, is_played: *is_played, kinds });
        }
        let cycles = glossary.cycles.iter();
        setting.cycles =
            cycles.filter_map(|it| Some((names.containers.get(&it.0)?, it.1))).collect();
        setting.day = names.variables.get(&named("day")).filter(|_| glossary.counts_days);
        let activities = glossary.activities.iter();
        setting.activities = activities
            .filter_map(|it| names.rules.get(&it.0).zip(names.rules.get(&it.1)))
            .collect();
        let conclusions = glossary.conclusions.iter();
        setting.conclusions = conclusions.filter_map(|it| names.rules.get(&named(it))).collect();
        setting.conclusions.sort_unstable();
        let sendings = glossary.sendings.iter().filter_map(|([action, person, place], span)| {
            let (person, place) =
                (setting.people.find(&person.text)?, setting.places.find(&place.text)?);
            Some(Sending { action: names.rules.get(action)?, person, place, span: *span })
        });
        setting.sendings = sendings.collect();
        for (group, wills) in glossary.choices.iter().enumerate() {
            for will in wills.iter().filter_map(|name| names.wills.get(name)) {
                net.wills[will].choice_group = Some(group);
            }
        }
        net.setting = setting;
    }
}
