//! Writes a `.jucm` file from a sketch, such as
//!
//! ```text
//! boolean key
//! on Search: key = true;
//! start > Enter > or > [key] Unlock > stub=cellar > end
//! or > Search > end
//! map cellar
//! start > Descend > end
//! ```
//!
//! A word that is no kind of node is an event. `or:2` is another node than `or`. A stub's entries
//! and exits are bound, in order, to the start and end points of each plug-in. `map NAME [TEST]`
//! gives a plug-in its precondition, and `{a="b"}` after a node gives it an attribute.
//! `scenario NAME: x=true, main.start` lists values, start points and included scenarios.

use std::fmt::Write;

const KINDS: [(&str, &str); 12] = [
    ("start", "StartPoint"),
    ("end", "EndPoint"),
    ("or", "OrFork"),
    ("merge", "OrJoin"),
    ("and", "AndFork"),
    ("join", "AndJoin"),
    ("point", "EmptyPoint"),
    ("wait", "WaitingPlace"),
    ("timer", "Timer"),
    ("connect", "Connect"),
    ("stub", "Stub"),
    ("failure", "FailurePoint"),
];

#[derive(Default)]
struct Map<'a> {
    name: &'a str,
    precondition: Option<&'a str>,
    nodes: Vec<Node<'a>>,
    links: Vec<(usize, usize, Option<&'a str>)>,
}

#[derive(Default)]
struct Node<'a> {
    key: &'a str,
    plugins: Vec<&'a str>,
    precondition: Option<&'a str>,
    attributes: &'a str,
}

impl Node<'_> {
    fn word(&self) -> &str {
        self.key.split(':').next().unwrap()
    }

    fn kind(&self) -> &str {
        KINDS.iter().find(|it| it.0 == self.word()).map_or("RespRef", |it| it.1)
    }
}

pub fn jucm(sketch: &str) -> String {
    let mut maps = vec![Map { name: "main", ..Map::default() }];
    let (mut declared, mut scenarios, mut expressions) = (String::new(), Vec::new(), Vec::new());
    for line in sketch.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match line.split_once(' ').unwrap() {
            (kind @ ("boolean" | "integer"), names) => names.split(' ').for_each(|name| {
                _ = writeln!(declared, r#"<variables id="v-{name}" name="{name}" type="{kind}"/>"#)
            }),
            ("enumeration", rest) => {
                let (name, values) = rest.split_once(' ').unwrap();
                _ = writeln!(
                    declared,
                    r#"<enumerationTypes id="t-{name}" name="{name}s" values="{values}"/>
                    <variables id="v-{name}" name="{name}" type="enumeration" enumerationType="t-{name}"/>"#
                );
            }
            ("on", rest) => expressions.push(rest.split_once(": ").unwrap()),
            ("scenario", rest) => scenarios.push(rest.split_once(": ").unwrap()),
            ("map", rest) => {
                let (name, test) =
                    rest.split_once(" [").map_or((rest, None), |it| (it.0, Some(it.1)));
                let precondition = test.map(|test| test.trim_end_matches(']'));
                maps.push(Map { name, precondition, ..Map::default() });
            }
            _ => maps.last_mut().unwrap().path(line),
        }
    }
    let mut events: Vec<&str> = Vec::new();
    let diagrams: String =
        (0..maps.len()).map(|index| diagram(&maps, index, &mut events)).collect();
    let events = events.iter().map(|name| {
        let expression = expressions.iter().find(|it| it.0 == *name).map_or("", |it| it.1);
        format!(
            "<responsibilities name=\"{}\" expression=\"{}\"/>\n",
            escape(name),
            escape(expression)
        )
    });
    let scenarios: String = scenarios.iter().map(|it| scenario(&maps, it.0, it.1)).collect();
    format!(
        "<urn:URNspec>\n<ucmspec>\n<scenarioGroups>\n{scenarios}</scenarioGroups>\n{declared}</ucmspec>\n\
         <urndef>\n{}{diagrams}</urndef>\n</urn:URNspec>\n",
        events.collect::<String>()
    )
}

