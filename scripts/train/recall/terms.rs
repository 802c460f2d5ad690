//! Prints the term keys of each line of standard input, so that `table.py` reads text as Kedge does.
//! Each key is followed by a letter for its kind.

use std::io::{BufRead, BufWriter, Result, Write, stdin, stdout};

use kedge::language::text::{Kind, each_key};

fn main() -> Result<()> {
    let mut out = BufWriter::new(stdout().lock());
    for line in stdin().lock().lines() {
        let mut keys = Vec::new();
        each_key(&line?, |term| match term.kind {
            Kind::Stop | Kind::Quantity => {}
            Kind::Char => keys.push(format!("{}c", term.key)),
            Kind::Pair => keys.push(format!("{}p", term.key)),
            Kind::Word | Kind::Number | Kind::Identifier => keys.push(format!("{}w", term.key)),
        });
        writeln!(out, "{}", keys.join(" "))?;
    }
    out.flush()
}
