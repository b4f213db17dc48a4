"""Evaluates each line of its input, a table's folder and a Python expression, and answers with one line."""
import datetime
import os
import sys
import urllib.parse
from decimal import Decimal

import deltalake
import pyarrow


def text(value):
    if isinstance(value, datetime.datetime):
        return value.isoformat(timespec="microseconds").replace("+00:00", "Z")
    if isinstance(value, dict):
        return text(list(value.values()))
    if isinstance(value, list):
        return "+".join(map(text, value))
    return "null" if value is None else str(value)


def encoded(codec):
    split = deltalake.ColumnProperties(dictionary_enabled=False, encoding="BYTE_STREAM_SPLIT")
    return deltalake.WriterProperties(compression=codec, column_properties={"weight": split, "price": split})


def evaluate(folder, expression):
    result = eval(expression, {
        "datetime": datetime,
        "Decimal": Decimal,
        "encoded": encoded,
        "pyarrow": pyarrow,
        "table": lambda: deltalake.DeltaTable(folder),
        "write": lambda data, **options: deltalake.write_deltalake(folder, data, **options),
        "query": lambda sql: pyarrow.table(
            deltalake.QueryBuilder().register("t", deltalake.DeltaTable(folder)).execute(sql).read_all()),
    })
    rows = result.to_pylist() if isinstance(result, pyarrow.Table) else []
    return [", ".join(map(text, row.values())) for row in rows]


for line in sys.stdin:
    try:
        answer = ["ok"] + evaluate(*line.split("\t", 1))
    except BaseException as error:  # A panic in Rust is no Exception.
        answer = ["failed", repr(error)]
    print("\t".join(map(urllib.parse.quote, answer)), flush=True)
# The interpreter's own exit can hang on the library's threads.
os._exit(0)
