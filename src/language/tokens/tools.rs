//! What tool definitions cost. The constants for Claude come from billed counts of recorded requests.

use serde_json::Value;

use super::{Model, Tokenizer};

impl Model {
    /// The cost of a request's `tools`, with the instructions that the provider adds for them.
    /// `count` counts text in this model's tokenizer.
    pub fn tools(&self, tools: &[Value], count: &dyn Fn(&str) -> u32) -> u32 {
        if tools.is_empty() {
            return 0;
        }
        // Letting code call a tool brings in the code-execution tool, whether or not the request lists it.
        let runs_code = |name: &Value| name.as_str().is_some_and(|name| name.starts_with("code_execution"));
        let mut callers = tools.iter().filter_map(|tool| tool["allowed_callers"].as_array()).flatten();
        let implied = callers.any(runs_code) && !tools.iter().any(|tool| runs_code(&tool["type"]));
        let fixed = self.tool_instructions() + if implied { built_in("code_execution") } else { 0 };
        // A deferred tool stays out of the prompt until a tool search finds it.
        let loaded = tools.iter().filter(|tool| tool["defer_loading"] != true);
        loaded.map(|tool| self.tool(tool, count)).fold(fixed, u32::saturating_add)
    }

    /// The longer form, which a forced `tool_choice` gets. The other is about 100 tokens shorter.
    fn tool_instructions(&self) -> u32 {
        match self.tokenizer {
            Tokenizer::ClaudeOld if self.version < (4, 5) => 346,
            Tokenizer::ClaudeOld => 588,
            Tokenizer::ClaudeNew if self.version == (4, 7) => 804,
            Tokenizer::ClaudeNew => 474,
            Tokenizer::O200k | Tokenizer::Cl100k => 16,
            Tokenizer::Unknown => 150,
        }
    }

    fn tool(&self, tool: &Value, count: &dyn Fn(&str) -> u32) -> u32 {
        let json = tool.to_string();
        let tokens = count(&json).saturating_add(built_in(tool["type"].as_str().unwrap_or_default()));
        if self.tokenizer.is_exact() {
            // OpenAI rewrites a schema as a TypeScript type, which is shorter than its JSON.
            return tokens;
        }
        // Others print the JSON with a space after each separator, which splits a token in two.
        let separators = json.as_bytes().windows(2).filter(|pair| matches!(*pair, b"\":" | b",\"")).count();
        tokens.saturating_add(separators as u32).saturating_add(6)
    }
}

/// The hidden definition of a tool that the provider supplies and the request only names.
fn built_in(kind: &str) -> u32 {
    match kind {
        "" | "custom" | "function" | "namespace" => 0,
        _ if kind.starts_with("bash") || kind.starts_with("tool_search") => 300,
        _ if kind.starts_with("web_search") || kind.starts_with("code_execution") => 2_300,
        _ => 1_200,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn cost(model: &str, tools: &[Value]) -> u32 {
        Model::named(model).tools(tools, &|text| text.len() as u32 / 4)
    }

    #[test]
    fn every_loaded_tool_counts_and_instructions_count_once() {
        let tool = json!({ "name": "tide", "description": "High water at a port", "input_schema": {} });
        let [none, one, forty] = [0, 1, 40].map(|n| cost("claude-sonnet-4-6", &vec![tool.clone(); n]));
        assert_eq!(none, 0);
        assert_eq!(forty - 588, 40 * (one - 588));
        assert_eq!(cost("claude-sonnet-4-6", &[tool, json!({ "name": "x", "defer_loading": true })]), one);
    }

    #[test]
    fn a_built_in_tool_costs_more_than_its_name() {
        assert!(
            cost("claude-opus-5", &[json!({ "type": "web_search_20250305", "name": "web_search" })]) > 2_000
        );
        let callable = json!({ "name": "f", "allowed_callers": ["code_execution_20260120"] });
        assert!(cost("claude-opus-5", &[callable]) > 2_000);
        assert!(cost("gpt-5", &[json!({ "type": "function", "name": "f" }), json!(null), json!("x")]) < 50);
    }
}
