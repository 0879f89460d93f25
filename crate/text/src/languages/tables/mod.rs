//! The tables that a language can fill in. The engine has the code that reads them.

pub mod cues;
pub mod dates;
pub mod facts;

/// How a script without spaces writes a quantity.
pub struct Numerals {
    /// Other numbers below a hundred are made of these: 二十五.
    pub one_to_ten: [&'static str; 10],
    pub two_before_unit: &'static str,
    /// Every other character that can be part of a number, with no spaces between them.
    pub others: &'static str,
    /// Of one or two characters. Units that have several names, as money does, are left out.
    pub units: &'static str,
}
