//! Growing one tree on a weighted sample of encoded rows.

mod choose;
mod divide;
mod encode;
mod grower;
mod root;
mod votes;

pub use encode::Encoded;
pub(super) use grower::{grow, rate_features};
pub use root::Workspace;
