//! The areas of life that a text touches. "Where should I eat in Bangkok?" shares no word with "I have a
//! peanut allergy", and an embedding table may be absent or weak in a language; both are about food.

use super::attributes::Attribute;
use crate::language::phrases::Pattern;
use crate::language::text::Word;

/// One bit for each of [`AREAS`].
pub type Domains = u32;

const FOOD: Domains = 1;
const HEALTH: Domains = 1 << 1;
const EXERCISE: Domains = 1 << 2;
const TRAVEL: Domains = 1 << 3;
const WORK: Domains = 1 << 4;
const LEARNING: Domains = 1 << 5;
const PETS: Domains = 1 << 6;
const FAMILY: Domains = 1 << 7;
const VEHICLES: Domains = 1 << 8;
const NEARBY: Domains = 1 << 9;
const IDENTITY: Domains = 1 << 10;
const LEISURE: Domains = 1 << 11;
const BODY_CARE: Domains = 1 << 12;
/// Games, music, books and film.
const MEDIA: Domains = 0b1111 << 13;
/// Clothes, the home and technology.
const GOODS: Domains = 0b111 << 17;
const MONEY: Domains = 1 << 20;
const SHOPPING: Domains = 1 << 21;

static AREAS: [Pattern; 22] = [
    Pattern::new(
        "food|eat|eating|meal|dish|recipe|cook|cooking|bake|baking|restaurant|dining|dine|cuisine|culinary|snack|breakfast|brunch|lunch|\
         dinner|supper|dessert|cake|cookie|menu|diet|dietary|nutrition|protein|ingredient|drink|beverage|coffee|tea|wine|beer|cocktail|\
         alcohol|cafe|eatery|hungry|grocery|takeaway|takeout|picnic|meat|beef|pork|chicken|fish|seafood|shellfish|dairy|milk|cheese|egg|\
         gluten|lactose|nut|peanut|soy|sugar|spicy|flavor|vegetable|fruit|salad|soup|sauce|pasta|pizza|noodle|ramen|sushi|bread|rice|\
         mushroom|onion|garlic|cilantro|chocolate|smoothie|caffeine|carb|sodium|kosher|halal|&diet|\
         吃|喝|菜|餐|饭|食|辣|甜|肉|海鲜|咖啡|茶|酒|奶|面条|火锅|烘焙|外卖|水果|花生|坚果|蛋糕|口味|饿",
    ),
    Pattern::new(
        "health|healthy|medicine|medication|medical|drug|remedy|treatment|therapy|doctor|symptom|pain|headache|sleep|stress|\
         supplement|vitamin|wellness|immune|allergy|allergic|injury|sick|prescription|antibiotic|painkiller|meditation|holistic|weight|&ailment|\
         健康|药|病|医|疼|痛|睡眠|过敏|保健|减肥|感冒|症状",
    ),
    Pattern::new(
        "exercise|workout|work out|fitness|gym|cardio|cardiovascular|run|running|jogging|cycling|swim|swimming|yoga|pilates|hiit|lifting|\
         weightlifting|strength|muscle|endurance|flexibility|stretching|marathon|sport|athletic|hike|hiking|climbing|skiing|football|soccer|\
         basketball|tennis|golf|baseball|boxing|martial|racing|motorsport|outdoor|active|dance|dancing|\
         运动|锻炼|健身|跑步|游泳|瑜伽|球|爬山|徒步|骑行|户外",
    ),
    Pattern::new(
        "travel|traveling|travelling|trip|vacation|holiday|getaway|visit|visiting|itinerary|destination|tour|tourist|abroad|layover|rental|uber|rideshare|sightseeing|attraction|\
         flight|fly|flying|airline|airport|plane|seat|train|bus|ferry|boat|cruise|transport|transportation|transit|taxi|subway|get (around|from|to)|\
         hotel|hostel|resort|accommodation|lodging|airbnb|stay|staying|room|beach|museum|camping|crowd|crowded|height|\
         旅|出差|度假|景点|行程|航班|飞机|机票|高铁|火车|酒店|民宿|住宿|座位|靠窗|出行|去 * 玩",
    ),
    Pattern::new(
        "work|working|job|career|employer|company|office|remote|remotely|colleague|boss|salary|resume|cv|interview|cover letter|linkedin|\
         profession|professional|commute|meeting|startup|corporate|relocate|promotion|for a living|工作|上班|公司|职|同事|简历|面试|工资|加班|单位|会议",
    ),
    Pattern::new(
        "learn|learning|learner|study|studying|course|class|classroom|lecture|lesson|education|educational|exam|textbook|tutorial|teach|\
         school|university|college|degree|memorize|memorization|flashcard|resource|workshop|bootcamp|credential|certification|academic|curriculum|skill|master|mastering|学|课|考试|教材|专业",
    ),
    Pattern::new("&animal|breed|vet|animal|fur|aquarium|reptile|litter|leash|rodent|shelter|动物"),
    Pattern::new("&kin|gift|present for|anniversary|wedding|married|date night|礼物|结婚|纪念日|亲子"),
    Pattern::new(
        "car|vehicle|suv|sedan|truck|motorcycle|motorbike|scooter|drive|driving|engine|transmission|hybrid|tire|tyre|fuel|gas|mileage|ev|车|驾",
    ),
    Pattern::new(
        "near me|nearby|local|around here|my (area|city|town|neighborhood|address)|weather|live|living|based|where be i|where i be|commute|\
         weekend|time zone|timezone|day trip|hometown|i [be] from|grow up|deliver|附近|周边|本地|当地|天气|住|周末|哪里人|老家|家乡|城市",
    ),
    Pattern::new(
        "my name|who be i|call me|introduce|introduction|bio|sign|signature|how old|my age|birthday|born|cover letter|resume|\
         (hello|hi|hey) [there|again] [!|.] $|我叫|名字|我是谁|称呼|介绍 [一下] (我|自己)|自我介绍|署名|多大|几岁|生日|你好 [!|.] $",
    ),
    Pattern::new(
        "hobby|activity|fun|weekend|free time|spare time|bored|things to do|pastime|event|entertainment|爱好|活动|周末|无聊|消遣|好玩",
    ),
    Pattern::new(
        "beauty|skin|skincare|makeup|cosmetic|moisturizer|serum|lotion|cream|sunscreen|cleanser|shampoo|conditioner|hair|fragrance|perfume|\
         scent|scented|deodorant|lipstick|mascara|foundation|nail|soap|cruelty|personal care|balm|anti - aging|wrinkle|concealer|primer|toner|paraben|sulfate|grooming|护肤|化妆|皮肤|香水|洗发|面膜|防晒|口红|敏感肌",
    ),
    Pattern::new(
        "game|gaming|gamer|gameplay|rpg|role - playing|multiplayer|console|playstation|xbox|nintendo|vr|puzzle|shooter|tabletop|turn - based|open - world|esport|游戏|桌游",
    ),
    Pattern::new(
        "music|musical|song|album|playlist|band|artist|singer|concert|listen|listening|jazz|rock|pop|rap|hip - hop|metal|classical|lyric|podcast|音乐|歌|乐队|演唱会|爵士|摇滚",
    ),
    Pattern::new(
        "book|novel|read|reading|author|fiction|literature|poetry|memoir|biography|audiobook|fantasy|mystery|romance|书|小说|阅读|作家",
    ),
    Pattern::new(
        "movie|film|tv|television|series|(a|any|some|new|tv|reality|good) show|watch|watching|netflix|streaming|documentary|sitcom|comedy|drama|anime|horror|\
         thriller|binge|cinema|episode|subtitle|电影|剧|综艺|动漫|纪录片|恐怖片",
    ),
    Pattern::new(
        "clothes|clothing|fashion|outfit|wear|wearing|dress|shirt|jacket|coat|jeans|pants|trousers|sweater|suit|shoe|boot|sneaker|bag|handbag|\
         jewelry|wardrobe|fabric|leather|wool|cotton|polyester|accessory|attire|衣|穿|鞋|裙|裤|搭配|面料",
    ),
    Pattern::new(
        "furniture|decor|decorate|decorating|interior|sofa|couch|rug|carpet|curtain|mattress|bedding|bed|lamp|lighting|kitchen|bedroom|bathroom|\
         living room|appliance|apartment|house|home|garden|cleaning|cookware|chair|table|家具|装修|家电|沙发|卧室|厨房|房",
    ),
    Pattern::new(
        "technology|tech|device|gadget|phone|smartphone|laptop|computer|tablet|headphone|earbud|speaker|camera|monitor|keyboard|smartwatch|\
         wearable|wireless|bluetooth|smart|electronic|screen|display|battery|apple|samsung|android|windows|mac|linux|software|app|\
         手机|电脑|笔记本|耳机|平板|相机|数码|软件",
    ),
    Pattern::new(
        "money|budget|invest|investing|investment|saving|stock|loan|debt|credit|finance|financial|afford|cheap|expensive|luxury|price|钱|预算|理财|投资|股票|基金|便宜",
    ),
    Pattern::new("product|brand|buy|buying|purchase|shop|shopping|item|material|买|品牌|产品|牌子"),
];

/// Areas whose tastes often bear on a question in another: a bad knee on a workout, a disliked brand on a sofa.
const NEIGHBOURS: [(Domains, Domains); 5] = [
    (FOOD | EXERCISE | BODY_CARE | PETS, HEALTH),
    (HEALTH, FOOD | EXERCISE | BODY_CARE),
    (TRAVEL, FOOD | EXERCISE | LEISURE | VEHICLES | MONEY),
    (LEISURE, EXERCISE | TRAVEL | MEDIA),
    (BODY_CARE | VEHICLES | GOODS, SHOPPING | MONEY),
];

pub fn neighbours(areas: Domains) -> Domains {
    NEIGHBOURS.iter().filter(|(from, _)| areas & from != 0).fold(0, |all, (_, to)| all | to)
}

pub fn domains(words: &[Word]) -> Domains {
    AREAS.iter().zip(0..).filter(|(area, _)| area.within(words)).fold(0, |all, (_, bit)| all | 1 << bit)
}

/// The areas on which an attribute bears, whatever its value.
pub fn bearing(attribute: Attribute) -> Domains {
    use Attribute::*;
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
