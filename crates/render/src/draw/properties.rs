//! What must hold of the drawing of any plot.

use petriplot_analysis::host::Context;
use petriplot_engine::Plot;
use petriplot_engine::net::Player;
use petriplot_engine::step::{Progress, Run, Wills};
use petriplot_syntax::source::Sources;
use petriplot_testkit::{for_each_text, for_random_games, for_random_plots, random_plot};

use super::layout::{Frame, Layout};
use super::synopsis::{Duty, Synopsis};
use super::{Diagram, DrawOptions, Marks, Scope, Shape, diagram, draw, svg};

fn laid_out(diagram: &Diagram) -> Layout {
    let layout = Layout::of(diagram).unwrap();
    let labels = layout.routes.iter().filter_map(|route| route.label);
    assert_eq!(
        labels.clone().count(),
        diagram.arcs.iter().filter(|it| !it.label.is_empty()).count()
    );
    let frames: Vec<Frame> = layout.frames.iter().copied().chain(labels).collect();
    for (index, a) in frames.iter().enumerate() {
        let (low, high) = (a.corner(-1.0), a.corner(1.0));
        assert!(
            low.0.min(low.1) > -0.01
                && high.0 < layout.size.0 + 0.01
                && high.1 < layout.size.1 + 0.01
        );
        for b in &frames[..index] {
            let (start, end) = (b.corner(-1.0), b.corner(1.0));
            assert!(
                high.0 <= start.0 || end.0 <= low.0 || high.1 <= start.1 || end.1 <= low.1,
                "{a:?} {b:?}"
            );
        }
    }
    for (a, first) in diagram.nodes.iter().zip(&layout.frames) {
        let mut later = diagram.nodes.iter().zip(&layout.frames).filter(|it| it.0.band > a.band);
        assert!(later.all(|it| it.1.corner(-1.0).1 > first.corner(1.0).1), "time runs up");
    }
    layout
}

#[test]
fn every_rule_is_drawn_nothing_overlaps_and_every_arc_runs_down() {
    for_each_text(40, random_plot, |xml, seed| {
        let mut sources = Sources::default();
        let file = sources.add("random.xml", xml.as_bytes()).unwrap();
        let (plot, manuscript) = Plot::with_manuscript(sources, file).unwrap();
        let whole = Scope::Within { episode: None, is_folded: false };
        let diagram = diagram(&manuscript, &plot.net, &whole, &Marks::default()).unwrap();
        let is_rule = |shape| matches!(shape, Shape::Action | Shape::Trigger);
        assert_eq!(
            diagram.nodes.iter().filter(|it| is_rule(it.shape)).count(),
            manuscript.rules.len()
        );
        for route in laid_out(&diagram).routes {
            assert!(route.points.len() > 1 && route.points.is_sorted_by(|a, b| a.1 < b.1));
        }
        assert!(seed % 8 > 0 || svg(&diagram) == svg(&diagram));
    });
}

#[test]
fn nothing_overlaps_in_a_dependency_graph() {
    for_random_games(15, |_, plot, manuscript, _| {
        laid_out(&diagram(manuscript, &plot.net, &Scope::Dependencies, &Marks::default()).unwrap());
    });
}

#[test]
fn any_plot_has_a_quest_map_and_timelines() {
    let mut dated = 0;
    for_random_plots(20, |plot, seed| {
        let scope = Scope::Quests { episode: None };
        let quests = diagram(&plot.written, &plot.net, &scope, &Marks::default()).unwrap();
        laid_out(&quests);
        dated += usize::from(quests.bands.len() > 2);
        let (timeline, player) = (seed % 4 == 0, (seed % 4 > 0).then(|| "random".into()));
        let options = DrawOptions { timeline, player, editing: true, ..DrawOptions::default() };
        let svg = draw(plot, &options, &Context::untimed(1 << 28)).unwrap().text;
        assert!(svg.contains("data-scale") && !svg.contains("NaN"), "{svg}");
    });
    assert!(dated > 2, "{dated}");
}

/// The story may hold up somebody who has a routine, so plots with those are left out.
#[test]
fn every_firing_and_ending_lies_in_its_window() {
    let (mut firings, mut narrow) = (0, 0);
    for_random_plots(150, |plot, seed| {
        let net = &*plot.net;
        let synopsis = Synopsis::of(&plot.written, net, Some(40)).unwrap();
        if synopsis.tracks.duties.iter().any(|it| *it == Duty::Errand || it.routine().is_some()) {
            return;
        }
        let mut check = |entry: usize, step| {
            let window = synopsis.windows[entry].stretches();
            assert!(
                window.iter().any(|it| (it.0..it.1).contains(&step)),
                "{entry} at {step}: {window:?}"
            );
            (firings, narrow) = (firings + 1, narrow + usize::from(window[0].0 > 0));
        };
        for number in 0..5 {
            let mut run = Run::new(net, seed + number, Wills::Simulated(Player::random()));
            while let Ok(progress @ (Progress::Fired | Progress::Ended(_))) = run.advance(net, 60) {
                let now = run.state().now;
                if let Progress::Ended(ending) = progress {
                    check(net.rules.len() + ending.index(), now);
                    break;
                }
                // An instant rule sees the state that the next step starts with.
                for &rule in &run.outcome().fired {
                    check(rule.index(), now - i64::from(!net.rules[rule].is_instant));
                }
            }
        }
    });
    assert!(
        firings > 2000 && narrow > 200,
        "{firings} firings, {narrow} in windows that open late"
    );
}
