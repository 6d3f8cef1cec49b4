//! Models that hold code.

use crate::*;

fn run(blocks: &str, traces: usize) -> Result<Scene, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.in");
    std::fs::write(&path, format!("{HEADER}{blocks}")).unwrap();
    let python = Some(from_environment("ECHOLITH_PYTHON"));
    gprmax::open_with(path, &gprmax::ReadOptions { python, traces: Some(traces) })
}

#[test]
fn code_does_not_run_unless_it_is_allowed() {
    let folder = tempfile::tempdir().unwrap();
    let sign = folder.path().join("ran");
    std::fs::write(
        folder.path().join("part.in"),
        format!("#python:\nopen({sign:?}, 'w')\n#end_python:"),
    )
    .unwrap();
    let refusal = read_in(folder.path(), &format!("{HEADER}#include_file: part.in")).unwrap_err();
    assert!(matches!(refusal, Error::Python { .. }) && !sign.exists(), "{refusal}");
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn the_helpers_and_variables_of_version_3_give_each_trace() {
    let scene = run(
        "#python:
from gprMax.input_cmd_funcs import *
x = 0.1 + 0.02 * (current_model_run - 1)
box(0, 0, 0, 0.4, 0.4, 0.1 * number_model_runs, 'soil')
#end_python:
#sphere: 0.2 0.2 0.1 0.03 pec
#python:
at = hertzian_dipole('y', x, 0.2, 0.3 * c * (e0 * m0) ** 0.5, 'pulse')
rx(at.x + 0.04, at.y, at.z)
#end_python:",
        3,
    )
    .unwrap();
    let last = "#box: 0 0 0 0.4 0.4 0.3 soil\n#sphere: 0.2 0.2 0.1 0.03 pec
#hertzian_dipole: y 0.14 0.2 0.3 pulse\n#rx: 0.18 0.2 0.3";
    assert_eq!(scene.at_trace(2), model(last));
    let grid = scene.build(&traces(3)).unwrap();
    assert!(!grid.is_redrawn());
    assert_eq!(grid.source_index(&grid.sources[0], 1), [12, 20, 30]);
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn a_fault_in_the_code_or_in_what_it_prints_names_its_line() {
    for (code, expected) in [
        ("x = 1\n1 / (2 - current_model_run)", "model.in:8: ZeroDivisionError"),
        ("x = (", "model.in:7: SyntaxError"),
        ("print('#box: 1')", "model.in:6"),
        ("print(f'#pml_cells: {current_model_run}')", "trace 2 has another domain"),
    ] {
        let refusal = run(&format!("#python:\n{code}\n#end_python:"), 2).unwrap_err().to_string();
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
#[ignore = "needs ECHOLITH_PYTHON"]
fn an_antenna_of_version_3_turns_a_quarter() {
    let antenna = |is_turned: &str| {
        let code = format!(
            "#python:\nfrom user_libs.antennas.GSSI import antenna_like_GSSI_1500 as add
add(0.2, 0.2, 0.1, resolution=0.002, rotate90={is_turned})\n#end_python:"
        );
        let mut scene = run(&code, 1).unwrap();
        scene.cell_m = [0.002; 3];
        build(&scene)
    };
    let (plain, turned) = (antenna("False"), antenna("True"));
    assert_eq!([plain.sources[0].axis, turned.sources[0].axis].map(|axis| axis.index()), [1, 0]);
    // A y edge becomes the x edge that ends where its start goes.
    let turn = |[i, j, k]: [usize; 3]| [199 - j, i, k];
    assert_eq!(turn(plain.receivers[0].index), turned.receivers[0].index);
    let metal = |grid, component, node| medium(grid, component, node).is_pec;
    let edges: Vec<_> = indices([199, 199, 80]).filter(|&node| metal(&plain, 1, node)).collect();
    let kept = edges.iter().filter(|&&node| metal(&turned, 0, turn(node))).count();
    assert!(edges.len() > 1000 && kept == edges.len(), "{kept} of {}", edges.len());
}
