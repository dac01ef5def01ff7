"""Each kind of evidence that the readers use, and what they do where it does not decide."""

import json
import logging
import random
import shutil
import tracemalloc

import pytest
from conftest import EXAMPLE, toy_dialogues, write_jsonl

from dialotope import InputError, ReadOptions, read
from dialotope.datasets_scripts.readers.inspection import inspect
from dialotope.datasets_scripts.readers.summary import one_summary
from dialotope.training.data import load_data


@pytest.fixture
def save(tmp_path):
    def write(content, name="a.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return tmp_path / name

    return write


def brief(path, **flags):
    """As in `U:hi S:hello | U:next`."""
    dialogues = read(path, options=ReadOptions(any_language=True, **flags))
    return " | ".join(" ".join(f"{t.speaker[0].upper()}:{t.text}" for t in dialogue.turns) for dialogue in dialogues)


def table(rows):
    return rows.replace(" / ", "\n")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        # Sides
        ("chat,name,text / 1,Tom,a / 1,Mara,b / 2,Tom,c / 2,Ben,d / 3,Tom,e / 3,Cy,f", "S:a U:b | S:c U:d | S:e U:f"),
        ("chat,name,text / 1,Mara,a / 1,Tom,b / 2,Ben,c / 2,Tom,d / 3,Cy,e", "U:a S:b | U:c S:d | U:e"),
        ("chat,name,text / 1,Tom,How can I help / 1,Mara,a", "S:How can I help U:a"),
        ("ticket,author,public,text / 1,7,yes,a / 1,5,yes,b / 1,7,no,c", "S:a U:b"),
        ("ticket,author,text / 1,7,I need roses / 1,5,When?", "U:I need roses S:When?"),
        ("chat,name,text / 1,Mara,I need roses / 1,Tom,Of course", "U:I need roses S:Of course"),
        ("chat,agent,text / 1,false,a / 1,true,b", "U:a S:b"),
        ("chat,sender,text / 1,user1,a / 1,agent2,b", "U:a S:b"),
        ("chat,sender,text / 1,Mara,a / 1,Customer Service,b", "U:a S:b"),
        ("chat,seite,text / 1,customer,a / 1,agent,b", "U:a S:b"),
        ("chat,role,text / 1,system,a / 1,customer,b / 1,agent,c", "U:b S:c"),
        ("chat,role,text / 1,system,a / 1,customer,b", "S:a U:b"),
        ("chat,customer_text,agent_text / 1,,a / 1,b,c", "S:a U:b S:c"),
        # What only looks like an event or a note
        ("chat,type,role,text / 1,service,user,a / 1,service,agent,b", "U:a S:b"),
        ("chat,private,role,text / 1,true,user,a / 1,true,agent,b", "U:a S:b"),
        ("text,type,purpose,output / a,event,x,good / b,service,y,bad / c,service,y,bad", "U:a | U:b | U:c"),
        ("author_id,text / 1,a / 2,b / 3,c", "U:a | U:b | U:c"),
        ("role,via,text / user,chat,a / bot,chat,b", "U:a S:b"),
        ("role,text / user,a / bot,<Media omitted> / bot,b", "U:a S:b"),
        # Conversations
        ("chat,customer_id,role,text / 0,x,user,a / 0,x,bot,b / 0,y,user,c / 0,y,bot,d", "U:a S:b | U:c S:d"),
        ("name,role,text / Mara,customer,a / Tom,agent,b / Ben,customer,c / Tom,agent,d", "U:a S:b | U:c S:d"),
        ("from,to,text / +1,+9,a / +2,+9,c / +9,+1,b / +9,+2,d", "U:a S:b | U:c S:d"),
        ("id,reply_to,role,text / z,y,user,c / y,x,bot,b / x,,user,a / w,,user,d", "U:a S:b U:c | U:d"),
        ("user_id,text,intent / 1,a,x / 2,b,y / 1,c,z / 3,d,x / 4,e,x", "U:a | U:b | U:c | U:d | U:e"),
        # Order
        ("role,text,chars / user,a,30 / bot,b,22 / user,c,9 / bot,d,4", "U:a S:b U:c S:d"),
        ("chat,time,role,text / 1,00:02,bot,d / 1,00:01,user,c / 1,23:59,bot,b / 1,23:58,user,a", "U:a S:b U:c S:d"),
        ("chat,time,role,text / 1,08:00,user,a / 1,21:00,bot,b", "U:a S:b"),
        ("chat,date,time,role,text / 1,2026-01-13,23:58,user,a / 1,2026-01-13,00:01,bot,b", "U:a S:b"),
        ("chat,message_id,date,role,text / 1,11,2026-01-13,bot,b / 1,10,2026-01-13,user,a", "U:a S:b"),
        ("chat,id,role,text / 1,9123,user,a / 1,1022,bot,b / 1,5555,user,c", "U:a S:b U:c"),
    ],
)
def test_evidence_that_decides(save, rows, expected):
    assert brief(save(table(rows))) == expected


