//! The European languages that have only function words and endings, which `inflection.rs` reads.
//!
//! A language's position is its bit in a `LanguageSet`, and snapshots of the index store those bits.

pub struct Inflecting {
    pub function_words: &'static str,
    /// Each paradigm lists the endings that one stem takes, with commas between them. `ge*t` is a prefix and an ending.
    pub paradigms: &'static str,
}

pub const INFLECTING: [Inflecting; 9] = [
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
