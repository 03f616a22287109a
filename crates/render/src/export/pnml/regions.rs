//! A net cannot compute, so an expression is cut into regions in which its outcome is constant.

use petriplot_syntax::plot::Interval;

use crate::export::program::{Reg, Value, interval};

/// Each region becomes a transition.
pub const MAX_REGIONS: usize = 4096;

/// Limits on some registers. The others may have any value.
pub type Region = Vec<(Reg, Interval)>;

/// The regions in which `value` is not 0, or in which it is. None if there are too many.
pub fn where_is(value: &Value, wanted: bool, ranges: &mut [Interval]) -> Option<Vec<Region>> {
    let truth = |ranges: &[Interval]| interval(value, ranges).truth();
    let found = cut(value, ranges, truth)?.into_iter().filter(|it| it.1 == wanted);
    let mut regions: Vec<Region> = found.map(|it| it.0).collect();
    // An upper bound costs a complement place, and a count may have none. So drop needless ones.
    for region in &mut regions {
        for at in 0..region.len() {
            let mut wider = region.clone();
            let (register, part) = &mut wider[at];
            part.high = ranges[*register].high;
            if within(&wider, ranges, truth) == Some(wanted) {
                *region = wider;
            }
        }
    }
    Some(regions)
}

/// The regions in which `value` is one number, once it is clamped.
pub fn by_number(
    value: &Value,
    range: Interval,
    ranges: &mut [Interval],
) -> Option<Vec<(Region, i64)>> {
    cut(value, ranges, |ranges| interval(value, ranges).clamped(range).single())
}

fn cut<T>(
    value: &Value,
    ranges: &mut [Interval],
    outcome: impl Fn(&[Interval]) -> Option<T>,
) -> Option<Vec<(Region, T)>> {
    let mut registers = Vec::new();
    value.each_variable(&mut |&register| registers.push(register));
    registers.sort_unstable();
    registers.dedup();
    let (mut found, mut open) = (Vec::new(), vec![Region::new()]);
    while let Some(region) = open.pop() {
        if let Some(outcome) = within(&region, ranges, &outcome) {
            found.push((region, outcome));
            continue;
        }
        // The next register goes in the longest stretches that settle it, or else value by value.
        let register = *registers.get(region.len())?;
        let Interval { mut low, high: top } = ranges[register];
        loop {
            let up_to = |high| [&region[..], &[(register, Interval::new(low, high))]].concat();
            let (mut high, mut at_most) = (low, top);
            while high < at_most {
                let middle = at_most - (at_most - high) / 2;
                match within(&up_to(middle), ranges, &outcome) {
                    Some(_) => high = middle,
                    None => at_most = middle - 1,
                }
            }
            open.push(up_to(high));
            if found.len() + open.len() > MAX_REGIONS {
                return None;
            } else if high == top {
                break;
            }
            low = high + 1;
        }
    }
    found.reverse();
    Some(found)
}

/// Asks with `ranges` narrowed to `region`, and leaves them as they were.
fn within<T>(region: &Region, ranges: &mut [Interval], ask: impl Fn(&[Interval]) -> T) -> T {
    let whole: Region =
        region.iter().map(|&(at, part)| (at, std::mem::replace(&mut ranges[at], part))).collect();
    let answer = ask(ranges);
    whole.into_iter().for_each(|(at, range)| ranges[at] = range);
    answer
}
