//! Quantities: "5 kilograms", "5kg" and "5公斤" are one term.

use std::ops::Range;

use super::lexer::Lexeme;

/// Chinese units, longest first where one begins another.
#[rustfmt::skip]
const CHINESE: &[(&str, &str)] = &[
    ("公斤", "kg"), ("千克", "kg"), ("毫克", "mg"), ("克", "g"), ("斤", "斤"), ("吨", "t"), ("磅", "lb"),
    ("公里", "km"), ("千米", "km"), ("厘米", "cm"), ("毫米", "mm"), ("米", "m"), ("英里", "mi"), ("英寸", "inch"),
    ("毫升", "ml"), ("升", "l"), ("毫秒", "ms"), ("秒", "s"), ("分钟", "min"), ("小时", "h"), ("个小时", "h"),
    ("天", "day"), ("周", "week"), ("个月", "month"), ("岁", "岁"), ("度", "°"), ("美元", "$"), ("欧元", "€"),
    ("英镑", "£"), ("元", "¥"), ("块", "¥"), ("万", "万"), ("亿", "亿"), ("%", "%"), ("％", "%"), ("°", "°"),
    ("℃", "°"), ("€", "€"),
];

fn english(unit: &str) -> Option<&'static str> {
    let singular = unit.strip_suffix('s').filter(|rest| rest.len() > 1).unwrap_or(unit);
    Some(match singular {
        "kg" | "kilo" | "kilogram" => "kg",
        "g" | "gram" => "g",
        "mg" | "milligram" => "mg",
        "lb" | "pound" => "lb",
        "oz" | "ounce" => "oz",
        "ton" | "tonne" => "t",
        "km" | "kilometer" | "kilometre" => "km",
        "m" | "meter" | "metre" => "m",
        "cm" | "centimeter" | "centimetre" => "cm",
        "mm" | "millimeter" | "millimetre" => "mm",
        "mi" | "mile" => "mi",
        "ft" | "foot" | "feet" => "ft",
        "inch" | "inche" => "inch",
        "l" | "liter" | "litre" => "l",
        "ml" | "milliliter" | "millilitre" => "ml",
        "gal" | "gallon" => "gal",
        "ms" | "millisecond" => "ms",
        "sec" | "second" => "s",
        "min" | "minute" => "min",
        "h" | "hr" | "hour" => "h",
        "day" => "day",
        "week" => "week",
        "month" => "month",
        "yr" | "year" => "year",
        "kb" | "kilobyte" => "kb",
        "mb" | "megabyte" => "mb",
        "gb" | "gigabyte" => "gb",
        "tb" | "terabyte" => "tb",
        "v" | "volt" => "v",
        "w" | "watt" => "w",
        "kw" | "kilowatt" => "kw",
        "kwh" => "kwh",
        "hz" | "hertz" => "hz",
        "ghz" => "ghz",
        "mph" => "mph",
        "kcal" | "calorie" => "kcal",
        "degree" => "°",
        "percent" => "%",
        "usd" | "dollar" | "buck" => "$",
        "eur" | "euro" => "€",
        "gbp" => "£",
        "rmb" | "cny" | "yuan" => "¥",
        "am" => "am",
        "pm" => "pm",
        _ => return None,
    })
}

/// The quantity that begins with the word at `word`, whose first byte is a digit.
pub(super) fn quantity(text: &str, word: Range<usize>) -> Option<Lexeme<'_>> {
    let digits = text[word.clone()].bytes().take_while(|b| matches!(b, b'0'..=b'9' | b'.' | b',')).count();
    let (number, after) = text[word.start..].split_at(digits);
    let sign = match text[..word.start].chars().next_back() {
        Some('$') => Some("$"),
        Some('€') => Some("€"),
        Some('£') => Some("£"),
        Some('¥' | '￥') => Some("¥"),
        _ => None,
    };
    let after = after.strip_prefix([' ', '-', '\u{A0}']).unwrap_or(after);
    let unit =
        sign.or_else(|| match after.bytes().take(13).take_while(u8::is_ascii_alphanumeric).count() {
            0 if after.starts_with(|c: char| c.is_ascii() && c != '%') => None,
            0 => CHINESE.iter().find(|(name, _)| after.starts_with(name)).map(|(_, unit)| *unit),
            letters => english(&after[..letters].to_ascii_lowercase()),
        })?;
    Some(Lexeme::Quantity(number, unit))
}
