//! What must hold of the drawing of any plot.

use petriplot_engine::Plot;
use petriplot_syntax::source::Sources;
use petriplot_testkit::{for_each_text, for_random_games, random_plot};

use super::layout::{Frame, Layout};
use super::{Diagram, Marks, Scope, Shape, diagram, svg};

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
