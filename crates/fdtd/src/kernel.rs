//! One time step of one row: H and then E, in a single pass over its blocks.
#![allow(
    unsafe_code,
    reason = "threads share one field array, and bounds checks would double the loop"
)]

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::absorber::STAGE_LEN;
use crate::coefficients::RowKind;
use crate::layout::{X, Y, Z, slot};

/// Everything that the step of one row touches.
pub(crate) struct Row<'a> {
    pub own: *mut f32,
    /// The rows after and before it along X and along Y. On a low face, "before" is the row itself.
    pub after: [*const f32; 2],
    pub before: [*const f32; 2],
    /// Absorber states for X, Y and Z, and the poles' states.
    pub states: [*mut f32; 4],
    /// Whether it lies in the absorber of X and of Y, and its values there.
    pub is_absorbed: [bool; 2],
    pub across: [*const f32; 2],
    pub stages: usize,
    pub along: *const f32,
    pub interior: Range<usize>,
    /// The blocks to update. Any before them hold zeros or no longer matter.
    pub blocks: Range<usize>,
    pub kind: &'a RowKind,
    pub values: *const f32,
    pub plain_drive: [f32; 3],
}

/// Absorber states per block and axis: one for each difference taken along that axis.
pub(crate) const fn absorber_states(is_2d: bool) -> usize {
    if is_2d { 2 } else { 4 }
}

/// The usual kinds of row get loops of their own. The lowest bit is their number of poles.
const PLAIN: u8 = 0;
const ONE_POLE: u8 = 1;
const ISOTROPIC: u8 = 2;
const ISOTROPIC_POLE: u8 = 3;
const ANY: u8 = 4;

type V<S> = <S as Simd>::f32s;

/// # Safety
///
/// The row's pointers must be laid out for the width of `S`. No other thread may be using this row
/// or its states, or writing its four neighbours.
#[inline(always)]
pub(crate) unsafe fn step<S: Simd, const IS_2D: bool>(simd: S, row: &Row) {
    let media = match (row.kind.is_magnetic || row.stages > 0, row.kind.decays.len()) {
        (false, 0) if row.kind.is_isotropic => ISOTROPIC,
        (false, 1) if row.kind.is_isotropic => ISOTROPIC_POLE,
        (false, 0) => PLAIN,
        (false, 1) => ONE_POLE,
        _ => ANY,
    };
    macro_rules! choose {
        ($($x:literal $y:literal),*) => {
            // SAFETY: passed on from the caller.
            unsafe {
                match (row.is_absorbed[X], !IS_2D && row.is_absorbed[Y], media) {
                    $(($x, $y, PLAIN) => whole::<S, IS_2D, $x, $y, PLAIN>(simd, row),
                    ($x, $y, ONE_POLE) => whole::<S, IS_2D, $x, $y, ONE_POLE>(simd, row),
                    ($x, $y, ISOTROPIC) if !IS_2D => whole::<S, false, $x, $y, ISOTROPIC>(simd, row),
                    ($x, $y, ISOTROPIC_POLE) if !IS_2D => whole::<S, false, $x, $y, ISOTROPIC_POLE>(simd, row),
                    ($x, $y, _) => whole::<S, IS_2D, $x, $y, ANY>(simd, row),)*
                }
            }
        };
    }
    choose!(false false, false true, true false, true true);
}

/// `IN_X` and `IN_Y` say which absorbers the row lies in, and `MEDIA` what it holds.
#[inline(always)]
unsafe fn whole<S: Simd, const IS_2D: bool, const IN_X: bool, const IN_Y: bool, const MEDIA: u8>(
    simd: S,
    row: &Row,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let mut carried = [V::<S>::splat(simd, 0.0); 2];
            let Range { start, end } = row.blocks;
            let [low, high] =
                [row.interior.start, row.interior.end].map(|edge| edge.max(start).min(end));
            // SAFETY: passed on from the caller; the three ranges lie within the row.
            unsafe {
                stretch::<S, IS_2D, IN_X, IN_Y, true, MEDIA>(
                    simd,
                    row,
                    start..low,
                    0,
                    &mut carried,
                );
                stretch::<S, IS_2D, IN_X, IN_Y, false, MEDIA>(
                    simd,
                    row,
                    low..high,
                    0,
                    &mut carried,
                );
                stretch::<S, IS_2D, IN_X, IN_Y, true, MEDIA>(
                    simd,
                    row,
                    high..end,
                    row.interior.len(),
                    &mut carried,
                );
                if MEDIA & ISOTROPIC != 0 {
                    // Ex and Ey of the first cell lie along an outer face.
                    (*row.own, *row.own.add(V::<S>::LEN)) = (0.0, 0.0);
                }
            }
        },
    );
}

