import pandas as pd
import pytest

import embexplore as ee
from embexplore.loading.tables import judgements
from embexplore.survival.evaluate.benchmarks import read_benchmarks

PAIRS = [("cat", "dog"), ("sun", "moon"), ("car", "road")]
QUESTIONS = [("man", "king", "woman", "queen"), ("big", "bigger", "old", "older")]


@pytest.fixture
def read(tmp_path):
    def reader(kind, text):
        (tmp_path / "file").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_benchmarks(**{kind: tmp_path / "file"})[0]

    return reader


def pairs_as(line, top="", *, comma=False):
    ratings = ["7,35", "5", "-0,5"] if comma else ["7.35", "5", "-0.5"]
    return top + "".join(line.format(*pair, ratings[n], n=n) for n, pair in enumerate(PAIRS))


@pytest.mark.parametrize(
    "text",
    [
        pairs_as("{}\t{}\t{}\n"),
        pairs_as("{}   {} \t{}  \n\n", "# a comment, with 3 parts\n"),
        pairs_as("{}\t{}\t{}\r\n", "\ufeffWord 1\tWord 2\tHuman (mean)\r\n"),
        pairs_as("{} {} {}\r", "Word 1 Word 2 Human (mean)\r"),
        pairs_as("{}, {}, {}\n", "word1, word2, score\n: nouns\n"),
        pairs_as("{};{};{};;\n;;;;\n", "sep=;\nMy ratings;;;;\npalavra1;palavra2;nota;;\n", comma=True),
        pairs_as("{} {} {}\n", comma=True),
        pairs_as('"{}","{}","{}"\n', '"w1","w2","sim"\n', comma=True),
        pairs_as("{n},{},{},{}\n", ",word1,word2,rating\n"),
        pairs_as("{n},{},{},{}\n", ",0,1,2\n"),
        pairs_as("{n}\t{}\t{}\t{}\n"),
        pairs_as("{2} {0} {1}\n"),
        pairs_as(
            "{}\t{}\tN\t{}\t2.72\t1\t0.41\n",
            "word1\tword2\tPOS\tSimLex999\tconc(w1)\tSimAssoc333\tSD(SimLex)\n",
        ),
        pairs_as("p{n},{},{},0.{n},{}\n", "id,Word 1,Word 2,SD of score,mean\n"),
        pairs_as("{}\t{}\t0.{n}\t{}\n", "# Word 1\tWord 2\tspread\tscore\n"),
        pairs_as("{},{},{},9,8\n", "Word 1,Word 2,Human (mean),1,2\n"),
        pairs_as("{}\t{}\tV\t{}\tSYNONYMS\n"),
        pairs_as("word1,word2,score\n{},{},{}\n"),
    ],
)
def test_pairs_as_people_save_them(read, text):
    benchmark = read("pairs", text)
    assert (benchmark.items, benchmark.ratings) == (PAIRS, [7.35, 5, -0.5])


def test_phrases_numbers_and_marks_are_words(read):
    benchmark = read("pairs", 'ice cream\tcake\t1\n1990\t2000\t2\n"\t:\t3\nword\tscore\t4\n:)\tnan\t5\n')
    assert benchmark.items == [
        ("ice cream", "cake"),
        ("1990", "2000"),
        ('"', ":"),
        ("word", "score"),
        (":)", "nan"),
    ]


@pytest.mark.parametrize(
    ("text", "sections"),
    [
        (
            ": royal ranks\nman king woman queen\n\n: grammar\nbig  bigger old older \n",
            ["royal ranks", "grammar"],
        ),
        ("\ufeff:royal,,,\r\nman,king,woman,queen\r\n# note\r\nbig,bigger,old,older", ["royal", "royal"]),
        ('a;b;c;d\n"man";"king";"woman";"queen"\nbig;bigger;old;older\n', ["", ""]),
        ("Word 1\tWord 2\tWord 3\tWord 4\nman\tking\twoman\tqueen\nbig\tbigger\told\tolder\n", ["", ""]),
        ("answer,word_one,word_three,word_two\nqueen,man,woman,king\nolder,big,old,bigger\n", ["", ""]),
        (",0,1,2,3\n0,man,king,woman,queen\n1,big,bigger,old,older\n", ["", ""]),
        (
            "category,a,a*,b,b*\nroyal,man,king,woman,queen\ngrammar,big,bigger,old,older\n",
            ["royal", "grammar"],
        ),
        ("Analogies for class\n: all\nman king woman queen\nbig bigger old older\n", ["all", "all"]),
    ],
)
def test_analogies_as_people_save_them(read, text, sections):
    benchmark = read("analogies", text)
    assert (benchmark.items, benchmark.sections) == (QUESTIONS, sections)


