"""Parquet tables."""

from pathlib import Path

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from fd.data.readers import names
from fd.data.readers.arrays import as_numbers
from fd.data.readers.channel import BLOCK, Channel, Spool, check_size
from fd.data.readers.columns import signals


def read(path: Path) -> list[Channel]:
    with ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
        length = file.metadata.num_rows
        check_size(path, length, len(file.schema_arrow))
        notes = [pair for pair in (file.schema_arrow.metadata or {}).items() if len(pair[1]) < 100]
        facts = names.stated_in_title(b": ".join(pair).decode(errors="replace") for pair in notes)
        columns = []
        for field in file.schema_arrow:
            is_time = pa.types.is_timestamp(field.type) or pa.types.is_duration(field.type)
            if not (is_time or pa.types.is_integer(field.type) or pa.types.is_floating(field.type)):
                continue
            spool, first = Spool(), None
            for batch in file.iter_batches(BLOCK, columns=[field.name], use_threads=False):
                values = batch.column(0).to_numpy(zero_copy_only=False)
                first = values[0] if first is None else first
                spool.append(as_numbers(values, first))
            name, unit = names.split_unit(field.name)
            unit = "s" if is_time else unit
            columns.append(
                Channel(
                    str(path), name, length, spool, unit=unit, fs_hz=facts.get("fs_hz"), rpm=facts.get("rpm")
                )
            )
    return signals(columns)
