//! Word lists that several patterns share. A pattern names one as `&name`.

use super::pattern::Pattern;

pub fn list(name: &str) -> Option<&'static Pattern> {
    Some(match name {
        "kin" => &KIN,
        "animal" => &ANIMAL,
        "job" => &JOB,
        "diet" => &DIET,
        "ailment" => &AILMENT,
        "language" => &LANGUAGE,
        "count" => &COUNT,
        "habit" => &HABIT,
        "prose" => &PROSE,
        "nationality" => &NATIONALITY,
        "city" => &CITY,
        "end" => &END,
        "not" => &NOT,
        _ => return None,
    })
}

/// Adverbs that leave a statement as true as it was.
pub static ADVERB: Pattern = Pattern::new(
    "really|just|also|now|currently|presently|actually|still|already|recently|finally|officially|absolutely|\
     strongly|totally|truly|simply|definitely|particularly|especially|generally|typically|usually|mostly|\
     mainly|primarily|personally|genuinely|honestly|completely|strictly|firmly|deeply|highly|greatly|very|\
     quite|pretty|much|so|super|extremely|severely|mildly|slightly|seriously|deathly|terribly|incredibly|\
     utterly|actively|adamantly|vehemently|thoroughly|entirely|fully|consciously|intensely|passionately|\
     categorically|morally|ethically|happily|always|both|all|kind of|kinda|a bit|a little|easily|somewhat|tend to|\
     现在|目前|如今|一直|一向|向来|从小|平时|平常|通常|一般|其实|已经|最近|刚刚|刚|也|还是|还|都|就|很|挺|蛮|\
     非常|特别|十分|超级|超|比较|真的|真|有点儿|有点|有些|尤其|更加|更|最|可|实在|确实|完全|严重|今年|个人|天生|又|极其|相当",
);

pub static KIN: Pattern = Pattern::new(
    "[older|younger|elder|little|big|baby|twin|oldest|eldest|youngest|other|best|step|half] [-] \
     (wife|husband|spouse|partner|girlfriend|boyfriend|fiance|fiancee|fiancé|fiancée|mother|mom|mum|father|dad|\
     parent|sister|brother|sibling|son|daughter|kid|child|children|baby|toddler|twin|grandmother|grandma|\
     grandfather|grandpa|grandparent|grandson|granddaughter|grandchildren|grandkid|aunt|uncle|niece|nephew|\
     cousin|friend|boss|manager|colleague|coworker|roommate|flatmate|neighbor|neighbour|family) [- in - law]|\
     老婆|妻子|太太|媳妇|爱人|老公|丈夫|先生|女朋友|女友|男朋友|男友|对象|妈妈|妈|母亲|老妈|爸爸|爸|父亲|老爸|父母|爸妈|\
     姐姐|姐|妹妹|妹|哥哥|哥|弟弟|弟|[大|小] (儿子|女儿)|闺女|孩子|小孩|宝宝|娃|双胞胎|爷爷|奶奶|外公|外婆|姥姥|姥爷|孙子|孙女|\
     叔叔|阿姨|舅舅|姑姑|婆婆|公公|岳父|岳母|侄子|侄女|外甥女|外甥|(表|堂) (哥|姐|弟|妹)|朋友|好朋友|闺蜜|同事|同学|室友|\
     老板|上司|领导|下属|邻居|家人",
);

pub static ANIMAL: Pattern = Pattern::new(
    "dog|puppy|pup|cat|kitten|rabbit|bunny|hamster|guinea pig|parrot|budgie|cockatiel|bird|goldfish|turtle|\
     tortoise|snake|lizard|gecko|ferret|horse|pony|pet|retriever|labrador|lab|poodle|beagle|terrier|bulldog|\
     collie|spaniel|husky|corgi|pug|dachshund|german shepherd|greyhound|chihuahua|tabby|\
     狗狗|小狗|狗|犬|猫咪|小猫|猫|兔子|仓鼠|鹦鹉|乌龟|金鱼|宠物|金毛|柯基|泰迪|哈士奇|拉布拉多|边牧|萨摩耶|英短|美短|布偶",
);

/// The last word of a job title.
pub static JOB: Pattern = Pattern::new(
    "engineer|developer|dev|programmer|designer|architect|scientist|analyst|researcher|manager|director|\
     consultant|accountant|auditor|lawyer|attorney|solicitor|barrister|paralegal|judge|doctor|physician|surgeon|\
     nurse|midwife|dentist|pharmacist|paramedic|therapist|physiotherapist|psychologist|psychiatrist|counselor|\
     vet|veterinarian|pediatrician|dietitian|teacher|professor|lecturer|tutor|instructor|coach|trainer|student|\
     undergraduate|postdoc|librarian|writer|author|editor|journalist|reporter|copywriter|translator|interpreter|\
     photographer|artist|illustrator|musician|singer|actor|actress|producer|chef|baker|barista|bartender|\
     waiter|waitress|farmer|pilot|attendant|driver|mechanic|electrician|plumber|carpenter|builder|contractor|\
     welder|technician|firefighter|officer|soldier|agent|realtor|broker|banker|trader|economist|actuary|\
     marketer|recruiter|salesperson|salesman|rep|representative|assistant|administrator|receptionist|cashier|\
     clerk|specialist|coordinator|supervisor|executive|founder|cofounder|ceo|cto|cfo|entrepreneur|freelancer|\
     business owner|worker|intern|apprentice|biologist|chemist|physicist|geologist|statistician|historian|\
     hairdresser|stylist|florist|surveyor|planner|operator|lead|homemaker|civil servant|\
     工程师|程序员|设计师|建筑师|科学家|分析师|研究员|经理|总监|主管|顾问|会计师|会计|律师|法官|医生|大夫|护士|药剂师|\
     咨询师|治疗师|老师|教师|教授|讲师|助教|教练|学生|研究生|博士生|本科生|高中生|作家|编辑|记者|翻译|摄影师|画家|歌手|\
     演员|导演|厨师|农民|飞行员|空姐|司机|电工|工人|技师|警察|军人|消防员|公务员|销售员|销售|运营|客服|助理|秘书|\
     职员|专员|店长|创始人|合伙人|自由职业者|实习生|主妇|全职妈妈|快递员|服务员|导游|主播|开发|首席 _ _ 官",
);