@pytest.mark.parametrize(
    ("rows", "flags", "expected"),
    [
        ("chat,name,text / 1,Mara,a / 1,Tom,b / 2,Mara,c / 2,Ivy,d", {"user": ("mara",)}, "U:a S:b | U:c S:d"),
        ("ticket,author,text / 1,7,Your order is late / 1,5,b", {"system": ("7",)}, "S:Your order is late U:b"),
        ("ticket,author,text / 1,7,a / 1,5,b / 2,7,c / 2,6,d", {"system": ("7",)}, "S:a U:b | S:c U:d"),
        ("chat,from,text / 1,Petal Shop,a / 1,Mara,b", {"system": ("petal*",)}, "S:a U:b"),
        ("ticket,author,text / 1,7,Any news? / 1,5,Not yet", {"system": ("7",)}, "S:Any news? U:Not yet"),
        ("ticket,author,text / 1,7,Friday? / 1,5,I want Monday", {"system": ("7",)}, "S:Friday? U:I want Monday"),
        (  # in more chats than the others, yet no agent
            "chat,name,text / 1,Tom,a / 1,Mara,my rose / 2,Ivy,b / 2,Mara,my tulip",
            {"user": ("Mara",)},
            "S:a U:my rose | S:b U:my tulip",
        ),
        (
            "q,text / x,hi / y,Of course / x,ok / y,We have it",
            {"speaker_column": "q", "system": ("y",)},
            "U:hi S:Of course U:ok S:We have it",
        ),
        ("chat,text / 1,a / 1,Of course / 1,We have it", {"speaker_column": "none"}, "U:a U:Of course U:We have it"),
        ("role,message,was / user,m1,a b / bot,m2,c d / user,m3,e f", {"text_column": "was"}, "U:a b S:c d U:e f"),
        ("role,text,tap / user,a, / bot,b, / user,,the red", {"text_column": "text,tap"}, "U:a S:b U:the red"),
        ("role,type,text / user,chat,a / user,log,my rose / bot,chat,b", {"user": ("log",)}, "U:a U:my rose S:b"),
        ("role,text,n / bot,d,9 / user,c,8 / bot,b,7 / user,a,6", {"order_column": "n"}, "U:a S:b U:c S:d"),
        ("chat,side,text / 1,0,a / 1,1,b", {"user": ("0",)}, "U:a S:b"),
        ("chat,role,text / 1,user,a / 1,bot,b / 1,,c", {"skip": ("",)}, "U:a S:b"),
        ("author,text / Mara,a / Ben,b", {"speaker_column": "none"}, "U:a | U:b"),
        ("contact,status,text / M,received,a / M,sent,b / B,received,c", {"speaker_column": "status"}, "U:a S:b | U:c"),
        ("chat,role,text / 1,user,a / 2,bot,b / 3,user,c", {"conversation_column": "none"}, "U:a S:b U:c"),
        (
            "name,role,text / M,user,a / B,user,b / T,agent,c / M,user,d",
            {"conversation_column": "none"},
            "U:a U:b S:c U:d",
        ),
        (
            "chat,message_id,role,text / 1,870,bot,b / 1,1005,user,c / 1,512,user,a",
            {"order_column": "message_id"},
            "U:a S:b U:c",
        ),
    ],
)
def test_evidence_that_does_not_decide_is_refused_with_the_flag_that_does(save, rows, flags, expected):
    path = save(table(rows))
    with pytest.raises(InputError, match=f"a.csv.*--{next(iter(flags)).replace('_', '-')}"):
        brief(path)
    assert brief(path, **flags) == expected


