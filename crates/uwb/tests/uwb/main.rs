//! Simulated scenes, logs as users save them, and a radar that misbehaves.

mod learn;
mod link;
mod logs;
mod watch;
