//! Ages and times: those written in place, and those with a name.

use std::collections::HashSet;

use super::{Reader, label, values};
use crate::plot::{Length, Name, NamedWait, Timing, Wait};
use crate::source::xml::{Attribute, Element};
use crate::source::{Problem, Slip, nearest};

impl Reader<'_> {
    /// Reads every `<wait>`, before anything that could name one.
    pub(super) fn named_waits(&mut self, root: &Element) {
        let (mut waits, mut times) = (Vec::new(), HashSet::new());
        tested_times(root, &mut times);
        for element in root.children("wait") {
            let Some(name) = self.declared(element) else { continue };
            // A wait may be called `noon`, and then that word means the wait.
            if name.text.starts_with(char::is_numeric) && Length::parse(&name.text).is_ok() {
                let message = format!("`{name}` would be misread as a duration or a time");
                self.error(Problem::error(name.span, message).hint("choose another name"));
            }
            let [wait] = self.waits_for(times.contains(&name.text), element, ["lasts"]);
            let timing = Timing::Exactly(Length::Steps(0));
            let wait = wait.unwrap_or(Wait { span: name.span, name: None, timing, redraw: false });
            waits.push(NamedWait { name, label: label(element), wait });
        }
        self.refuse_repeats("wait", waits.iter().map(|wait| &wait.name));
        self.named = waits.iter().map(|it| (it.name.text.clone(), it.wait.clone())).collect();
        self.plot.waits = waits;
    }

    /// The waits in `attributes`, which share the element's `redraw`.
    pub(super) fn waits<const N: usize>(
        &mut self,
        element: &Element,
        attributes: [&str; N],
    ) -> [Option<Wait>; N] {
        self.waits_for(element.name == "time", element, attributes)
    }

    fn waits_for<const N: usize>(
        &mut self,
        is_time: bool,
        element: &Element,
        attributes: [&str; N],
    ) -> [Option<Wait>; N] {
        let redraw = self.get(element, "redraw", values::boolean).unwrap_or_default();
        let drawn = |name: &&str| element.value(name).is_some_and(|value| value.contains('('));
        if redraw && !attributes.iter().any(drawn) {
            let problem =
                Problem::slip(Slip::NoEffect, element.tag, "there is nothing here to redraw");
            self.error(problem.hint("`redraw` goes with a distribution, such as uniform(5m, 10m)"));
        }
        attributes.map(|name| {
            let wait = self.wait(element.attribute(name)?, is_time, redraw);
            self.problems.keep(wait)
        })
    }

    pub(super) fn wait(
        &self,
        attribute: &Attribute,
        is_time: bool,
        redraw: bool,
    ) -> Result<Wait, Problem> {
        let name = Name::new(&attribute.value, attribute.span);
        if let Some(wait) = self.named.get(&name.text) {
            return Ok(Wait { name: Some(name), ..wait.clone() });
        }
        match values::timing(attribute, is_time.then_some(self.plot.clock)) {
            Ok(Timing::Exponential { .. }) if redraw => {
                Err(Problem::error(attribute.span, "an exponential wait cannot be redrawn")
                    .hint("remove `redraw`, or use a <chance>"))
            }
            Ok(timing) => Ok(Wait { span: attribute.span, name: None, timing, redraw }),
            Err(problem) if self.problems.is_full() => Err(problem),
            Err(problem) => Err(match nearest(&name.text, self.named.keys().map(String::as_str)) {
                Some(meant) => problem.hint(format!("did you mean the wait `{meant}`?")),
                None => problem,
            }),
        }
    }
}

/// Collects the value of every `<time>`, to tell which named waits are times and not ages.
fn tested_times(element: &Element, times: &mut HashSet<String>) {
    if element.name == "time" {
        times.extend(element.attributes.iter().map(|it| Name::normal(&it.value)));
    }
    element.children.iter().for_each(|child| tested_times(child, times));
}
