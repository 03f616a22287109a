//! Each gesture, by the very text that it leaves.

use serde_json::{Value, json};

use super::{Gesture, Texts};

pub fn apply(file: &str, text: &str, gesture: Value) -> Result<String, String> {
    let gesture: Gesture = serde_json::from_value(gesture).unwrap();
    let changed = gesture.apply(file, &Texts::from([(file.into(), text.into())]))?;
    Ok(changed.get(file).map_or(text, String::as_str).into())
}

pub fn part(name: &str) -> Value {
    let (kind, name) = name.split_once(':').unwrap();
    json!({"kind": kind, "name": name})
}

pub fn connect(from: &str, how: &str, to: &str) -> Value {
    json!({"do": "connect", "from": part(from), "to": part(to), "how": how})
}

fn excerpt(file: &str, text: &str, word: &str) -> Value {
    json!({"file": file, "start": text.find(word).unwrap(), "text": word})
}

fn build(file: &str, start: &str) -> String {
    let add = |kind, title| json!({"do": "add", "kind": kind, "title": title});
    let gestures = [
        add("ending", "Across"),
        json!({"do": "relabel", "part": part("ending:across"), "label": "<Far> \"side\""}),
        add("choice", "Board the ship's boat"),
        add("container", "ferry"),
        add("action", "sail"),
        json!({"do": "tokens", "container": "ferry", "more": true}),
        connect("container:ferry", "take", "action:sail"),
        json!({"do": "window", "part": part("action:sail"), "from": 60, "to": "9:30am"}),
        connect("container:ferry", "has", "action:board-the-ships-boat"),
        connect("action:sail", "before", "action:board-the-ships-boat"),
        connect("action:board-the-ships-boat", "after", "ending:across"),
    ];
    gestures.into_iter().fold(start.into(), |text, it| apply(file, &text, it).unwrap())
}

#[test]
fn a_story_is_built_from_nothing_in_either_form() {
    let text = "plot new\nclock from 08:00  // early\n\ncontainer ferry\n  token\n
choice board-the-ships-boat \"Board the ship's boat\", once\n  ferry is not empty\n  before sail\n
action sail, once\n  from 09:00 to 09:30\n  take from ferry\n
ending across \"<Far> \"\"side\"\"\"\n  after board-the-ships-boat\n";
    assert_eq!(build("/a.plot", "plot new\nclock from 08:00  // early\n"), text);
    let xml = r#"<plot version="2">
  <clock start="08:00"/> <!-- early -->
  <container name="ferry">
    <token/>
  </container>
  <choice name="board-the-ships-boat" times="1" label="Board the ship's boat">
    <has in="ferry"/>
    <not><fired action="sail"/></not>
  </choice>
  <action name="sail" times="1">
    <time reached="09:00" before="09:30"/>
    <take from="ferry"/>
  </action>
  <ending name="across" label="&lt;Far&gt; &quot;side&quot;">
    <fired action="board-the-ships-boat"/>
  </ending>
</plot>"#;
    let start = "<plot version=\"2\">\n  <clock start=\"08:00\"/> <!-- early -->\n</plot>";
    assert_eq!(build("/a.xml", start), xml);
}

#[test]
fn a_deleted_part_takes_its_links_along_and_leaves_the_comments() {
    let text = "plot p\r\ncontainers bag, box, cart  // three\r\n\r\naction fill, once\r\n\t// why\r\n\tput into box  // here\r\n\r\n\
        ending full: box has one, after fill or bag has one\r\n";
    let text = text.replace(", after fill or", " or after fill or");
    let delete =
        |name| apply("/a.plot", &text, json!({"do": "delete", "part": part(name)})).unwrap();
    let without_box =
        text.replace("box, ", "").replace("put into box  ", "").replace("box has one or ", "");
    assert_eq!(delete("container:box"), without_box);
    let gone = "action fill, once\r\n\t// why\r\n\tput into box  // here";
    assert_eq!(
        delete("action:fill"),
        text.replace(gone, "// why\r\n// here").replace("after fill or ", "")
    );
}

#[test]
fn what_would_break_the_story_is_refused() {
    let text =
        "plot p\ncontainer bag\naction a\naction b\nconflict between a and b\nending e: after a\n";
    for (gesture, cause) in [
        (json!({"do": "delete", "part": part("action:b")}), "that would break the story"),
        (json!({"do": "add", "kind": "choice", "title": "A"}), "`a` is in use already"),
        (json!({"do": "add", "kind": "choice", "title": "?!"}), "a letter or a digit"),
        (connect("action:a", "after", "ending:e"), "has that test already"),
        (connect("container:bag", "take", "ending:e"), "cannot be connected"),
        (
            json!({"do": "remove", "source": {"file": "/a.plot", "start": 3, "text": "after a"}}),
            "has changed",
        ),
    ] {
        let refusal = apply("/a.plot", text, gesture).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_part_of_an_episode_is_changed_in_its_own_file() {
    let mine = "plot mine\ncontainer cart\naction dig, once\nending out: after dig\n";
    let main = "plot p\ncontainer bag\nepisode mine from \"mine.plot\"\n";
    let files = Texts::from([("/p.plot".into(), main.into()), ("/mine.plot".into(), mine.into())]);
    let apply = |it| serde_json::from_value::<Gesture>(it).unwrap().apply("/p.plot", &files);
    let changed = apply(connect("action:mine.dig", "put", "container:mine.cart")).unwrap();
    assert_eq!(
        changed,
        Texts::from([("/mine.plot".into(), mine.replace("once", "once\n  put into cart"))])
    );
    assert!(
        apply(connect("action:mine.dig", "put", "container:bag")).unwrap_err().contains("outside")
    );
}

#[test]
fn times_move_as_they_are_written_and_never_pass_their_neighbours() {
    let text = "plot p\nclock from 08:00, step 5m\nplaces inn, mill: 10m apart
person ann\n  daily 07:00 inn, 12:00 mill, 23:30 inn  // late\nperson bob\n  on monday 00:20 inn, 15:00 mill
action a\n  daily from 22:00 to 04:00\naction b\n  from normal(day 1 16:00, 10m)\naction c\n  every 5h from 1h to 3h
ending e: from day 2\n";
    let moved = |words: &[&str], by: i64| {
        let times = Vec::from_iter(words.iter().map(|it| excerpt("/a.plot", text, it)));
        apply("/a.plot", text, json!({"do": "retime", "times": times, "by": by}))
    };
    for (words, by, old, new) in [
        (&["12:00"][..], 3, "12:00", "12:15"),
        (&["23:30"], 12, "23:30", "00:30"),
        (&["22:00", "04:00"], 36, "22:00 to 04:00", "01:00 to 07:00"),
        (&["normal(day 1 16:00, 10m)"], -1, "16:00", "15:55"),
        (&["3h"], 6, "3h", "3h30m"),
        (&["day 2"], -12, "day 2", "day 1 23:00"),
    ] {
        assert_eq!(moved(words, by).unwrap(), text.replace(old, new));
    }
    for (word, by, cause) in [
        ("12:00", -72, "past the time"),
        ("04:00", -84, "past the time"),
        ("00:20", -12, "another day"),
        ("12:00", -59, "cannot be walked in time"),
        ("day 2", -500, "before the story starts"),
    ] {
        let refusal = moved(&[word], by).unwrap_err();
        assert!(refusal.contains(cause), "{word}: {refusal}");
    }
}
