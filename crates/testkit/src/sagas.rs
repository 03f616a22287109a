//! Long plots whose verdicts are known by construction. Each has `threads` side by side, of
//! `episodes` each, and each is built in another way.

use std::rc::Rc;

use crate::{Case, cases, for_one_case};

/// Tries `property` on the saga that `write` makes. With `PETRIPLOT_CASES` above 1 it has fifty
/// episodes. A failure shrinks by its size, since the verdicts would not outlast any other change.
pub fn for_saga(write: impl Fn(Size) -> Saga + 'static, property: impl Fn(&Saga, Size)) {
    let size = match cases(1) > 1 {
        true => Size { threads: 5, episodes: 10 },
        false => Size { threads: 4, episodes: 3 },
    };
    let recipe = Recipe { write: Rc::new(write), size };
    for_one_case("a saga", recipe, |it| property(&(it.write)(it.size), it.size));
}

#[derive(Clone)]
struct Recipe {
    write: Rc<dyn Fn(Size) -> Saga>,
    size: Size,
}

impl Case for Recipe {
    fn show(&self) -> String {
        format!("{:?}\n{}", self.size, (self.write)(self.size).xml)
    }

    /// The endings speak of a second thread and a second episode.
    fn smaller(self) -> impl Iterator<Item = Self> {
        let Size { threads, episodes } = self.size;
        [Size { threads: threads - 1, episodes }, Size { threads, episodes: episodes - 1 }]
            .into_iter()
            .filter(|size| size.threads >= 2 && size.episodes >= 2)
            .map(move |size| Self { size, ..self.clone() })
    }
}

pub struct Saga {
    pub xml: String,
    /// The endings that no play comes to. All the others, and all actions, are attainable.
    pub unattainable: Vec<&'static str>,
    pub has_dead_end: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub threads: usize,
    pub episodes: usize,
}

impl Size {
    fn each_thread(self, write: impl Fn(usize) -> String) -> String {
        (1..=self.threads).map(write).collect()
    }

    fn each_episode(self, write: impl Fn(usize, usize) -> String) -> String {
        self.each_thread(|t| (1..=self.episodes).map(|e| write(t, e)).collect())
    }
}

/// What ends a story in which some threads are won and others lost.
#[derive(Clone, Copy, PartialEq)]
pub enum Close {
    Nothing,
    Clock,
    /// An ending for when every thread is over.
    Tally,
}

fn plot(attributes: &str, inside: String) -> String {
    format!("<plot version=\"1\" {attributes}>{inside}\n</plot>")
}