pub static DIET: Pattern = Pattern::new(
    "vegan|vegetarian|veggie|pescatarian|pescetarian|flexitarian|omnivore|plant [-] based|keto|ketogenic|paleo|\
     carnivore|纯素食|纯素|素食",
);

pub static AILMENT: Pattern = Pattern::new(
    "diabetes|asthma|arthritis|celiac|coeliac|crohn|ibs|epilepsy|migraine|eczema|psoriasis|rosacea|acne|\
     insomnia|anxiety|depression|adhd|autism|dyslexia|ptsd|ocd|hypertension|blood pressure|cholesterol|gout|\
     anemia|anaemia|osteoporosis|vertigo|tinnitus|apnea|reflux|gerd|hay fever|cancer|disease|disorder|syndrome|\
     disability|impairment|sickness|claustrophobia|pacemaker|(medical|chronic|heart|skin|health|respiratory) _|\
     (sensitive|dry|oily) (skin|stomach|scalp|eye|teeth)|(bad|weak|injured) (knee|back|hip|ankle|shoulder)|\
     (knee|back|joint|hip|neck|shoulder|mobility|digestive|kidney) (pain|injury|problem|issue)|limited mobility|\
     糖尿病|高血压|低血压|低血糖|高血脂|哮喘|痛风|关节炎|鼻炎|胃炎|胃病|心脏病|肾病|偏头痛|失眠|抑郁症|焦虑症|贫血|湿疹|\
     癫痫|甲亢|甲减|颈椎病|腰椎间盘突出|脂肪肝|色盲|恐高症",
);

pub static LANGUAGE: Pattern = Pattern::new(
    "english|chinese|mandarin|cantonese|spanish|french|german|italian|portuguese|russian|japanese|korean|\
     arabic|hindi|urdu|bengali|tamil|dutch|swedish|norwegian|danish|finnish|polish|czech|turkish|greek|hebrew|\
     persian|thai|vietnamese|indonesian|tagalog|ukrainian|swahili|welsh|\
     中文|英文|普通话|(汉|英|日|韩|法|德|俄|粤|泰|西班牙|葡萄牙|意大利|阿拉伯) 语",
);

/// Those that are not also the name of a language.
static NATIONALITY: Pattern = Pattern::new(
    "american|british|canadian|australian|indian|irish|scottish|mexican|brazilian|nigerian|kenyan|egyptian|filipino|\
     pakistani|swiss|austrian|belgian|argentinian|colombian|singaporean|malaysian|israeli|south african",
);

/// Chinese has no capitals to tell a town from a firm in 我在…工作, so the common places are listed.
static CITY: Pattern = Pattern::new(
    "北京|上海|天津|重庆|广州|深圳|杭州|南京|苏州|成都|武汉|西安|长沙|郑州|青岛|济南|厦门|福州|合肥|宁波|无锡|东莞|佛山|昆明|\
     沈阳|大连|哈尔滨|香港|澳门|台北|广东|浙江|江苏|山东|四川|湖北|湖南|福建|河南|河北|安徽|陕西|云南|辽宁|国外|美国|英国|\
     日本|德国|加拿大|新加坡|澳洲|纽约|伦敦|东京|外地|老家",
);

pub static COUNT: Pattern = Pattern::new(
    "#|(twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety) [[-] (one|two|three|four|five|six|seven|eight|nine)]|one|two|three|four|five|six|seven|\
     eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen|\
     [二|三|四|五|六|七|八|九] 十 [一|二|三|四|五|六|七|八|九]|一|二|两|三|四|五|六|七|八|九",
);

/// Verbs that after "never", "only" or "don't" describe how someone lives, not what happened once.
pub static HABIT: Pattern = Pattern::new(
    "eat|drink|consume|smoke|use|buy|purchase|shop|wear|watch|read|listen to|play|travel|fly|stay (at|in)|book|\
     drive|ride|cook|dine|order|exercise|work out|swim|own|support|attend|participate in|engage in|visit|\
     choose|opt for|adopt|date|invest in|rent|take|follow|consider|tolerate|handle|digest|touch|sleep|commute",
);

/// Things that a user asks to have written.
pub static PROSE: Pattern = Pattern::new(
    "story|poem|song|rap|essay|letter|email|e - mail|post|tweet|bio|biography|resume|speech|script|dialogue|\
     monologue|scene|novel|chapter|diary|limerick|haiku|joke|ad|advertisement|article|blog|caption|text|sentence|\
     paragraph|passage|message|transcript|document|review|excerpt|quote|lyric|draft|note|conversation|phrase|\
     故事|小说|诗|歌词|作文|文章|邮件|信|剧本|台词|对话|日记|文案|简历|句子|句话|段话|段落|文字|文本|文档|内容|消息|评论|原文",
);

/// The end of a phrase.
static END: Pattern = Pattern::new(
    "~ [any more|again|too|these days|here|了|啦|啊|呀|哦] ($|,|.|!|;|—|and|but|so|because|since)",
);

static NOT: Pattern = Pattern::new("[do] ~ (not|no longer) ~");
