//! What is known about each language's words. Adding a language is adding an entry here.
//!
//! Lists are separated by white space, and hold words as they are after folding: lower case, and simplified
//! where the script is Chinese.

use rust_stemmers::{Algorithm, Stemmer};

pub(super) struct Language {
    /// Function and question words. A term of an unspaced script is also one when all its characters are.
    pub stop_words: &'static str,
    /// In an unspaced script, what belongs to the asking. It is cut from a question before that is read into terms.
    pub asking: &'static str,
    pub negations: &'static str,
    /// `base:form,form`, for what the stemmer cannot know. A form that is a common word of its own is left out.
    pub irregular: &'static str,
    /// Gives the stem of a word that may be of this language. A function rather than an `Algorithm`, so that
    /// the linker leaves the other stemmers out.
    pub stem: fn(&str) -> Option<String>,
    /// What follows an apostrophe and is dropped.
    pub clitics: &'static [&'static str],
    /// Gives the form that is indexed, for a character that is a variant.
    pub variant: fn(char) -> Option<char>,
    /// Words whose full stop does not end a sentence.
    pub abbreviations: &'static str,
    /// What makes a question of a sentence that has no closing mark: a word or `two_words` at its start,
    pub question_starts: &'static str,
    /// characters anywhere in it,
    pub question_parts: &'static str,
    /// or characters at its end.
    pub question_ends: &'static str,
}

pub(super) static LANGUAGES: [Language; 5] = [ENGLISH, CHINESE, JAPANESE, KOREAN, THAI];

const NOTHING: Language = Language {
    stop_words: "",
    asking: "",
    negations: "",
    irregular: "",
    stem: |_| None,
    clitics: &[],
    variant: |_| None,
    abbreviations: "",
    question_starts: "",
    question_parts: "",
    question_ends: "",
};

const ENGLISH: Language = Language {
    // "may" is missing because it is a month.
    stop_words: "a about above after again against all also am an and any anything are aren't as at be because
        been before being below between both but by can can't cannot could couldn't did didn't do does doesn't
        doing don't during each either else ever few for from had hadn't has hasn't have haven't having he her
        here hers herself him himself his how i if in into is isn't it its itself just many me might mine more
        most much must my myself neither no nor not of off on once only onto or other our ours ourselves out
        over please shall she should shouldn't so some something such than that the their theirs them
        themselves then there these they this those through to too under until up upon us very was wasn't we
        were weren't what when where whether which while who whom whose why will with won't would wouldn't yet
        you your yours yourself yourselves",
    negations: "no not never none nor neither nobody nothing nowhere without cannot hardly barely
        dont doesnt didnt cant isnt arent wasnt werent havent hasnt couldnt wouldnt shouldnt",
    irregular: "be:am,is,are,was,were,been have:has,had do:does,did,done go:goes,went,gone
        awake:awoke,awoken beat:beaten become:became begin:began,begun bend:bent bite:bitten bleed:bled
        blow:blew,blown break:broke,broken breed:bred bring:brought build:built burn:burnt buy:bought
        catch:caught choose:chose,chosen come:came deal:dealt dig:dug draw:drew,drawn dream:dreamt
        drink:drank,drunk drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought
        find:found flee:fled fly:flew,flown forget:forgot,forgotten forgive:forgave,forgiven
        freeze:froze,frozen get:got,gotten give:gave,given grow:grew,grown hang:hung hear:heard hide:hid,hidden
        hold:held keep:kept know:knew,known lay:laid lead:led learn:learnt leave:left lend:lent lose:lost
        make:made mean:meant meet:met overcome:overcame pay:paid rebuild:rebuilt rewrite:rewrote,rewritten
        ride:rode,ridden ring:rang rise:risen run:ran say:said see:saw,seen seek:sought sell:sold send:sent
        sew:sewn shake:shook,shaken shine:shone shoot:shot show:shown shrink:shrank,shrunk sing:sang,sung
        sink:sank,sunk sit:sat sleep:slept slide:slid speak:spoke,spoken spend:spent spin:spun stand:stood
        steal:stole,stolen stick:stuck sting:stung strike:struck swear:swore,sworn sweep:swept swim:swam,swum
        swing:swung take:took,taken teach:taught tear:tore,torn tell:told think:thought throw:threw,thrown
        undergo:underwent,undergone understand:understood wake:woke,woken wear:wore,worn weave:wove,woven
        weep:wept win:won withdraw:withdrew,withdrawn write:wrote,written
        child:children grandchild:grandchildren person:people man:men woman:women foot:feet tooth:teeth
        mouse:mice goose:geese wife:wives knife:knives wolf:wolves shelf:shelves bookshelf:bookshelves
        half:halves calf:calves loaf:loaves scarf:scarves thief:thieves bus:buses quiz:quizzes cactus:cacti
        fungus:fungi crisis:crises analysis:analyses diagnosis:diagnoses thesis:theses criterion:criteria
        phenomenon:phenomena",
    stem: |word| {
        let is_english = word.bytes().all(|byte| byte.is_ascii_lowercase());
        is_english.then(|| Stemmer::create(Algorithm::English).stem(word).into_owned())
    },
    clitics: &["s", "m", "d", "re", "ve", "ll"],
    abbreviations: "mr mrs ms dr prof st mt jr sr vs approx dept fig vol jan feb aug sept oct nov dec",
    question_starts: "what which who whom whose why how where when_is when_was when_did when_do when_does
        when_will is are am was were does did can could would should shall do_i do_you do_we do_they have_i
        have_you have_we has will_i will_you will_it",
    ..NOTHING
};

