"""What the names of columns and variables, and the lines of a title, say."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from fd.data.readers import text
from fd.data.readers.channel import note

SECONDS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds", "秒"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "millisecond", "milliseconds", "毫秒"], 1e-3),
    **dict.fromkeys(["us", "μs", "usec", "micros", "microsecond", "microseconds", "微秒"], 1e-6),
    **dict.fromkeys(["ns", "nanoseconds"], 1e-9),
    **dict.fromkeys(["min", "minutes"], 60.0),
}
LONGEST_BARE_STEP = 0.005  # without a unit, a shorter step can only be seconds; a longer one may be ms
_RPM = {**dict.fromkeys(["rpm", "r/min", "1/min", "u/min", "rev/min", "转/分"], 1.0), "hz": 60.0, "rps": 60.0}
_HZ = {"": 1.0, "hz": 1.0, "s/s": 1.0, "sps": 1.0, "samples/s": 1.0, "khz": 1e3, "ks/s": 1e3, "k": 1e3}
_MOTION = r"m?g|g's|(mm|μm|um|m|in)(/s(ec)?(\^?2|/s)?)?|ms\^?[-−]2|ips"
_OTHER_UNIT = rf"{_MOTION}|m?v|volts?|[km]?pa|n|counts|°c|cpm|sequence"
_ROLES = {
    "time": r"((elapsed|rel|relative|abs|absolute|sample|unix|utc) ?)?(time ?(stamp)?s?|date ?time)( utc)?"
    r"|elapsed|epoch|x value|zeit|temps|tiempo|tempo|(采样|相对)?时间戳?|时刻",
    "index": r"index|idx|row|id|no|nr|#|unnamed \d+|index level \d+|(sample|row) ?(no|nr|number|index|id)"
    r"|序号|编号|索引",
    "rate": r"fs|sr|s ?rate|samp(le|ling)? ?(rate|freq|frequency)|abtastrate|采样频?率",
    "step": r"dt|delta ?[tx]|time ?step|(x ?)?increment|spacing"
    r"|(sample|sampling) ?(interval|period)|采样间隔",
    "speed": r".*rpm|((shaft|motor|rotation|rotational|rotating|running) ?)?speed|drehzahl|.*转速",
    "frequency": r"freq|frequency|frequenz|fr[ée]quence|cpm|orders?|频率",
    "key": r"axis|axes|channel|sensor|variable|achse|kanal|轴|通道",
    "label": r"label|class|fault|target|load|comments?|notes?|marker|event|status|标签|备注",
    "tacho": r"tach|tacho|tachometer",
    "other": r"date|year|month|day|hour|minute|日期",
}
_SETTING = re.compile(
    r"(?:^|(?<=[;,\t|#%(])|(?<=  )) *"  # at the start of a cell
    r"(?=([^\W\d][^:=;,\t|\d]*)[:=;,\t| ]*"  # a name,
    r"(\d+(?:[ ']\d{3}\b)*(?:[.,]\d+)?(?:e[-+]?\d+)?)(?![-/:.]?\d)"  # a number that starts no date or range,
    r"[;,\t| ]*([^\s;,|)\]]*))"  # and perhaps a unit
)


def plain(name: str) -> str:
    """One spelling for full-width brackets, superscripts and letter case."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


def is_unit(word: str) -> bool:
    unit = plain(word)
    return bool(unit) and (unit in SECONDS | _RPM | _HZ or bool(re.fullmatch(_OTHER_UNIT, unit)))


def split_unit(header: str) -> tuple[str, str | None]:
    """`Accel (g)` gives `Accel` and `g`. `accel_g` keeps its name, as the ending might be no unit."""
    header = " ".join(header.split())
    if (match := re.fullmatch(r"(.*?) ?[(\[（]\s*(.*?)\s*[)\]）]", header)) and is_unit(match[2]):
        return match[1], match[2]
    if match := re.search(r"_(mm?|in)_(s2?)$", header):
        return header, "/".join(match.groups())
    if (match := re.fullmatch(r"(?!.*\b\d+ \S+$).+?(?:[_ /]| in )([^_ ]+)", header)) and is_unit(match[1]):
        return header, match[1]
    return header, header if plain(header) in {*SECONDS, "rpm", "g"} else None


