"""Writes the Parquet files of the command's tests, as pandas and Arrow write them."""

import datetime
import decimal
import uuid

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
