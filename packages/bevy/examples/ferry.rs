//! A final plot drives a small world, with no window: `cargo run --example ferry`.
//!
//! The plot gives plans, the actors follow them, and their arrivals go back as events. It is played
//! by a traveller who sets out early, and by one who sets out late.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_asset::AssetLoadFailedEvent;
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_petriplot::prelude::*;
use bevy_time::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};

/// A minute of the story passes in each second of the game.
const SPEED: f64 = 60.0;
const METRES_A_MINUTE: f32 = 80.0;

/// Each with how far it is from the quay, in metres.
const PLACES: [(&str, f32); 3] = [("inn", -800.0), ("quay", 0.0), ("sea", 1200.0)];

#[derive(Component)]
struct Actor {
    name: String,
    position: f32,
}

#[derive(Component)]
struct Destination(String);

/// Stands in for the person at the controls: how long they stay at the inn.
#[derive(Resource)]
struct Breakfast(Duration);

fn main() -> AppExit {
    let exits = [5, 25].map(|minutes| {
        println!("A breakfast of {minutes} minutes:");
        App::new()
            // A game with a window has `DefaultPlugins` here, and the real time.
            .add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), TimePlugin))
            .add_plugins(bevy_app::ScheduleRunnerPlugin::default())
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)))
            .add_plugins(PetriplotPlugin)
            .insert_resource(Breakfast(Duration::from_secs(60 * minutes)))
            .add_systems(Startup, begin)
            .add_systems(Update, (perform, choose, travel, give_up).chain())
            .run()
    });
    exits.into_iter().find(AppExit::is_error).unwrap_or_default()
}

fn begin(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(StoryRunner::new(assets.load("ferry.plot"), 7).with_speed(SPEED));
    commands.spawn(Actor { name: "traveller".into(), position: position("inn") });
}

/// Does what the plot says.
fn perform(
    mut effects: MessageReader<StoryEffect>,
    mut commands: Commands,
    runner: Single<&StoryRunner>,
    mut exit: MessageWriter<AppExit>,
) {
    let Some(story) = runner.story() else { return };
    for StoryEffect { effect, .. } in effects.read() {
        match effect {
            Effect::Say { step, text, .. } => println!("{}  {text}", story.plot().time(*step)),
            Effect::Do { name, arguments, .. } if name == "create" => {
                let (name, position) = (arguments["actor"].clone(), position(&arguments["at"]));
                commands.spawn(Actor { name, position });
            }
            Effect::Do { name, arguments, .. } if name == "plan" => {
                // As a command, since the actor may have been created in this very frame.
                let plan = (arguments["actor"].clone(), arguments["at"].clone());
                commands.run_system_cached_with(send, plan);
            }
            Effect::End { ending, .. } => {
                println!("The end: {ending}");
                exit.write(AppExit::Success);
            }
            _ => {}
        }
    }
}

fn send(
    In((name, place)): In<(String, String)>,
    actors: Query<(Entity, &Actor)>,
    mut commands: Commands,
) {
    if let Some((entity, _)) = actors.iter().find(|(_, actor)| actor.name == name) {
        commands.entity(entity).insert(Destination(place));
    }
}

/// Picks the first choice on offer, after breakfast.
fn choose(mut runner: Single<&mut StoryRunner>, breakfast: Res<Breakfast>) -> Result {
    if let Some(story) = runner.story_mut()
        && story.elapsed() >= breakfast.0
        && let Some(choice) = story.choices().first()
    {
        story.choose(&choice.name)?;
    }
    Ok(())
}

/// Moves the actors, and tells the story when one arrives.
fn travel(
    mut actors: Query<(Entity, &mut Actor, &Destination)>,
    mut runner: Single<&mut StoryRunner>,
    mut commands: Commands,
    time: Res<Time>,
) -> Result {
    let Some(story) = runner.story_mut() else { return Ok(()) };
    let stride = METRES_A_MINUTE * time.delta_secs();
    for (entity, mut actor, Destination(place)) in &mut actors {
        let way = position(place) - actor.position;
        actor.position += way.clamp(-stride, stride);
        if way.abs() <= stride {
            commands.entity(entity).remove::<Destination>();
            story.post("arrived", &[("actor", &actor.name), ("at", place)])?;
        }
    }
    Ok(())
}

fn give_up(
    mut failures: MessageReader<AssetLoadFailedEvent<PlotAsset>>,
    mut exit: MessageWriter<AppExit>,
) {
    for failure in failures.read() {
        eprintln!("{}", failure.error);
        exit.write(AppExit::error());
    }
}

fn position(place: &str) -> f32 {
    PLACES.iter().find(|it| it.0 == place).expect("the plot's world has no other places").1
}
