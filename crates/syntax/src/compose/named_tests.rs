//! Named tests. Each `<holds>` becomes an `<all>` with a copy of the tests that it names.

use std::collections::{HashMap, HashSet};

use super::library::{Budget, size_of};
use crate::plot::{Name, values};
use crate::source::xml::{Element, MAX_DEPTH};
use crate::source::{Problem, Problems, Slip};

/// Takes the `<test>`s out of `root`, and says whether every `<holds>` could be replaced.
pub fn inline(root: &mut Element, budget: &mut Budget, problems: &mut Problems) -> bool {
    let written: Vec<Element> = root.children.extract_if(.., |it| it.name == "test").collect();
    let mut tests = HashMap::new();
    for test in &written {
        let Some(name) = name_of(test) else { continue };
        problems.keep(values::check_name(&name));
        if test.children.is_empty() {
            let problem = Problem::error(test.tag, format!("the test `{name}` is empty"));
            problems.add(problem.hint("put a test in it, such as <has> or <if>"));
        }
        if tests.insert(name.text.clone(), test).is_some() {
            problems.add(Problem::error(name.span, format!("the test `{name}` is declared twice")));
        }
    }
    let (open, used) = Default::default();
    let mut inliner = Inliner { tests, open, used, budget, problems };
    let is_whole = inliner.inline(root, 1);
    for name in written.iter().filter_map(name_of).filter(|it| !inliner.used.contains(&it.text)) {
        let message = format!("nothing uses the test `{name}`");
        let problem = Problem::slip(Slip::Unused, name.span, message);
        inliner.problems.add(problem.hint(format!(r#"give some action <holds name="{name}"/>"#)));
    }
    is_whole
}

fn name_of(element: &Element) -> Option<Name> {
    element.attribute("name").map(|it| Name::new(&it.value, it.span))
}

struct Inliner<'a> {
    tests: HashMap<String, &'a Element>,
    /// The tests that are being copied, outermost first.
    open: Vec<String>,
    used: HashSet<String>,
    budget: &'a mut Budget,
    problems: &'a mut Problems,
}

impl Inliner<'_> {
    fn inline(&mut self, element: &mut Element, depth: usize) -> bool {
        if depth > MAX_DEPTH {
            let message =
                format!("with the named tests, this is nested more than {MAX_DEPTH} deep");
            self.problems.add(Problem::limit(element.tag, message));
            return false;
        }
        let named = name_of(element).filter(|_| element.name == "holds");
        if let Some(name) = &named {
            let copied = self.copy(name);
            let Some(tests) = self.problems.keep(copied) else { return false };
            *element = Element { name: "all".into(), children: tests, ..element.clone() };
            self.open.push(name.text.clone());
        }
        let mut is_whole = true;
        for child in &mut element.children {
            is_whole &= !self.budget.is_spent() && self.inline(child, depth + 1);
        }
        self.open.pop_if(|_| named.is_some());
        is_whole
    }

    fn copy(&mut self, name: &Name) -> Result<Vec<Element>, Problem> {
        let Some(test) = self.tests.get(&name.text) else {
            let known = self.tests.keys().map(String::as_str);
            return Err(Problem::error(name.span, format!("no test `{name}` in this file"))
                .hint(format!(r#"declare it: <test name="{name}">…</test>"#))
                .suggest(&name.text, known.take_while(|_| !self.problems.is_full())));
        };
        if let Some(first) = self.open.iter().position(|open| *open == name.text) {
            let circle = format!("{} uses {name}", self.open[first..].join(" uses "));
            let message = format!("the test `{name}` is part of itself");
            return Err(Problem::error(name.span, message).hint(circle));
        }
        self.budget.spend(size_of(test), name.span)?;
        self.used.insert(name.text.clone());
        Ok(test.children.clone())
    }
}
