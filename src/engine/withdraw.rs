//! Withdrawing words, which hides them and their echoes without erasing anything, and restoring them.

use std::rc::Rc;

use super::context::Context;
use super::echoes::Words;
use crate::base::Result;
use crate::memory::statements::{Edit, StatementChange, Withdrawn};
use crate::storage::log::{Op, Strike};
use crate::storage::{Writer, counterpart};

fn mark(cx: &mut Context, writer: Writer, words: &Withdrawn, withdrawn: bool) {
    let change = StatementChange { id: words.id(), message: words.message, edit: Edit::Withdraw(withdrawn) };
    cx.vault.write(writer, Op::Statement(Rc::new(change)));
}

/// Whether the log has these words as withdrawn or restored. The trace comes from the words, so that every device
/// that reads the same request sees that.
pub fn is_logged(cx: &Context, words: &Withdrawn) -> bool {
    cx.vault.catalog().knows_trace(counterpart(words.id()))
}

/// It is logged, and not only derived from the request, so that deleting that chat does not bring the words back.
pub async fn withdraw(cx: &mut Context, words: &Withdrawn) -> Result<()> {
    let mut strikes = Words::of(cx, words.message, Some(words.range.clone())).await?.echoes(cx).await?;
    strikes.push(Strike { message: words.message, range: words.range.clone() });
    let writer = cx.writer();
    cx.vault.write(Writer { trace: counterpart(words.id()), ..writer }, Op::Withdraw(strikes));
    mark(cx, writer, words, true);
    Ok(())
}

pub fn restore(cx: &mut Context, words: &Withdrawn) {
    let writer = cx.writer();
    cx.vault.write(writer, Op::Rollback { trace: counterpart(words.id()), messages: vec![] });
    mark(cx, writer, words, false);
}
