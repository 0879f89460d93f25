//! A mutator that keeps JSON well-formed half of the time, so that inputs get past the syntax to the rules.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use serde_json::Value;

/// The edges of the types that fields are read into, on 32 bits and on 64, and of the calendar.
const EDGES: &str = r#"[null, true, false, "", " ", [], {}, 0, 1, 2, 3, 7, -1, 0.5, 255, 1024, 10000, 65536,
    2147483647, 4294967294, 4294967295, 4294967296, 9223372036854775807, -9223372036854775808,
    18446744073709551615, 1e308, -1e308, 5e-324, 253402300799999, -62135596800000, "0001-01-01", "9999-12-31"]"#;

/// For `fuzz_mutator!`. It changes the JSON that ends one of the input's lines, or else bytes as libFuzzer would.
pub fn json_lines(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let changed = random.bool().then(|| change_line(&data[..size], &mut random)).flatten();
    match changed.filter(|changed| changed.len() <= most) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(data, size, most),
    }
}

fn change_line(input: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut lines: Vec<_> = input.split(|byte| *byte == b'\n').map(<[u8]>::to_vec).collect();
    let line = random.choice(&mut lines)?;
    let start = line.iter().position(|byte| b"{[".contains(byte))?;
    let mut value: Value = serde_json::from_slice(&line[start..]).ok()?;
    let donor = pick(&mut value, random).clone();
    change(pick(&mut value, random), donor, random);
    line.splice(start.., value.to_string().into_bytes());
    Some(lines.join(&b'\n'))
}

fn pick<'a>(value: &'a mut Value, random: &mut Rng) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
    if count == 0 || random.u8(..8) == 0 {
        return value;
    }
    let at = random.usize(..count);
    match value {
        Value::Array(items) => pick(&mut items[at], random),
        Value::Object(fields) => pick(fields.values_mut().nth(at).unwrap(), random),
        _ => value,
    }
}

fn change(value: &mut Value, donor: Value, random: &mut Rng) {
    match (value, donor, random.u8(..8)) {
        (Value::String(text), _, 0..6) => {
            let (mut bytes, size) = (text.clone().into_bytes(), text.len());
            bytes.resize(size + 32, 0);
            let size = fuzzer_mutate(&mut bytes, size, size + 32);
            *text = String::from_utf8_lossy(&bytes[..size]).into_owned();
        }
        (Value::Array(items), donor, 0..4) => {
            items.push(random.choice(items.iter()).cloned().unwrap_or(donor))
        }
        (Value::Array(items), _, 4) => drop(items.pop()),
        (Value::Object(fields), Value::Object(more), 0..3) => fields.extend(more),
        (Value::Object(fields), _, 0..6) => fields.retain(|_, _| random.u8(..4) > 0),
        (value, donor, 6) => *value = donor,
        (value, ..) => *value = random.choice(serde_json::from_str::<Vec<Value>>(EDGES).unwrap()).unwrap(),
    }
}
