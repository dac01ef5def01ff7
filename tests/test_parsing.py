import random
from datetime import date, datetime, timedelta

import pytest

from dialotope.modeling.kinds import can_be, common_kind, value_kind
from dialotope.modeling.parsing import parse_value

NOW = datetime(2027, 1, 4, 9)  # a Monday
TIMES = {
    "17:45": "quarter to six in the evening; 5:45pm"
    "; 5.45 P.M.; 545pm; 17:45; 1745 hrs; 17h45"
    "; five forty-five pm; 17.45"
    "; evening 5:45; at about 5:45 this afternoon; Friday at 5:45pm; 5:45 on Friday evening; 5:45pm tomorrow"
    "; 2027-01-15T17:45:00; 5 45 p . m",
    "19:00": "7 tonight; 7pm; 7p; seven o'clock in the evening; 7ish pm; tomorrow night at 7; 19h; 7 pm sharp; @7pm"
    "; 7 PM, please; 7pm thx x; 7pm! 🙏; nineteen hundred hours; tonight at 7; 19:00 pm",
    "17:30": "half past five pm; half five in the afternoon; five thirty pm",
    "00:00": "12 at night; midnight; 12am; 12 midnight; 24:00; 0:00",
    "12:00": "noon; midday; 12pm; 12 noon; twelve in the afternoon",
    "12:45": "quarter to 1 in the afternoon; a quarter to one pm",
    "11:45": "quarter to 12 in the morning; quarter to noon",
    "23:50": "ten minutes to midnight; 10 mins to 12 at night",
    "07:05": "07:05; 0705; seven oh five am; five past seven in the morning; 7:05 tomorrow morning",
    "02:00": "2 at night; 2 in the morning",
    "18:50": "ten to seven pm",
    "18:40": "twenty to seven in the evening",
    "09:20": "in 20 minutes; twenty mins from now",
    "10:30": "in 1.5 hours; in an hour and a half; 1030 hours",
    None: "7; 19; 7:30; 12:30; 730; 1,200; 7 o'clock; half past seven; 5-7pm; 5 to 7 pm; 9 to 11 am"
    "; 10-11 am; after 5pm"
    "; 5pm or 6pm; not 5pm; 5pm EST; 25:00; 7:75 pm; 14 am; 7am tonight; 11 in the afternoon; morning"
    "; 2 hours; 14 hours"
    "; quarter to 12 pm; tomorrow at 7; Friday; 2 at 7:30 pm; 17:00-18:00; 9 to 5 pm; 10-12 pm; 5; $5; 13 to 15"
    "; 10 to 6 pm; five to seven pm; ten to six; for 5 after 6 pm",
}
DATES = {
    "2027-01-15": "next Friday; Friday next week; next week Friday; 15 Jan; Jan. 15th, 2027; the 15th; 15/01/2027; 1/15"
    "; 01-15-27; 2027-01-15; Fri 15 January; the fifteenth of January; 15th of this month; a week on Friday; 15-Jan-27"
    "; in 11 days; next fri at 5pm; 2027-01-15T17:45; Friday the 15th; January fifteen; 15.01.2027; 15Jan2027",
    "2027-01-08": "Friday; this Friday; on fri.; this coming Friday; Friday evening; Friday this week",
    "2027-01-04": "today; tonight; this evening; this Monday; the 4th; later today",
    "2027-01-05": "tomorrow; tmrw; tommorow morning; tomorrow at 7; 5 pm tomorrow; tomorrow, Tuesday",
    "2027-01-06": "the day after tomorrow; in two days",
    "2027-01-03": "yesterday; last night; a day ago; last Sunday",
    "2027-01-18": "in a fortnight; two weeks from today; in 2 weeks' time",
    "2027-02-03": "the 3rd; 3rd of next month; the third",
    "2027-03-21": "the twenty-first of March; March twenty first",
    "2027-02-04": "in a month; 4 Feb 2027, Thursday; Feb 4th on thu; Thursday, on the 4th of February; in 31 more days",
    "2027-05-05": "5/5; May 5",
    "2027-12-31": "New Year's Eve",
    "2028-01-02": "January 2nd; 2 Jan next year",
    "1985-03-23": "23/03/85; March 23, 1985; 23rd March '85",
    None: "01/02; 01/02/2027; 3-4; 15; Monday; next week; this weekend; March; March 2027; March 3-5"
    "; 30 February; 13/13"
    "; Tuesday 15 January; Friday or Saturday; not Friday; before Friday; Monday to Friday; the 32nd; 5 pm; 15.1"
    "; Ruby Tuesday; 2027-02-30; 3 days; the second one; 29 Feb 2027; the 3rd to the 5th"
    "; a week from 9999-12-31; a month from 31 January; 4 Feb 2027, Friday",
}
NUMBERS = {
    12: "12; twelve; a dozen; 12 people; Twelve.; about 12; for 12; 12 of us; 12kg; 12 years old; 12.0"
    "; 12 double rooms",
    1200: "1,200; 1200; 1 200; twelve hundred; one thousand two hundred; 1.2k; 1,200 guests; 1.200,00",
    250_300: "two hundred and fifty thousand three hundred; 2,50,300",
    1_500_000: "1.5 million; one and a half million; 1.500.000; one million five hundred thousand; 15 lakh",
    2.5: "2.5; two and a half; 2½; 2 1/2; two point five",
    0.125: "0.125; .125; 1/8",
    -5: "-5; minus five; −5°C",
    3: "3-star; three nights",
    0: "0; zero",
    None: "2-3; 2 or 3; two to three; 1.234; 1,2; 11/2; 007; a few; a couple; 5+; at least 5; 5 or more"
    "; 3rd; 3 March; 5m"
    "; 5 pm; 7 tonight; $40; 40 dollars; one fifty; two three hundred; 2 adults and 1 child; 4111111111111111; 2B; 1e5"
    "; nan; not 5; two thirds; 221 Baker Street; k; grand; 7:30; five hundreds",
}
MONEY = {
    (1200, "GBP"): "£1,200; 1200 pounds; GBP 1200; twelve hundred quid; £1.2k; 1200£; about £1,200 a month",
    (40, "USD"): "$40; $ 40.00; forty dollars; 40 bucks; 40usd; US$40; $40 dollars; $40/night",
    (12.5, "EUR"): "€12.50; 12,50 €; twelve euros fifty; 12 euros and 50 cents",
    (40, "CAD"): "$40 CAD; C$40; 40 Canadian dollars; CAD $40",
    (2_000_000, "USD"): "$2m; $2 million; two million dollars",
    (2000, None): "2000; 2k; two grand; 2,000 pesos",
    (-5, "USD"): "-$5; $-5",
    (0.5, "GBP"): "50p; fifty pence",
    (1, "USD"): "a dollar",
    (500, "INR"): "Rs. 500; ₹500",
    None: "$40-50; $40 to $50; under $50; €1.234; $40 euros; 40 people; cheap; 40%; $; twelve fifty; 5 pm",
}


