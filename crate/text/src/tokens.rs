//! Estimates LLM tokens for budgets, without a vocabulary.
//!
//! The costs were fitted by linear programming against js-tiktoken, then rounded up. The table gives the
//! estimate over the larger of the cl100k and o200k counts, on the texts of a few hundred tokens that they
//! were fitted on.
//!
//! | Text                                        | Lowest | Mean         |
//! |---------------------------------------------|--------|--------------|
//! | English chat: LoCoMo                        | 1.00   | 1.06         |
//! | English chat: LongMemEval                   | 0.99   | 1.13         |
//! | Moby-Dick, for its rare words               | 0.93   | 1.02         |
//! | Chinese, Japanese and Korean                | 1.02   | 1.08 to 1.27 |
//! | Software messages in 33 other languages     | 1.00   | 1.01 to 1.71 |
//! | Code and JSON                               | 1.10   | 1.30 to 1.40 |
//! | Random digits, hex, base64, emoji and Han   | 1.00   | 1.00 to 1.17 |
//!
//! Kana and rare Hangul cost more than that fit gave them, so that random runs of them hold in o200k too.

use std::sync::LazyLock;

/// One token. Costs are kept in hundredths.
const TOKEN: usize = 100;

/// A line is read as English when one word in sixteen is among these. Other languages are cut finer.
const ENGLISH_MARKERS: [&str; 21] = [
    "the", "and", "you", "your", "that", "with", "this", "have", "for", "are", "what", "it", "my", "of",
    "to", "or", "from", "can", "be", "how", "about",
];

/// The 300 commonest pairs of letters in English chat, as `first:seconds`. Tokens tend to break at the others.
const COMMON_PAIRS: &str =
    "a:bcdfghiklmnprstuvwxyz b:aeilorsuy c:acehiklorstuy d:adeilorsuvy e:abcdefghiklmnopqrstvwxy
    f:aefilortu g:aeghilnorsuy h:aeinortuy i:abcdefgklmnopqrstvz j:aeou k:eins l:adefiklmopstuwy
    m:abeimopsuy n:acdefgijklnostuvy o:abcdefghiklmnoprstuvwy p:aehiloprstuy q:u r:acdefgiklmnoprstuvy
    s:acehiklmopstuy t:acehilmorstuwy u:abcdegilmnprst v:aeio w:aehinors x:aceipt y:eilopst z:aei";

/// The Han characters that are one token in both vocabularies, in order. The others are two or three.
const CHEAP_HAN: &str = "\
    一万三上下不与专业东两个中串为主么义之也书了事二于五些交产享京人亿今介从他付代以们件价任份企优会传但\
    位体何余作你使例供価保信修倍值停像元先入全公共关其具内円册再写出击分列则初利别到制前力功加务动動包化\
    北区十午华单南即历原去县参及友反发取变口只可台右号司合同名后向否含听启告员周命和品哈商問器四回因国图\
    土在地场址型城基報場填增声处备复外多大天失头女好如始子字存学安宋完定实审客家容密对导将小少尔就局展山\
    岁州工左已市布常平年并广序库应店度建开异式引张当录形影径待後得微心必志态思性总息您情意感成我或户所手\
    打找技投报拉持指按换据排接推提播支收改放政效数整文料断新方族无日时明易星是時景更最月有服期木未本机权\
    束条来板构析果查标样核格案检模次款止正此步歳段每比民気水求江汽没治法注活流海消清游源火点無然片版物特\
    率环现球理生用由电男画界番登的监目直相省看県真知码确示社票私种科秒称移程稍税稿空立站章端笑符第等签简\
    算管箱米类系素索约级线组经结给络统编网置美老考者而联能自至色节英藏行表装西要見见规视角解言計記話読计\
    认议记论设证评试话询该详语误说请读调象责败账货购费资起超路身车转软载辑输达过运近还这进连述退送选通速\
    造連道邮部都配释里重量金钟钮链销错键长開間関门闭问间队阳陆限院除雅集雷需非面音页项预频题额首验高黑";

/// An estimate of LLM tokens that errs on the high side, in any script.
///
/// A line's cost includes its line break, whether it has one or not, so the costs of lines add up.
pub fn tokens(text: &str) -> usize {
    text.split_terminator('\n').map(|line| line_cost(line).div_ceil(TOKEN)).sum()
}

/// A beginning of the text that fits the budget, as long as may be, and ending with a whole word if that
/// costs little.
pub fn truncate(text: &str, tokens: usize) -> &str {
    let prefix = |length: usize| &text[..text.floor_char_boundary(length)];
    let fits = |length: usize| self::tokens(prefix(length)) <= tokens;
    // Doubling first keeps the work in proportion to the budget, however long the text is.
    let (mut fitting, mut too_long) = (0, tokens.saturating_mul(8).max(8));
    while fits(too_long) {
        if too_long >= text.len() {
            return text;
        }
        (fitting, too_long) = (too_long, too_long.saturating_mul(2));
    }
    while too_long - fitting > 1 {
        let middle = fitting + (too_long - fitting) / 2;
        if fits(middle) { fitting = middle } else { too_long = middle }
    }
    let cut = prefix(fitting);
    let splits_word = text[cut.len()..].starts_with(char::is_alphanumeric);
    match cut.rfind(char::is_whitespace) {
        Some(space) if splits_word && cut.len() - space < 24 && fits(space) => &cut[..space],
        _ => cut,
    }
}

