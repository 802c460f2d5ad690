//! Reading English and Chinese text. Everything here is a pure function of its input.

pub mod dates;
pub(crate) mod domains;
pub mod echo;
pub mod embed;
pub(crate) mod lists;
pub mod own_words;
pub(crate) mod phrases;
pub mod privacy;
pub mod reader;
pub mod references;
pub mod rules;
pub mod text;
pub mod tokens;
pub mod topics;
