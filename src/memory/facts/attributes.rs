//! The things that people commonly tell about themselves, under all the keys that an app or a sentence may
//! give them, so that `remember("city", …)`, "I moved to York" and 我搬到约克了 are about one thing.

use crate::language::domains::Domains;
use crate::language::phrases::Pattern;
use crate::language::text::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Name,
    Nickname,
    Age,
    Birthday,
    Home,
    Hometown,
    Address,
    Employer,
    Job,
    School,
    Studies,
    Marriage,
    Email,
    Phone,
    Car,
    Diet,
    Allergy,
    Health,
    Language,
    Family,
    Pet,
    Hobby,
}

use Attribute::*;

/// Each attribute's key in English and in Chinese, and its other keys.
static KEYS: [(Attribute, &str, &str, Pattern); 22] = [
    (Name, "name", "姓名", Pattern::new("[full|real] name|姓名|名字|全名")),
    (Nickname, "nickname", "称呼", Pattern::new("nickname|preferred name|称呼|昵称|小名|外号")),
    (Age, "age", "年龄", Pattern::new("age|年龄|年纪")),
    (
        Birthday,
        "birthday",
        "生日",
        Pattern::new("birthday|birth date|birthdate|date of birth|dob|生日|出生日期"),
    ),
    (
        Home,
        "home",
        "居住地",
        Pattern::new(
            "home [city]|city|location|residence|live in|city of residence|居住地|所在地|[所在|居住] 城市|常住地",
        ),
    ),
    (Hometown, "hometown", "家乡", Pattern::new("hometown|home town|birthplace|家乡|老家|故乡|籍贯")),
    (Address, "address", "住址", Pattern::new("[home] address|[家庭] (住址|地址)")),
    (
        Employer,
        "employer",
        "工作单位",
        Pattern::new("(employer|company) [name]|workplace|work [at|for]|organization|[工作] 单位|公司|雇主"),
    ),
    (Job, "job", "职业", Pattern::new("job [title]|occupation|profession|role|position|职业|职位|工作|岗位")),
    (School, "school", "学校", Pattern::new("school|university|college|学校|大学")),
    (Studies, "studies", "专业", Pattern::new("study|major|field of study|专业")),
    (Marriage, "marital status", "婚姻状况", Pattern::new("(marital|relationship) status|婚姻状况")),
    (Email, "email", "邮箱", Pattern::new("(email|e mail) [address]|[电子] 邮箱 [地址]")),
    (
        Phone,
        "phone number",
        "电话",
        Pattern::new("[phone|mobile|cell|telephone] number|[联系] 电话 [号|号码]|手机 (号|号码)"),
    ),
    (Car, "car", "车", Pattern::new("car|vehicle|车")),
    (Diet, "diet", "饮食", Pattern::new("diet|dietary (preference|restriction)|饮食 [习惯]")),
    (Allergy, "allergy", "过敏", Pattern::new("[food] allergy|allergic to|allergen|过敏 [原|源]")),
    (Health, "health", "健康状况", Pattern::new("health|[medical|health] condition|健康状况|病史")),
    (Language, "speaks", "会说", Pattern::new("language spoken|spoken language|speak|会说")),
    (Family, "family", "家人", Pattern::new("family|家人")),
    (Pet, "pet", "宠物", Pattern::new("pet|宠物")),
    (Hobby, "hobby", "爱好", Pattern::new("hobby|interest|[兴趣] 爱好|兴趣")),
];

impl Attribute {
    pub fn named(words: &[Word]) -> Option<Attribute> {
        let own = |key: &&(Attribute, &str, &str, Pattern)| key.3.is(words);
        KEYS.iter().find(own).map(|key| key.0)
    }

    pub fn key(self, chinese: bool) -> &'static str {
        let (_, english, other, _) = &KEYS[self as usize];
        if chinese { other } else { english }
    }

    /// Whether several values stand together.
    pub fn is_list(self) -> bool {
        matches!(self, Allergy | Health | Language | Family | Pet | Hobby)
    }
}

/// The areas on which an attribute bears, whatever its value.
pub fn bearing(attribute: Attribute) -> Domains {
    use Attribute::*;

    use crate::language::domains::*;
    match attribute {
        Name | Nickname | Age | Birthday => IDENTITY,
        Home | Hometown | Address => NEARBY,
        Employer | Job => WORK,
        School | Studies | Language => LEARNING,
        Marriage | Family => FAMILY,
        Email | Phone => 0,
        Car => VEHICLES,
        Diet => FOOD,
        Allergy => FOOD | HEALTH | BODY_CARE,
        Health => FOOD | HEALTH | EXERCISE | TRAVEL,
        Pet => PETS,
        Hobby => LEISURE,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::text::words;

    #[test]
    fn each_attribute_answers_to_its_own_keys() {
        for (attribute, ..) in &KEYS {
            for chinese in [false, true] {
                assert_eq!(Attribute::named(&words(attribute.key(chinese))), Some(*attribute));
            }
        }
    }
}
