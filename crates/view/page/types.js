// The shapes of the server's answers. A place on a line is a fractional trace and a time in ns.

/**
 * @typedef {[number, number]} Point
 * @typedef {{name: string, settings: Record<string, string>, is_on: boolean}} Draft
 * @typedef {{velocity: number} | {permittivity: number} | {known_depth: {line: string, x_m: number, depth_m: number}}} Calibration
 *
 * @typedef {object} Settings
 * @property {number} channel
 * @property {Draft[]} steps
 * @property {number} min_score
 * @property {Calibration | null} calibration
 * @property {string} units
 * @property {number | null} line_spacing_m
 * @property {boolean} is_zigzag
 * @property {string[]} left_out
 * @property {boolean} migrates
 * @property {boolean} destripes
 * @property {number | null} slice_thickness
 *
 * @typedef {object} State
 * @property {string} name
 * @property {string} output
 * @property {number} revision
 * @property {boolean} can_undo
 * @property {boolean} can_redo
 * @property {Settings} settings
 * @property {{name: string, corrections: string | null}[]} lines
 * @property {Point | null} [place] Of the target that a correction made.
 *
 * @typedef {object} Catalogue
 * @property {{name: string, summary: string, settings: [string, string][]}[]} steps
 * @property {{name: string, colours: [number, number, number][]}[]} colormaps
 *
 * @typedef {object} Section
 * @property {number} id
 * @property {number} traces
 * @property {number} samples
 * @property {number} start_ns
 * @property {number} interval_ns
 * @property {Point} range The ends of the colour scale.
 * @property {Point} tile Its columns and rows.
 * @property {number[]} knots The traces at which the next two are given.
 * @property {number[] | null} positions_m
 * @property {{traces: number[], delay_ns: number} | null} recorded
 * @property {{at_zero_m: number, m_per_ns: number, is_elevation: boolean} | null} depth
 * @property {[number, string][]} marks
 * @property {[string, Record<string, unknown>][]} applied The steps, with their defaults filled in.
 * @property {number} channels
 * @property {string[]} warnings
 *
 * @typedef {{trace: number, samples: number[], x_m: number | null, map_m: Point | null, degrees: Point | null}} Trace
 * @typedef {{place: Point, x_m: number | null, label: string | null, is_kept: boolean, curve: Point[]}} Target
 * @typedef {{velocity_m_per_ns: number, permittivity: number, depth_m: number, curve: Point[]}} Diffraction
 *
 * @typedef {object} Found
 * @property {Target[]} targets
 * @property {string[][]} cells
 * @property {string} basis
 * @property {number | null} velocity_m_per_ns
 * @property {number | null} permittivity
 * @property {Point[]} depths Times in ns, each with its depth in m.
 * @property {string[]} warnings
 *
 * @typedef {{problem?: string, traces?: number, length_m?: number | null, track?: [number, number, number][]}} PlanLine
 * @typedef {{lines: PlanLine[], is_mapped: boolean, problem: string | null}} Plan
 * @typedef {{line: number, at: Point, place: Point, depth_m: number | null}} PlanTarget
 * @typedef {{targets: PlanTarget[], pipes: Point[][], cells: string[][], velocity_m_per_ns: number | null, warnings: string[]}} Pipes
 * @typedef {{title: string, levels: Point, clip: number | null}} Slice
 * @typedef {{id: number, size: Point, corners: [Point, Point, Point], is_depth: boolean, slices: Slice[], warnings: string[]}} Slices
 *
 * @typedef {object} Answers
 * @property {Catalogue} catalogue
 * @property {State} state
 * @property {Record<string, number>} progress
 * @property {null} cancel
 * @property {State} set
 * @property {State} correct
 * @property {State} calibrate
 * @property {State} undo
 * @property {State} redo
 * @property {Section} section
 * @property {Float32Array} tile
 * @property {Trace} trace
 * @property {Found} targets
 * @property {Diffraction} diffraction
 * @property {Plan} plan
 * @property {Pipes} pipes
 * @property {Slices} slices
 * @property {Float32Array} slice
 * @property {{paths: string[], warnings: string[]}} export
 */

export {};
