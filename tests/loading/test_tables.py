"""One reader and one rule, for models, labels, word lists and benchmarks."""

import gzip
import io
import json
import pickle
from collections import Counter, OrderedDict

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from loading.samples import MATRIX, WORDS, assert_model, npy, parquet, random_model, refusal, text, zipped

import embexplore as ee
from embexplore.display.spreadsheet import write_csv
from embexplore.loading import load_model
from embexplore.loading.tables.wordlists import read_word_list
from embexplore.survival.evaluate.benchmarks import read_benchmarks

LISTS = MATRIX.tolist()
COUNTS = [70, 3, 12, 900, 41]
FRAME = pd.DataFrame({"text": WORDS, "n_tokens": COUNTS, "embeddings": LISTS})
WIDE = pd.DataFrame(MATRIX, columns=["d0", "d1", "d2"])
NUMBERS = ["0", "1", "2", "3", "4"]


def lines(pattern, join=", "):
    return "".join(
        pattern.format(word, join.join(map(str, row))) for word, row in zip(WORDS, LISTS, strict=True)
    )


MODELS = {
    "a count beside a list": FRAME.to_csv(),
    "tabs and a list": FRAME.to_csv(sep="\t"),
    "a list first": FRAME[["embeddings", "n_tokens", "text"]].to_csv(index=False),
    "a list over lines": lines('{},"[{}]"\n', "\n  "),
    "more text": FRAME.assign(topic=list("abcde")).to_csv(),
    "a count beside dimensions": WIDE.assign(word=WORDS, share=0.5).to_csv(),
    "a count beside named axes": WIDE.set_axis(list("xyz"), axis=1).assign(word=WORDS, count=COUNTS).to_csv(),
    "a cell with spaces": lines("{},{}\n", " "),
    "a headed cell with spaces": "word,vector\n" + lines("{},{}\n", " "),
    "a cell with decimal commas": lines("{};{}\n", " ").replace(".", ","),
    "a cell with commas": lines("{}\t{}\n", ","),
    "a tuple": lines('{},"({})"\n'),
    "a list after a tab": lines("{}\t[{}]\n"),
    "a list after a space": lines("{} [{}]\n"),
    "a list without quotes": lines("{},[{}]\n"),
    "commas after spaces": lines("{} {}\n"),
    "pandas between spaces": pd.DataFrame(MATRIX, WORDS).to_csv(sep=" "),
    "dimensions out of order": WIDE[["d2", "d0", "d1"]].assign(word=WORDS).to_csv(index=False),
    "word last, between spaces": lines("{1} {0}\n", " "),
    "three counts": text(header="5 3 17"),
    "json by word": json.dumps(dict(zip(WORDS, LISTS, strict=True)), indent=2),
    "json records": FRAME.to_json(orient="records"),
    "json columns": FRAME.to_json(),
    "json lists": "\ufeff" + json.dumps({"name": "zoo", "words": WORDS, "vectors": LISTS}),
    "json pairs": json.dumps(list(zip(WORDS, LISTS, strict=True))),
    "json rows": json.dumps([[word, *row] for word, row in zip(WORDS, LISTS, strict=True)]),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "json lines, spaced out": FRAME.to_json(orient="records", lines=True).replace("\n", "\r\n\r\n"),
    "json lines, packed": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "pickled by word": pickle.dumps(dict(zip(WORDS, MATRIX, strict=True))),
    "pickled long ago": pickle.dumps(dict(zip(WORDS, MATRIX, strict=True)), 0),
    "pickled in order": pickle.dumps(OrderedDict(zip([word.encode() for word in WORDS], LISTS, strict=True))),
    "pickled words and matrix": pickle.dumps((WORDS, MATRIX), 5),
    "pickled columns": pickle.dumps({"words": np.array(WORDS), "vectors": MATRIX}),
    "parquet": parquet(FRAME),
    "parquet with lists as text": parquet(FRAME.assign(embeddings=list(map(str, LISTS)))),
    "parquet tensors": parquet({"w": WORDS, "t": pa.FixedShapeTensorArray.from_numpy_ndarray(MATRIX)}),
}


@pytest.mark.parametrize("kind", MODELS)
def test_tables_give_the_same_model(put, kind):
    assert_model(load_model(put(MODELS[kind])))


@pytest.mark.parametrize("kind", ["a count beside a list", "json lines", "parquet"])
def test_what_was_left_out_is_said_on_every_open_and_in_info(put, notices, kind):
    path = put(MODELS[kind])
    spaces = [ee.load(path), ee.load(path)]
    assert len(notices) == 2
    for message in [*notices, *spaces[1].info().notes]:
        assert "Took the words from 'text' and the vectors from 'embeddings'. Left out" in message
        assert "'n_tokens'" in message


