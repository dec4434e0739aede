"""The usual names of an event log's columns."""

from __future__ import annotations

import re
from collections.abc import Iterable

import pandas as pd

#: For each role, its spellings without capitals or punctuation, the surest first.
USUAL = {
    "case": "caseconceptname caseid case traceid trace caseidentifier casenumber caseno casenr casekey "
    "processinstanceid processinstance patientid patient encounterid visitid ticketid orderid applicationid",
    "activity": "conceptname activity activityname eventconceptname eventname event task taskname action step "
    "eventtype activityid",
    # Of a start and an end, the end: what a row records may have been learnt while the activity ran.
    "time": "timetimestamp timestamp time eventtime eventtimestamp eventtimetimestamp datetime completetimestamp "
    "completetime completiontime endtimestamp endtime enddate complete end starttimestamp starttime startdate start "
    "eventdate date",
    "lifecycle": "lifecycletransition lifecycle eventlifecycletransition transition",
}
#: Counters, and what mining tools work out from whole cases: neither was known at any decision.
BOOKKEEPING = re.compile(
    r"(case)?(unnamed\d*|column1|index|order|row|id|eventid|eventindex|identityid|conceptinstance|activityinstance(id)?"
    r"|caseindex|variant(index|id)?|)"
)
PEOPLE = re.compile(r"(case)?(org(resource|group|role)|resource(id)?|user(id)?)")


def plain(name: object) -> str:
    return re.sub(r"[\W_]+", "", str(name).casefold())


def usual_column(role: str, columns: Iterable[str]) -> str | None:
    """The column that usually plays a role, if there is one."""
    spelt = {plain(column): column for column in reversed(list(columns))}
    return next((spelt[name] for name in USUAL[role].split() if name in spelt), None)


def looks_like_log(table: pd.DataFrame) -> bool:
    """Whether a table has the usual columns of a log, with cases that come more than once."""
    named = table.rename(columns=str)
    case, *others = (usual_column(role, named.columns) for role in ("case", "activity", "time"))
    return case is not None and None not in others and bool(named[[case]].duplicated().any())
