//! Simulated scenes, logs as users save them, and a radar that misbehaves.

mod approach;
mod damage;
mod faults;
mod learn;
mod link;
mod live;
mod logs;
mod rides;
mod still;
mod watch;

use echolith_uwb::{self as uwb, Fault, Scan};