def role(name: str, unit: str | None = None) -> str | None:
    """Which of the things that are no signal the name stands for, if any."""
    name, unit = plain(name), plain(unit or "")
    bare = re.sub(rf"([_ /]| in ){re.escape(unit)}$", "", name) if unit else name
    words = " ".join(re.findall(r"[^\W_]+|#", re.sub(r"\(.*\)|\[.*\]", "", bare)))
    found = next((key for key, pattern in _ROLES.items() if re.fullmatch(pattern, words)), None)
    if found == "speed" and unit and unit not in _RPM:
        return None  # a vibration velocity
    if found in (None, "tacho") and _RPM.get(unit) == 1:
        return "speed"
    return "time" if words == "t" and unit in SECONDS else found


def stated(name: str, unit: str | None, value: float) -> dict[str, Any]:
    """The `fs_hz` or `rpm` that a named number gives, if its meaning is certain."""
    kind, unit = role(name, unit), plain(unit or "")
    if not (0 < value < math.inf or (value == 0 and kind == "speed")):
        return {}
    if kind == "rate" and unit in _HZ:
        return {"fs_hz": round(value * _HZ[unit], 6)}
    if kind == "step" and (unit in SECONDS or (not unit and value < LONGEST_BARE_STEP)):
        return {"fs_hz": rate_of_step(value * SECONDS.get(unit, 1.0))}
    if kind == "speed" and (unit in _RPM or re.search("rpm|转速", plain(name))):
        return {"rpm": value * _RPM.get(unit, 1.0)}
    return {}


def stated_in_title(lines: Iterable[str], decimal: str | None = ".") -> dict[str, Any]:
    """The rate and speed from lines such as `Sample rate: 25.6 kHz` or `RPM;1797`, above such a table."""
    found = []
    for line in lines:
        for label, digits, after in _SETTING.findall(plain(line[:500].replace('"', ""))):
            name, unit = split_unit(label)
            digits = re.sub(r"^(\d+),\1$", r"\1", digits)  # given once for each channel
            mark = "," if ";" in line and re.fullmatch(r"\d\.\d{3}", digits) else decimal
            found.append(quantity(name, after if is_unit(after) else unit, digits, mark))
            if mark != decimal and found[-1].get("rpm", 0) >= 1000:
                note(f"The speed {digits} is taken for {found[-1]['rpm']:g} rpm; if it is not, give --rpm.")
    return agreed(facts for facts in found if all(facts.values()))  # a 0 here is a field left unfilled


def quantity(name: str, unit: str | None, digits: str, decimal: str | None) -> dict[str, float]:
    """As `stated`, for a number as people write it. `decimal` settles whether `1,234` has thousands."""
    kind = role(name, unit)
    if unit and (_HZ if kind == "rate" else _RPM).get(plain(unit)) != 1:  # a large unit takes decimals
        decimal = None
    elif kind == "rate" and re.fullmatch(r"[1-9]\d?[.,]\d{3}", digits):  # nothing is sampled at 25.600 Hz
        digits = re.sub("[.,]", "", digits)
    value = text.number(digits, next(iter(text.decimal_marks([digits])), decimal))
    return {} if value is None else stated(name, unit, value)


def agreed(statements: Iterable[dict[str, float]]) -> dict[str, Any]:
    """The facts that the statements give one value for."""
    facts = {fact for statement in statements for fact in statement.items()}
    keys = [key for key, _ in facts]
    return {key: value for key, value in facts if keys.count(key) == 1}


def roundest(value: float, tolerance: float) -> float:
    """The number with the fewest digits within that share of `value`."""
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next(number for number in rounded if abs(number - value) <= tolerance * value)


def in_seconds(step: float, unit: str) -> float:
    """A step along an axis that is in seconds unless it names a unit; 0 if that is no unit of time."""
    return step * SECONDS.get(plain(unit).strip("()[].") or "s", 0.0)


def rate_of_step(step_s: float) -> float | None:
    """Formats keep about six digits of a step, so 1.52588e-5 s means 65,536 Hz."""
    return roundest(1 / step_s, 5e-6) if 0 < step_s < math.inf else None
