//! What the address of a request says about it.

/// The host, without a port or credentials.
pub fn host(url: &str) -> &str {
    let authority = url.split_once("://").and_then(|(_, rest)| rest.split(['/', '\\', '?', '#']).next());
    authority.and_then(|authority| authority.rsplit('@').next()?.split(':').next()).unwrap_or_default()
}

/// The model in Google's `/models/NAME:method` or Bedrock's `/model/NAME/invoke`.
pub fn model(url: &str) -> Option<String> {
    let google = url.rsplit_once("/models/").and_then(|(_, rest)| rest.rsplit_once(':'));
    let (name, _) = google.or_else(|| url.rsplit_once("/model/")?.1.rsplit_once("/invoke"))?;
    Some(name.replace("%3A", ":").replace("%2F", "/").replace("%40", "@"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_gives_its_host_and_model() {
        assert_eq!(host("https://api.openai.com:x@proxy.test:8443/api.openai.com/"), "proxy.test");
        assert_eq!(host("/v1/responses"), "");
        assert_eq!(model("/v1beta/models/gemini-3-pro:generateContent").as_deref(), Some("gemini-3-pro"));
        assert_eq!(model("/model/anthropic.claude-v1%3A0/invoke").as_deref(), Some("anthropic.claude-v1:0"));
        assert_eq!(model("https://api.anthropic.com/v1/messages"), None);
    }
}
