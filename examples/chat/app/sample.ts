// The sample chat, as questions with scripted answers. It is played through Kedge like any other chat.
// It outgrows the smallest budget, one answer breaks the user's rule, and the last question, which the
// built-in responder answers, is about a detail that has been cut by then. The places are invented.

type Sample = [question: string, answer?: string][];

const en: Sample = [
  [
    "Help me plan a sailing weekend",
    "Gladly. Tell me about the boat, the crew and where you start from, and we can work through the route, the food and what to pack.",
  ],
  [
    "We've chartered a 32-foot sloop called Marigold.",
    "A boat of that size sleeps four in comfort and is easy for two to handle. Ask the charter firm for an hour's handover, so that you can find the seacocks, the battery switch and the reefing lines before you need them. In this sample, the spare key is in the blue locker behind the chandlery.",
  ],
  [
    'From now on, never use the word "obviously".',
    "Understood. Where are you hoping to sail, and how much experience does the crew have between them?",
  ],
  [
    "Four adults, two of them beginners. The idea is to leave on Saturday morning, anchor overnight at Gull Cove and come back on Sunday.",
    "That is a good first trip. Plan on four knots, and keep each day under five hours so that the beginners still enjoy it.\n\n1. **Saturday:** leave by nine, stop for lunch, and anchor by four.\n2. **Sunday:** swim, have a slow breakfast, and sail home with time in hand.",
  ],
  [
    "I'm allergic to shellfish. What should we cook on a two-burner stove?",
    "Cook one-pot meals, and prepare what you can at home.\n\n- **Saturday lunch:** wraps, made before you cast off\n- **Dinner:** chickpea and chorizo stew with bread\n- **Sunday:** porridge, then eggs in tomato sauce\n\nRead the labels on stock cubes and curry pastes, which often hide shrimp.",
  ],
  [
    "How much drinking water and fuel do we need for two days?",
    "Allow three litres of drinking water a person a day, so twenty-four litres, in bottles rather than from the tank. A small diesel burns about two litres an hour. Leave with enough to motor the whole way there and back, and a third more in reserve.",
  ],
  [
    "One of the beginners gets seasick. Is there anything that really helps?",
    "Obviously, tablets work best when taken the night before and again at breakfast; a pharmacist can say which kind suits. Keep them on deck, warm and looking at the horizon. Giving them the wheel often works better than anything, and nobody who feels queasy should be sent below to make tea.",
  ],
  [
    "How do I work out how much anchor chain to let out?",
    "Take the depth at high water, add the height of the bow, and multiply by four for chain or by six for chain and rope. In six metres, with the bow a metre up, that is twenty-eight metres of chain. Then reverse gently to dig the anchor in, and watch two marks ashore to see that you are holding.",
  ],
  [
    "The charter list also mentions a kedge. What is that for?",
    "A kedge is a second, lighter anchor. You row it out in the dinghy to pull the boat off the mud if you run aground, or set it from the stern to stop her swinging in a narrow creek. It is small enough to carry, which is what makes it useful.",
  ],
  [
    "What forecast would make you call the whole trip off?",
    "With beginners aboard, stay in if it says force six or more, fog, or thunder. Be wary too of a force five blowing against the tide, which builds a short, steep sea. Check on Thursday, on Friday night and again on Saturday morning, and have a walk or a pub lunch ready as the other plan.",
  ],
  [
    "Give me a packing list that I can send to the crew.",
    "One soft bag each, since suitcases do not stow.\n\n- Waterproof jacket and trousers\n- Two warm layers and a woolly hat\n- Shoes with pale, grippy soles\n- Sunglasses on a cord, and sun cream\n- A sleeping bag, a towel and a head torch\n- Any medicine, in a dry bag",
  ],
  [
    "What should the safety briefing cover before we leave?",
    "Keep it to ten minutes, and show rather than tell. Fit every lifejacket. Point out the boom, the gas tap, the fire blanket and the first-aid kit. Have each person start the engine and find the distress button on the radio. Finish with what to do if someone falls in: shout, point, and keep pointing.",
  ],
  [
    "Which knots are worth teaching them on the way out?",
    "Three will do. A **bowline** makes a loop that will not slip. A **round turn and two half hitches** ties a fender on, and can be undone under load. A **figure of eight** stops a sheet from running out of its block. Give each beginner a short length of line to practise with.",
  ],
  [
    "And how do we split the costs fairly afterwards?",
    "Put the charter, the diesel, the mooring fees and the groceries in one pot and divide by four. Let one person pay for everything and keep the receipts, then settle up on Sunday evening. Agree beforehand that any damage is shared, whoever was steering.",
  ],
  [
    "Any last advice for bringing her back into the marina on Sunday?",
    "Rig fenders and lines on both sides while you still have room, and give everyone one job. Approach no faster than you would be willing to hit the pontoon. Nobody jumps: they step ashore when it is close. If it looks wrong, back out and go round again.",
  ],
  ["Remind me, where is the spare key?"],
];