@pytest.mark.parametrize("save", [lambda frame: frame.to_csv(index=False), parquet, pd.DataFrame.to_json])
def test_two_readings_are_named_and_an_option_settles_them(put, save):
    path = put(
        save(pd.DataFrame({"en": WORDS, "pt": list("abcde"), "old": LISTS, "new": (-MATRIX).tolist()}))
    )
    assert "'en' and 'pt'. Choose with --word-column" in refusal(path)
    assert "'old' and 'new'. Choose with --vector-column" in refusal(path, word_column="en")
    assert_model(load_model(path, word_column="en", vector_column="old"))
    assert_model(load_model(path, word_column="2", vector_column="NEW"), "abcde", -MATRIX)
    assert "no column 'fr' for --word-column" in refusal(path, word_column="fr")


@pytest.mark.parametrize("gap", [",", " "])
def test_whole_numbers_beside_fractions_may_be_a_count(put, gap):
    both = np.column_stack([COUNTS, MATRIX])
    path = put(text(matrix=both, gap=gap, number="{:g}"))
    assert "--vector-column 3:5, or keep it with --vector-column 2:5" in refusal(path)
    assert_model(load_model(path, vector_column="3:5"))
    assert_model(load_model(path, vector_column="2:5"), matrix=both)


def test_options_are_refused_where_there_is_no_table(put):
    assert "--vector-column" in refusal(put(npy(MATRIX)), vector_column="1")
    assert "--word-column" in refusal(put(npy(MATRIX)), word_column="1")


@pytest.mark.parametrize(
    ("content", "mention"),
    [
        ("ant,NA,NA,NA\n" + text(gap=","), "line 1"),
        ("ant,,,\n" + text(gap=","), "line 1"),
        ("token,1\nbee,4\ncat,2\n", "a heading or a row"),
        ("ant,0,1\nbee,0.5,1.5\ncat,2.5,3.5\n", "a heading or a row"),
        (pd.DataFrame(MATRIX, WORDS).T.to_csv(), "headings ('fox', 'owl'"),
        ("word,x0,x1,y0,y1\na,1,2,3,4\n", "'x0' and 'x1' and 'y0' and 'y1'"),
        ('text,n,embedding\na,1,"tensor([1.5, 2.5])"\nb,2,"tensor([1.5, 2.5])"\n', "line 2"),
        ('text,embedding\na,"[1.5 ... 2.5]"\nb,"[1.5 ... 2.5]"\n', "'...' is not a number"),
        ('a,"[1.5, 2.5]"\nb,"[1.5]"\nc,"[1.5, 2.5]"\n', "line 2"),
        ('{"a": [1.5, 2.5], "b": [1.5]}', "1 numbers for 'b'"),
        ('{"a": [1.5, 2.5], "b": [1.5, null]}', "'b'"),
        ('{"w": "a", "v": [1.5, 2.5]}\n{"w": "b", "v": [1.5,', "line 2"),
        ('{"w": "a", "v": [1.5, 2.5]}\n{"v": [1.5, 2.5]}', "no word in row 2"),
        ('{"model": {"layers": 3}}', "holds no table"),
        ('{"a": 0, "b": 1}', "no column of vectors"),
    ],
)
def test_unclear_tables_are_refused_with_the_cause(put, content, mention):
    assert mention in refusal(put(content))


@pytest.mark.parametrize(
    "content", [npy(MATRIX), text([""] * 5), json.dumps(LISTS), parquet({"v": LISTS}), pickle.dumps(MATRIX)]
)
def test_a_matrix_without_words_is_numbered_or_takes_labels(put, notices, content):
    path = put(content)
    for _ in range(2):
        assert_model(load_model(path), NUMBERS)
    assert len(notices) == 2
    assert all("--labels" in notice for notice in notices)
    assert_model(load_model(path, labels=put("\n".join(WORDS), "labels")))


ROWS = {WORDS[row]: row for row in (3, 0, 4, 2, 1)}
LABELS = {
    "counts": "".join(f"{word} {count}\n" for word, count in zip(WORDS, [900, 70, 41, 3, 3], strict=True)),
    "rows after a space": "".join(f"{word} {row}\n" for word, row in ROWS.items()),
    "rows": "word,index\n" + "".join(f"{word},{row}\n" for word, row in ROWS.items()),
    "rows from 1, no heading": "".join(f"{row + 1}\t{word}\n" for word, row in ROWS.items()),
    "rows beside pandas' own": pd.DataFrame({"token": list(ROWS), "id": ROWS.values()}).to_csv(),
    "ids that are no rows": pd.DataFrame({"id": COUNTS, "word": WORDS}).to_csv(index=False),
    "rows with a point": "word,row\n" + "".join(f"{word},{row}.0\n" for word, row in ROWS.items()),
    "json list": json.dumps(WORDS),
    "json rows": json.dumps(ROWS),
    "json by row": json.dumps({row: word for word, row in ROWS.items()}),
    "pickled list": pickle.dumps(WORDS, 0),
    "pickled rows": pickle.dumps(Counter(ROWS)),
    "parquet": parquet(FRAME),
}