#[inline(always)]
unsafe fn load<S: Simd>(simd: S, base: *const f32, vector: usize) -> V<S> {
    // SAFETY: the caller keeps `vector` inside the allocation.
    V::<S>::from_slice(simd, unsafe {
        std::slice::from_raw_parts(base.add(vector * V::<S>::LEN), V::<S>::LEN)
    })
}

#[inline(always)]
unsafe fn store<S: Simd>(value: V<S>, base: *mut f32, vector: usize) {
    // SAFETY: the caller keeps `vector` inside the allocation, and owns it.
    value.store_slice(unsafe {
        std::slice::from_raw_parts_mut(base.add(vector * V::<S>::LEN), V::<S>::LEN)
    });
}

/// Each lane's predecessor along the row.
#[inline(always)]
fn one_back<S: Simd>(previous: V<S>, current: V<S>) -> V<S> {
    match V::<S>::LEN {
        4 => previous.slide::<3>(current),
        8 => previous.slide::<7>(current),
        _ => previous.slide::<15>(current),
    }
}

/// `carried` holds the new Hx and Hy of the block before. `skipped` blocks before these have no Z states.
#[inline(always)]
unsafe fn stretch<
    S: Simd,
    const IS_2D: bool,
    const IN_X: bool,
    const IN_Y: bool,
    const IN_Z: bool,
    const MEDIA: u8,