const zh: Sample = [
  ["帮我计划一次周末帆船出海", "好的。先说说船、船员和出发的地方，我们再一起把航线、伙食和行李一项项定下来。"],
  [
    "我们租了一条32英尺的帆船，叫金盏花号。备用钥匙放在船具店后面的蓝色储物柜里。",
    "这个尺寸的船睡四个人很宽敞，两个人就能操控。请租船公司留出一小时做交接，提前找到海底阀、电源总闸和缩帆索，免得用的时候手忙脚乱。",
  ],
  ["以后不要再说“显然”。", "明白了。你们打算去哪里？船员里有几位出过海？"],
  [
    "四个大人，其中两个是新手。打算周六早上出发，在海鸥湾抛锚过夜，周日返航。",
    "很适合第一次出海。按四节航速来算，每天不超过五小时，新手才不会太累。\n\n1. **周六：** 九点前出发，中途吃午饭，四点前抛锚。\n2. **周日：** 游个泳，慢慢吃早饭，留足时间返航。",
  ],
  [
    "我对贝类过敏。船上只有两个灶眼，做什么吃比较好？",
    "尽量做一锅出的菜，能在家备好的先备好。\n\n- **周六午饭：** 出发前卷好的卷饼\n- **晚饭：** 土豆炖牛肉配米饭\n- **周日：** 小米粥，再来一碗番茄鸡蛋面\n\n调料要看配料表，蚝油和海鲜酱都别带。",
  ],
  [
    "两天需要带多少饮用水和燃油？",
    "饮用水按每人每天三升算，一共二十四升，用瓶装水，别喝水箱里的。小型柴油机每小时大约烧两升油，出发时的油量要够全程开机往返，再多留三分之一备用。",
  ],
  [
    "有个新手容易晕船，有什么真正管用的办法？",
    "显然，晕船药最好前一晚吃一次，早饭时再吃一次，具体哪种可以问药师。让他待在甲板上，注意保暖，看着远处的海平线。让他掌舵往往比什么都管用，千万别叫他下舱烧水。",
  ],
  [
    "抛锚的时候，锚链该放多长？",
    "用高潮时的水深加上船头的高度，全锚链乘以四，链加绳乘以六。水深六米、船头高一米，就放二十八米锚链。然后轻轻倒车让锚抓底，再盯住岸上两个参照物，确认没有走锚。",
  ],
  [
    "租船清单上还有一只小锚，是做什么用的？",
    "那是一只轻便的副锚。搁浅时可以用小艇把它送出去，再把船拉离浅滩；在狭窄的水道里也可以从船尾抛下，防止船身打转。它小到一个人就能搬动，所以才好用。",
  ],
  [
    "什么样的天气预报应该直接取消行程？",
    "船上有新手，预报六级以上的风、大雾或雷雨就不要出海。五级风顶着潮流时浪又短又陡，也要当心。周四、周五晚上和周六早上各看一次预报，再准备一个爬山或聚餐的备选方案。",
  ],
  [
    "给我一份可以发给大家的行李清单。",
    "每人一个软包，行李箱在船上没处放。\n\n- 防水外套和防水裤\n- 两件保暖衣物和一顶帽子\n- 浅色防滑底的鞋\n- 带挂绳的墨镜和防晒霜\n- 睡袋、毛巾和头灯\n- 常用药，装在防水袋里",
  ],
  [
    "出发前的安全讲解要包括哪些内容？",
    "控制在十分钟以内，多演示，少讲道理。帮每个人调好救生衣，指出横杆、燃气阀、灭火毯和急救箱的位置。让每个人都启动一次发动机，找到电台上的遇险按钮。最后讲有人落水怎么办：大声喊，用手指着，一直指着。",
  ],
  [
    "路上值得教他们哪几种绳结？",
    "三种就够了。**称人结**能打出不会滑动的绳圈；**旋圆双半结**用来系防碰球，受力时也解得开；**八字结**可以防止缭绳从滑轮里跑掉。给每位新手一小段绳子，让他们随手练习。",
  ],
  [
    "回来以后费用怎么分摊比较公平？",
    "把租金、柴油、泊位费和伙食费放在一起，除以四。由一个人统一付款并留好小票，周日晚上结清。事先说好，万一有磕碰损坏，不管当时是谁掌舵，都由大家一起承担。",
  ],
  [
    "周日把船开回码头，还有什么要注意的？",
    "趁水面还开阔，先在两舷挂好防碰球、备好缆绳，每人只负责一件事。靠泊的速度越慢越好。谁都不许跳，等船贴近了再跨上去。感觉不对就退出来，绕一圈重新来过。",
  ],
  ["提醒我一下，备用钥匙放在哪里？"],
];

export const SAMPLES = { en, zh };
