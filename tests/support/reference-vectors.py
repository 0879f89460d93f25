"""Fills in the vectors of reference-vectors.json, with sentence-transformers on the published float weights.

Run it after a change to the texts: pip install sentence-transformers, then python reference-vectors.py.
A vector is kept as base64 of signed bytes, which moves its direction by less than 0.0001 in cosine.
"""

import base64
import json
from pathlib import Path

from sentence_transformers import SentenceTransformer

path = Path(__file__).with_suffix(".json")
models = json.loads(path.read_text("utf8"))
for name, vectors in models.items():
    for text, vector in zip(list(vectors), SentenceTransformer(name).encode(list(vectors))):
        steps = (vector * 127 / abs(vector).max()).round().astype("int8")
        vectors[text] = base64.b64encode(steps.tobytes()).decode()
path.write_text(json.dumps(models, ensure_ascii=False, indent=2) + "\n", "utf8")
