//! Inflection in the European languages other than English.
//!
//! A stemmer would have to know each word's language when it is indexed, and needs the accents that folding takes
//! off. So words are indexed as they are, and a question's word is looked up in every form that its ending allows.
//! A form counts only in a text that may be in the same language, which function words tell.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::lexicon::is_stop;
use super::words::is_unspaced;

/// Lists are separated by white space and folded. Adding a language is adding an entry.
struct Inflecting {
    function_words: &'static str,
    /// Each is the endings, between commas, that one stem takes. What stands before a `*` is a prefix.
    paradigms: &'static str,
}

const TABLE: [Inflecting; 9] = [
    // German
    Inflecting {
        function_words: "der die das den dem des ein eine einen einem einer ich du er sie es wir mein meine meinen
            meinem meiner mir mich ist sind bin war habe hat haben hatte und oder aber nicht mit von zu zum zur fur
            auf aus bei nach im in am an auch sehr was wer wo wohin woher wie wann warum welche welcher welches dass",
        paradigms: ",e,en,er,es,em,ern,n,s in,innen
            e,st,t,en,te,test,ten,tet,est,et,ete,eten,end,ge*t,ge*et,ge*en,ge*te,ge*ten",
    },
    // French
    Inflecting {
        function_words: "le la les un une des du de d l j qu je tu il elle nous vous ils me mon ma mes son sa ses ce
            cette est sont suis ai a as avons ont et ou mais ne pas que qui quoi quel quelle quels quelles quand
            comment pourquoi combien avec pour dans sur au aux en chez tres",
        paradigms: ",s,x,e,es al,aux,ale,ales eux,euse,euses eur,eurs,euse,euses,rice if,ifs,ive,ives n,ns,nne,nnes
            er,e,es,ons,ez,ent,ais,ait,ions,aient,ee,ees,ant,eant,eons,eais,eait,erai,era,erons,erais,erait
            ir,is,it,i,ie,ies,issons,issez,issent,issais,issait,irai,ira re,s,,ons,ez,ent,ais,ait,u,us,ue,ues",
    },
    // Spanish
    Inflecting {
        function_words: "el la los las un una unos unas de del al a yo tu ella me mi mis su sus se lo le es son soy
            esta estoy fue he ha tengo tiene y o pero no que quien cual cuales donde cuando como cuanto cuantos con
            por para en muy",
        paradigms: ",s,es o,a,os,as z,ces
            ar,o,as,a,amos,an,e,es,emos,en,aste,aron,aba,abas,abamos,aban,ado,ada,ados,adas,ando,are,ara,aran,aria
            er,ir,o,es,e,emos,imos,en,i,iste,io,ieron,ia,ias,iamos,ian,ido,ida,idos,idas,iendo,ere,era,ire,ira",
    },
    // Italian
    Inflecting {
        function_words: "il lo la i gli le l un uno una di del della dei delle da dal a al alla nel nella io tu lui
            lei mi mio mia miei mie si e sono ho hai ha abbiamo ma non che chi cosa quale quali dove quando come
            quanto quanti perche con per in su molto",
        paradigms: "o,a,i,e,he,hi io,i,ia,ie
            are,o,i,a,iamo,ate,ano,avo,avi,ava,avamo,avano,ato,ata,ati,ando,ero,era
            ere,ire,o,i,e,iamo,ete,ite,ono,evo,eva,ivo,iva,uto,uta,uti,ito,ita,iti,endo,isco,isce,iro,ira",
    },
    // Portuguese
    Inflecting {
        function_words: "o a os as um uma de do da dos das no na nos nas ao eu voce ele ela me meu minha meus minhas
            seu sua se e sao sou esta estou foi tenho tem ou mas nao que quem qual quais onde quando como quanto
            quantos com por para em muito",
        paradigms: ",s,es o,a,os,as ao,oes,aes l,is m,ns
            ar,o,as,a,amos,am,e,ei,aste,ou,aram,ava,avam,ado,ada,ados,adas,ando,arei,ara,aria
            er,ir,o,es,e,emos,imos,em,i,eu,iu,eram,iram,ia,iam,ido,ida,idos,idas,endo,indo,erei,era,irei,ira",
    },
    // Dutch
    Inflecting {
        function_words: "de het een ik je jij hij zij ze we wij mijn me is zijn ben was heb heeft hebben en of maar
            niet met van voor naar op in bij te aan ook dat die wat wie waar wanneer hoe welke hoeveel",
        paradigms: ",e,en,s,er,ere,eren,je,jes,tje,tjes ,t,en,te,ten,de,den,ge*t,ge*d,ge*en s,zen,ze,ssen f,ven,ve
            t,tten,tte k,kken,kke l,llen,lle n,nnen,nne p,ppen m,mmen
            aat,aten aar,aren aak,aken ool,olen oor,oren oon,onen oom,omen oot,oten eek,eken uur,uren",
    },
    // Swedish, Danish and Norwegian
    Inflecting {
        function_words: "jag jeg du han hon hun vi min mitt mit mina mine mig meg en ett et den det de ar er var har
            och og men inte ikke att at som med av af till til for pa i om vad hvad hva hvor vem hvem nar hur",
        paradigms: ",en,et,er,ar,e,a,t,s,ens,erna,arna,erne,ene a,an,or,orna e,en,er,ene,erne,ar,arna
            a,ar,ade,at,er,te,de,t e,er,ede,et,te,t",
    },
    // Polish
    Inflecting {
        function_words: "ja ty on ona my moj moja moje mojego mnie mi sie jest sa jestem byl byla mam ma i a ale nie
            ze to w z na do od dla po o co kto gdzie kiedy jak jaki jaka jakie ile czy",
        paradigms: ",a,u,owi,em,iem,ie,y,i,e,o,ow,om,ami,ach y,i,a,e,ie,ego,iego,emu,ej,iej,ym,im,ych,ich,ymi
            ek,ka,ki,ke,ce,ku,kiem,kow,kami,kach c,m,sz,,my,cie,ja,l,la,li,ly,lem,lam,lismy
            owac,uje,ujesz,uja,owal,owala,owalem,owalam ic,yc,e,ie,isz,ysz,i,y,imy,il,ila,ilem,ilam",
    },
    // Russian
    Inflecting {
        function_words: "я ты он она мы вы они меня мне мои моя мое моего моеи мою у в во на с со к из за по о об от
            до для и а но или не что кто где когда как какои какая какое какие какую сколько почему это был была
            есть ли же бы очень",
        paradigms: ",а,у,ом,е,ы,и,о,ов,еи,ои,ам,ами,ах,ем ь,я,ю,ем,е,и,еи,ев,ью,ям,ями,ях
            ыи,ии,ои,ая,яя,ое,ее,ые,ие,ого,его,ому,ему,ым,им,ом,ем,еи,ую,юю,ых,их,ыми,ими
            ок,ек,ка,ки,ке,ку,кои,ком,ков,кам,ками,ках ть,ю,ешь,ет,ем,ете,ют,л,ла,ло,ли,ться,лся,лась,лись,ется,юсь
            ить,еть,ать,у,ю,лю,ишь,ит,им,ите,ят,ат,ил,ила,или,ел,ела,ели овать,ую,ует,уем,уют,овал,овала,овали",
    },
];