@pytest.mark.parametrize("kind", LABELS)
def test_labels_in_any_table(put, kind):
    assert_model(load_model(put(npy(MATRIX)), labels=put(LABELS[kind], "labels")))


@pytest.mark.parametrize(
    ("labels", "mention"),
    [
        ("ant\t99\n" + LABELS["counts"].replace(" ", "\t"), "6 words, but there are 5"),
        ("word,row\na,1\nb,0\nc,1\nd,2\ne,3\n", "do not name each of the 5 rows once"),
        ("a 5\nb 4\nc 3\nd 2\ne 1\n", "counts or row numbers"),
    ],
)
def test_labels_are_never_made_to_fit(put, labels, mention):
    assert mention in refusal(put(npy(MATRIX)), labels=put(labels, "labels"))


def test_phrases_are_not_cut_into_columns(put):
    for phrases in (
        ["doc 0", "doc 1", "doc 2"],
        ["word list", "new york", "ice cream"],
        ["a, b", "c, d", "e, f"],
        ["Apollo 13", "Toy Story 3", "Catch 22", "Alien"],
        ["Alien (1979)", "Jaws (1975)", "Heat (1995)"],
        ["10 Downing Street", "12 Monkeys", "3 Idiots"],
        ["word|NOUN", "run|VERB", "red|ADJ"],
    ):
        assert read_word_list(put("\n".join(phrases))) == phrases


def test_an_option_keeps_whole_lines_or_names_a_lone_heading(put):
    phrases = ["route 66", "apollo 11", "catch 22"]
    path = put("\n".join(phrases))
    with pytest.raises(ee.FileError, match="--list-column line, or leave it out with --list-column 1"):
        read_word_list(path)
    assert read_word_list(path, word_column="1") == ["route", "apollo", "catch"]
    assert read_word_list(path, word_column="line") == phrases
    assert read_word_list(put("\n".join(["nome", *phrases])), word_column="nome") == phrases


@pytest.mark.parametrize(
    "content",
    [
        '{"a": [1.5, 2], ":": [3.5, 4], "a": [5.5, 6], "\\u0061": [7.5, 8]}',
        '[{"w": "a", "v": [1.5, 2], "v": [5.5, 6]}, {"w": ":", "v": [3.5, 4]}]',
        '{"w": "a", "v": [1.5, 2], "w": "b"}\n{"w": ":", "v": [3.5, 4], "w": "c"}\n',
    ],
)
def test_a_repeated_key_keeps_its_first_value(put, notices, content):
    assert_model(load_model(put(content)), "a:", [[1.5, 2], [3.5, 4]])
    assert len(notices) == 1
    assert "keeps its first value" in notices[0]


def test_numbers_in_the_first_column_may_be_words_or_a_dimension(put):
    words = ["3", "1990", "0.5", "7", "42"]
    path = put(text(words))
    assert "the words or a dimension" in refusal(path)
    assert_model(load_model(path, word_column="1"), words)


def test_words_that_start_like_a_pickle(put):
    assert read_word_list(put("cat\ndog\npig\n")) == ["cat", "dog", "pig"]


def test_the_projector_takes_its_first_column_of_text(put):
    metadata = "nome\tclasse\n" + "".join(f"{word}\tbicho\n" for word in WORDS)
    tensors = WIDE.to_csv(sep="\t", header=False, index=False)
    assert_model(load_model(put({"tensors.tsv": tensors, "metadata.tsv": metadata})))


def test_the_projectors_words_may_look_like_json(put):
    words = ['{"a":', "[1.5, 2.5]", "b", "c", "d"]
    tensors = WIDE.to_csv(sep="\t", header=False, index=False)
    assert_model(load_model(put({"tensors.tsv": tensors, "metadata.tsv": "\n".join(words)})), words)


def test_our_own_csv_is_a_word_list(put):
    words, stream = ["-ing", "=1+1", "'tis", "a,b", "1990"], io.StringIO()
    write_csv([{"query": "cat", "metric": "cosine", "rank": 1, "word": word} for word in words], stream)
    assert read_word_list(put(stream.getvalue())) == words
    saved = put("").with_name("saved.csv")
    ee.Space(words, MATRIX).save(saved)
    assert read_word_list(saved) == words


