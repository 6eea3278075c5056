//! The sandbox that a manifest states, and that a compiled program carries.

use std::time::Duration;

use serde::{Deserialize, Serialize};

const DEFAULT_MILLISECONDS: u64 = 5_000;

/// What a program has promised not to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub struct Sandbox {
    #[serde(default)]
    pub allow_fs: bool,
    #[serde(default)]
    pub allow_net: bool,
    /// In milliseconds.
    pub max_execution_time: Option<u64>,
}

impl Sandbox {
    pub fn time_limit(&self) -> Duration {
        Duration::from_millis(self.max_execution_time.unwrap_or(DEFAULT_MILLISECONDS))
    }

    /// The error for what needs `permission`.
    pub fn forbids(permission: &str) -> String {
        format!("the sandbox forbids this: the manifest does not set `{permission}`")
    }
}