/// Tokens and drawn waits. Each quarrel needs the one magician, who then has to rest.
pub fn villages(size: Size, close: Close, firing: &str) -> Saga {
    let episodes = size.each_episode(|t, e| {
        let (it, token) = (format!("v{t}-{e}"), if e == 1 { "<token/>" } else { "" });
        let next = if e < size.episodes { format!("v{t}-{}-open", e + 1) } else { format!("v{t}-saved") };
        format!(
            r#"
  <container name="{it}-open">{token}</container><container name="{it}-crowd" colour="crowd"/>
  <container name="{it}-witnesses"/><container name="{it}-favour"/>
  <action name="{it}-begin"><take from="{it}-open" age="uniform(5m, 15m)"/>
    <put into="{it}-crowd" state="gathering"/><put into="{it}-witnesses" count="2"/></action>
  <action name="{it}-prepare" times="1"><will name="prepare-{t}"/>
    <has in="{it}-crowd" state="gathering"/><put into="{it}-favour"/></action>
  <action name="{it}-flare"><move from="{it}-crowd" state="gathering" becomes="brawling"/>
    <take from="{it}-witnesses" count="2" age="normal(20m, 5m)"/></action>
  <action name="{it}-fizzle"><take from="{it}-crowd" state="gathering" age="25m"/>
    <take from="{it}-witnesses" count="2"/><put into="v{t}-lost"/></action>
  <action name="{it}-settle"><will name="settle-{t}"/><move from="magician" age="3m"/>
    <take from="{it}-crowd" state="brawling" age="2m"/><take from="{it}-favour"/>
    <put into="{next}"/></action>
  <action name="{it}-blunder"><will name="rush-{t}"/>
    <take from="{it}-crowd" state="brawling"/><put into="v{t}-lost"/></action>
  <action name="{it}-burn">
    <take from="{it}-crowd" state="brawling" age="uniform(4m, 8m)"/><put into="v{t}-lost"/></action>"#
        )
    });
    let villages = size.each_thread(|t| {
        format!(
            r#"
  <will name="prepare-{t}"/><will name="settle-{t}"/><will name="rush-{t}"/><will name="enshrine-{t}"/>
  <container name="v{t}-saved"/><container name="v{t}-lost"/><container name="v{t}-shrine"/>
  <action name="v{t}-enshrine"><will name="enshrine-{t}"/><has in="v{t}-saved"/>
    <move from="relic" to="v{t}-shrine"/></action>"#
        )
    });
    let all = |what: &str| size.each_thread(|t| format!(r#"<has in="v{t}-{what}"/>"#));
    let (saved, lost) = (all("saved"), all("lost"));
    // With one firing a step, preparing takes a step of its own.
    let soonest = size.episodes * if firing == "one" { 9 } else { 8 } + 1;
    let last = match close {
        Close::Nothing => String::new(),
        Close::Clock => {
            format!(r#"<ending name="dawn"><time reached="{}h"/></ending>"#, size.episodes + 1)
        }
        Close::Tally => {
            let over = size.each_thread(|t| {
                format!(r#"<any><has in="v{t}-saved"/><has in="v{t}-lost"/></any>"#)
            });
            format!(r#"<ending name="peace">{over}</ending>"#)
        }
    };
    let (early, in_time) = (soonest, soonest + 1);
    let race = match firing {
        "one" => String::new(),
        _ => format!(
            r#"<ending name="too-early"><has in="v1-saved"/><time before="{early}"/></ending>
  <ending name="just-in-time"><has in="v1-saved"/><time before="{in_time}"/></ending>"#
        ),
    };
    let inside = format!(
        r#"<colour name="crowd" states="gathering brawling"/>
  <container name="magician"><token/></container><container name="relic"><token/></container>
  {villages}{episodes}{race}
  <ending name="two-shrines"><has in="v1-shrine"/><has in="v2-shrine"/></ending>
  <ending name="triumph">{saved}</ending><ending name="ruin">{lost}</ending>{last}"#
    );
    let unattainable =
        if race.is_empty() { vec!["two-shrines"] } else { vec!["too-early", "two-shrines"] };
    let xml = plot(&format!(r#"firing="{firing}""#), inside);
    Saga { xml, unattainable, has_dead_end: close == Close::Nothing }
}

/// Variables, conflicts and chances. Every trial is over in the end, and the right choices are
/// only counted.
pub fn trials(size: Size, close: Close) -> Saga {
    let count = size.threads * size.episodes;
    let courts = size.each_thread(|t| {
        format!(
            r#"
  <variable name="case{t}" min="1" max="{}"/><will name="plead-{t}"/>
  <container name="dock{t}"><token/></container><container name="bench{t}"/>"#,
            size.episodes + 1
        )
    });
    let trials = size.each_episode(|t, e| {
        let it = format!("c{t}-{e}");
        let next = format!(r#"<set variable="case{t}" to="case{t} + 1"/><put into="dock{t}"/>"#);
        format!(
            r#"
  <action name="{it}-open" times="1"><if test="case{t} == {e}"/>
    <move from="dock{t}" to="bench{t}" age="triangular(2, 4, 9)"/></action>
  <action name="{it}-acquit" times="1"><will name="plead-{t}"/><chance p="0.1"/>
    <if test="case{t} == {e}"/><take from="bench{t}" age="2"/>
    <set variable="mercy" to="mercy + 1"/>{next}</action>
  <action name="{it}-condemn" times="1"><if test="case{t} == {e}"/><take from="bench{t}" age="3"/>
    <set variable="dread" to="dread + 1"/>{next}</action>
  <conflict between="{it}-acquit {it}-condemn" resolve="ask"/>"#
        )
    });
    let last = match close {
        Close::Nothing => String::new(),
        Close::Clock => {
            format!(r#"<ending name="recess"><time reached="{}"/></ending>"#, 20 * size.episodes)
        }
        Close::Tally => {
            let over =
                size.each_thread(|t| format!(r#"<if test="case{t} gt {}"/>"#, size.episodes));
            format!(r#"<ending name="adjourned">{over}</ending>"#)
        }
    };
    let (half, rest) = (count / 2, count - count / 2);
    let inside = format!(
        r#"<variable name="mercy" max="1000"/><variable name="dread" max="1000"/>{courts}{trials}
  <ending name="beyond-mercy"><if test="mercy gt {count}"/></ending>
  <ending name="both-ways"><fired action="c1-2-acquit"/><fired action="c1-2-condemn"/></ending>
  <ending name="overworked"><if test="mercy gt {half} and dread ge {rest}"/></ending>
  <ending name="saint"><if test="mercy ge {count}"/></ending>
  <ending name="tyrant"><if test="dread ge {count}"/></ending>
  <ending name="even-handed"><if test="mercy == {half} and dread == {rest}"/></ending>{last}"#
    );
    let unattainable = vec!["beyond-mercy", "both-ways", "overworked"];
    Saga { xml: plot("", inside), unattainable, has_dead_end: close == Close::Nothing }
}

/// Named tokens in shared containers, and a danger that has to be kept off: a caravan that camps
/// with no watch is raided. Water is short, and a short cut uses up what the last stage needs.
pub fn caravans(size: Size, close: Close) -> Saga {
    let camels = size.each_thread(|t| format!(r#"<token token="c{t}"/>"#));
    let camps: String =
        (1..=size.episodes).map(|e| format!(r#"<container name="camp{e}"/>"#)).collect();
    let gear = size.each_thread(|t| {
        format!(
            r#"
  <will name="march-{t}"/><will name="post-{t}"/><will name="cut-{t}"/>
  <container name="watch{t}"/><container name="skin{t}"><token/></container>
  <action name="post-{t}"><will name="post-{t}"/><lacks in="watch{t}"/><put into="watch{t}"/></action>
  <action name="cut-{t}"><will name="cut-{t}"/><take from="skin{t}"/>
    <move from="camp0" token="c{t}" to="camp2"/></action>
  <action name="arrive-{t}"><take from="skin{t}"/>
    <move from="camp{}" token="c{t}" to="city"/></action>"#,
            size.episodes
        )
    });
    let stages = size.each_episode(|t, e| {
        format!(
            r#"
  <action name="march-{t}-{e}"><will name="march-{t}"/><clear in="watch{t}"/>
    <move from="camp{}" token="c{t}" to="camp{e}" age="4"/></action>
  <action name="raid-{t}-{e}"><lacks in="watch{t}"/>
    <move from="camp{e}" token="c{t}" to="sands" age="uniform(2, 3)"/></action>"#,
            e - 1
        )
    });
    let (all, too_many) = (size.threads, size.threads + 1);
    let last = match close {
        Close::Nothing => String::new(),
        _ => format!(r#"<ending name="winter"><time reached="{}"/></ending>"#, 40 * size.episodes),
    };
    let inside = format!(
        r#"<container name="camp0">{camels}</container>{camps}
  <container name="city"/><container name="sands"/>{gear}{stages}
  <ending name="mirage"><has in="city" count="{too_many}"/></ending>
  <ending name="ghost"><has in="city" token="c1"/><has in="sands" token="c1"/></ending>
  <ending name="thirsty"><has in="city" token="c2"/><fired action="cut-2"/></ending>
  <ending name="fortune"><has in="city" count="{all}"/></ending>
  <ending name="bones"><has in="sands" count="{all}"/></ending>{last}"#
    );
    let unattainable = vec!["mirage", "ghost", "thirsty"];
    Saga { xml: plot("", inside), unattainable, has_dead_end: close == Close::Nothing }
}

/// A walk round a ring, fields, outcomes and money. Each cure needs the doctor there with a herb,
/// which is bought at home, and each village waits for news of the one before it.
pub fn rounds(size: Size, close: Close) -> Saga {
    let Size { threads, episodes } = size;
    let places: String = (1..=threads).map(|t| format!(" p{t}")).collect();
    let roads: String = (0..=threads)
        .flat_map(|from| [("on", from, from + 1), ("back", from, from + threads)])
        .map(|(way, from, to)| {
            format!(
                r#"
  <action name="{way}-{from}"><will name="{way}"/>
    <move from="doctor" where="at == 'p{from}'" with="at = 'p{}'" age="2"/></action>"#,
                to % (threads + 1)
            )
        })
        .collect();
    let villages = size.each_thread(|t| {
        format!(r#"<container name="v{t}-0"><token/></container><container name="grave{t}"/>"#)
    });
    let cases = size.each_episode(|t, e| {
        let news = if t > 1 { format!(r#"<fired action="cure-{}-{e}"/>"#, t - 1) } else { String::new() };
        format!(
            r#"
  <container name="v{t}-{e}"/>
  <action name="cure-{t}-{e}"><will name="cure"/><has in="doctor" where="at == 'p{t}'"/>{news}
    <take from="bag"/><take from="v{t}-{}" age="uniform(2, 30)"/>
    <outcome name="well" p="20%"><put into="v{t}-{e}"/><set variable="coins" to="coins + 3"/></outcome>
    <outcome name="dead"><put into="grave{t}"/></outcome></action>"#,
            e - 1
        )
    });
    let well = size.each_thread(|t| format!(r#"<has in="v{t}-{episodes}"/>"#));
    let last = match close {
        Close::Nothing => String::new(),
        _ => format!(
            r#"<ending name="retired"><time reached="{}"/></ending>"#,
            200 * threads * episodes
        ),
    };
    let inside = format!(
        r#"<colour name="walker"><field name="at" values="p0{places}"/></colour>
  <will name="on"/><will name="back"/><will name="cure"/><will name="buy"/>
  <variable name="coins" max="1000" initial="2"/><container name="bag"/>
  <container name="doctor" colour="walker"><token/></container>
  <action name="buy"><will name="buy"/><has in="doctor" where="at == 'p0'"/><if test="coins ge 2"/>
    <set variable="coins" to="coins - 2"/><put into="bag"/></action>{roads}{villages}{cases}
  <ending name="fortune"><if test="coins gt {}"/></ending>
  <ending name="risen"><has in="grave1"/><has in="v1-{episodes}"/></ending>
  <ending name="hasty"><has in="v2-1"/><has in="v1-0"/></ending>
  <ending name="healer">{well}</ending>{last}"#,
        2 + threads * episodes
    );
    Saga {
        xml: plot("", inside),
        unattainable: vec!["fortune", "risen", "hasty"],
        has_dead_end: close == Close::Nothing,
    }
}

/// One purse that just suffices. A bribe is quicker than the fee, and costs what the last one needs.
pub fn guilds(size: Size) -> Saga {
    let Size { threads, episodes } = size;
    let halls = size.each_thread(|t| {
        format!(
            r#"
  <variable name="rank{t}" max="{episodes}"/><will name="pay-{t}"/><will name="bribe-{t}"/>
  <container name="home{t}"><token/></container><container name="queue{t}"/>
  <action name="apply-{t}"><move from="home{t}" to="queue{t}" age="exponential(5)"/></action>
  <action name="give-up-{t}"><take from="queue{t}" age="uniform(6, 12)"/></action>"#
        )
    });
    let ranks = size.each_episode(|t, e| {
        let rise = |way: &str, price: usize, more: &str| {
            format!(
                r#"
  <action name="{way}-{t}-{e}"><will name="{way}-{t}"/><if test="rank{t} + 1 == {e} and gold ge {price}"/>
    <move from="queue{t}" to="home{t}" {more}
    <set variable="gold" to="gold - {price}"/><set variable="rank{t}" to="{e}"/></action>"#
            )
        };
        rise("pay", 1, r#"age="3"/><move from="clerks" age="4"/>"#) + &rise("bribe", 2, "/>")
    });
    let masters = size.each_thread(|t| format!(r#"<if test="rank{t} == {episodes}"/>"#));
    let inside = format!(
        r#"<variable name="gold" max="1000" initial="{}"/>
  <container name="clerks"><token count="2"/></container>{halls}{ranks}
  <ending name="rich">{masters}<if test="gold gt 0"/></ending>
  <ending name="masters">{masters}</ending>"#,
        threads * episodes
    );
    Saga { xml: plot("", inside), unattainable: vec!["rich"], has_dead_end: true }
}

/// Nothing is ever lost, and no clock ends the story. Two feuds that are both to be settled as soon
/// as can be have to share the judge, which costs the second three steps.
pub fn feuds(size: Size) -> Saga {
    let houses = size.each_thread(|t| {
        format!(r#"<will name="judge-{t}"/><container name="calm{t}-0"><token/></container>"#)
    });
    let feuds = size.each_episode(|t, e| {
        let (calm, feud) = (format!("calm{t}-{}", e - 1), format!("feud{t}-{e}"));
        format!(
            r#"
  <container name="calm{t}-{e}"/><container name="{feud}"/>
  <action name="{feud}-starts"><move from="{calm}" to="{feud}" age="uniform(4, 9)"/></action>
  <action name="{feud}-cools"><move from="{feud}" to="{calm}" age="uniform(4, 6)"/></action>
  <action name="{feud}-ends"><will name="judge-{t}"/><move from="judge" age="3"/>
    <move from="{feud}" to="calm{t}-{e}" age="2"/></action>"#
        )
    });
    let settled = |t| format!(r#"<has in="calm{t}-{}"/>"#, size.episodes);
    let (two, soonest) = (settled(1) + &settled(2), 6 * size.episodes + 4);
    let inside = format!(
        r#"<container name="judge"><token/></container>{houses}{feuds}
  <ending name="too-early">{two}<time before="{soonest}"/></ending>
  <ending name="just-in-time">{two}<time before="{}"/></ending>
  <ending name="peace">{}</ending>"#,
        soonest + 1,
        size.each_thread(settled)
    );
    Saga { xml: plot("", inside), unattainable: vec!["too-early"], has_dead_end: false }
}
