"""National Instruments TDMS."""

from pathlib import Path

from nptdms import TdmsFile

from fd.data.readers import names
from fd.data.readers.arrays import as_numbers
from fd.data.readers.channel import Channel, Spool, check_size
from fd.data.readers.columns import signals
from fd.errors import InputError


def read(path: Path) -> list[Channel]:
    columns = []
    with path.open("rb") as stream, TdmsFile.open(stream) as file:
        if file.file_status.incomplete_final_segment:
            raise InputError(f"{path}: the file is truncated in its last segment. Copy or export it again.")
        found = [
            (group, channel)
            for group in file.groups()
            for channel in group.channels()
            if len(channel) > 1 and channel.dtype.kind in "fiuM"
        ]
        several_groups = len({group.name for group, _ in found}) > 1
        for group, channel in found:
            check_size(path, len(channel), len(found))
            properties = {**file.properties, **group.properties, **channel.properties}
            if names.plain(str(properties.get("wf_xunit_string"))) == "hz":
                continue  # a spectrum
            facts = names.stated_in_title(f"{key}: {value}" for key, value in properties.items())
            if 0 < (step_s := properties.get("wf_increment", 0)) != 1:  # 1 stands for no timing
                facts["fs_hz"] = names.rate_of_step(step_s)
            spool, first = Spool(), channel[0]
            for chunk in channel.data_chunks():
                spool.append(as_numbers(chunk[:], first))
            name = f"{group.name}.{channel.name}" if several_groups else channel.name
            unit = properties.get("unit_string") or names.split_unit(channel.name)[1]
            unit = "s" if channel.dtype.kind == "M" else unit
            columns.append(
                Channel(
                    str(path),
                    name,
                    len(channel),
                    spool,
                    unit=unit,
                    fs_hz=facts.get("fs_hz"),
                    rpm=facts.get("rpm"),
                )
            )
    return signals(columns)
