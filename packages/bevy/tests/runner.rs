//! The plug-in in an app with no window, on real files that Bevy watches.

use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_asset::AssetLoadFailedEvent;
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_petriplot::petriplot::StoryError;
use bevy_petriplot::prelude::*;
use bevy_petriplot::{Failure, PlotSettings};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use tempfile::TempDir;

/// Only there to end a test that hangs.
const PATIENCE: Duration = Duration::from_secs(120);

const TOWN: &str = "plot town
clock from 08:00
variable gold 0..9
episode fair from parts/fair.plot
choice work \"Work\"
  set gold to gold + 1
";
const FAIR: &str = "plot fair\nepisode band from ../shared/band.plot\n";
const BAND: &str = "plot band\nchoice listen \"Listen\"\n  > A waltz.\n";

struct Game {
    app: App,
    assets: TempDir,
}

/// The messages of one type that a test has not taken yet.
#[derive(Resource)]
struct Heard<M>(Vec<M>);

fn listen<M: Message + Clone>(app: &mut App) {
    app.insert_resource(Heard::<M>(Vec::new())).add_systems(
        Last,
        |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
            heard.0.extend(messages.read().cloned());
        },
    );
}

impl Game {
    fn with(files: &[(&str, &str)]) -> Self {
        let mut game = Self { app: App::new(), assets: TempDir::new().unwrap() };
        files.iter().for_each(|(path, text)| game.write(path, text));
        let file_path = game.assets.path().canonicalize().unwrap().to_str().unwrap().into();
        let assets = AssetPlugin { file_path, ..Default::default() };
        game.app
            .add_plugins((TaskPoolPlugin::default(), assets, TimePlugin, PetriplotPlugin))
            .add_plugins((listen::<StoryEffect>, listen::<StoryStarted>, listen::<StoryReloaded>))
            .add_plugins((listen::<StoryFailed>, listen::<VariableChanged>))
            .add_plugins(listen::<AssetLoadFailedEvent<PlotAsset>>)
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
        game
    }

