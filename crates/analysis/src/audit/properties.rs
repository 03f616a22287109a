//! The search over all luck, against the guard with one seed.

use petriplot_engine::Plot;
use petriplot_testkit::{for_each_seed, random_drama, random_plot};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

use super::search::{LogSearch, Width};
use super::{Call, Verdict, replay};
use crate::explore::Budget;
use crate::host::Context;

/// Grows a log that mostly fits the seed's story, and compares after each call.
fn compare(plot: &Plot, seed: u64, counts: &mut [u32; 3]) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mut log, mut now) = (Vec::new(), 0);
    let is_timed = !plot.net.turns && rng.random_bool(0.8);
    for _ in 0..8 {
        now += if is_timed { [0, 1, 2, 9][rng.random_range(0..4)] } else { 0 };
        let calls: Vec<Call> =
            (log.iter()).map(|(event, step): &(String, _)| Call { event, step: *step }).collect();
        let mut budget = Budget::new(&Context::untimed(usize::MAX)).ration(5000, 1 << 24);
        let Ok(found) = LogSearch::new(&plot.net, &calls, now).run(Width::All, &mut budget) else {
            return;
        };
        let Ok(verdict) = replay(plot, seed, &calls, now) else { return };
        let own = match (verdict, found.outlook) {
            (Verdict::InSequence(own), Some(all)) => {
                assert!(own.legal.is_subset(&all.legal), "{calls:?} until {now}");
                assert!(own.endings.is_subset(&all.endings), "{calls:?} until {now}");
                assert!(all.varies || all == own, "{calls:?} until {now}");
                counts[0] += 1;
                own
            }
            (Verdict::Breach(own), None) => {
                assert!(own.index <= found.breach.unwrap().index, "{calls:?}");
                counts[1] += 1;
                return;
            }
            (Verdict::Breach(_), Some(_)) => {
                let fits =
                    |seed| matches!(replay(plot, seed, &calls, now), Ok(Verdict::InSequence(_)));
                assert!((0..20_000).any(fits), "no seed allows {calls:?}");
                counts[2] += 1;
                return;
            }
            (own, _) => panic!("no luck allows {calls:?} until {now}, but the seed gives {own:?}"),
        };
        let event = match rng.random_bool(0.85) {
            true => own.legal.into_iter().choose(&mut rng),
            false => plot.wills().choose(&mut rng).map(str::to_owned),
        };
        log.extend(event.map(|event| (event, is_timed.then_some(now))));
    }
}

#[test]
fn the_search_allows_just_what_some_seed_does() {
    let mut counts = [0; 3];
    for_each_seed(400, random_plot, |plot, seed| compare(plot, seed, &mut counts));
    for_each_seed(60, random_drama, |plot, seed| compare(plot, seed, &mut counts));
    assert!(counts[0] > 500 && counts[1] > 30 && counts[2] > 0, "{counts:?}");
}