const ENGLISH: u16 = 1 << TABLE.len();
const UNSPACED: u16 = ENGLISH << 1;
/// Only a term has this: its letters are not Latin.
const NOT_LATIN: u16 = UNSPACED << 1;
/// One function word proves nothing: "son" and "die" are English too.
const PROOF: u16 = 2;
/// No form is made of a shorter stem, or is shorter itself.
const SHORTEST_STEM: usize = 2;
const SHORTEST_FORM: usize = 3;

/// A set of the languages in the table, English, and those of the unspaced scripts as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Languages(pub u16);

impl Languages {
    pub const ENGLISH: Self = Self(ENGLISH);

    /// The languages that a term is a sign of, by its script or as their function word.
    pub fn of_term(term: &str) -> Self {
        if is_unspaced(term) {
            return Self(UNSPACED);
        }
        Self(Self::of_function_word(term).0 | if term.is_ascii() { 0 } else { NOT_LATIN })
    }

    /// Text in an unspaced script counts, because the Latin words in it are mostly English.
    pub fn may_have_english(self) -> bool {
        self.0 & ENGLISH != 0
    }

    pub fn is_unspaced(self) -> bool {
        self.0 & UNSPACED != 0
    }

    fn of_function_word(term: &str) -> Self {
        static WORDS: LazyLock<HashMap<&str, u16>> = LazyLock::new(|| {
            let mut words = HashMap::default();
            for (n, language) in TABLE.iter().enumerate() {
                for word in language.function_words.split_ascii_whitespace() {
                    *words.entry(word).or_default() |= 1 << n;
                }
            }
            words
        });
        let english = if term.is_ascii() && is_stop(term) { ENGLISH } else { 0 };
        Self(WORDS.get(term).copied().unwrap_or(0) | english)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether a text in these languages surely uses the term as a function word, and not as English.
    pub fn passes_over(self, term: &str) -> bool {
        !self.may_have_english() && self.meets(Self::of_function_word(term))
    }

    /// Calls `each` with what may be another form of the word, and the language in which it would be.
    pub fn each_form(self, word: &str, each: &mut dyn FnMut(&str, Self)) {
        let is_short = |text: &str, letters: usize| text.chars().nth(letters - 1).is_none();
        if is_short(word, SHORTEST_FORM) || !word.chars().all(char::is_alphabetic) {
            return;
        }
        fn affixes(pattern: &str) -> (&str, &str) {
            pattern.split_once('*').unwrap_or(("", pattern))
        }
        for (n, language) in TABLE.iter().enumerate().filter(|(n, _)| self.0 >> n & 1 == 1) {
            for paradigm in language.paradigms.split_ascii_whitespace() {
                for (prefix, ending) in paradigm.split(',').map(affixes) {
                    let stem = word.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(ending));
                    let Some(stem) = stem.filter(|stem| !is_short(stem, SHORTEST_STEM)) else { continue };
                    for (prefix, ending) in paradigm.split(',').map(affixes) {
                        let form = [prefix, stem, ending].concat();
                        if !is_short(&form, SHORTEST_FORM) && Self::of_function_word(&form).0 >> n & 1 == 0 {
                            each(&form, Self(1 << n));
                        }
                    }
                }
            }
        }
    }
}

