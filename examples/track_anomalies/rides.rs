//! Rides through tunnels, a style that the head never saw: how far off the alarm comes, and how often it is false.

use std::collections::BTreeSet;

use echolith::vision::render::{Obstacle, Scene, Style};
use echolith::vision::{FindOptions, Finder, Follower, Result};
use rayon::prelude::*;

/// No setting was chosen on these.
const SEEDS: u64 = 200_000;
const SIZE: [usize; 2] = [405, 720];
/// Between the key frames of a video of 25 frames a second, at 72 km/h.
const STEP_M: f32 = 3.2;
const KEY_FRAMES: u8 = 31;
const OBSTACLE_M: f32 = 80.0;

fn places_m() -> impl Iterator<Item = f32> {
    (0..KEY_FRAMES).map(|frame| STEP_M * f32::from(frame))
}

pub fn measure(finder: &Finder) -> Result<()> {
    let (tunnel, options) =
        (|ride| Scene::random(Style::Tunnel, SEEDS + ride, SIZE), FindOptions::default());
    for (obstacle, height_m) in [(Obstacle::Person, 1.75), (Obstacle::Box, 0.5)] {
        let first_alarm_m = |ride: u64| {
            let scene = tunnel(ride).with_obstacle(
                obstacle,
                [0.4 * (ride as f32 - 2.5), OBSTACLE_M],
                height_m,
            );
            for at_m in places_m().take_while(|&at_m| at_m < OBSTACLE_M) {
                let frame = scene.render(at_m);
                let Some(truth) = frame.obstacles.first() else { continue };
                let found = finder.find(&frame.picture, &options)?.objects;
                if found
                    .iter()
                    .any(|object| object.alarm && object.bounds.iou(&truth.bounds()) >= 0.25)
                {
                    return Ok(OBSTACLE_M - at_m);
                }
            }
            Ok(0.0)
        };
        let distances_m: Vec<f32> =
            (0..6).into_par_iter().map(first_alarm_m).collect::<Result<_>>()?;
        println!("{obstacle:?}, {height_m} m high: the first alarm comes at {distances_m:.0?} m");
    }
    let false_events = |ride: u64| {
        let (scene, mut follower, mut alarmed) =
            (tunnel(ride), Follower::default(), BTreeSet::new());
        for at_m in places_m() {
            let mut found = finder.find(&scene.render(at_m).picture, &options)?.objects;
            follower.follow(&mut found);
            alarmed.extend(found.iter().filter(|object| object.alarm).map(|object| object.id));
        }
        Ok(alarmed.len())
    };
    let events: Vec<usize> = (0..10).into_par_iter().map(false_events).collect::<Result<_>>()?;
    println!("False events in ten clear rides of 99 m: {events:?}");
    Ok(())
}