>(
    simd: S,
    row: &Row,
    blocks: Range<usize>,
    skipped: usize,
    carried: &mut [V<S>; 2],
) {
    let (fields, electric) = if IS_2D { (3, 1) } else { (6, 3) };
    let Row { own, after, before, states, across, along, plain_drive, .. } = *row;
    let (values, decays, first_decay) =
        (row.values, row.kind.decays.as_slice(), row.kind.first_decay);
    let is_magnetic = MEDIA == ANY && row.kind.is_magnetic;
    let poles = if MEDIA == ANY { decays.len() } else { (MEDIA & ONE_POLE).into() };
    let is_isotropic = MEDIA & ISOTROPIC != 0;
    let sets = if is_isotropic { 1 } else { electric };

    let stages = if MEDIA == ANY { row.stages } else { 0 };
    // SAFETY: there is a value for H and one for E at least.
    let factors = across.map(|values| unsafe { [*values, *values.add(1)] });
    let vectors = if MEDIA == ANY { row.kind.vectors } else { (2 + poles) * sets };
    let first_gain = if is_magnetic { 2 * fields } else { 2 * sets };

    for block in blocks {
        // SAFETY: every index is that of a vector in this block, as `Layout`, `RowKind` and `Sweep`
        // lay them out. The block after a row's last is the first of a neighbour that is read anyway,
        // and the one lane taken from it is E on an outer face, which is zero.
        unsafe {
            macro_rules! field {
                ($row:expr, $component:expr) => {
                    load(simd, $row, block * fields + slot(IS_2D, $component))
                };
            }
            // A difference along `$axis`, through its absorber. `$kind` is 0 for H and 1 for E.
            macro_rules! absorbed {
                ($difference:expr, $axis:expr, $kind:expr, $second:expr) => {{
                    let difference = $difference;
                    let place = if $axis == Z { block - skipped } else { block }
                        * absorber_states(IS_2D)
                        + 2 * $second
                        + $kind;
                    if [IN_X, IN_Y, IN_Z][$axis] && stages > 0 {
                        let mut stretched = difference;
                        for stage in 0..stages {
                            let first = ($kind * stages + stage) * STAGE_LEN;
                            let value = |offset: usize| match $axis == Z {
                                true => load(
                                    simd,
                                    along,
                                    2 * block * stages * STAGE_LEN + first + offset,
                                ),
                                false => {
                                    V::<S>::splat(simd, *across[$axis % 2].add(first + offset))
                                }
                            };
                            let state = load(simd, states[$axis], place * stages + stage);
                            store::<S>(
                                stretched.mul_add(value(2), state * value(1)),
                                states[$axis],
                                place * stages + stage,
                            );
                            stretched = stretched.mul_add(value(0), state);
                        }
                        stretched
                    } else if [IN_X, IN_Y, IN_Z][$axis] {
                        let factor = if $axis == Z {
                            load(simd, along, 2 * block + $kind)
                        } else {
                            V::<S>::splat(simd, factors[$axis % 2][$kind])
                        };
                        let state = load(simd, states[$axis], place);
                        let stretched = difference.mul_add(factor, state);
                        store::<S>(
                            (stretched - difference).mul_sub(factor + factor, state),
                            states[$axis],
                            place,
                        );
                        stretched
                    } else {
                        difference
                    }
                }};
            }
            macro_rules! advance_h {
                ($component:expr, $minus_curl:expr) => {{
                    let (place, old) = (slot(IS_2D, $component), field!(own, $component));
                    let new = if is_magnetic {
                        let pair = block * vectors + 2 * place;
                        $minus_curl
                            .mul_add(load(simd, values, pair + 1), old * load(simd, values, pair))
                    } else {
                        $minus_curl.mul_add(plain_drive[$component - 3], old)
                    };
                    store::<S>(new, own, block * fields + place);
                    new
                }};
            }
            macro_rules! advance_e {
                ($component:expr, $old:expr, $curl:expr) => {{
                    let (place, mut curl) = (slot(IS_2D, $component), $curl);
                    let pole_state = |pole: usize| (block * poles + pole) * electric + place;
                    for pole in 0..poles {
                        curl -= load(simd, states[3], pole_state(pole));
                    }
                    let set = if is_isotropic { 0 } else { place };
                    let pair = block * vectors + 2 * set;
                    let new =
                        curl.mul_add(load(simd, values, pair + 1), $old * load(simd, values, pair));
                    store::<S>(new, own, block * fields + place);
                    let (mut previous, mut is_second) = (curl, false);
                    for pole in 0..poles {
                        let gain =
                            load(simd, values, block * vectors + first_gain + pole * sets + set);
                        let old = load(simd, states[3], pole_state(pole));
                        let mut state = old * if pole == 0 { first_decay } else { decays[pole][0] };
                        if MEDIA == ANY && decays[pole][1] != 0.0 {
                            let other = if is_second {
                                previous
                            } else {
                                load(simd, states[3], pole_state(pole + 1))
                            };
                            state = other.mul_add(decays[pole][1], state);
                            (previous, is_second) = (old, !is_second);
                        }
                        store::<S>((new - $old).mul_add(gain, state), states[3], pole_state(pole));
                    }
                }};
            }

            let next = own.add(fields * V::<S>::LEN);
            let ey = field!(own, 1);
            let ey_along_z = absorbed!(ey.slide::<1>(field!(next, 1)) - ey, Z, 0, 0);
            let ey_along_x = absorbed!(field!(after[X], 1) - ey, X, 0, 0);
            if IS_2D {
                let hx = advance_h!(3, ey_along_z);
                let hz = advance_h!(5, -ey_along_x);
                advance_e!(
                    1,
                    ey,
                    absorbed!(hx - one_back::<S>(carried[0], hx), Z, 1, 0)
                        - absorbed!(hz - field!(before[X], 5), X, 1, 0)
                );
                carried[0] = hx;
                continue;
            }
            let (ex, ez) = (field!(own, 0), field!(own, 2));
            let hx = advance_h!(3, (ey_along_z - absorbed!(field!(after[Y], 2) - ez, Y, 0, 0)));
            let hz = advance_h!(5, (absorbed!(field!(after[Y], 0) - ex, Y, 0, 1) - ey_along_x));
            advance_e!(
                1,
                ey,
                absorbed!(hx - one_back::<S>(carried[0], hx), Z, 1, 0)
                    - absorbed!(hz - field!(before[X], 5), X, 1, 0)
            );
            let hy = advance_h!(
                4,
                (absorbed!(field!(after[X], 2) - ez, X, 0, 1)
                    - absorbed!(ex.slide::<1>(field!(next, 0)) - ex, Z, 0, 1))
            );
            advance_e!(
                0,
                ex,
                absorbed!(hz - field!(before[Y], 5), Y, 1, 0)
                    - absorbed!(hy - one_back::<S>(carried[1], hy), Z, 1, 1)
            );
            advance_e!(
                2,
                ez,
                absorbed!(hy - field!(before[X], 4), X, 1, 1)
                    - absorbed!(hx - field!(before[Y], 3), Y, 1, 1)
            );
            *carried = [hx, hy];
        }
    }
}

/// While it lives, this thread rounds subnormal numbers to zero. A wave's faint forerunner is full
/// of them, and many x86 processors take a hundred times longer over each.
pub(crate) struct FlushSubnormals(#[cfg(target_arch = "x86_64")] u32);

#[cfg(target_arch = "x86_64")]
impl FlushSubnormals {
    pub fn new() -> Self {
        const FLUSH_RESULTS_AND_INPUTS: u32 = 0x8040;
        let mut saved = 0u32;
        // SAFETY: stores the control register into a local.
        unsafe { std::arch::asm!("stmxcsr [{}]", in(reg) &raw mut saved, options(nostack)) };
        Self::set(saved | FLUSH_RESULTS_AND_INPUTS);
        Self(saved)
    }

    fn set(control: u32) {
        // SAFETY: changes only values below 1.2e-38, on which no branch or address in the sweep depends.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &raw const control, options(nostack)) };
    }
}

#[cfg(target_arch = "x86_64")]
impl Drop for FlushSubnormals {
    fn drop(&mut self) {
        Self::set(self.0);
    }
}

#[cfg(not(target_arch = "x86_64"))]
impl FlushSubnormals {
    pub fn new() -> Self {
        Self()
    }
}
