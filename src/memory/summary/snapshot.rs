//! The snapshot: a compact state of a thread that needs no model.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

#[derive(Clone, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document: Option<String>,
    pub constraints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_instruction: Option<String>,
}

impl Snapshot {
    /// The fields as a model is shown them.
    pub fn lines(&self) -> Vec<String> {
        let constraints = (!self.constraints.is_empty()).then(|| self.constraints.join(" | "));
        let instruction = self.last_instruction.as_ref().map(|text| format!("\"{text}\""));
        let fields = [
            ("Role", &self.role),
            ("Document in hand", &self.document),
            ("Constraints", &constraints),
            ("Last instruction", &instruction),
        ];
        fields.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value.as_ref()?))).collect()
    }
}
