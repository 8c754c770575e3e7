"""Plain data as one line of JSON: numbers, arrays, text, and lists and dicts of them."""

import base64
import json
from typing import Any

import numpy as np

NUMERIC_KINDS = "biuf"


def encode(value: Any) -> bytes:
    return json.dumps(value, default=_from_array, separators=(",", ":")).encode()


def decode(line: bytes) -> Any:
    return json.loads(line, object_hook=_to_array)


def run_request(source: str, cell: int | None = None, line: int = 1) -> bytes:
    return encode(["run", {"source": source, "cell": cell, "line": line}])


def _from_array(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray) or value.dtype.kind not in NUMERIC_KINDS:
        raise TypeError(f"{type(value).__name__} is not plain data")
    content = base64.b64encode(value.tobytes()).decode()
    return {"__array__": content, "dtype": value.dtype.str, "shape": value.shape}


def _to_array(fields: dict[str, Any]) -> Any:
    if "__array__" not in fields:
        return fields
    dtype = np.dtype(fields["dtype"])
    if dtype.kind not in NUMERIC_KINDS:
        raise ValueError(f"{dtype} is not numeric")
    content = base64.b64decode(fields["__array__"])
    return np.frombuffer(content, dtype).reshape(fields["shape"]).copy()
