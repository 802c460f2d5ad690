//! The form in which phrases are matched.

use std::sync::LazyLock;

/// Pairs of a Traditional character and its Simplified form: those that phrase lists use.
const PAIRS: &str = "個个週周禮礼後后來来時时間间從从號号這这現现當当紀纪節节國国慶庆聖圣誕诞勞劳動动農农曆历歷历\
臘腊兩两萬万億亿過过內内幾几兒儿親亲師师婦妇雙双陽阳於于開开頭头終终為为與与說说話话對对會会請请語语體体簡简\
數数點点條条項项驟骤檔档圖图張张碼码麼么麽么嗎吗嗎吗討讨論论們们給给記记寫写規规則则別别準准許许須须遠远總总\
應应該该務务嚴严絕绝結结編编縮缩詞词標标題题問问誰谁無无論论復复覆复報报錯错運运傳传發发義义稱称專专業业氣气\
長长細细詳详繼继續续廢废棄弃銷销刪删設设員员擔担顧顾儘尽盡尽樣样種种類类講讲議议計计劃划畫画腳脚選选欄栏議议\
帳账賬账戶户證证銀银護护鑰钥機机電电聯联繫系訂订單单駕驾裡里裏里邊边視视錄录譯译變变貼贴據据確确隻只啟启";

static TABLE: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
    let mut table: Vec<(char, char)> = Vec::new();
    for pair in PAIRS.chars().step_by(2).zip(PAIRS.chars().skip(1).step_by(2)) {
        table.insert(table.partition_point(|other| other.0 < pair.0), pair);
    }
    table
});

/// `text` in ASCII lower case and Simplified characters. Every character keeps its byte offset.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    folded.extend(text.chars().map(|c| match c {
        '\u{4E00}'..='\u{9FFF}' => TABLE.binary_search_by_key(&c, |pair| pair.0).map_or(c, |at| TABLE[at].1),
        _ => c.to_ascii_lowercase(),
    }));
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_offsets() {
        assert!(PAIRS.chars().all(|c| c.len_utf8() == 3) && PAIRS.chars().count().is_multiple_of(2));
        assert_eq!(fold("上個週末 İ OK 啟"), "上个周末 İ ok 启");
    }
}