def test_naming_some_agents_does_not_make_the_others_customers(save):
    path = save(table("chat,name,text / 1,Mara,a / 1,Tom,b / 2,Ben,c / 2,Ivy,d"))
    with pytest.raises(InputError, match="'Ben', 'Ivy'"):
        brief(path, system=("Tom",))


def test_a_whole_inbox_is_not_one_dialogue(save):
    with pytest.raises(InputError, match=r"300 messages would be one dialogue.*--conversation-column"):
        brief(save("role,text\n" + "user,a\nbot,b\n" * 150))


@pytest.mark.parametrize("seed", range(5))
def test_names_alone_give_the_sides_of_a_shuffled_inbox(save, seed):
    rng, rows, expected = random.Random(seed), [], {}
    for chat in range(150):
        customer, agents = f"p{rng.randrange(120)}x", rng.sample(["Tom", "Ivy", "Sam", "Noor"], rng.randint(1, 2))
        people = [customer, *agents, *rng.choices([customer, *agents], k=rng.randint(0, 5))]
        rng.shuffle(people)
        expected[str(chat)] = [("user" if who == customer else "system", f"m{at}") for at, who in enumerate(people)]
        rows += [f"{chat},{who},m{at},{1768295400 + 60 * at}" for at, who in enumerate(people)]
    rng.shuffle(rows)
    dialogues = read(save("\n".join(["chat_id,author,body,ts", *rows])))
    assert {d.id: [(turn.speaker, turn.text) for turn in d.turns] for d in dialogues} == expected


def test_a_customers_number_is_not_a_dialogues_id(save):
    path = save(table("phone,direction,body / +447700900101,in,a / +447700900101,out,b / +447700900102,in,c"))
    assert [dialogue.id for dialogue in read(path)] == ["1", "2"]


@pytest.mark.parametrize(
    ("start", "answer"), [("Customer: ", "Agent: "), ("13/01/2026, 09:10 - Visitor: ", "13/01/2026, 09:11 - Tom: ")]
)
def test_a_continued_line_belongs_to_its_message(save, start, answer):
    text = "send it to\nAddress: 12 High St\nFlavour: mint\n\n10:30 is fine\nMy wife left"
    assert (
        brief(save(f"{start}{text}\n{answer}Note: we close at 5:30", "a.txt")) == f"U:{text} S:Note: we close at 5:30"
    )


def test_stray_spaces_and_blank_lines_do_not_break_a_messengers_export(save):
    lines = ["13/01/2026,  09:10 - Mara\xa0Quill: a", " ", "13/01/2026, 09:11 - Tom: b", "13/01/2026, 09:12 - Tom: c"]
    lines += [f"13/01/2026, 09:1{at} - Mara Quill: {text}" for at, text in enumerate("de", 3)]
    assert brief(save("\n".join(lines), "a.txt"), system=("Tom",)) == "U:a S:b S:c U:d U:e"


def test_lines_with_a_few_colons_are_still_lone_turns(save):
    lines = ["note: bring roses", "a table at 7:30", "agent", "to: Leeds", "7:30 pm"]
    assert brief(save("\n".join(lines), "a.txt")) == " | ".join(f"U:{line}" for line in lines)


def test_a_transcript_whose_speakers_are_not_found_is_refused(save):
    path = save("".join(f"2026-01-13 09:1{at}:00 ~ {at % 2} ~ hello there\n" for at in range(4)), "a.txt")
    with pytest.raises(InputError, match=r"looks like a transcript.*--speaker-column none"):
        brief(path)
    assert brief(path, speaker_column="none").count("U:") == 4


