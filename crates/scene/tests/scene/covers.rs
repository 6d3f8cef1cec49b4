//! Water and grass on rough ground.

use crate::*;

const GROUND: &str = "#fractal_box: 0 0 0 0.4 0.4 0.15 1.5 1 1 1 1 soil ground 1
#add_surface_roughness: 0 0 0.15 0.4 0.4 0.15 1.5 1 1 0.1 0.2 ground 2\n";

/// The cells that a line changes, with what they were and what they are.
fn changes(line: &str) -> Vec<([usize; 3], [Medium; 2])> {
    let grids = ["", line].map(|line| build(&model(&format!("{GROUND}{line}"))));
    let media =
        |cell| grids.each_ref().map(|grid| grid.media[grid.cell_map.at(cell) as usize].clone());
    indices([40; 3]).map(|cell| (cell, media(cell))).filter(|(_, [was, is])| was != is).collect()
}

#[test]
fn water_fills_the_hollows_up_to_its_level() {
    let bare = build(&model(GROUND));
    let hollows = indices([40, 40, 16])
        .filter(|&cell| bare.media[bare.cell_map.at(cell) as usize] == Medium::default());
    let wet = changes("#add_surface_water: 0 0 0.15 0.4 0.4 0.15 0.16 ground");
    assert!(wet.len() > 100 && wet.iter().all(|(_, [_, is])| *is == Medium::water()));
    assert!(wet.iter().map(|(cell, _)| *cell).eq(hollows));
}

#[test]
fn grass_has_its_blades_and_roots() {
    let green = changes("#add_grass: 0 0 0.15 0.4 0.4 0.15 1.5 0.24 0.3 50 ground 3");
    let at = |height| green.iter().filter(|(cell, _)| cell[2] == height).count();
    assert!((40..=50).contains(&at(21)) && at(30) == 0, "{} blades", at(21));
    assert!(green.iter().any(|(_, [was, _])| was.permittivity == 4.0));
    assert!(green.iter().all(|(_, [_, is])| is.poles.len() == 1));
}
