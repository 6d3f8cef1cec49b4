#![allow(missing_docs, dead_code)]
#[path = "../common/mod.rs"]
mod common;
mod scenes;
use scenes::*;
fn main() -> common::Result<()> {
    let a: Vec<String> = std::env::args().skip(1).collect();
    if a[0] == "dump" {
      for seed in a[1].parse().unwrap()..a[2].parse().unwrap() { for kind in Kind::ALL {
        let f = format!("out/sizing_trial/{kind:?}_{seed}.h5");
        if !std::path::Path::new(&f).exists() { continue; }
        let t = Trial::new(kind, seed);
        let (mut s, b) = t.experiment.run(f.as_ref())?;
        t.disturb(&mut s);
        echolith::save(&s, format!("/tmp/dev/{kind:?}_{seed}.h5"))?;
        let m = t.experiment.scene.materials[0].medium.permittivity;
        let h = t.experiment.scene.sources[0].position_m[1] - t.experiment.surface_m;
        println!("{}", serde_json::json!({"name": format!("{kind:?}_{seed}"), "eps": m, "h": h, "guess": t.guessed_permittivity, "T": b.iter().map(|b| [b.x_m, b.centre_depth_m, b.diameter_m, if b.medium.is_pec {0.0} else {b.medium.permittivity}]).collect::<Vec<_>>()}));
      }}
      return Ok(());
    }
    let s = echolith::open(&a[0])?;
    let velocity = a.get(1).map(|e| echolith::Velocity::from_permittivity(e.parse().unwrap()).unwrap());
    let r = echolith::locate(&s, &echolith::LocateOptions { velocity, ..Default::default() })?;
    if let Ok(d) = std::env::var("O") { r.save(d)?; }
    println!("{}", serde_json::to_string(&r)?);
    Ok(())
}