def cases(table):
    return [(text, meaning) for meaning, texts in table.items() for text in texts.split("; ")]


@pytest.mark.parametrize(("kind", "table"), [("time", TIMES), ("date", DATES), ("number", NUMBERS)])
def test_each_spelling_has_its_meaning_or_none(kind, table):
    found = [(text, parse_value(text, kind, NOW)) for text, _ in cases(table)]
    assert [pair for pair in found if pair not in cases(table)] == []


def test_money_has_its_amount_and_currency():
    found = [(text, parse_value(text, "money")) for text, _ in cases(MONEY)]
    found = [(text, money and (money["amount"], money["currency"])) for text, money in found]
    assert [pair for pair in found if pair not in cases(MONEY)] == []


@pytest.mark.parametrize(("kind", "table"), [("time", TIMES), ("date", DATES), ("number", NUMBERS), ("money", MONEY)])
def test_a_slot_can_hold_whatever_parses_as_its_kind(kind, table):
    assert [text for text, meaning in cases(table) if meaning is not None and not can_be(text, kind)] == []


def test_what_is_relative_needs_now():
    assert {parse_value(text, "date") for text in ("tomorrow", "Friday", "the 3rd", "3 March", "23/03/85")} == {None}
    assert parse_value("in an hour", "time") is None
    assert parse_value("3 March 2027", "date") == "2027-03-03"