@pytest.mark.parametrize(
    ("saved", "text"),
    [
        ("<p>tul<b>ips</b> &amp; roses</p><style>p {}</style><ul><li>a</li><li>b</li></ul>", "tulips & roses\na\nb"),
        ('<div>yes</div><div class="gmail_quote">Which day?</div>', "yes"),
        ("fish &amp; chips&nbsp;", "fish & chips"),
        ("about Â£40", "about £40"),
        ("yes\n\nOn 13 Jan 2026, at 09:10, Tom wrote:\n\nWhich day?", "yes"),
        ("yes\n\nFrom: Tom\nSent: 13 January\nTo: Mara\n\nWhich day?", "yes"),
        ("mail <mailto:a@example.com|a@example.com>", "mail a@example.com"),
        ("a train\nFrom: Ely\nDate: Friday\nTo: Leeds", "a train\nFrom: Ely\nDate: Friday\nTo: Leeds"),
        *((same, same) for same in ("is 3 < 5 & <b> ok", "[urgent] R&D; café", '{"a": 1} why does this fail')),
    ],
)
def test_markup_becomes_text_and_text_stays(save, saved, text):
    assert brief(save([{"role": "user", "text": saved}], "a.json")) == f"U:{text}"


def test_flags_take_paths(save):
    path = save({"x": {"y": [{"w": {"q": who}, "z": [{"b": "hi there"}]} for who in "km"]}}, "a.json")
    with pytest.raises(InputError, match=r"'w.q', 'z.b'.*--text-column"):
        brief(path)
    for text in ("z.b", "x.y.z[0].b"):
        assert brief(path, text_column=text, speaker_column="w.q", user=("k",)) == "U:hi there S:hi there"


def test_of_two_lists_a_path_chooses_one(save):
    lists = {name: [{"role": "user", "text": name}] for name in ("messages", "history")}
    path = save([lists | {"id": 1}], "a.json")
    with pytest.raises(InputError, match=r"--text-column messages\.text or history\.text"):
        brief(path)
    assert brief(path, text_column="history.text") == "U:history"


def test_json_in_a_cell_that_was_cut_short_is_refused(save):
    whole = '"[{""role"": ""user"", ""content"": ""hi""}]"'
    with pytest.raises(InputError, match=r"line 3.*cut short"):
        brief(save(f'id,messages\n1,{whole}\n2,{whole[:-5]}"\n'))


@pytest.mark.parametrize("record", [{"id": 2}, {"messages": "hello there"}, {"log": [{"role": "user", "text": "b"}]}])
def test_a_record_unlike_the_others_is_refused(tmp_path, record):
    usual = [{"messages": [{"role": "user", "text": "a"}]}] * 200
    with pytest.raises(InputError, match="line 201: the record has no list of 'messages'"):
        brief(write_jsonl(tmp_path / "a.jsonl", [*usual, record]))


