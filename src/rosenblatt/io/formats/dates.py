"""Stata, SPSS and SAS store a date as a number, which only its display format tells from others."""

import re

import numpy as np
import pyarrow as pa

from rosenblatt.core.arrays import Array

_ISO = "(?:E|B|IS)8601"
_UNITS = {
    "stata": {
        "clock": "%-?t[cC](HH|hh|Hh).*",
        "time": "%-?t[cC].*",
        "day": "%-?(td|d|tb).*",
        "week": "%-?tw.*",
        "month": "%-?tm.*",
        "quarter": "%-?tq.*",
        "half": "%-?th.*",
    },
    "spss": {
        "clock": "[DM]?TIME",
        "time": "DATETIME|YMDHMS",
        "day": "[AEJS]?DATE|MOYR|QYR|WKYR",
    },
    "sas": {
        "clock": f"TIME(AMPM)?|HHMM|MMSS|HOUR|TOD|NLTIM(E|AP)|{_ISO}(TM|TX|TZ|LZ)",
        "time": f"DATETIME|(DATE|MDY)AMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM.*|{_ISO}D[NTXZ]",
        "day": "DATE|DAY|DOWNAME|JUL(DAY|IAN)|MON(NAME|TH|YY)|QTRR?|YEAR|YYMON|WORDDAT[EX]"
        "|WEEK(DAT[EX]|DAY|[UVW])|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?"
        f"|NLDATE.*|EURDF(DD|DE|MY|WDX|WKX)|MINGUO|NENGO|{_ISO}DA",
    },
}
_MONTHS = {"month": 1, "quarter": 3, "half": 6}
_DAY = 86_400_000_000
"""In microseconds."""


def date_unit(program: str, format: str) -> str | None:
    """What a variable with this format counts, if it is a date or a time.

    >>> date_unit("stata", "%tmCCYY"), date_unit("sas", "MMDDYY10."), date_unit("spss", "F8.2")
    ('month', 'day', None)
    """
    name = format if program == "stata" else format.upper().rstrip("0123456789.")
    return next((unit for unit, x in _UNITS[program].items() if re.fullmatch(x, name)), None)


@np.errstate(all="ignore")
def as_dates(values: Array, program: str, unit: str) -> pa.Array:
    """A period is its first day. What lies thousands of years off is missing."""
    epoch = np.datetime64("1582-10-14" if program == "spss" else "1960-01-01")
    tick = 1000 if program == "stata" else 1_000_000
    if unit in ("clock", "time"):
        counts, most = np.round(values.astype(float) * tick), 8000 * 365 * _DAY
    else:
        counts = np.floor(values.astype(float) / (86_400 if program == "spss" else 1))
        most = 8000 * {"day": 365, "week": 52, "month": 12, "quarter": 4, "half": 2}[unit]
    absent = ~(abs(counts) < most)
    counts = np.where(absent, 0, counts).astype(np.int64)

    if unit == "clock" and np.all((counts >= 0) & (counts < _DAY)):
        return pa.array(counts, pa.time64("us"), mask=absent)
    if unit in ("clock", "time"):
        return pa.array(epoch + counts.astype("m8[us]"), mask=absent)
    if unit == "week":  # Stata's year has 52.
        days = (epoch.astype("M8[Y]") + counts // 52).astype("M8[D]") + counts % 52 * 7
    elif unit in _MONTHS:
        days = (epoch.astype("M8[M]") + counts * _MONTHS[unit]).astype("M8[D]")
    else:
        days = epoch + counts
    return pa.array(days, mask=absent)
