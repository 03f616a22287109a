//! The timeline of one play: who is where, and what happens.

use petriplot_analysis::host::Context;
use petriplot_engine::net::{Id, Named};
use petriplot_engine::step::Halt;
use petriplot_engine::trace::Playback;
use petriplot_syntax::plot::{MAX_STEPS, Step};

use super::axis::Axis;
use super::chart::{Chart, Heading, LANE_HEIGHT, fitted, width_of};
use super::lanes::{Lane, Shows, lanes};
use super::record::{Record, Stay, Watcher, record};
use super::{FEWEST_STEPS, MAX_ROWS, Settings};
use crate::draw::palette::{ACTOR, FAINT, FIRING, PAPER};
use crate::draw::source::{attribute, focusable};
use crate::draw::synopsis::Synopsis;
use crate::draw::{Line, Tone};

/// A longer play is shown up to there.
const MAX_BEATS: usize = 20_000;
/// An action that fires more often is labelled once.
const MAX_LABELS: usize = 3;
const LABEL_HEIGHT: f64 = 14.0;
const LABEL_WIDTH: f64 = 230.0;

/// One firing of an action, or the ending.
struct Mark {
    event: usize,
    from: Step,
    to: Step,
    label: String,
}

/// Plays up to step `limit`. Returns the SVG, unless it is too large, and whether all of the play is in it.
pub fn play(
    synopsis: &Synopsis,
    (playback, limit): (Playback, Step),
    title: &str,
    settings: &Settings,
    context: &Context,
) -> Result<(Option<String>, bool), Halt> {
    let (net, lanes) = (synopsis.net, lanes(synopsis, settings.prefix));
    let mut watcher = Watcher::new(synopsis, &lanes);
    let record = record(net, playback, (limit, MAX_BEATS), context, |a, b| watcher.hear(a, b));
    if let Some(halt) = record.halt.clone().filter(|_| !settings.is_for_editing) {
        return Err(halt);
    }
    let is_over = record.ending.is_some() || record.is_cut || limit >= MAX_STEPS;
    let end = if is_over { record.end } else { limit };
    let least = if settings.is_for_editing && !net.turns { FEWEST_STEPS } else { 1 };
    let mut chart = Chart::new(net, (end + end / 40 + 1).max(least), settings);
    let (marks, mut rows) = (marks(synopsis, &record), 0);
    for (lane, stays) in lanes.iter().zip(watcher.finish(end.max(1))) {
        let own = Vec::from_iter(marks.iter().filter(|it| lane.events.contains(&it.event)));
        let is_idle = match lane.shows {
            Shows::Track(_) | Shows::Tokens => stays.iter().all(|it| it.what.is_empty()),
            Shows::Variable(_) | Shows::Nothing => stays.len() < 2,
        };
        if !is_idle || !own.is_empty() {
            row(&mut chart, synopsis, lane, &stays, &own);
            rows += 1;
        }
    }
    let how = match record.ending {
        Some(ending) => {
            format!("It ends with “{}” at {}.", net.endings[ending].title(), net.moment(end))
        }
        None if record.is_cut => {
            format!("It goes on past {}, and the rest is left out.", net.moment(end))
        }
        None => format!("It has no ending by {}.", net.moment(end)),
    };
    let key = "A bar is a place, a state or what a container holds. A dot is an action.";
    let caption = [Line::new(Tone::Plain, how), Line::new(Tone::Faint, key)];
    Ok(((rows <= MAX_ROWS).then(|| chart.finish("play", title, &caption)), !record.is_cut))
}

fn marks(synopsis: &Synopsis, record: &Record) -> Vec<Mark> {
    let (net, events, mut marks) = (synopsis.net, &synopsis.events, Vec::<Mark>::new());
    let mut latest = vec![None; events.len()];
    for &(step, rule) in &record.firings {
        let Some(owner) = synopsis.owner(rule.index()) else { continue };
        let event = &events[owner.event];
        if event.entry == rule.index() {
            latest[owner.event] = Some(marks.len());
            marks.push(Mark {
                event: owner.event,
                from: step,
                to: step,
                label: event.title.into(),
            });
        } else if let Some(mark) = latest[owner.event].map(|it| &mut marks[it]) {
            mark.to = if event.written.is_some_and(|it| it.lasting().is_some()) {
                step + 1
            } else {
                step
            };
            mark.label.extend(owner.outcome.map(|it| format!(": {it}")));
        }
    }
    let ending = record.ending.map(|it| net.rules.len() + it.index());
    let ending = events.iter().position(|it| Some(it.entry) == ending);
    marks.extend(ending.map(|event| Mark {
        event,
        from: record.end,
        to: record.end,
        label: events[event].title.into(),
    }));
    marks
}