const CHINESE: Language = Language {
    stop_words: "的 了 着 过 吗 呢 吧 啊 呀 嘛 哦 啦 么 我 你 您 他 她 它 们 咱 是 在 有 和 与 或 也 都 就 还 又
        很 把 被 给 从 对 这 那 哪 谁 啥 什 怎 几 个 些 之 而 但 不 没 请
        为什 为何 如何 多少 多久 哪里 哪儿 这里 那里 这儿 那儿 怎样 么样 这样 那样 时候 么时 一个 一下 一些 可以
        因为 所以 如果 或者 而且 然后 虽然 已经 其实 自己 关于 是否 请问",
    asking: "为什么 什么时候 什么样 什么 甚么 怎么样 怎么办 怎么 怎样 为何 如何 何时 多少 多久 多长时间 哪里 哪儿 哪些 哪个
        哪一个 哪一家 哪家 哪一种 哪种 哪一天 哪天 哪一 哪位 哪款 几个 这个 那个 这些 那些 那家 那种 那款 那位 那次 这次 这里
        那里 这样 那样 一个 一下 一些 的时候 时候 是不是 有没有 能不能 要不要 会不会 是否 可以 因为 所以 如果 或者 还是 而且
        然后 虽然 已经 其实 自己 关于 请问 我们 你们 他们 她们 还记得 记不记得 记得 告诉我 告诉过 跟你说 和你说 跟我说 帮我 给我
        提到 提过 提起 说过 聊过 讲过 来着 到底 究竟 分别 一共 总共 具体 大概 现在 目前 如今 之前 以前 上次 当时 当初 后来 最近
        曾经 东西 事情 什么事 做了什么 做过什么 做什么 做了啥 干了什么 干什么 干嘛 干啥 发生了什么 去哪 那天",
    negations: "不 没 未 无 别 勿 没有 不再 不是 从未 从不",
    // Traditional characters in common use. Where several became one, all fold to it.
    variant: crate::simplified::simplified,
    question_parts: "什么 怎么 怎样 为何 如何 多少 多久 哪 谁 啥 是否 是不是 有没有 能不能 要不要 会不会 请问 几点",
    question_ends: "吗 呢",
    ..NOTHING
};

const JAPANESE: Language = Language {
    stop_words: "は が を に の で と も へ か た て だ る",
    asking: "でしたか ましたか ですか ますか でした ました っけ です ます ている てい 私の 私は 私が 仆の 仆は どこ どんな どの どれ
        だれ いつ なぜ この その あの",
    question_ends: "ですか ますか したか っけ",
    ..NOTHING
};

const KOREAN: Language = Language {
    stop_words: "은 는 이 가 을 를 에 의 도 요 나 내 저 제 그",
    asking: "무엇 무슨 뭐 어디 언제 누구 어떤 어떻게 입니까 습니까 습니다 입니다 인가요 나요 예요 에요 에서",
    question_ends: "습니까 입니까 나요 가요",
    ..NOTHING
};

const THAI: Language = Language {
    asking: "อะไร ที่ไหน เมื่อไหร่ เมื่อไร อย่างไร ยังไง เท่าไหร่ ใคร ไหม ของฉัน ฉัน ครับ ค่ะ คือ",
    question_parts: "อะไร ที่ไหน เมื่อไหร่ อย่างไร เท่าไหร่",
    question_ends: "ไหม",
    ..NOTHING
};