def test_words_that_look_like_column_names_are_still_questions(read):
    assert len(read("analogies", "w1 w2 w3 w4\nw5 w6 w7 w8\n").items) == 2


def test_a_title_is_told(read, caplog):
    assert read("pairs", "My title\ncat\tdog\t7.5\nsun\tmoon\t2.5\n").ratings == [7.5, 2.5]
    assert "Passed over 1 line at the top" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        pairs_as("{};{};{}\n", "palavra1;palavra2;nota\n", comma=True),
        pairs_as("{2};{0};{1}\n", "nota;palavra1;palavra2\n"),
        pairs_as("{n}7;{};{};{}\n", ";palavra1;palavra2;nota\n"),
        pairs_as("{};{};1{n};{};0.{n}\n", "palavra1;palavra2;n;média;sd\n"),
        pairs_as("{},{},1{n},{}\n", "word1,word2,n_ratings,similarity\n"),
        pairs_as("{},{},1{n},{n},{}\n", "word1,word2,rating1,rating2,mean\n"),
        pairs_as("{},{},1{n},{}\n", "word1,word2,mean age,score\n"),
    ],
)
def test_one_plausible_rating_under_any_header_is_read(read, text):
    benchmark = read("pairs", text)
    assert (benchmark.items, benchmark.ratings) == (PAIRS, [7.35, 5, -0.5])


@pytest.mark.parametrize("items", [pd.DataFrame({"palavra1": ["cat"]}), [("cat", "dog", 1)], {"cat": 1}, 3])
def test_items_in_memory_are_told_to_be_a_file(items):
    with pytest.raises(ee.OptionError, match=r"^pairs takes a file's name[^-]*$"):
        read_benchmarks(pairs=items)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("pairs", "", "no line with two words"),
        (
            "pairs",
            "p1;p2;anotadores;média\na;b;3;7,5\nc;d;5;6\n",
            "'anotadores' and 'média'. Choose with --rating-column",
        ),
        ("pairs", "média;p1;p2;anotadores\n7,5;a;b;3\n6;c;d;5\n", "'média' and 'anotadores'"),
        ("pairs", "p1;p2;nota 1;nota 2\na;b;3;7\nc;d;5;6\n", "'nota 1' and 'nota 2'"),
        ("pairs", "w1,w2,similarity,relatedness\na,b,3,7\n", "'similarity' and 'relatedness'"),
        ("pairs", "cat\tdog\t7.5\t9\nsun\tmoon\t2.5\t1\n", r"column 3 \('7.5'\) and column 4"),
        ("pairs", "cat,dog\nsun,moon\n", "no line with two words"),
        ("pairs", "word1,word2,score\n", "no line with two words"),
        ("analogies", "a,b,c,d\n", "no line with four words"),
        ("analogies", "man king woman\nbig bigger old\n", "no line with four words"),
        ("pairs", "cat dog\n", "two words and a rating"),
        ("pairs", "cat\tdog\t1\nsun\tmoon\tn/a\n", "n/a' at line 2"),
        ("pairs", "cat\tdog\tn/a\nsun\tmoon\t1\n", "n/a' at line 1"),
        ("pairs", "cat dog 1\nsun moon nan\n", "at line 2"),
        ("pairs", "cat dog 1\nsun moon 2\nroute 66 1990 3\n", "at line 3"),
        ("pairs", "cat,dog,7\nsun,moon,5,25\n", "line 2.* decimal comma"),
        ("pairs", "word1,word2,score\ncat,dog,7,35\n", "decimal comma"),
        ("pairs", "0,cat,dog\n1,sun,moon\n2,car,road\n", "two words and a rating"),
        ("pairs", "cat 0.1 0.2 0.3\ndog 0.4 0.5 0.6\n", "could be the rating"),
        ("pairs", "café\tchá\t3\n".encode("cp1252"), "not UTF-8"),
        ("analogies", "man king woman queen\nbig bigger old\n", "at line 2. Give it 4 cells"),
        ("analogies", ": all\nman king woman\nbig bigger old older\n", "at line 2"),
        ("analogies", "man king woman queen\nusa new york uk london\n", "at line 2"),
        ("analogies", "royal man king woman queen\n", "Name their columns"),
        ("analogies", "cat\tdog\tN\t7.5\n", "four words"),
    ],
)
def test_unclear_files_are_refused_with_the_cause(read, kind, text, message):
    with pytest.raises(ee.FileError, match=message):
        read(kind, text)


def test_missing_and_oversized_files_are_refused(read, tmp_path, monkeypatch):
    with pytest.raises(ee.FileError, match=r"Cannot open .*absent"):
        read_benchmarks(pairs=[tmp_path / "absent"])
    monkeypatch.setattr(judgements, "LARGEST_FILE", 5)
    with pytest.raises(ee.FileError, match="the limit"):
        read("pairs", "cat dog 1\n")