def test_dates_and_times_agree_with_strftime():
    rng = random.Random(0)
    for _ in range(300):
        now = datetime(2020, 1, 1) + timedelta(days=rng.randrange(4000))
        then = now + timedelta(days=rng.randrange(360), minutes=rng.randrange(1440))
        for form in ("%B %d", "%A %d %b", "%d %B %Y", "%Y-%m-%d", "%a, %b %d, %y"):
            assert parse_value(then.strftime(form), "date", now) == f"{then:%Y-%m-%d}"
        for form in ("%I:%M %p", "%I.%M%p", "%H%M hrs", "%d %B at %I:%M %p"):
            assert parse_value(then.strftime(form), "time") == f"{then:%H:%M}"
        for form in ("%d/%m/%Y", "%m/%d/%Y"):
            assert parse_value(then.strftime(form), "date") in (f"{then:%Y-%m-%d}", None)
        soon = now + timedelta(days=rng.randint(1, 6))
        assert parse_value(f"{soon:%A}", "date", now.date()) == f"{soon:%Y-%m-%d}"


def test_next_and_last_give_none_where_people_disagree():
    assert parse_value("next Monday", "date", date(2027, 1, 3)) is None  # said on a Sunday
    assert parse_value("last Monday", "date", date(2027, 1, 6)) is None  # and on a Wednesday


def test_any_text_gives_a_value_or_none():
    words = [word for table in (TIMES, DATES, NUMBERS, MONEY) for text, _ in cases(table) for word in text.split()]
    rng, parsed = random.Random(0), 0
    for _ in range(3000):
        text = rng.choice(["", " ", " ", "-"]).join(
            rng.choices([*words, "٣", "9999-12-31", "0000"], k=rng.randint(0, 4))
        )
        parsed += sum(parse_value(text, kind, NOW) is not None for kind in ("time", "date", "number", "money"))
        assert value_kind(text) in (None, "time", "date", "number", "money")
    assert parsed > 100
    assert parse_value("1 " * 50_000, "date", NOW) is None


def test_a_wrong_argument_is_named():
    with pytest.raises(ValueError, match="unknown kind 'day'"):
        parse_value("Friday", "day")
    with pytest.raises(TypeError, match="now must be"):
        parse_value("Friday", "date", "2027-01-04")


def test_a_kind_shows_in_the_form():
    kinds = {
        "time": "7:30; 7 o'clock; half past seven; 5-7pm; after 5pm; 5pm EST; morning; noon; tomorrow at 5 pm",
        "date": "01/02; Monday; next week; March; March 3-5; the 3rd; Monday to Friday; tonight; this weekend",
        "money": "$40; 40 euros; under £50; $40-50; 50p; forty bucks",
        "number": "7; seven; 2-3 people; 1.234; 4 stars; 5+; 1730; 45%",
        None: "Ruby Tuesday; May; Galaxy S24; Leeds; ; dontcare; One Direction tickets to Leeds; 221 Baker Street",
    }
    assert [(text, value_kind(text)) for text, kind in cases(kinds) if value_kind(text) != kind] == []
    assert [kind for kind in ("time", "date", "money", "number") if can_be("7", kind)] == ["time", "money", "number"]
    assert can_be("40-50", "money") and not can_be("2-3 people", "money")
    assert common_kind(["$40", "50", "£30", "60"]) == "money"
    assert common_kind(["2", "3", "four", "5", "$6"]) == "number"
