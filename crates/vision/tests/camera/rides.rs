//! Key frames, and the masks that are carried between them.

use echolith_vision::render::{Obstacle, Rendered, Scene, Style};
use echolith_vision::{FindOptions, Findings, RideSearch};

use crate::FINDER;

fn tunnel(obstacle: Obstacle, place_m: [f32; 2], height_m: f32) -> Scene {
    Scene::random(Style::Tunnel, 2, [180, 320]).with_obstacle(obstacle, place_m, height_m)
}

fn by_depth(frame: &Rendered) -> echolith_vision::Result<Findings> {
    let mut found = Findings::from_depth(
        &frame.depth_m,
        &frame.corridor,
        &frame.gauge,
        &FindOptions::default(),
    )?;
    found.objects.truncate(1);
    Ok(found)
}

#[test]
fn a_mask_is_carried_with_its_object_until_the_next_key_frame_or_a_cut() {
    let (scene, mut search) = (tunnel(Obstacle::Person, [1.0, 10.0], 1.75), RideSearch::new(4));
    let first = scene.render(0.0).obstacles[0].bounds();
    for number in 0..6u8 {
        let frame = scene.render(0.7 * f32::from(number));
        let found = search.find_by(&frame.picture, || by_depth(&frame)).unwrap();
        let (object, truth) = (&found.objects[0], frame.obstacles[0].bounds());
        assert_eq!(found.is_key_frame, number % 4 == 0);
        assert_eq!(
            (object.id, object.frames_seen, object.alarm),
            (Some(1), usize::from(number) + 1, true)
        );
        assert!(object.bounds.iou(&truth) > 0.6, "{:?} for {truth:?}", object.bounds);
        assert!(number < 3 || first.iou(&truth) < 0.4);
    }
    let other = Scene::random(Style::Road, 1, [180, 320]).render(0.0);
    assert!(search.find_by(&other.picture, || by_depth(&other)).unwrap().is_key_frame);
}

#[test]
#[ignore = "downloads pretrained files"]
fn a_bush_or_a_branch_on_the_track_raises_the_alarm() {
    for obstacle in [Obstacle::Bush, Obstacle::Branch] {
        let is_alarmed = |&seed: &u64| {
            let scene = Scene::random(Style::Tunnel, seed, [180, 320]);
            let frame = scene.with_obstacle(obstacle, [0.2, 8.0], 1.0).render(0.0);
            let found = FINDER.find(&frame.picture, &FindOptions::default()).unwrap().objects;
            found.iter().any(|object| object.alarm && object.mask.overlap(&frame.obstacles[0]) > 0)
        };
        let alarmed = (0..8).filter(is_alarmed).count();
        println!("{obstacle:?}: an alarm in {alarmed} of 8");
        assert!(alarmed >= 6);
    }
}