def test_fields_that_first_come_after_the_sample_still_count(tmp_path):
    rows = [{"chat_id": at // 2, "role": "agent" if at % 2 else "user", "text": "a"} for at in range(1200)]
    rows += [{"chat_id": 0, "role": "agent", "text": "b", "private": True}, {"chat_id": 0, "role": "user", "body": "c"}]
    assert brief(write_jsonl(tmp_path / "a.jsonl", rows)).startswith("U:a S:a U:c | ")


def test_a_log_that_repeats_its_history_gives_the_conversation_once(tmp_path):
    messages = [{"role": role, "content": text} for role, text in zip(["user", "assistant"] * 2, "abcd")]
    records = [{"session_id": "s1", "messages": messages[:count]} for count in (2, 4)]
    assert brief(write_jsonl(tmp_path / "a.jsonl", records)) == "U:a S:b U:c S:d"


@pytest.mark.parametrize(
    ("cells", "flags", "time"),
    [
        (["2026-01-13 09:10"], {}, "2026-01-13T09:10:00"),
        (["1768295400000"], {}, "2026-01-13T09:10:00+00:00"),
        (["Jan 13 2026 4:10 AM EST"], {}, "2026-01-13T04:10:00-05:00"),
        (["01/02/2026 09:10"], {}, None),
        (["01/02/2026 09:10"], {"day_first": True}, "2026-02-01T09:10:00"),
        (["01/02/2026 09:10", "13/02/2026 09:10"], {}, "2026-02-01T09:10:00"),
        (["01/02/2026 09:10", "02/13/2026 09:10"], {}, "2026-01-02T09:10:00"),
        (["09:10"], {}, None),
        (["13 Jan 09:10"], {}, None),
        (["4500"], {}, None),
    ],
)
def test_a_turn_has_a_time_only_where_its_date_is_beyond_doubt(save, cells, flags, time):
    path = save("chat,role,text,timestamp\n" + "".join(f"{at},user,a,{cell}\n" for at, cell in enumerate(cells)))
    assert next(read(path, options=ReadOptions(**flags))).turns[0].time == time


def test_training_takes_some_of_multiwoz_in_another_file_but_no_release_without_its_lists(save):
    turns = [{"speaker": "user", "text": "to Ely", "state": {"train-destination": "Ely"}}]
    chosen = save([{"id": f"MUL000{number}.json", "turns": turns} for number in range(3)], "own/chosen.json")
    for source in (chosen, chosen.parent):
        data = load_data("tracker", source)
        assert (len(data.dialogues), len(data.validation)) == (2, 1)

    woz = {"log": [{"text": "a", "metadata": {}}]}
    unlisted = save({"MUL0001.json": woz, "SNG0002.json": woz}, "woz/data.json")
    packed = shutil.make_archive(str(unlisted.parent), "zip", unlisted.parent)
    for source in (unlisted, unlisted.parent, packed):
        with pytest.raises(InputError, match="which dialogues are in the train split"):
            load_data("tracker", source)


def test_a_split_that_the_input_cannot_supply_is_an_error(save, tmp_path):
    woz = {"log": [{"text": "a", "metadata": {}}]}
    unlisted = save({"MUL0001.json": woz, "SNG0002.json": woz}, "woz/data.json")
    with pytest.raises(InputError, match=r"which dialogues are in the test split.*--split all"):
        list(read(unlisted.parent, "test", or_whole=True))
    assert len(list(read(unlisted.parent, "all"))) == 2

    turns = [{"speaker": "user", "utterance": "a", "utt_idx": 0}]
    no_acts = save([{"data_split": own, "dialogue_id": own, "turns": turns} for own in ("train", "test")], "a.json")
    assert [dialogue.id for dialogue in read(no_acts, "test")] == ["test"]

    with pytest.raises(InputError, match="no test split, nor any other"):
        list(read(EXAMPLE, "test"))
    assert list(read(EXAMPLE, "test", or_whole=True)) == list(read(EXAMPLE))

    for name in ("train", "test"):
        save(f"text\n{name}\n", f"divided/{name}.csv")
    for source in (tmp_path / "divided", tmp_path / "divided/test.csv"):
        assert [dialogue.turns[0].text for dialogue in read(source, "test")] == ["test"]


def test_one_line_says_what_was_read_and_what_was_passed_over(cli, save, caplog):
    path = save(table("chat,role,type,text / 1,user,,a / 1,agent,,b / 1,agent,note,c / 1,user,,"), "logs/a.csv")
    save("x", "logs/b.pdf")
    line = (
        "Read 1 dialogue: 1 user turn and 1 system turn. "
        "Passed over 1 private note, 1 textless row, 1 file (b.pdf: not a known format).\n"
    )
    status, out, err = cli("inspect", path.parent)
    assert (status, err) == (0, line)
    assert all(words.split() in map(str.split, out.splitlines()) for words in ("speaker role", "user a", "system b"))
    with caplog.at_level(logging.INFO, "dialotope.read"), one_summary():
        list(read(path)), list(read(path))
    assert [message[:17] for message in caplog.messages] == ["Read 2 dialogues:"]


def test_inspection_stops_at_its_limit_and_says_so(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", toy_dialogues(50))
    part, whole = inspect(path, limit=30), inspect(path, limit=None)
    assert (part.is_whole, whole.is_whole, whole.summary.dialogues) == (False, True, 50)
    assert part.summary.dialogues < 10 and part.first == next(read(path))


@pytest.mark.parametrize("is_nested", [False, True])
def test_json_lines_needs_no_more_memory_as_it_grows(tmp_path, is_nested):
    def peak(count):
        said = [{"role": role, "text": "the " * 500, "ts": at} for at, role in enumerate(("user", "agent"), 5)]
        nested = ({"id": at, "messages": said} for at in range(count))
        flat = (message | {"chat_id": at} for at in range(count) for message in said)
        path = write_jsonl(tmp_path / "a.jsonl", nested if is_nested else flat)
        tracemalloc.start()
        assert sum(1 for _ in read(path, options=ReadOptions(any_language=True))) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(2500) - peak(1200) < 1 << 20  # the file grows by 5 MiB
