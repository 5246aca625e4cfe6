"""Writes the Parquet files of the command's tests, as pandas and Arrow write them."""

import datetime
import decimal
import uuid
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from common.tools import ROOT

CODECS = ["snappy", "gzip", "zstd", "brotli", "lz4", "none"]


def fixtures() -> None:
    folder = ROOT / "dtree-cli/tests/parquet"
    frame = pd.read_csv(ROOT / "data/penguins.csv").astype(
        {
            "island": "category",
            "flipper_length_mm": "Int32",
            "body_mass_g": "Int32",
            "bill_length_mm": "float32",
            "bill_depth_mm": "float32",
        }
    )
    # An index that is no range is saved, as the last column.
    frame.index = frame.index.astype("int64")[::-1].to_list()
    codecs = dict(zip(frame.columns, CODECS, strict=False))
    frame.to_parquet(
        folder / "penguins.parquet", row_group_size=150, compression=codecs, index=True
    )
    day = datetime.datetime(2024, 2, 29, 13, 5)
    columns = {
        "code": pa.array(["007", "NA", "7"]),
        "large": pa.array([2**64 - 1, 0, 5], pa.uint64()),
        "small": pa.array([-128, None, 127], pa.int8()),
        "price": pa.array([decimal.Decimal(text) for text in ["-0.05", "12.30", "0.00"]]),
        "flag": pa.array([True, False, None]),
        "day": pa.array([day.date()] * 3),
        "at": pa.array([day] * 3, pa.timestamp("ns")),
        "key": pa.array([uuid.UUID(int=number).bytes for number in range(3)], pa.uuid()),
        "tags": pa.array([[1], [], [2, 3]]),
        "y": pa.array(["a", "b", "a"]),
    }
    pq.write_table(pa.table(columns), folder / "types.parquet", data_page_version="2.0")
    frame = pd.DataFrame(
        {
            "wait": pd.to_timedelta([1500, 90_000], unit="ms"),
            "clock": [datetime.time(0, 30), datetime.time(13, 5, 1)],
            "grade": pd.Categorical([3, 10]),
            "x": pd.Series([0.1, 0.2], dtype="float32"),
            "version": ["1.10", "1.2"],
            "half": pd.Series([1, 2], dtype="float16"),
        }
    )
    frame.to_parquet(folder / "pandas.parquet")
    past_limits(folder)


def past_limits(folder: Path) -> None:
    """Small files that unpack to a great deal, and one whose pages have checksums."""
    codes = pa.array([0] * 40_000, pa.int8())
    repeats = pa.DictionaryArray.from_arrays(codes, pa.array(["a" * 900_000]))
    tables = {
        "repeats": pa.table({"text": repeats, "y": [True, False] * 20_000}),
        "long_cell": pa.table({"text": ["a", "b" * (17 << 20)], "y": [True, False]}),
    }
    for name, table in tables.items():
        pq.write_table(table, folder / f"{name}.parquet", compression="zstd", store_schema=False)
    pq.write_table(
        pa.table({"x": [1234.5, 1.0, 9999.0], "y": [True, False, True]}),
        folder / "checksums.parquet",
        compression="none",
        write_page_checksum=True,
    )
