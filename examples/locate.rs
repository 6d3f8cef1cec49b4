//! Locates the targets in a radar file, and writes a table and a picture of them.
//!
//!     cargo run --release --example locate -- examples/data/roots.h5 out

use echolith::LocateOptions;

fn main() -> echolith::Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let file = arguments.next().unwrap_or("examples/data/roots.h5".into());
    let folder = arguments.next().unwrap_or("out".into());

    let survey = echolith::open(file)?;
    let report = echolith::locate(&survey, &LocateOptions::default())?;
    println!("{report}");
    report.save(folder)?;
    Ok(())
}
