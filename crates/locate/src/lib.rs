#![doc = include_str!("../README.md")]
//!
//! | Stage | Call | Gives |
//! |---|---|---|
//! | Prepare | [`Prepared::new`] | The line on a grid that suits its pulse, a [`Strip`] at a time |
//! | Propose | [`Network::propose`] | Every [`Apex`] that the network sees, with its score |
//! | Associate | [`associate`] | One apex for each object |
//! | All of them, and the fit | [`Network::find`] | The measured targets |
//! | The same, beside another finder | [`Network::add_to`] | The targets of both |
//!
//! With the feature `train`, which builds burn, the module `train` makes a [`Network`].

mod associate;
mod error;
mod find;
mod network;
mod prepare;
mod propose;
#[cfg(feature = "train")]
pub mod train;

pub use associate::associate;
pub use echolith_hyperbola::Apex;
pub use error::{Error, Result};
pub use network::Network;
pub use prepare::{Grid, Prepared, Strip};
