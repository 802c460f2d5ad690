//! "That file" and 那个文件: the latest attachment of the kind named, or the one whose name is used.

use std::ops::Range;

use super::{Found, Kind};
use crate::base::{Id, Said};
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, number, phrases};
use crate::language::text::{fold, is_spaced, last_word, tail};

/// The place in [`KINDS`] of nouns that mostly mean no attachment, and so need "that" or "this".
const WRITINGS: usize = 3;

/// Nouns for an attachment, each with the endings of the names that it fits. The first fits any.
static KINDS: [(Phrases, Phrases); 8] = [
    (Phrases::new("files|file|attachments|attachment|upload|scan|文件|附件|档案"), Phrases::new("")),
    (
        Phrases::new(
            "images|image|pictures|picture|photos|photo|screenshots|screenshot|pic|图片|照片|截图|张图|\
             幅图|幅画|个图",
        ),
        Phrases::new("image|png|jpg|jpeg|gif|webp|heic|svg"),
    ),
    (
        Phrases::new("documents|document|doc|文档|资料"),
        Phrases::new("document|pdf|doc|docx|txt|md|rtf|odt|html"),
    ),
    (
        Phrases::new("paper|report|article|essay|contract|manuscript|论文|报告|文章|合同"),
        Phrases::new("document|pdf|doc|docx|txt|md"),
    ),
    (Phrases::new("pdfs|pdf"), Phrases::new("document|pdf")),
    (Phrases::new("spreadsheet|workbook|csv|excel|电子表格"), Phrases::new("csv|tsv|xls|xlsx|ods")),
    (Phrases::new("slides|deck|presentation|ppt|幻灯片"), Phrases::new("ppt|pptx|key|odp")),
    (Phrases::new("recording|audio|录音"), Phrases::new("mp3|wav|m4a")),
];
lists!("phrases.txt" as Phrases: POINTERS, PLAIN, COMPOUNDS);

pub fn find<'a>(folded: &str, history: &[Said<'a>]) -> Option<Found<'a>> {
    // Newest first.
    let files: Vec<(Id, &str, String)> = history
        .iter()
        .rev()
        .flat_map(|said| said.attachments.iter().rev().map(|name| (said.id, name.as_str(), fold(name))))
        .take(200)
        .collect();
    let found = |phrase, file: &(Id, &'a str, String)| Found {
        phrase,
        kind: Kind::Attachment,
        target: Some((file.0, file.1)),
    };
    if let Some((phrase, file)) = files.iter().find_map(|file| Some((by_name(folded, &file.2)?, file))) {
        return Some(found(phrase, file));
    }
    let sent = phrases!(
        "the attached|what i uploaded|what i attached|what i sent you|what i just sent|i just uploaded|\
         我上传的|我发给你的|我刚发的|我传的"
    );
    let by_kind =
        KINDS.iter().take_while(|_| !files.is_empty()).enumerate().find_map(|(kind, (nouns, endings))| {
            nouns.find_all(folded).find_map(|noun| {
                let (start, ordinal) = pointer(folded, &noun)?;
                // A title with no ending could be of any kind but an image.
                let fits = |name: &str| {
                    kind == 0
                        || endings.closes(name)
                        || matches!(kind, 2..=4) && !name.contains('.') && name != "image"
                };
                let mut fitting = files.iter().filter(|file| fits(&file.2));
                let phrase = &folded[start..noun.end];
                // "My photos" are a collection at home, and "the photos" need more than one.
                let many = phrase.ends_with('s') && !phrase.ends_with("slides");
                if many
                    && (phrases!("my").opens(phrase)
                        || phrases!("the").opens(phrase) && fitting.clone().nth(1).is_none())
                    || kind == WRITINGS
                        && phrases!("the|my|those|these").opens(phrase)
                        && !phrases!("attached|uploaded").within(phrase)
                        && !phrases!("i sent|i uploaded|i attached|i shared|i gave you")
                            .opens(&folded[noun.end..])
                {
                    return None;
                }
                let file = match ordinal {
                    Some(n) => fitting.rev().nth(n.checked_sub(1)?),
                    None => fitting.next(),
                };
                Some(found(start..noun.end, file?))
            })
        });
    by_kind.or_else(|| Some(found(sent.find(folded)?, files.first()?)))
}

/// Where the phrase for the noun at `noun` starts, and its number if it is "the second file".
fn pointer(folded: &str, noun: &Range<usize>) -> Option<(usize, Option<usize>)> {
    let (before, after) = (tail(&folded[..noun.start], 60), &folded[noun.end..]);
    let figurative = phrases!("of").strip(after).is_some_and(|rest| {
        !phrases!("that|this|那").closes(before)
            && (!phrases!("the|my|our").opens(rest)
                || phrases!("the company|our brand|the brand|the future").opens(rest))
    }) || phrases!("get the|got the|out of the").closes(before)
        && &folded[noun.clone()] == "picture";
    if COMPOUNDS.opens(after) || figurative || after.starts_with(['-', '_']) {
        return None;
    }
    let start = |rest: &str| noun.start - (before.len() - rest.len());
    if let Some((rest, counted)) = before.rsplit_once('第')
        && let Some((n, measure)) = number(counted)
        && matches!(measure.trim(), "" | "个" | "份" | "张")
    {
        return Some((start(rest), Some(n.value as usize)));
    }
    let (rest, word) = last_word(before);
    let ordinal = number(word).filter(|(n, _)| n.ordinal).map(|(n, _)| n.value as usize);
    let plain = if ordinal.is_some() { Some(rest) } else { PLAIN.strip_end(before) };
    let rest = plain.unwrap_or(before);
    if let Some(rest) = POINTERS.strip_end(rest) {
        // In "I know that files can be large", "that" joins two clauses.
        let joins = folded[noun.clone()].ends_with('s') && phrases!("that").closes(before);
        return (!joins).then_some((start(rest), ordinal));
    }
    let sent = phrases!("i sent|i uploaded|i attached|i shared|i gave you|i just|above|里|中").opens(after)
        && !phrases!("a|an|一个|在|到|成").closes(before);
    (sent || phrases!("attached|uploaded").closes(before)).then_some((start(rest), None))
}

/// Where `folded` uses the file's name, or points with a word of it: "the lease" for lease_2026.pdf.
fn by_name(folded: &str, name: &str) -> Option<Range<usize>> {
    if let Some(at) = name.contains('.').then(|| folded.find(name)).flatten() {
        return Some(at..at + name.len());
    }
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let words = stem
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| word.len() >= 4 && !KINDS.iter().any(|(nouns, _)| nouns.has(word)));
    let last = words.clone().next_back();
    words.take(8).find_map(|word| {
        // The last two characters of 租房合同 are its noun.
        let noun = if word.is_ascii() { word } else { tail(word, 6) };
        [word, noun].into_iter().find_map(|key| {
            folded.match_indices(key).find_map(|(at, _)| {
                let (before, after) = (tail(&folded[..at], 30), &folded[at + key.len()..]);
                let rest = POINTERS
                    .strip_end(before)
                    .filter(|_| !after.starts_with(is_spaced) || !key.is_ascii())?;
                let with_noun = KINDS.iter().any(|(nouns, _)| nouns.opens(after));
                let alone = Some(word) == last
                    && !matches!(word, "final" | "draft" | "copy")
                    && !COMPOUNDS.opens(after);
                (with_noun || alone).then_some(at - (before.len() - rest.len())..at + key.len())
            })
        })
    })
}
