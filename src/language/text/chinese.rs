//! The terms of scripts written without spaces: each character and each pair of neighbours, so that any
//! part of a phrase finds it and no dictionary is needed. Traditional characters become Simplified.

use super::normal::{Form, normalize};

use super::lexer::Emit;
use super::{Kind, cue, simplify};

/// Particles and pronouns, which seldom form a word with their neighbour.
fn is_particle(c: char) -> bool {
    matches!(
        c,
        '的' | '了' | '吗' | '呢' | '吧' | '啊' | '呀' | '哦' | '嘛' | '么' | '是' | '我' | '你' | '您'
    ) || matches!(c, '他' | '她' | '它' | '们' | '这' | '那' | '哪' | '什' | '怎' | '很' | '也' | '谁' | '啥')
}

/// Characters that mean little alone, but are part of many words.
fn is_weak(c: char) -> bool {
    matches!(
        c,
        '在' | '和' | '与' | '及' | '就' | '都' | '还' | '有' | '个' | '一' | '不' | '没' | '要' | '会'
    ) || matches!(c, '能' | '可' | '以' | '把' | '被' | '给' | '对' | '为' | '着' | '过' | '得' | '些' | '请')
        || matches!(c, '而' | '或' | '之' | '于' | '所' | '又' | '再' | '到' | '让' | 'ぁ'..='ゖ')
}

fn is_term(pair: &str, first: char, second: char) -> bool {
    if is_particle(first) || is_particle(second) {
        return matches!(
            pair,
            "目的" | "的士" | "了解" | "酒吧" | "网吧" | "吉他" | "自我" | "迷你" | "吗啡"
        );
    }
    // Japanese has whole words in hiragana.
    let is_empty = (is_weak(first) && is_weak(second) && !matches!(first, 'ぁ'..='ゖ'))
        || matches!(pair, "多少" | "如何" | "因为" | "如果" | "已经" | "一下" | "请问" | "然后" | "知道")
        || matches!(pair, "です" | "ます" | "した" | "まし" | "すか" | "して" | "てい");
    !is_empty
}

fn cues(c: char) -> u8 {
    match c {
        '我' => cue::ME,
        '你' | '您' => cue::YOU,
        '了' | '过' => cue::PAST,
        '年' | '月' | '周' | '昨' | '今' | '天' => cue::TIME,
        '两' | '二' | '三' | '四' | '五' | '六' | '七' | '八' | '九' | '十' | '百' | '千' | '万' => {
            cue::COUNT
        }
        _ => 0,
    }
}

pub(super) fn terms(run: &str, emit: Emit) {
    let mut previous: Option<char> = None;
    let mut pair = String::new();
    let mut take = |c: char| {
        let c = simplify(c);
        if let Some(first) = previous.replace(c) {
            pair.clear();
            pair.push(first);
            pair.push(c);
            if is_term(&pair, first, c) {
                emit(&pair, Kind::Pair, 0);
            }
        }
        // One letter of Thai or its neighbours is a sound rather than a meaning.
        let stop = is_particle(c) || is_weak(c) || c < '\u{2E80}';
        emit(c.encode_utf8(&mut [0; 4]), if stop { Kind::Stop } else { Kind::Char }, cues(c));
    };
    // Common Han characters, Hangul syllables and plain kana are normal already.
    if run.chars().all(|c| matches!(c, '\u{4E00}'..='\u{9FFF}' | '가'..='힣' | 'ぁ'..='ゖ' | 'ァ'..='ー'))
    {
        run.chars().for_each(&mut take);
    } else {
        normalize(run, Form::Nfkc).chars().for_each(&mut take);
    }
}
