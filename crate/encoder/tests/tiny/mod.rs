//! An ONNX file of a few kilobytes, and its vocabulary. The fuzzer starts from them too.

pub const VOCABULARY: &[u8] = b"[UNK]\n[CLS]\n[SEP]\ncat\n##s\ndog\n";

fn varint(mut value: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value > 127 {
        bytes.push(value as u8 | 128);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

fn field(number: usize, contents: &[u8]) -> Vec<u8> {
    [varint(number << 3 | 2), varint(contents.len()), contents.to_vec()].concat()
}

fn tensor(name: &str, element: u8, dims: &[u8], data: &[u8]) -> Vec<u8> {
    field(5, &[field(1, dims), vec![2 << 3, element], field(8, name.as_bytes()), field(9, data)].concat())
}

fn floats(name: &str, len: u8) -> Vec<u8> {
    tensor(
        name,
        1,
        &[len],
        &(0..len).flat_map(|i| (0.01 + f32::from(i) / 99.0).to_le_bytes()).collect::<Vec<_>>(),
    )
}

/// One layer, eight wide.
pub fn model() -> Vec<u8> {
    let noise = |len: usize| (0..len).map(|i| (i * i * 31 + i * 7) as u8).collect::<Vec<_>>();
    let mut graph = Vec::new();
    for table in ["word", "position", "token_type"] {
        let name = format!("embeddings.{table}_embeddings.weight");
        graph.push(tensor(&format!("{name}_quantized"), 2, &[6, 8], &noise(48)));
        graph.extend([
            floats(&format!("{name}_scale"), 1),
            tensor(&format!("{name}_zero_point"), 2, &[], &[128]),
        ]);
    }
    for norm in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
        graph.extend(["weight", "bias"].map(|part| floats(&format!("{norm}.LayerNorm.{part}"), 8)));
    }
    let attention =
        ["self.query", "self.key", "self.value", "output.dense"].map(|part| format!("attention.{part}"));
    for (i, linear) in
        attention.into_iter().chain(["intermediate.dense".into(), "output.dense".into()]).enumerate()
    {
        let (node, matrix) = (format!("/encoder/layer.0/{linear}/MatMul_quant"), format!("m{i}_quantized"));
        let node = [
            field(1, b"x"),
            field(1, matrix.as_bytes()),
            field(3, node.as_bytes()),
            field(4, b"MatMulInteger"),
        ];
        graph.extend([field(1, &node.concat()), tensor(&matrix, 3, &[8, 8], &noise(64))]);
        graph.extend([
            floats(&format!("m{i}_scale"), 8),
            tensor(&format!("m{i}_zero_point"), 3, &[8], &[0; 8]),
        ]);
        graph.push(floats(&format!("encoder.layer.0.{linear}.bias"), 8));
    }
    field(7, &graph.concat())
}
