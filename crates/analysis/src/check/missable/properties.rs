//! Holds probing to the graph, and the graph to a search from each state.

use petriplot_engine::Plot;
use petriplot_engine::net::Aim;
use petriplot_testkit::{for_each_seed, for_random_plots, random_threads};

use super::{exact, probing};
use crate::check::prospect::Prospector;
use crate::check::replay::Replayer;
use crate::check::{Inquiry, Question};
use crate::explore::Budget;
use crate::host::Context;

const MOST_STEPS: u64 = 3_000;

#[test]
fn what_probing_proves_the_graph_has_too() {
    let (mut losses, mut probed, mut moments) = (0, 0, 0);
    let mut property = |plot: &Plot, _| {
        let (net, budget) = (&*plot.net, Budget::new(&Context::untimed(1 << 26)));
        let endings: Vec<_> = net.endings.ids().collect();
        let visiting = &mut budget.ration(MOST_STEPS, budget.memory());
        let all = exact::missable(net, &endings, visiting, &budget);
        if all.is_empty() {
            return;
        }
        let findings = Inquiry::new(net, None).run(&budget);
        let attainable = endings.into_iter().zip(all);
        for (ending, whole) in
            attainable.filter(|it| findings.walkthrough(Question::Ending(it.0)).is_some())
        {
            let mut prospector = Prospector::new(net, Some(&Aim::Ending(ending)), &budget);
            for way in whole.causes.values().flatten() {
                let replayer = Replayer::opening_as(net, &way.script);
                let around =
                    [way.steps() - 1, way.steps()].map(|it| replayer.state_at(&way.script, it));
                assert_eq!(around.map(|it| prospector.is_open(&it)), [Some(true), Some(false)]);
                losses += 1;
            }
            let part = probing::missable(net, ending, &findings, &budget);
            assert!(
                part.causes.keys().all(|it| whole.causes.contains_key(it)),
                "{part:?} {whole:?}"
            );
            assert!(!part.has_all_actions || whole.causes.keys().all(Option::is_none));
            assert!(!part.by_opening || whole.by_opening);
            probed += part.causes.len();
            if let Some((one, best)) = part.last_moment.zip(whole.last_moment) {
                assert!(one.step <= best.step);
                moments += 1;
            }
        }
    };
    for_random_plots(500, &mut property);
    for_each_seed(100, random_threads, &mut property);
    assert!(losses > 30 && probed > 15 && moments > 3, "{losses}, {probed}, {moments}");
}
