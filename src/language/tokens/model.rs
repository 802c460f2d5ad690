//! What a model's name says about its tokenizer, its window and the frames around its messages.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tokenizer {
    O200k,
    Cl100k,
    /// Claude up to the 4.6 generation.
    ClaudeOld,
    /// Claude from Opus 4.7 on.
    ClaudeNew,
    Unknown,
}

impl Tokenizer {
    /// Whether the `openai` module counts this tokenizer's text exactly.
    pub fn is_exact(self) -> bool {
        matches!(self, Tokenizer::O200k | Tokenizer::Cl100k)
    }
}

/// Major and minor version: Opus 4.7 is `(4, 7)`.
pub(super) type Version = (u8, u8);

/// A name with no version, such as a preview's, is taken for the newest of its family.
const NEWEST: Version = (u8::MAX, 0);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    pub tokenizer: Tokenizer,
    /// The context window, where known.
    pub window: Option<u32>,
    /// Whether the prompt cache matches only at marked breakpoints, as OpenAI's does from GPT-5.6.
    pub explicit_breakpoints: bool,
    pub(super) version: Version,
    /// Whether images are charged by 512-pixel tiles, as GPT-4o's are, and not by patches.
    pub(super) tiles: bool,
}

const UNKNOWN: Model = Model {
    tokenizer: Tokenizer::Unknown,
    window: None,
    explicit_breakpoints: false,
    version: (0, 0),
    tiles: false,
};

impl Model {
    /// Reads the providers' own names and those of gateways, clouds and fine-tunes, such as
    /// `anthropic/claude-opus-4.5`, `us.anthropic.claude-3-5-haiku-20241022-v1:0` and `ft:gpt-4o:acme`.
    pub fn named(name: &str) -> Model {
        let name = name.trim().to_ascii_lowercase();
        let name = name.rsplit('/').next().unwrap_or_default();
        match name.split_once("claude") {
            // "qwen3-claude-distill" is not Claude.
            Some((vendor, rest)) if vendor.is_empty() || vendor.contains("anthropic") => claude(rest),
            _ => {
                let name = name.trim_start_matches("ft:").trim_start_matches("openai.");
                openai(name.split(':').next().unwrap_or_default()).unwrap_or(UNKNOWN)
            }
        }
    }

    /// Whether a signature on its thinking covers all that came before, as Claude's do from 5.1.
    pub fn binds_thinking(&self) -> bool {
        self.tokenizer == Tokenizer::ClaudeNew && self.version >= (5, 1)
    }

    /// The multiplier that makes a request's estimate err high.
    pub fn margin(&self) -> f32 {
        if self.tokenizer.is_exact() { 1.0 } else { 1.06 }
    }

    /// The tokens around each message.
    pub fn per_message(&self) -> u32 {
        match self.tokenizer {
            Tokenizer::ClaudeOld | Tokenizer::ClaudeNew => 3,
            // Three for the frame and one for the role.
            Tokenizer::O200k | Tokenizer::Cl100k => 4,
            Tokenizer::Unknown => 6,
        }
    }

    /// The tokens that open a request and prime its reply.
    pub fn per_request(&self) -> u32 {
        match self.tokenizer {
            Tokenizer::ClaudeOld => 4,
            Tokenizer::ClaudeNew if self.version == (4, 7) => 9,
            Tokenizer::ClaudeNew | Tokenizer::O200k | Tokenizer::Cl100k => 3,
            Tokenizer::Unknown => 10,
        }
    }

    /// The tokens around one tool call and its result, beyond the name, arguments and result themselves.
    pub fn per_tool_call(&self) -> u32 {
        match self.tokenizer {
            Tokenizer::ClaudeOld => 62,
            Tokenizer::ClaudeNew => 76,
            Tokenizer::O200k | Tokenizer::Cl100k => 10,
            Tokenizer::Unknown => 30,
        }
    }
}

/// The first one or two short numbers of a name. Dates are longer, so they end the version.
fn version(name: &str) -> Option<Version> {
    let mut numbers = name
        .split(['-', '.', '_', '@', ':', '['])
        .map(|part| if part == "4o" { "4" } else { part })
        .map(|part| part.parse::<u8>().ok().filter(|_| part.len() <= 2))
        .skip_while(Option::is_none);
    Some((numbers.next()??, numbers.next().flatten().unwrap_or(0)))
}