fn line_cost(line: &str) -> usize {
    // A line break joins the punctuation before it.
    let mut cost = if line.ends_with(|c: char| c.is_ascii_punctuation()) { 0 } else { TOKEN };
    let mut words = Words::default();
    let mut at = 0;
    while let Some(c) = line[at..].chars().next() {
        let rest = &line.as_bytes()[at..];
        let run =
            |from: usize, like: fn(&u8) -> bool| from + rest[from..].iter().take_while(|b| like(b)).count();
        let length = match c {
            'a'..='z' | 'A'..='Z' => run(run(0, u8::is_ascii_uppercase), u8::is_ascii_lowercase),
            '0'..='9' => run(0, u8::is_ascii_digit),
            ' ' => run(0, |byte| *byte == b' '),
            '!'..='~' => run(0, u8::is_ascii_punctuation),
            _ => c.len_utf8(),
        };
        let (before, piece, after) = (&line[..at], &line[at..at + length], &line[at + length..]);
        match c {
            'a'..='z' | 'A'..='Z' => words.add(piece, before),
            '0'..='9' => cost += length.div_ceil(3) * TOKEN,
            ' ' => {
                cost += ((length - 1).div_ceil(16) + usize::from(!after.starts_with(absorbs_space))) * TOKEN
            }
            '\'' if length == 1 && is_contraction(before, after) => {}
            '!'..='~' => cost += punctuation_cost(piece.as_bytes()),
            _ => cost += character_cost(c),
        }
        at += length;
    }
    cost + if words.markers * 16 >= words.count { words.as_english } else { words.as_foreign }
}

/// The cost of a line's runs of ASCII letters, kept both ways until its language is known.
#[derive(Default)]
struct Words {
    count: usize,
    markers: usize,
    as_english: usize,
    as_foreign: usize,
}

impl Words {
    fn add(&mut self, word: &str, before: &str) {
        static FOLLOWERS: LazyLock<[u32; 32]> = LazyLock::new(|| {
            let mut followers = [0; 32];
            for group in COMMON_PAIRS.split_ascii_whitespace().map(str::as_bytes) {
                followers[usize::from(group[0] % 32)] =
                    group[2..].iter().map(|second| 1 << (second % 32)).sum();
            }
            followers
        });
        let followers = &*FOLLOWERS;
        let is_rare = |pair: &&[u8]| followers[usize::from(pair[0] % 32)] & (1 << (pair[1] % 32)) == 0;
        let rare_pairs = word.as_bytes().windows(2).filter(is_rare).count();
        let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
        // Past fourteen letters it is no word, but a code or a sequence.
        let letters = word.len().min(14);
        let mut cost = TOKEN + (word.len() - letters) * 55 + capitals.saturating_sub(1) * 25;
        cost += if before.ends_with(|c: char| c.is_ascii_alphanumeric()) { 25 } else { 0 };
        self.count += 1;
        self.markers += usize::from(ENGLISH_MARKERS.iter().any(|marker| marker.eq_ignore_ascii_case(word)));
        self.as_english += cost + letters.saturating_sub(6) * 11 + rare_pairs * 150;
        self.as_foreign += cost + letters.saturating_sub(3) * 37 + rare_pairs * 70;
    }
}

/// Whether a space and this character are usually one token.
fn absorbs_space(c: char) -> bool {
    !matches!(c, '\0'..='\x1f' | '0'..='9' | '\u{530}'..='\u{58f}' | '\u{800}'..) || matches!(c, '가'..='힣')
}

fn is_contraction(before: &str, after: &str) -> bool {
    let ending = after.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    before.ends_with(char::is_alphabetic) && matches!(ending, "s" | "t" | "m" | "d" | "re" | "ve" | "ll")
}

/// Most pairs of marks are one token, and so is a rule of many equal ones.
fn punctuation_cost(marks: &[u8]) -> usize {
    let changes = marks.windows(2).filter(|pair| pair[0] != pair[1]).count();
    TOKEN + changes.saturating_sub(1) * 72 + (marks.len() - 1 - changes) * 15
}

fn character_cost(c: char) -> usize {
    static CHEAP: LazyLock<Vec<char>> = LazyLock::new(|| CHEAP_HAN.chars().collect());
    match c {
        '，' | '。' | '、' | '！' | '？' | '：' | '；' | '（' | '）' | '「' | '」' => TOKEN,
        '“' | '”' | '‘' | '’' | '—' | '–' | '…' | '•' => TOKEN,
        // Accented Latin letters also break the word around them.
        '\u{80}'..='\u{24f}' | '\u{1ea0}'..='\u{1eff}' => 190,
        'Ͱ'..='Ͽ' => 110,
        'А'..='я' => 72,
        '\u{5d0}'..='\u{5ea}' => 122,                         // Hebrew
        '\u{620}'..='\u{652}' => 90,                          // Arabic
        '\u{900}'..='\u{9ff}' | '\u{b80}'..='\u{bff}' => 150, // Devanagari, Bengali, Tamil
        '\u{e00}'..='\u{e7f}' => 102,                         // Thai
        '\u{a00}'..='\u{dff}' | '\u{1000}'..='\u{10ff}' | '\u{1780}'..='\u{17ff}' => 205, // other Indic, Burmese, Georgian, Khmer
        'ぁ'..='ヿ' => 115,
        // The syllables of most words have one of these eight endings.
        '가'..='힣' if matches!((c as u32 - '가' as u32) % 28, 0 | 1 | 4 | 8 | 16 | 17 | 20 | 21) => 140,
        '가'..='힣' => 300,
        '\u{4e00}'..='\u{9fff}' if CHEAP.binary_search(&c).is_ok() => TOKEN,
        '\u{4e00}'..='\u{9fff}' => 250,
        '\u{1f000}'..='\u{1faff}' => 300, // emoji
        // No token is shorter than a byte.
        _ => c.len_utf8() * TOKEN,
    }
}
