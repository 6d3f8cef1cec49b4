//! Simulated scenes, logs as users save them, and a radar that misbehaves.

mod damage;
mod faults;
mod learn;
mod link;
mod live;
mod logs;
mod still;
mod watch;

use echolith_uwb::{Fault, Scan};