fn claude(name: &str) -> Model {
    let version = version(name).unwrap_or(NEWEST);
    Model {
        tokenizer: if version >= (4, 7) { Tokenizer::ClaudeNew } else { Tokenizer::ClaudeOld },
        window: Some(if version >= (4, 6) || name.ends_with("[1m]") { 1_000_000 } else { 200_000 }),
        version,
        ..UNKNOWN
    }
}

fn openai(name: &str) -> Option<Model> {
    use Tokenizer::{Cl100k, O200k};
    let has = |part: &str| name.contains(part);
    let small = has("-mini") || has("-nano");
    let (family, rest) = name.split_once('-').unwrap_or((name, ""));
    let first = rest.split('-').next().unwrap_or_default();
    let version = version(first).unwrap_or_default();
    let (tokenizer, window, tiles) = match (family, first) {
        ("o1", "mini" | "preview") => (O200k, 128_000, true),
        ("o1" | "o3", _) => (O200k, 200_000, true),
        ("o4", _) | ("codex", "mini") => (O200k, 200_000, false),
        ("gpt" | "chatgpt", "4o" | "4.5" | "audio" | "realtime") => (O200k, 128_000, true),
        ("gpt", "oss") => (O200k, 131_072, false),
        ("gpt", "4.1") => (O200k, 1_047_576, !small),
        ("gpt", "3.5" | "35") => (Cl100k, 16_385, true),
        ("gpt", "4") if has("turbo") || has("preview") => (Cl100k, 128_000, true),
        ("gpt", "4") => (Cl100k, if has("32k") { 32_768 } else { 8_192 }, true),
        ("text", "embedding") if has("-3-") || has("ada") => (Cl100k, 8_192, false),
        ("gpt", _) if version >= (5, 4) && !small => (O200k, 1_050_000, false),
        ("gpt", _) if version >= (5, 0) => (O200k, 400_000, version < (5, 2) && !small),
        _ => return None,
    };
    let explicit_breakpoints = tokenizer == O200k && version >= (5, 6);
    Some(Model { tokenizer, window: Some(window), explicit_breakpoints, version, tiles })
}

#[cfg(test)]
mod tests {
    use super::Tokenizer::*;
    use super::*;

    #[test]
    fn names_give_tokenizer_and_window() {
        for (name, tokenizer, window) in [
            ("claude-3-5-haiku-20241022", ClaudeOld, 200_000),
            ("claude-sonnet-4-20250514", ClaudeOld, 200_000),
            ("claude-haiku-4-5@20251001", ClaudeOld, 200_000),
            ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", ClaudeOld, 200_000),
            ("anthropic/claude-opus-4.6", ClaudeOld, 1_000_000),
            ("claude-opus-4-7", ClaudeNew, 1_000_000),
            ("Claude-Sonnet-5", ClaudeNew, 1_000_000),
            ("claude-haiku-5-5", ClaudeNew, 1_000_000),
            ("claude-mythos-preview", ClaudeNew, 1_000_000),
            ("gpt-35-turbo-16k", Cl100k, 16_385),
            ("gpt-4-0613", Cl100k, 8_192),
            ("gpt-4-turbo", Cl100k, 128_000),
            ("ft:gpt-4o-mini-2024-07-18:acme::x1", O200k, 128_000),
            ("gpt-4.1-nano", O200k, 1_047_576),
            ("o3", O200k, 200_000),
            ("openai/gpt-5-2025-08-07", O200k, 400_000),
            ("gpt-5.4-mini", O200k, 400_000),
            ("gpt-6", O200k, 1_050_000),
            ("gpt-oss:20b", O200k, 131_072),
        ] {
            let model = Model::named(name);
            assert_eq!((model.tokenizer, model.window), (tokenizer, Some(window)), "{name}");
        }
    }

    #[test]
    fn other_names_are_unknown() {
        for name in ["", "llama-3.3-70b", "gpt-j-6b", "gpt-2", "qwen3-claude-4-distill", "olmo-2", "模型"] {
            assert_eq!(Model::named(name), UNKNOWN, "{name}");
        }
    }

    #[test]
    fn explicit_breakpoints_start_at_gpt_5_6() {
        let explicit = |name| Model::named(name).explicit_breakpoints;
        assert!(["gpt-5.6", "gpt-5.10-mini", "gpt-6-2027-01-01"].into_iter().all(explicit));
        assert!(
            !["gpt-5.5", "gpt-5-2025-08-07", "gpt-35-turbo", "claude-opus-5-6"].into_iter().any(explicit)
        );
    }
}
