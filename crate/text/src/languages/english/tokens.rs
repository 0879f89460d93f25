//! What the estimate of LLM tokens knows of English.

/// A line is read as English when one word in sixteen is among these. Other languages are cut finer.
pub const ENGLISH_MARKERS: [&str; 21] = [
    "the", "and", "you", "your", "that", "with", "this", "have", "for", "are", "what", "it", "my", "of",
    "to", "or", "from", "can", "be", "how", "about",
];

/// The 300 commonest pairs of letters in English chat, as `first:seconds`. Tokens tend to break at the others.
pub const COMMON_PAIRS: &str =
    "a:bcdfghiklmnprstuvwxyz b:aeilorsuy c:acehiklorstuy d:adeilorsuvy e:abcdefghiklmnopqrstvwxy
    f:aefilortu g:aeghilnorsuy h:aeinortuy i:abcdefgklmnopqrstvz j:aeou k:eins l:adefiklmopstuwy
    m:abeimopsuy n:acdefgijklnostuvy o:abcdefghiklmnoprstuvwy p:aehiloprstuy q:u r:acdefgiklmnoprstuvy
    s:acehiklmopstuy t:acehilmorstuwy u:abcdegilmnprst v:aeio w:aehinors x:aceipt y:eilopst z:aei";

/// What is one token with the apostrophe before it.
pub const CONTRACTIONS: [&str; 7] = ["s", "t", "m", "d", "re", "ve", "ll"];
