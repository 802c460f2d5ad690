//! Unicode normalisation. Every JavaScript engine has the tables, which would add 50 KB to the download.

#[derive(Clone, Copy)]
pub(super) enum Form {
    Nfkc,
    Nfkd,
}

#[cfg(all(target_arch = "wasm32", feature = "web"))]
pub(super) fn normalize(text: &str, form: Form) -> String {
    let form = match form {
        Form::Nfkc => "NFKC",
        Form::Nfkd => "NFKD",
    };
    js_sys::JsString::from(text).normalize(form).into()
}

#[cfg(not(all(target_arch = "wasm32", feature = "web")))]
pub(super) fn normalize(text: &str, form: Form) -> String {
    use unicode_normalization::UnicodeNormalization;
    match form {
        Form::Nfkc => text.nfkc().collect(),
        Form::Nfkd => text.nfkd().collect(),
    }
}
