//! English.

mod cues;
mod dates;
pub mod facts;
pub mod tokens;

use rust_stemmers::{Algorithm, Stemmer};

use super::Language;

pub const ENGLISH: Language = Language {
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
    negative_endings: "n't",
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
    first_person: "I",
    first_person_possessive: "my",
    possessive_endings: "'s ’s",
    ordinal_endings: "st nd rd th",
    dates: dates::DATES,
    cues: Some(cues::CUES),
    ..Language::EMPTY
};
