//! The variables over time: as bands on the page, and as a table for the terminal.

use petriplot_analysis::simulate::{ReadVariable, Study, Trial, Values};

use super::MARKS;
use crate::report::columns::{columns, left, right};
use crate::report::html::charts::{self, Colour};
use crate::report::html::time_charts::{Column, bands, stacks};
use crate::report::html::{Html, faint, markup, text};
use crate::report::text::{FAINT, counted, percent, styled};

/// The terminal has room for so many readings, besides the end.
const MOST_COLUMNS: usize = 6;

pub const EXPLANATION: &str = "In the runs that lasted until then. The line is the median, the dark band holds half of the runs, and the light band nine in ten.";

/// `40 (0 to 95)`, or the commonest of some named values with its share.
fn summary(variable: &ReadVariable, values: &Values) -> String {
    let commonest = values.each().max_by_key(|&(_, count)| count);
    match (MARKS.map(|mark| values.percentile(mark)), commonest) {
        (_, Some((value, count))) if !variable.values.is_empty() => {
            format!("{} {}", variable.show(value), percent(count as f64 / values.total() as f64))
        }
        ([Some(low), _, Some(high)], _) if low == high => low.to_string(),
        ([Some(low), Some(median), Some(high)], _) => format!("{median} ({low} to {high})"),
        _ => String::new(),
    }
}

pub fn table(study: &Study, trial: &Trial) -> String {
    let stride = trial.readings.len().saturating_sub(1).div_ceil(MOST_COLUMNS).max(1);
    let shown = |index| trial.readings_of(index).step_by(stride).skip(1);
    let rows = trial.variables.iter().enumerate().map(|(index, variable)| {
        let values = shown(index).map(|(_, values)| values).chain([trial.end_of(index)]);
        let entries = values.map(|values| right(summary(variable, values)));
        [left(variable.title.shown())].into_iter().chain(entries).collect()
    });
    if trial.variables.is_empty() {
        return format!("{}\n", styled(FAINT, "No variable was read."));
    }
    let corner = if study.has_several { study.title(trial) } else { "variable".into() };
    let times = shown(0).map(|(step, _)| trial.moment(step)).chain(["at the end".into()]);
    let note = "The median, and the range of nine in ten of the runs that lasted until then.";
    let heading = [left(corner)].into_iter().chain(times.map(right)).collect();
    format!("{}{}\n", columns(heading, rows), styled(FAINT, note))
}

/// A chart for each variable whose bands are more than a flat line. The trials of a study share their scales.
pub fn charts(study: &Study, trial: &Trial) -> Html {
    let is_constant = |&(index, _): &(usize, &ReadVariable)| {
        let all = trial.readings_of(index).map(|(_, values)| values).chain([trial.end_of(index)]);
        let mut seen = all.flat_map(|values| MARKS.map(|mark| values.percentile(mark))).flatten();
        seen.next().is_none_or(|first| seen.all(|it| it == first))
    };
    let (constant, changing): (Vec<_>, Vec<_>) =
        trial.variables.iter().enumerate().partition(is_constant);
    let charts: Html = changing.into_iter().map(|(index, _)| chart(study, trial, index)).collect();
    let constant = constant.into_iter().map(|(index, it)| {
        let value =
            trial.end_of(index).percentile(50).map_or_else(String::new, |value| it.show(value));
        format!("{} {value}", it.title.shown())
    });
    let constant = constant.collect::<Vec<_>>().join(", ");
    let note = if constant.is_empty() {
        constant
    } else {
        format!("The same at every reading, in nine runs of ten: {constant}.")
    };
    markup!("<div class=\"grid\">{}</div>\n<p>{}</p>\n", charts, faint(note))
}

fn chart(study: &Study, trial: &Trial, index: usize) -> Html {
    let variable = &trial.variables[index];
    let column = |(step, values)| {
        let (tick, runs) = (trial.moment(step), Values::total(values));
        let tip = format!("{tick}: {}, in {}", summary(variable, values), counted(runs, "run"));
        Column { tick, tip, values }
    };
    let columns: Vec<_> = trial.readings_of(index).map(column).collect();
    let chart = if variable.values.is_empty() {
        bands(&columns, range(study, &variable.title.name))
    } else {
        let colour = |value: i64| Colour::nth(value.abs_diff(variable.min) as usize);
        let seen = |&(_, value): &(&String, i64)| {
            columns.iter().any(|it| it.values.each().any(|it| it.0 == value))
        };
        let keys = variable.values.iter().zip(variable.min..).filter(seen);
        let legend = charts::legend(keys.map(|(name, value)| (colour(value), name.as_str())));
        markup!("{}{}", stacks(&columns, colour), legend)
    };
    let end = faint(format!("at the end: {}", summary(variable, trial.end_of(index))));
    markup!(
        "<div class=\"variable\"><h3>{} {}</h3>{}</div>\n",
        text(variable.title.shown()),
        end,
        chart
    )
}

/// Of the variable's bands in any trial.
fn range(study: &Study, name: &str) -> [i64; 2] {
    let of_trials = study.trials.iter().filter_map(|trial| {
        Some(trial.readings_of(trial.variables.iter().position(|it| it.title.name == name)?))
    });
    let bands =
        of_trials.flatten().filter_map(|(_, it)| Some([it.percentile(5)?, it.percentile(95)?]));
    bands.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default()
}