@pytest.mark.parametrize(
    "files",
    [
        {"1900-w.npy": npy(MATRIX), "1900-vocab.pkl": pickle.dumps(WORDS, 0)},
        {"zoo.npy": npy(MATRIX), "zoo.words.txt": "\n".join(WORDS) + "\n"},
        {
            "zoo.json": MODELS["json by word"],
            "config.json": '{"name": "zoo", "optimiser": "adam", "epochs": 12}',
        },
        {
            "config.pbtxt": 'embeddings {\n tensor_path: "t.bytes"\n metadata_path: "l.tsv"\n'
            " tensor_shape: 5\n tensor_shape: 3\n}\n",
            "t.bytes": MATRIX.tobytes(),
            "l.tsv": "\n".join(WORDS),
        },
    ],
)
def test_a_model_in_several_files(put, files):
    folder = put(files)
    for source in (folder, folder / next(iter(files)), put(zipped(files), "all.zip")):
        assert_model(load_model(source))


@pytest.mark.parametrize("pattern", ["train-{:05}-of-00002.parquet", "part.{}.parquet", "{:04}.parquet"])
def test_shards_of_one_table(put, pattern):
    folder = put({pattern.format(0): parquet(FRAME[:3]), pattern.format(1): parquet(FRAME[3:])})
    assert_model(load_model(folder))
    assert_model(load_model(folder / pattern.format(0)), WORDS[:3], MATRIX[:3])


def test_files_that_are_not_all_of_one_table(put):
    whole = parquet(FRAME)
    assert "2 vector files" in refusal(put({"1900.parquet": whole, "1910.parquet": whole}, "years"))
    assert "3 shards" in refusal(put({f"a-{part}-of-3.parquet": whole for part in (0, 2)}, "gap"))
    assert "other columns" in refusal(
        put({"part-0.parquet": whole, "part-1.parquet": parquet(WIDE)}, "mixed")
    )


def test_parquet_keeps_aliases_shared(put, notices):
    model = load_model(
        put(parquet({"word": WORDS, "vector": LISTS, "aliases": [[], ["Owl"], [], ["Y", "Z"], []]}))
    )
    assert_model(model)
    assert list(model.vocabulary.items())[5:] == [("Owl", 1), ("Y", 3), ("Z", 3)]
    assert not notices


@pytest.mark.parametrize(
    "save",
    [
        pd.DataFrame.to_csv,
        parquet,
        lambda frame: "".join(json.dumps(row) + "\n" for row in frame.to_dict("records")),
        lambda frame: pickle.dumps(dict(frame.to_numpy().tolist())),
    ],
)
def test_tables_of_many_blocks(put, save):
    words, matrix = random_model(2100, 4)
    assert_model(load_model(put(save(pd.DataFrame({"word": words, "v": matrix.tolist()})))), words, matrix)


PAIRS = pd.DataFrame(
    {"word1": WORDS[:4], "word2": WORDS[1:], "mean_rt": COUNTS[:4], "rating": [1, 4.5, 2, 3]}
)


@pytest.mark.parametrize(
    "content", [PAIRS.to_csv() + "4,,,,\n", parquet(PAIRS), PAIRS.to_json(orient="records", lines=True)]
)
def test_evaluate_names_its_rating_column(put, content):
    path, space = put(content), ee.Space(WORDS, MATRIX)
    assert read_benchmarks(path)[0].ratings == [1, 4.5, 2, 3]
    assert read_benchmarks(path, rating_column="mean_rt")[0].ratings == COUNTS[:4]
    result = ee.evaluate(space, pairs=path)
    assert {row["rating_column"] for row in result.to_dict()["rows"]} == {"rating"}
    assert "Ratings for vectors: 'rating'" in str(result)


def test_marks_between_and_after_a_pairs_words(put):
    rows = list(zip(WORDS[:4], WORDS[1:], PAIRS.rating, strict=True))

    def scores(line, words=WORDS):
        path = put("".join(line.format(*row) for row in rows))
        return [
            (row["covered"], row["score"]) for row in ee.evaluate(ee.Space(words, MATRIX), pairs=path).rows()
        ]

    plain = scores("{} {} {}\n")
    assert plain[0][0] == 4
    assert scores("{2} {0} -- {1}\n") == scores("{}-n {}-n {}\n") == plain
    assert scores("{}-n {}-n {}\n", [f"{word}-n" for word in WORDS]) == plain
