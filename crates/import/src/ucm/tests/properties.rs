//! The importer works every way out in advance. The test kit's plain walker looks ahead at each
//! call instead, and the two must agree on random maps.

use petriplot_engine::Story;
use petriplot_syntax::source::{MapOptions, Markers};
use petriplot_testkit::for_each_case;
use petriplot_testkit::maps::{FLAGS, Marking, random_map};
use rand::RngExt;

use super::{legal, load_twice};

#[test]
fn the_plot_of_a_map_has_the_legal_events_of_a_plain_walk() {
    let mut through_joins = 0;
    for_each_case(300, random_map, |case, seed| {
        let (map, mut luck) = (case.map(), case.luck.clone());
        if map.node_count() > 45 {
            return;
        }
        // No event here ever has two markers, so the policies must agree.
        let markers =
            [Markers::First, Markers::Last, Markers::Random, Markers::All][seed as usize % 4];
        let plots = load_twice(&map.sketch(), MapOptions { markers, ..MapOptions::default() });
        through_joins +=
            usize::from(plots[0].net.rules.names().any(|it| it.contains("entry-1-done")));
        for plot in plots.iter().cycle().take(4) {
            let (mut story, mut flags, mut calls) =
                (Story::new(plot, seed), [false; FLAGS], Vec::new());
            let mut marking = map.settle(Marking::from([0]), flags);
            for _ in 0..20 {
                let draw = luck.random_range(0..usize::MAX);
                let ahead = map.look_ahead(&marking, flags);
                let expected: Vec<_> =
                    ahead.keys().copied().chain(marking.is_empty().then_some(".")).collect();
                assert_eq!(legal(&story), expected.join(" "), "{markers:?}, after {calls:?}");
                let Some((&event, (link, before))) = ahead.iter().nth(draw % ahead.len().max(1))
                else {
                    break;
                };
                story.try_event(event).unwrap();
                calls.push(event.to_owned());
                if let Some((flag, value)) = map.set_after(*link) {
                    flags[flag] = value;
                }
                marking = map.settle(map.pass(before, *link, flags).remove(0), flags);
            }
        }
    });
    assert!(through_joins > 20, "{through_joins}");
}
