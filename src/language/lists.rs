//! The data files that hold phrases. Most are the `phrases.txt` of the folder that uses them:
//!
//! ```text
//! # What the list is for.
//! GREETINGS = hello|good morning|
//!     你好
//! ```
//!
//! An indented line continues the one above it. [`super::phrases`] describes what a list may say.

/// The list called `name` in `file`, on one line.
pub fn read(file: &str, name: &str) -> String {
    let mut lines = file.lines();
    let first = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(" ="));
    debug_assert!(first.is_some(), "there is no list called {name}");
    let mut list = String::new();
    for line in first.into_iter().chain(lines.take_while(|line| line.starts_with(' '))) {
        let joint = if list.is_empty() || list.ends_with('|') { "" } else { " " };
        list.extend([joint, line.trim()]);
    }
    list
}

/// Declares statics for lists of a data file, which are read when first used, and a test that the file has them.
macro_rules! lists {
    ($file:literal as $kind:ty: $($visibility:vis $name:ident),+ $(,)?) => {
        $($visibility static $name: std::sync::LazyLock<$kind> = std::sync::LazyLock::new(|| {
            <$kind>::new($crate::language::lists::read(include_str!($file), stringify!($name)).leak())
        });)+

        #[test]
        fn the_phrase_file_has_every_list() {
            $(assert_ne!($crate::language::lists::read(include_str!($file), stringify!($name)), "");)+
        }
    };
}
pub(crate) use lists;
