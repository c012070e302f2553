"""Dates in any form, and chunks of any size, give the same groups."""

from datetime import UTC, date, datetime, timedelta, timezone
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jstdci import InputError
from jstdci.tables.groups import Grouping, group_keys
from jstdci.tables.reading import read_chunks

PATH = Path("a.csv")
MOMENTS = [datetime(2015, 2, 3, 23, 5, 52), datetime(1999, 12, 31), datetime(2024, 5, 9, 9, 30)]
PATTERNS = """%Y-%m-%d|%Y-%m-%dT%H:%M:%S.%fZ|%Y-%m-%d %H:%M:%S -0800|%Y-%m-%dT%H:%M+05:30|%Y/%m/%d
%a %b %d %H:%M:%S +0000 %Y|%a, %d %b %Y %H:%M:%S GMT|%B %d, %Y at %I:%M %p|%d-%b-%y|%d%b%Y:%H:%M:%S
%a %b %d %H:%M:%S PDT %Y|%a %b %d %Y %H:%M:%S GMT+0100 (Central European Time)|%d %B %Y|%m %d, %Y
%d/%m/%Y %H:%M|%m/%d/%y %I:%M:%S %p|%d.%m.%Y, %H:%M Uhr|%Y%m%d|%Y%m%d%H%M%S|%Y%m%dT%H%M%SZ
%I:%M %p - %d %b %Y|%Y-%m-%d %H:%M:%S+00|%Y/%m/%d %I:%M:%S %p GMT+1|%Y-%m-%d %H:%M:%S UTC"""
FORMS = {
    **{p: lambda m, p=p: m.strftime(p) for p in PATTERNS.replace("\n", "|").split("|")},
    "datetime": lambda m: m,
    "date": datetime.date,
    "zoned": lambda m: m.replace(tzinfo=timezone(timedelta(hours=-8))),
    "serial": lambda m: (m - datetime(1899, 12, 30)) / timedelta(days=1),
    "seconds": lambda m: m.replace(tzinfo=UTC).timestamp(),
    "milliseconds": lambda m: int(m.replace(tzinfo=UTC).timestamp()) * 1000,
    "nanoseconds": lambda m: str(int(m.replace(tzinfo=UTC).timestamp()) * 10**9),
}


def periods(cells, period="day", dtype=object):
    table = pd.DataFrame({"when": pd.Series(cells, dtype=dtype)})
    return list(map(str, group_keys([table], Grouping((), "when", period), PATH)[period]))


@pytest.mark.parametrize("form", FORMS)
def test_a_form_of_date_gives_the_day_as_written(form):
    cells = [*map(FORMS[form], MOMENTS), None, "N/A"]
    assert periods(cells) == ["2015-02-03", "1999-12-31", "2024-05-09", "(missing)", "(missing)"]


def test_a_typed_column_keeps_its_own_zone():
    kind = pd.ArrowDtype(pa.timestamp("us", "America/Los_Angeles"))
    moments = [datetime(2024, 3, 1, 2, tzinfo=UTC), None]
    assert periods(moments, "month", kind) == ["2024-02", "(missing)"]


def test_each_length_of_period():
    found = [periods([date(2024, 12, 31)], p)[0] for p in ("week", "month", "quarter", "year")]
    assert found == ["2024-12-30/2025-01-05", "2024-12", "2024Q4", "2024"]


def test_a_few_unreadable_dates_are_missing_and_many_are_refused(caplog):
    assert periods(["2024-03-01"] * 20 + ["soon"])[-1] == "(missing)"
    assert "1 rows, such as 'soon' (row 21)" in caplog.text
    with pytest.raises(InputError, match="Give --date a column of dates"):
        periods(["2024-03-01", "Works well"])
    with pytest.raises(InputError, match="name it with --date"):
        Grouping(period="week")


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "A ", "b", "NA", "", None]),
            st.dates(date(1990, 1, 1), date(2040, 1, 1)),
        )
    ),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y"]),
    st.integers(1, 5),
)
def test_chunks_do_not_matter(rows, pattern, size):
    rows = [*rows, ("b", date(2024, 1, 31))]
    table = pd.DataFrame([(s, d.strftime(pattern)) for s, d in rows], columns=["shop", "when"])
    grouping = Grouping(["shop"], "when", "day")
    keys = group_keys((table[i : i + size] for i in range(0, len(table), size)), grouping, PATH)
    assert keys.equals(group_keys([table], grouping, PATH))
    assert [day.start_time.date() for day in keys["day"]] == [day for _, day in rows]
    assert [s.lower() for s in keys["shop"]] == [
        (s or "(missing)").strip().lower() for s, _ in rows
    ]


def test_the_airline_tweets(data):
    path = data / "airline_tweets" / "tweets.csv"
    keys = group_keys(read_chunks([path]), Grouping(["airline"], "tweet_created", "day"), path)
    tweets = pd.read_csv(path)
    assert keys["airline"].tolist() == tweets["airline"].tolist()
    assert list(map(str, keys["day"])) == tweets["tweet_created"].str[:10].tolist()


@pytest.mark.parametrize("day", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y"])
@pytest.mark.parametrize(
    "around",
    ["{} 10:00 CET", "%a {}", "{}, %A", "mar. {}", "{} 9:30 PM Europe/Paris", "{} 10:00 CET+1"],
)
def test_a_zone_or_a_weekday_leaves_the_order_to_the_column(day, around):
    days = [date(2024, 3, n) for n in (5, 2, 15, 28)]
    assert periods([d.strftime(around.format(day)) for d in days]) == list(map(str, days))


@pytest.mark.parametrize("form", ["%d-%b", "%b %d", "%b-%d", "%a %d %B", "%d/%m", "%a %d.%m. CET"])
def test_no_year_is_made_up(form):
    with pytest.raises(InputError, match="year"):
        periods([date(2024, 3, n).strftime(form) for n in (5, 12, 28)], "month")


def test_months_as_a_spreadsheet_shows_them():
    assert periods(["Okt-23", "Dec-23", "Mar-24"], "month") == ["2023-10", "2023-12", "2024-03"]


@pytest.mark.parametrize("length", ["day", "week", "month", "quarter", "year"])
def test_periods_in_parquet(length, tmp_path):
    written = pd.PeriodIndex(["2024-03-05", "2025-04-20", None], freq=length[0].upper())
    pd.DataFrame({"text": "Fine", "when": written}).to_parquet(path := tmp_path / "a.parquet")
    keys = group_keys(read_chunks([path]), Grouping((), "when", length), path)
    assert keys[length].tolist() == [*written[:2], "(missing)"]
