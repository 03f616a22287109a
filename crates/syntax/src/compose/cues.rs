//! Lowers `<start>`, `<cancel>`, `<running>` and `<ended>`. Each becomes a put or a test on one of
//! the containers that [`super::life`] gives an episode.

use std::collections::HashMap;

use super::life::{CANCELLED, HAS_ENDED, IS_RUNNING, TO_CANCEL, TO_START};
use crate::plot::{Episode, Name};
use crate::source::xml::Element;
use crate::source::{Problem, Problems};

/// The episode, and perhaps the ending, that one of those elements names.
pub struct EpisodeReference {
    episode: Name,
    ending: Option<Name>,
}

pub fn lower(root: &mut Element) -> Vec<EpisodeReference> {
    let (mut cues, mut left) = (Vec::new(), vec![root]);
    while let Some(element) = left.pop() {
        // A request to start or cancel replaces any that is still pending, so they never pile up.
        let is_request = |it: &&Element| it.name == "start" || it.name == "cancel";
        let clears: Vec<_> = element.children.iter().filter(is_request).map(clear_of).collect();
        element.children.extend(clears);
        cues.extend(lower_one(element));
        left.extend(&mut element.children);
    }
    cues
}

fn clear_of(request: &Element) -> Element {
    let mut clear = request.clone();
    lower_one(&mut clear);
    clear.name = "clear".into();
    clear.attributes.iter_mut().for_each(|container| container.name = "in".into());
    clear
}

fn lower_one(element: &mut Element) -> Option<EpisodeReference> {
    let (tag, place, container) = match element.name.as_str() {
        "start" => ("put", "into", TO_START),
        "cancel" => ("put", "into", TO_CANCEL),
        "running" => ("has", "in", IS_RUNNING),
        "ended" => ("has", "in", HAS_ENDED),
        _ => return None,
    };
    let name = |attribute| element.attribute(attribute).map(|it| Name::new(&it.value, it.span));
    let cue = EpisodeReference { episode: name("episode")?, ending: name("ending") };
    element.name = tag.into();
    for attribute in &mut element.attributes {
        if attribute.name == "episode" {
            attribute.name = place.into();
            attribute.value = format!("{}.{container}", attribute.value);
        } else if attribute.name == "ending" {
            attribute.name = "token".into();
        }
    }
    Some(cue)
}

/// Whether every episode and ending that is named exists.
pub fn check(cues: &[EpisodeReference], episodes: &[Episode], problems: &mut Problems) -> bool {
    let episodes: HashMap<&str, &Episode> =
        episodes.iter().map(|it| (it.name.text.as_str(), it)).collect();
    let mut is_sound = true;
    for EpisodeReference { episode: name, ending } in cues {
        let problem = match (episodes.get(name.text.as_str()), ending) {
            (None, _) => Problem::error(name.span, format!("no episode `{name}`"))
                .hint(format!(r#"declare it: <episode name="{name}" file="…"/>"#))
                .suggest(&name.text, episodes.keys().copied().take_while(|_| !problems.is_full())),
            (Some(episode), Some(ending))
                if ending.text != CANCELLED && !episode.endings.contains(&ending.text) =>
            {
                let known = episode.endings.iter().map(String::as_str).chain([CANCELLED]);
                Problem::error(ending.span, format!("`{name}` has no ending `{ending}`"))
                    .suggest(&ending.text, known)
            }
            _ => continue,
        };
        problems.add(problem);
        is_sound = false;
    }
    is_sound
}