impl<'a> Map<'a> {
    fn path(&mut self, line: &'a str) {
        let mut before = None;
        for word in line.split(" > ") {
            let tested = word.strip_prefix('[').and_then(|rest| rest.split_once("] "));
            let (test, word) = tested.map_or((None, word), |(test, word)| (Some(test), word));
            let (word, attributes) = word.split_once('{').unwrap_or((word, ""));
            let (key, plugins) = word.split_once('=').unwrap_or((word, ""));
            let index = self.nodes.iter().position(|node| node.key == key).unwrap_or_else(|| {
                let plugins = plugins.split_terminator(',').collect();
                let attributes = attributes.trim_end_matches('}');
                self.nodes.push(Node { key, plugins, precondition: None, attributes });
                self.nodes.len() - 1
            });
            match before.replace(index) {
                Some(before) => self.links.push((before, index, test)),
                None => self.nodes[index].precondition = test.or(self.nodes[index].precondition),
            }
        }
    }

    fn id(&self, node: usize) -> String {
        format!("{}{node}", self.name)
    }

    fn ids_of(&self, kind: &'a str) -> impl Iterator<Item = String> {
        (0..self.nodes.len()).filter(move |&it| self.nodes[it].kind() == kind).map(|it| self.id(it))
    }
}

fn diagram<'a>(maps: &'a [Map], index: usize, events: &mut Vec<&'a str>) -> String {
    let map = &maps[index];
    let mut xml =
        format!("<specDiagrams xsi:type=\"ucm.map:UCMmap\" id=\"{0}\" name=\"{0}\">\n", map.name);
    let links = |is_at: &dyn Fn(usize, usize) -> bool| -> Vec<String> {
        let found = map.links.iter().enumerate().filter(|(_, link)| is_at(link.0, link.1));
        found
            .map(|(link, _)| format!("//@urndef/@specDiagrams.{index}/@connections.{link}"))
            .collect()
    };
    for (at, node) in map.nodes.iter().enumerate() {
        let (entries, exits) = (links(&|_, to| to == at), links(&|from, _| from == at));
        let (kind, id, name, succ) = (node.kind(), map.id(at), escape(node.key), exits.join(" "));
        _ = write!(
            xml,
            r#"<nodes xsi:type="ucm.map:{kind}" id="{id}" name="{name}" succ="{succ}" "#
        );
        if kind == "RespRef" {
            events.extend((!events.contains(&node.word())).then_some(node.word()));
            let event = events.iter().position(|&it| it == node.word()).unwrap();
            _ = write!(xml, r#"respDef="//@urndef/@responsibilities.{event}" "#);
        }
        _ = write!(xml, "{}>{}", node.attributes, condition("precondition", node.precondition));
        for plugin in
            node.plugins.iter().map(|&name| maps.iter().find(|it| it.name == name).unwrap())
        {
            let precondition = condition("precondition", plugin.precondition);
            _ = write!(xml, r#"<bindings plugin="{}">{precondition}"#, plugin.name);
            for (entry, start) in entries.iter().zip(plugin.ids_of("StartPoint")) {
                _ = write!(xml, r#"<in stubEntry="{entry}" startPoint="{start}"/>"#);
            }
            for (exit, end) in exits.iter().zip(plugin.ids_of("EndPoint")) {
                _ = write!(xml, r#"<out stubExit="{exit}" endPoint="{end}"/>"#);
            }
            xml += "</bindings>";
        }
        xml += "</nodes>\n";
    }
    for &(from, to, test) in &map.links {
        let (from, to, test) = (map.id(from), map.id(to), condition("condition", test));
        _ = writeln!(xml, r#"<connections source="{from}" target="{to}">{test}</connections>"#);
    }
    xml + "</specDiagrams>\n"
}

fn scenario(maps: &[Map], name: &str, parts: &str) -> String {
    let (mut inside, mut included) = (String::new(), String::new());
    for part in parts.split(", ") {
        _ = match (part.split_once('='), part.split_once('.')) {
            (Some((name, value)), _) => {
                write!(inside, r#"<initializations variable="v-{name}" value="{value}"/>"#)
            }
            (_, Some((map, key))) => {
                let map = maps.iter().find(|it| it.name == map).unwrap();
                let start = map.id(map.nodes.iter().position(|it| it.key == key).unwrap());
                write!(inside, r#"<startPoints startPoint="{start}" enabled="true"/>"#)
            }
            _ => write!(included, "s-{part} "),
        };
    }
    format!(
        "<scenarios id=\"s-{name}\" name=\"{name}\" includedScenarios=\"{included}\">{inside}</scenarios>\n"
    )
}

fn condition(tag: &str, test: Option<&str>) -> String {
    test.map(|test| format!(r#"<{tag} expression="{}"/>"#, escape(test))).unwrap_or_default()
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
