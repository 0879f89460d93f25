"""Lets a test call Mem0's Python client: one JSON line in for each call, and one out."""

import json
import sys

from mem0 import MemoryClient

client = MemoryClient(host=sys.argv[1], api_key=sys.argv[2])

for line in sys.stdin:
    method, args, kwargs = json.loads(line)
    try:
        reply = {"value": getattr(client, method)(*args, **kwargs)}
    except Exception as error:
        reply = {"error": {"name": type(error).__name__, "message": str(error)}}
    print(json.dumps(reply), flush=True)