    fn town(band: &str) -> Self {
        Self::with(&[("town.plot", TOWN), ("parts/fair.plot", FAIR), ("shared/band.plot", band)])
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.assets.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn load<A: Asset>(&self, path: &'static str) -> Handle<A> {
        self.app.world().resource::<AssetServer>().load(path)
    }

    /// A frame is a minute of the story.
    fn spawn(&mut self, runner: StoryRunner) -> Entity {
        self.app.world_mut().spawn(runner.with_speed(600.0)).id()
    }

    fn play(&mut self, path: &'static str) -> Entity {
        self.spawn(StoryRunner::new(self.load(path), 7))
    }

    fn runner(&mut self, entity: Entity) -> &mut StoryRunner {
        self.app.world_mut().get_mut::<StoryRunner>(entity).unwrap().into_inner()
    }

    fn story(&mut self, runner: Entity) -> &mut Story {
        self.runner(runner).story_mut().unwrap()
    }

    fn heard<M: Message>(&mut self) -> &mut Vec<M> {
        &mut self.app.world_mut().resource_mut::<Heard<M>>().into_inner().0
    }

    /// Runs frames until there is such a message.
    fn next<M: Message>(&mut self) -> M {
        let started = Instant::now();
        while self.heard::<M>().is_empty() {
            assert!(started.elapsed() < PATIENCE, "no {}", std::any::type_name::<M>());
            std::thread::sleep(Duration::from_millis(5));
            self.app.update();
        }
        self.heard().remove(0)
    }

    fn next_line(&mut self) -> String {
        loop {
            if let Effect::Say { text, .. } = self.next::<StoryEffect>().effect {
                return text;
            }
        }
    }

    fn load_error(&mut self) -> String {
        self.next::<AssetLoadFailedEvent<PlotAsset>>().error.to_string()
    }

    fn listen_to_the_band(&mut self, runner: Entity) -> String {
        self.story(runner).choose("fair.band.listen").unwrap();
        self.next_line()
    }
}

#[test]
fn an_edit_of_an_episode_reaches_the_story_where_it_is() {
    let mut game = Game::town(BAND);
    let runner = game.play("town.plot");
    assert_eq!(game.next::<StoryStarted>().runner, runner);
    assert_eq!(game.story(runner).step(), 0);
    assert_eq!(game.next::<VariableChanged>().change.value, 0);
    game.story(runner).choose("work").unwrap();
    assert_eq!(game.next::<VariableChanged>().change.value, 1);
    assert_eq!(game.listen_to_the_band(runner), "A waltz.");

    // A slip leaves the story on the last plot that was sound.
    game.write("shared/band.plot", &BAND.replace("choice", "chioce"));
    assert!(game.load_error().contains("band.plot:2"));
    assert_eq!(game.listen_to_the_band(runner), "A waltz.");

    game.write("shared/band.plot", &BAND.replace("waltz", "polka"));
    assert_eq!(game.next::<StoryReloaded>().misfits, [""; 0]);
    assert_eq!(game.listen_to_the_band(runner), "A polka.");
    assert_eq!(game.story(runner).variable("gold").unwrap(), 1);
}

#[test]
fn a_plot_that_never_loaded_starts_when_its_episode_is_mended() {
    let mut game = Game::town("plot band\nchioce listen\n");
    let runner = game.play("town.plot");
    assert!(game.load_error().contains("band.plot:2"));
    game.write("shared/band.plot", BAND);
    game.next::<StoryStarted>();
    assert_eq!(game.listen_to_the_band(runner), "A waltz.");
}

#[test]
fn a_missing_episode_is_named_and_awaited() {
    let mut game = Game::with(&[("town.plot", TOWN), ("parts/fair.plot", FAIR), ("shared/a", "")]);
    game.play("town.plot");
    let error = game.load_error();
    assert!(error.contains("fair.plot:2") && error.contains("band.plot"), "{error}");
    game.write("shared/band.plot", BAND);
    game.next::<StoryStarted>();
}

#[test]
fn an_episode_must_be_among_the_assets() {
    let mut game = Game::with(&[("fair.plot", FAIR)]);
    game.play("fair.plot");
    assert!(game.load_error().contains("outside the assets"));
}

#[test]
fn xml_loads_too_with_values_for_its_parameters() {
    let xml = r#"<plot version="2"><parameter name="who"/>
        <action name="greet" times="1"><say>Hello, $who.</say></action></plot>"#;
    let mut game = Game::with(&[("hello.final.xml", xml)]);
    let name = |it: &mut PlotSettings| _ = it.parameters.insert("who".into(), "Ilse".into());
    let server = game.app.world().resource::<AssetServer>();
    let plot = server.load_builder().with_settings(name).load("hello.final.xml");
    game.spawn(StoryRunner::new(plot, 7));
    assert_eq!(game.next_line(), "Hello, Ilse.");
}

#[test]
fn a_save_goes_on_and_a_damaged_one_fails_once() {
    let mut game = Game::town(BAND);
    let first = game.play("town.plot");
    game.next::<StoryStarted>();
    game.story(first).set_variable("gold", 5).unwrap();
    let save = game.story(first).save().unwrap();

    let second = game.spawn(StoryRunner::restore(game.load("town.plot"), &save));
    assert_eq!(game.next::<StoryStarted>().runner, second);
    assert_eq!(game.story(second).variable("gold").unwrap(), 5);

    let third = game.spawn(StoryRunner::restore(game.load("town.plot"), &save[..40]));
    let StoryFailed { runner, error } = game.next();
    assert!(runner == third && matches!(error, Failure::Story(StoryError::BadSave(_))));
    game.app.update();
    assert!(game.heard::<StoryFailed>().is_empty() && game.runner(third).story().is_none());
}

#[test]
fn a_translation_is_there_for_the_first_line_and_reloads() {
    let plot = "plot hail\nclock from 08:00\naction hail\n  > Hello. #line:hail\n";
    let po = |text: &str| {
        let header = "msgid \"\"\nmsgstr \"Language: pl\\n\"\n";
        format!("{header}\nmsgctxt \"hail\"\nmsgid \"Hello.\"\nmsgstr \"{text}\"\n")
    };
    let mut game = Game::with(&[("hail.plot", plot), ("pl.po", &po("Cześć."))]);
    let runner = StoryRunner::new(game.load("hail.plot"), 7).with_language(game.load("pl.po"));
    let runner = game.spawn(runner);
    assert_eq!(game.next_line(), "Cześć.");

    game.write("pl.po", &po("{nobody}"));
    assert!(matches!(game.next::<StoryFailed>().error, Failure::Translation(_)));
    game.heard::<StoryEffect>().clear();
    assert_eq!(game.next_line(), "Cześć.");

    game.write("pl.po", &po("Witaj."));
    let started = Instant::now();
    while game.next_line() != "Witaj." {
        assert!(started.elapsed() < PATIENCE);
    }

    game.runner(runner).language = None;
    game.heard::<StoryEffect>().clear();
    assert_eq!(game.next_line(), "Hello.");
}

#[test]
fn the_speed_says_how_much_time_a_frame_gives() {
    let mut game = Game::town(BAND);
    let runner = game.play("town.plot");
    game.next::<StoryStarted>();
    for (speed, seconds) in [(600.0, 60), (0.0, 60), (-1.0, 60), (f64::NAN, 60), (10.0, 61)] {
        game.runner(runner).speed = speed;
        game.app.update();
        assert_eq!(game.story(runner).elapsed(), Duration::from_secs(seconds));
    }
}