fn row(chart: &mut Chart, synopsis: &Synopsis, lane: &Lane, stays: &[Stay], marks: &[&Mark]) {
    let numbers = match lane.shows {
        Shows::Variable(index) => synopsis.net.variables[Id::new(index)].values.is_empty(),
        Shows::Track(_) | Shows::Tokens | Shows::Nothing => false,
    };
    if numbers {
        levels(chart, stays)
    } else {
        chart.stays(stays, lane.is_person(synopsis))
    }
    let count = |event| marks.iter().filter(|it| it.event == event).count();
    let is_bare = stays.iter().all(|it| it.what.is_empty()) && marks.len() <= MAX_LABELS;
    let top = if is_bare { 6.0 } else { LANE_HEIGHT - 2.0 };
    let counts = foldhash::HashMap::from_iter(lane.events.iter().map(|&it| (it, count(it))));
    // Each line of labels, with the stretches that are taken in it. A frequent action has its own.
    let (mut lines, mut own_lines) = (Vec::<Vec<(f64, f64)>>::new(), foldhash::HashMap::default());
    for &mark in marks {
        let (event, count, x) =
            (&synopsis.events[mark.event], counts[&mark.event], chart.axis.x(mark.from));
        let dot = |line: usize| (x, top + LABEL_HEIGHT * (line as f64 + 0.5));
        if let Some((line, last)) = own_lines.get_mut(&mark.event) {
            if x > *last + 1.0 {
                *last = x;
                circle(chart, dot(*line), 2.5);
            }
            continue;
        }
        let is_frequent = count > MAX_LABELS;
        let label =
            if is_frequent { format!("{} ×{count}", event.title) } else { mark.label.clone() };
        let shown = fitted(&label, LABEL_WIDTH).unwrap_or_default();
        let last = marks
            .iter()
            .rfind(|it| it.event == mark.event)
            .filter(|_| is_frequent)
            .unwrap_or(&mark);
        let (taken, is_left) = room(&chart.axis, (x, chart.axis.x(last.to)), width_of(&shown));
        let is_free =
            |line: &Vec<(f64, f64)>| line.iter().all(|it| it.1 < taken.0 || taken.1 < it.0);
        let line = lines.iter().position(is_free).unwrap_or(lines.len());
        lines.resize(lines.len().max(line + 1), Vec::new());
        lines[line].push(taken);
        own_lines.extend(is_frequent.then_some((mark.event, (line, x))));
        let tip = format!("{label}, {}", chart.span((mark.from, mark.to.max(mark.from + 1))));
        let (subject, step) = (event.subject().attributes(), mark.from);
        chart.marks += &format!(
            r#"<g class="event"{subject} data-step="{step}"{}><title>{}</title>"#,
            focusable(&tip),
            attribute(&tip)
        );
        let (_, y) = dot(line);
        if mark.to > mark.from {
            chart.bar((mark.from, mark.to), (y - 1.5, 3.0), &format!(r#"fill="{FIRING}""#), "");
        }
        circle(chart, (x, y), if event.is_ending() { 5.0 } else { 3.5 });
        let weight = if event.is_ending() { r#" font-weight="bold""# } else { "" };
        match is_left {
            None => chart.text((taken.1 - width_of(&shown) - 4.0, y + 4.0), weight, &shown),
            Some(end) if end < chart.axis.left => {
                let (y, shown) = (
                    chart.top + y + 4.0,
                    attribute(&fitted(&label, end - 16.0).unwrap_or_default()),
                );
                chart.aside +=
                    &format!(r#"<text x="{end}" y="{y}" text-anchor="end">{shown}</text>"#);
            }
            Some(end) => {
                chart.text((end, y + 4.0), &format!(r#" text-anchor="end"{weight}"#), &shown)
            }
        }
        chart.marks += "</g>";
    }
    let height = if lines.is_empty() { 0.0 } else { top + LABEL_HEIGHT * lines.len() as f64 + 3.0 };
    let whats = stays.iter().filter(|it| !it.what.is_empty()).take(12);
    let summary = whats.map(|it| format!("{} from {}", it.what, synopsis.net.moment(it.from)));
    let (subject, summary) = (lane.subject.as_ref(), Vec::from_iter(summary).join("; "));
    let heading = Heading { subject, title: &lane.title, is_lane: true, figure: None, summary };
    chart.row(heading, height.max(LANE_HEIGHT));
}

/// The stretch that a mark takes with its label, and where that ends if it has to stand at the left.
fn room(axis: &Axis, (from, to): (f64, f64), width: f64) -> ((f64, f64), Option<f64>) {
    let past = to + width + 11.0;
    match past < axis.right + 20.0 {
        true => ((from - 4.0, past), None),
        false if from - width > axis.left => ((from - width - 11.0, to + 4.0), Some(from - 8.0)),
        // The dots of a frequent action fill the line, so the label goes among the titles.
        false => ((0.0, to + 4.0), Some(axis.left - 6.0)),
    }
}

fn circle(chart: &mut Chart, (x, down): (f64, f64), radius: f64) {
    let y = chart.top + down;
    chart.marks += &format!(
        r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{FIRING}" stroke="{PAPER}" stroke-width=".5"/>"#
    );
}

/// A number, as bars as high as it is.
fn levels(chart: &mut Chart, stays: &[Stay]) {
    let value = |stay: &Stay| stay.what.parse::<f64>().unwrap_or(0.0);
    let (low, high) = stays.iter().map(value).fold((0.0, 1.0), |(a, b), it| (it.min(a), it.max(b)));
    let (mut drawn, mut labelled, mut labels) = (f64::MIN, f64::MIN, Vec::new());
    for stay in stays {
        let (x, right) = (chart.axis.x(stay.from), chart.axis.x(stay.to));
        if right >= drawn + 1.0 {
            let height = (1.0 + 19.0 * (value(stay) - low) / (high - low)).round();
            let tip = format!("{}, {}", stay.what, chart.span((stay.from, stay.to)));
            chart.bar(
                (stay.from, stay.to),
                (23.0 - height, height),
                &format!(r#"fill="{ACTOR}""#),
                &tip,
            );
            drawn = right;
        }
        if x > labelled && right - x > width_of(&stay.what) / 2.0 {
            labels.push((x + 2.0, &stay.what));
            labelled = x + width_of(&stay.what) + 8.0;
        }
    }
    labels
        .into_iter()
        .for_each(|(x, what)| chart.text((x, 17.0), &format!(r#" fill="{FAINT}""#), what));
}
