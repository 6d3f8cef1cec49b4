use serde::{Deserialize, Serialize};

/// One processing step that a radargram went through.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HistoryEntry {
    /// The step's name, as a recipe spells it.
    pub step: String,
    /// The values that it ran with, defaults filled in.
    pub parameters: serde_json::Map<String, serde_json::Value>,
    /// The version of Echolith that ran it.
    pub version: String,
}
