//! Some tools, pm4py among them, take every inhibitor arc for a test of an empty place, whatever its
//! weight. So "at most n" is tested by setting up to n tokens aside, finding the place empty, and
//! putting them back.

use petriplot_syntax::plot::Interval;

use super::unfold::{ProgramPoint, Touch, Transition, Unfolded};
use crate::export::program::{Program, Reg, Register, UNBOUNDED};

const EMPTY: Touch = Touch { least: 0, most: 0, change: 0 };

/// Leaves no upper limit but 0 on a register that has no bound.
pub fn test_only_for_none(program: &mut Program, net: &mut Unfolded) {
    let mut helpers = None;
    for at in 0..net.transitions.len() {
        let mut from = net.transitions[at].from;
        let mut touches = std::mem::take(&mut net.transitions[at].touches);
        // What the test before leaves in `allowance`, for the next transition to take.
        let mut spent = None;
        for (&register, touch) in &mut touches {
            if program.ranges[register].high != UNBOUNDED || [0, UNBOUNDED].contains(&touch.most) {
                continue;
            }
            let most = std::mem::replace(&mut touch.most, UNBOUNDED);
            let [aside, allowance] = *helpers
                .get_or_insert_with(|| ["aside", "allowance"].map(|name| declare(program, name)));
            let [out, back] = [net.points, net.points + 1];
            net.points += 2;
            let before = spent.map_or(0, |(_, it): (Reg, i64)| it);
            let set_aside = |n: i64| [(register, add(-n)), (allowance, add(-n)), (aside, add(n))];
            let grant = Touch { least: before, most: UNBOUNDED, change: most - before };
            net.transitions.extend([
                step(from, out, [(allowance, grant)]),
                step(out, out, set_aside(1)),
                step(out, back, [(register, EMPTY)]),
                step(back, back, set_aside(-1)),
            ]);
            (from, spent) = (back, Some((allowance, most)));
        }
        // The allowance is whole again only once every token is back.
        touches.extend(spent.map(|(allowance, most)| (allowance, add(-most))));
        (net.transitions[at].from, net.transitions[at].touches) = (from, touches);
    }
}

fn declare(program: &mut Program, name: &str) -> Reg {
    program.declare(
        Register { role: "counting", name: name.into(), initial: 0 },
        Interval::new(0, UNBOUNDED),
    )
}

fn add(change: i64) -> Touch {
    Touch { least: (-change).max(0), most: UNBOUNDED, change }
}

fn step(
    from: ProgramPoint,
    to: ProgramPoint,
    touches: impl IntoIterator<Item = (Reg, Touch)>,
) -> Transition {
    Transition { from, to, rule: None, touches: touches.into_iter().collect() }
}
