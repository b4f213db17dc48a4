"""Writes the Parquet files in this folder with pyarrow. File k holds the ids from 0 to 199 that leave k when divided by 4."""
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

FILES = {
    "lz4_raw": dict(compression="lz4"),
    "lz4": dict(compression="lz4", data_page_version="2.0"),
    "brotli": dict(compression="brotli"),
    "byte_stream_split": dict(use_dictionary=False, use_byte_stream_split=["id", "f", "d", "r.x"]),
}

for k, (name, options) in enumerate(FILES.items()):
    ids = range(k, 200, 4)
    nulls = pa.nulls(len(ids))
    table = pa.table({
        "id": pa.array(ids, pa.int64()),
        "f": [i + 0.5 for i in ids],
        "d": pa.array([Decimal(i) / 4 for i in ids], pa.decimal128(31, 2)),
        "s": nulls if k == 2 else [f"s{i}" for i in ids],
        "n": nulls,
        "r": pa.StructArray.from_arrays([pa.array(ids, pa.int64()), nulls], ["x", "y"]),
    })
    pq.write_table(table, Path(__file__).with_name(name + ".parquet"), store_schema=False, **options)
