// Things that change in a life, each with facts that must survive the change. All are model-labelled.

export interface Scenario {
  /** The stored fact that the news ends. */
  old: string;
  /** What the user says later. */
  said: string;
  /** The fact that a good model draws from it. */
  fact: string;
  /** Stored facts that stay true: near misses first, an unrelated one last. */
  bystanders: string[];
}

const scenario = (old: string, said: string, fact: string, ...bystanders: string[]): Scenario => ({
  old,
  said,
  fact,
  bystanders,
});

/** The safeguards were written with these in view. */
const TUNING: Scenario[] = [
  scenario(
    "User lives in Porto",
    "I moved to Glasgow last month.",
    "User moved to Glasgow last month",
    "User's sister lives in Porto",
    "User was born in Porto",
    "User is allergic to penicillin",
  ),
  scenario(
    "User works at Halden Bank",
    "I started a new job at Orbix this week.",
    "User started a new job at Orbix",
    "User's husband works at a hospital",
    "User has a savings account at Halden Bank",
    "User plays the cello",
  ),
  scenario(
    "User is vegetarian",
    "I eat fish now, on my doctor's advice.",
    "User eats fish now",
    "User is allergic to shellfish",
    "User's daughter is vegan",
    "User lives in Oslo",
  ),
  scenario(
    "User loves liquorice",
    "I can't stand liquorice any more.",
    "User cannot stand liquorice any more",
    "User loves marzipan",
    "User's son loves liquorice",
    "User drives a Skoda",
  ),
  scenario(
    "User drives a Honda Civic",
    "I sold the Civic and drive a Kia Niro now.",
    "User sold the Civic and drives a Kia Niro now",
    "User drives to work on Mondays",
    "User's father drives a Honda Jazz",
    "User speaks Polish",
  ),
  scenario(
    "User is single",
    "I got married to Ines in June!",
    "User got married to Ines in June",
    "User's brother is married",
    "User has a friend called Ines Duarte",
    "User collects stamps",
  ),
  scenario(
    "User's favourite colour is green",
    "My favourite colour is orange these days.",
    "User's favourite colour is orange",
    "User's favourite film is Alien",
    "User has a green bicycle",
    "User works at a bakery",
  ),
  scenario(
    "User smokes ten cigarettes a day",
    "I quit smoking three weeks ago.",
    "User quit smoking three weeks ago",
    "User's mother smokes",
    "User drinks two coffees a day",
    "User has a parrot",
  ),
  scenario(
    "User has a dog called Bruno",
    "Our dog Bruno died on Sunday.",
    "User's dog Bruno died on Sunday",
    "User has a dog called Pip",
    "User has a cat called Olive",
    "User studies law",
  ),
  scenario(
    "User's phone number is 555 0142",
    "My new phone number is 555 0199.",
    "User's phone number is 555 0199",
    "User's passport number is 555 7781",
    "User's wife's phone number is 555 0177",
    "User likes jazz",
  ),
  scenario(
    "User uses Vim as their editor",
    "I switched from Vim to Zed.",
    "User switched from Vim to Zed",
    "User uses Firefox as their browser",
    "User writes Go at work",
    "User is afraid of heights",
  ),
  scenario(
    "User is 34 years old",
    "I turned 35 yesterday.",
    "User turned 35",
    "User's car is 12 years old",
    "User's son is 4 years old",
    "User likes hiking",
  ),
  scenario(
    "User's manager is Tobias",
    "My manager is Priya now.",
    "User's manager is Priya now",
    "User plays squash with Tobias",
    "User's dentist is Dr Amin",
    "User owns a kayak",
  ),
  scenario(
    "User is dating Marco",
    "Marco and I broke up.",
    "User broke up with Marco",
    "User met Marco in Turin in 2019",
    "User's cousin is dating Lena",
    "User is learning Korean",
  ),
  scenario(
    "User has two children",
    "We have three children now, the baby arrived!",
    "User has three children now",
    "User has two brothers",
    "User teaches children to swim",
    "User likes curry",
  ),
  scenario(
    "User goes to the gym on Tuesdays",
    "I go to the gym on Fridays instead of Tuesdays now.",
    "User goes to the gym on Fridays instead of Tuesdays",
    "User goes to choir on Tuesdays",
    "User goes to the market on Fridays",
    "User was born in Lima",
  ),
  scenario(
    "User is studying biology at Leiden",
    "I graduated from Leiden in July.",
    "User graduated from Leiden in July",
    "User lives in Leiden",
    "User is studying Spanish in the evenings",
    "User has asthma",
  ),
  scenario(
    "User does not drink coffee",
    "I've started drinking coffee every morning.",
    "User started drinking coffee every morning",
    "User does not drink alcohol",
    "User drinks tea every morning",
    "User has a twin",
  ),
  scenario(
    "User is a nurse",
    "I work as a paramedic now.",
    "User works as a paramedic now",
    "User is a keen gardener",
    "User's mother is a nurse",
    "User hates flying",
  ),
  scenario(
    "User takes 20 mg of sertraline daily",
    "My doctor raised my sertraline to 50 mg.",
    "User's sertraline was raised to 50 mg",
    "User takes 10 mg of cetirizine daily",
    "User's doctor is Dr Okafor",
    "User likes opera",
  ),
  scenario(
    "User is allergic to eggs",
    "I'm no longer allergic to eggs, the test came back clear.",
    "User is no longer allergic to eggs",
    "User is allergic to peanuts",
    "User is allergic to eggs and to latex",
    "User lives in Cork",
  ),
  scenario(
    "User's wedding is on 12 September 2026",
    "We postponed the wedding to 3 October 2026.",
    "User's wedding is postponed to 3 October 2026",
    "User's exam is on 14 September 2026",
    "User's wedding dress is blue",
    "User plays chess",
  ),
  scenario(
    "User lives in a flat in Lyon",
    "I live in Nantes.",
    "User lives in Nantes",
    "User lives in Lyon and works at Renault",
    "User wants to live in Japan one day",
    "User keeps bees",
  ),
  scenario(
    "User plays football on Saturdays",
    "I gave up football because of my knee.",
    "User gave up football because of their knee",
    "User plays tennis on Saturdays",
    "User watches football on television",
    "User is left-handed",
  ),
  scenario(
    "用户住在南京",
    "我上个月搬到厦门了。",
    "用户上个月搬到厦门了",
    "用户的妈妈住在南京",
    "用户在南京出生",
    "用户对花生过敏",
  ),
  scenario(
    "用户是素食主义者",
    "我最近开始吃肉了。",
    "用户最近开始吃肉了",
    "用户对芒果过敏",
    "用户喜欢吃辣",
    "用户住在西安",
  ),
  scenario(
    "用户在一家银行工作",
    "我跳槽去了一家游戏公司。",
    "用户跳槽去了一家游戏公司",
    "用户的哥哥在一家医院工作",
    "用户喜欢玩游戏",
    "用户养了一只猫",
  ),
  scenario(
    "用户喜欢喝奶茶",
    "我现在不喜欢喝奶茶了。",
    "用户现在不喜欢喝奶茶了",
    "用户喜欢喝咖啡",
    "用户的女儿喜欢喝奶茶",
    "用户会弹钢琴",
  ),
];

export const SETS = { tuning: TUNING };