/// Counts a text's function words, to tell which languages it may be in.
#[derive(Default)]
pub struct Votes {
    signs: [u16; TABLE.len() + 3],
    terms: u16,
}

impl Votes {
    /// Takes [`Languages::of_term`] of each different term.
    pub fn add(&mut self, sign_of: Languages) {
        self.terms = self.terms.saturating_add(1);
        for (n, votes) in self.signs.iter_mut().enumerate() {
            *votes = votes.saturating_add(sign_of.0 >> n & 1);
        }
    }

    pub fn languages(&self) -> Languages {
        let [others @ .., english, unspaced, not_latin] = self.signs;
        // A word of an unspaced script gives about three terms.
        if unspaced / 3 >= self.terms - unspaced && unspaced > 0 {
            return Languages(UNSPACED | ENGLISH);
        }
        let most = others.into_iter().max().unwrap_or(0);
        if english > most {
            return Languages(ENGLISH);
        }
        if most < PROOF {
            return Languages(if not_latin > self.terms / 2 { ENGLISH - 1 } else { UNSPACED - 1 });
        }
        // Sister languages share so many words that a lead of one says little.
        let close = others.iter().enumerate().filter(|(_, votes)| **votes >= (most - 1).max(PROOF));
        Languages(close.fold(if english == most { ENGLISH } else { 0 }, |set, (n, _)| set | 1 << n))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words;

    fn languages(text: &str) -> Languages {
        let mut votes = Votes::default();
        words(text, |word| votes.add(Languages::of_term(word)));
        votes.languages()
    }

    /// Whether a word of the question is in the text in any form.
    fn finds(question: &str, word: &str, text: &str) -> bool {
        let (mut terms, mut found) = (Vec::new(), false);
        words(text, |term| terms.push(term.to_owned()));
        words(word, |word| {
            languages(question).each_form(word, &mut |form, language| {
                found |= language.meets(languages(text)) && terms.iter().any(|term| term == form);
            });
        });
        found
    }

    #[test]
    fn a_word_is_found_in_its_other_forms() {
        for (word, text) in [
            ("Haus", "Wir haben zwei Häuser"),
            ("kaufen", "Ich habe es gekauft"),
            ("cheval", "J'ai vu des chevaux"),
            ("déménager", "Nous avons déménagé"),
            ("canción", "Me gustan las canciones"),
            ("vivir", "Yo vivía en Lima"),
            ("gatto", "Ho due gatti e un cane"),
            ("viagem", "Eu adoro as viagens"),
            ("kat", "Ik heb twee katten"),
            ("hund", "Jag har matat hundarna"),
            ("kot", "Nie mam kotów"),
            ("кошка", "У меня нет кошек"),
            ("работать", "Я работала в банке"),
        ] {
            assert!(finds(word, word, text), "{word}");
        }
    }

    #[test]
    fn english_is_left_to_its_own_stemmer() {
        assert!(!finds("car", "car", "I do not care for it"));
        assert!(!finds("Where is my car?", "car", "Cara"));
        assert!(!languages("son birthday").passes_over("son"));
        assert!(!languages("When did my son die?").passes_over("die"));
        assert!(languages("Wo ist die Katze?").passes_over("die"));
    }
}
