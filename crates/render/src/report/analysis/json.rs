use petriplot_analysis::analyze::{Analysis, Length, Pointlessness, Stall};
use petriplot_analysis::check::Answer;
use petriplot_engine::net::{Goal, Id, Named, Net};
use serde_json::{Map, Value, json};

use super::{Useless, actions, commands, leaves, name, needs};

pub fn json(net: &Net, analysis: &Analysis) -> Value {
    let mut report = json!({});
    if let Some(win) = &analysis.win {
        let Useless { objects, variables, containers, actions: useless } =
            Useless::of(net, win, name);
        report["win"] = way_to(net, win.ending, &win.way);
        report["winning_set"] = json!(actions(net, &win.winning_set, true, name));
        report["useless"] = json!({"objects": objects, "variables": variables, "containers": containers, "actions": useless});
        if let Some(found) = &win.pointlessness {
            report["pointlessness"] = pointlessness(net, found);
        }
    }
    if let Some(stalls) = &analysis.stalls {
        report["stalls"] = stalls.iter().map(|it| stall(net, it)).collect();
    }
    let mut each = Map::new();
    for ((id, rule), conditions) in
        net.rules.entries().zip(&analysis.conditions).filter(|it| !it.0.1.is_hidden)
    {
        let before = conditions.before.as_ref();
        let mut action = json!({
            "pre": before.map(|it| needs(net, it, None, name)),
            "acts_if": conditions.to_act.as_ref().map(|it| needs(net, it, before, name)),
            "post": conditions.after.as_ref().map(|it| leaves(net, it, name)),
        });
        if let Some(graph) = &analysis.dependencies {
            let followers = graph.followers[id.index()].iter().map(|&it| &net.rules[it]);
            action["followers"] = followers.filter(|it| !it.is_hidden).map(Named::name).collect();
            action["endings"] =
                graph.endings[id.index()].iter().map(|&it| net.endings[it].name()).collect();
        }
        each.insert(rule.name().into(), action);
    }
    report["actions"] = each.into();
    report
}

pub fn hint_json(net: &Net, ending: Id<Goal>, way: &Answer) -> Value {
    let hint = if let Answer::Yes(Some(way)) = way {
        commands(net, way, name).first().copied()
    } else {
        None
    };
    json!({"hint": hint, "win": way_to(net, ending, way)})
}

fn way_to(net: &Net, ending: Id<Goal>, way: &Answer) -> Value {
    let ending = net.endings[ending].name();
    match way {
        Answer::Yes(Some(way)) => json!({
            "ending": ending,
            "verdict": "attainable",
            "shortest": way.is_shortest,
            "commands": commands(net, way, name),
        }),
        Answer::No => json!({"ending": ending, "verdict": "unattainable"}),
        Answer::Yes(None) | Answer::Unknown => json!({"ending": ending, "verdict": "unknown"}),
    }
}

fn stall(net: &Net, &Stall { span, ref way }: &Stall) -> Value {
    let mut stall = json!({
        "file": net.sources.file(span.file).name,
        "line": net.sources.line(span),
        "statement": net.sources.text(span),
        "verdict": "unknown",
    });
    if let Answer::Yes(Some(way)) = way {
        stall["verdict"] = "found".into();
        stall["commands"] = json!(commands(net, way, name));
    }
    stall
}

fn pointlessness(net: &Net, Pointlessness { length, way }: &Pointlessness) -> Value {
    let mut found = match length {
        Length::NeverLost => json!({"verdict": "none"}),
        Length::Exactly(commands) => json!({"verdict": "bounded", "longest": commands}),
        Length::AtLeast(commands) => json!({"verdict": "found", "at_least": commands}),
        Length::ForEver => json!({"verdict": "unbounded"}),
        Length::Unknown => json!({"verdict": "unknown"}),
    };
    if let Some(way) = way {
        found["commands"] = way.iter().map(|&will| net.wills[will].name()).collect();
    }
    found
}
