use super::lines::{Files, Line};
use super::values::Values;
pub(super) fn read_command(
    line: &Line,
    _: &mut Values,
    _: &mut Files,
    _: [f64; 3],
) -> crate::error::Result<crate::Voxels> {
    Err(line.origin.unsupported("#geometry_objects_read"))
}
