"""Texts to vectors.

The first tests need nothing. Those of a tiny model, built here with random weights, need the
encoder extra. The last needs a model from the hub too. Each skips without what it needs, unless
JSTDCI_REQUIRE_ENCODER is set.
"""

import json
import os
import pickle
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec
from threading import Thread
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from jstdci import InputError
from jstdci.core import model_file
from jstdci.core.checks import MAX_CHARACTERS
from jstdci.corpora import load_example
from jstdci.text import eight_bits, encoders
from jstdci.text.encoders import Encoder, Reader, as_encoder, check_saveable, embed
from jstdci.text.pretrained import load_pretrained, locate
from jstdci.text.vector_cache import VectorCache

REQUIRED = bool(os.environ.get("JSTDCI_REQUIRE_ENCODER"))
needs_extra = pytest.mark.skipif(
    not (REQUIRED or find_spec("sentence_transformers")), reason="needs the encoder extra"
)
RECORD = Encoder("someone/model", "a" * 40, "")
WORDS = ["query", ":", "good", "bad", "kettle", "book", "and", "very"]
TEXTS = [" ".join(np.random.default_rng(i).choice(WORDS[2:], 1 + i % 9)) for i in range(60)]


@pytest.fixture(autouse=True)
def no_cache_of_the_user(monkeypatch):
    monkeypatch.delenv("JSTDCI_ENCODER_CACHE", raising=False)


def python(program, *arguments, **environment):
    done = subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done


def returning(output):
    return SimpleNamespace(encode=lambda texts: output)


def test_a_table_of_your_own_vectors_is_an_encoder():
    table = {" Whole, as typed. " * 500: [1, 2], "": [3, 4]}
    own = SimpleNamespace(encode=lambda texts: pd.DataFrame([table[text] for text in texts]))
    texts = pd.Series([*table, *table], index=[7, 5, 3, 1])
    assert embed(own, texts).tolist() == [[1, 2], [3, 4], [1, 2], [3, 4]]
    assert embed(own, []).shape == (0, 0)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (None, r"shape \(\) for 2 texts"),
        ([1, 2], r"shape \(2,\)"),
        (np.ones((3, 4)), r"shape \(3, 4\)"),
        (np.ones((2, 0)), r"shape \(2, 0\)"),
        (np.ones((2, 5, 4)), r"shape \(2, 5, 4\)"),
        ([[1, 2], [3]], "not a table of numbers"),
        ([["a"], ["b"]], "not a table of numbers"),
        (sparse.eye(2), "dense NumPy array"),
        ([[1.0], [None]], "NaN or infinity for 1 of 2"),
        (np.full((2, 1), 1e300), "NaN or infinity for 2 of 2"),
    ],
)
def test_what_an_object_returns_is_checked(output, message):
    with pytest.raises(InputError, match=message):
        embed(returning(output), ["a", "b"])


@pytest.mark.parametrize("texts", ["one text", ["a", None], [{"a": 1}]])
def test_only_a_list_of_texts_is_encoded(texts):
    with pytest.raises(InputError, match="list of strings"):
        embed(returning([[1]]), texts)


@pytest.mark.parametrize("name", ["", "e5", "./no/folder", "a/b/c", "two words/x", __file__])
def test_a_name_that_cannot_be_on_the_hub_is_not_sent_there(name):
    with pytest.raises(InputError, match="neither a folder nor a full name"):
        as_encoder(name)


def test_a_record_is_saved_and_an_object_is_not():
    record = replace(RECORD, max_tokens=64)
    assert model_file.decode(json.loads(json.dumps(model_file.encode(record, []))), None) == record
    for saveable in (record, "someone/model", None):
        check_saveable(saveable)
    with pytest.raises(InputError, match="hub name or folder instead"):
        check_saveable(returning([[1]]))


def test_without_the_extra_one_line_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    for encoder in ("someone/model", RECORD):
        with pytest.raises(InputError, match=r"^[^\n]*pip install 'jstdci\[encoder\]'$"):
            embed(encoder, ["a"])


def test_an_import_and_a_full_cache_load_no_heavy_library(tmp_path):
    VectorCache(tmp_path, RECORD.recipe).write({"a": np.array([0.5])})
    program = f"""
import sys
from jstdci.text.encoders import Encoder, embed
print(embed({RECORD}, ["a"]))
print(*{{"torch", "transformers", "sentence_transformers", "huggingface_hub"}} & set(sys.modules))
"""
    assert python(program, JSTDCI_ENCODER_CACHE=str(tmp_path)).stdout.split() == ["[[0.5]]"]


def test_every_setting_is_in_the_recipe():
    changes = {"name": "other/model", "revision": "b" * 40, "prompt": "query: ", "max_tokens": 9}
    changes |= {"tail": 0, "window": 9, "eight_bits": False}
    assert changes.keys() == vars(RECORD).keys()
    assert (
        len({RECORD.recipe, *(replace(RECORD, **{k: v}).recipe for k, v in changes.items())}) == 8
    )
    assert replace(RECORD, tail=0, window=np.int64(9)).recipe == (
        replace(RECORD, tail=0.0, window=9).recipe
    )


WRITER = """
import os, pathlib, sys, numpy as np
from jstdci.text.vector_cache import VectorCache
cache, first = VectorCache(pathlib.Path(sys.argv[1]), "recipe"), int(sys.argv[2])
for i in range(first, first + 30):
    cache.write({str(i): np.full(4, i)})
    assert cache.read([str(i)])[str(i)][0] == i

class Killed(dict):
    def items(self):  # more than SQLite holds in memory, so the file is already changed
        yield from ((f"lost {i}", np.zeros(1000)) for i in range(2000))
        os._exit(0)

cache.write(Killed())
"""


def test_the_cache_survives_processes_that_write_at_once_and_die_in_a_write(tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda first: python(WRITER, tmp_path, first), [0, 10, 20]))
    found = VectorCache(tmp_path, "recipe").read([*map(str, range(50)), "lost 0"])
    assert {text: v[0] for text, v in found.items()} == {str(i): i for i in range(50)}


def test_a_full_disk_leaves_the_cache_as_it_was(tmp_path, full_disk):
    cache = VectorCache(tmp_path, "recipe")
    cache.write({"a": np.ones(2)})
    with full_disk(), pytest.raises(InputError, match="has room"):
        cache.write({"b": np.ones(5000)})
    assert list(cache.read(["a", "b"])) == ["a"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The folder of a real transformer with a window of 32 tokens, named like an E5 model."""
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer

    bare, folder = tmp_path_factory.mktemp("bare"), tmp_path_factory.mktemp("e5-small")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    sizes = {"hidden_size": 32, "intermediate_size": 64, "max_position_embeddings": 32}
    config = BertConfig(
        vocab_size=len(vocabulary), num_hidden_layers=2, num_attention_heads=2, **sizes
    )
    torch.manual_seed(0)
    BertModel(config).save_pretrained(bare)
    BertTokenizer(vocab={word: i for i, word in enumerate(vocabulary)}).save_pretrained(bare)
    model = SentenceTransformer(str(bare), device="cpu", local_files_only=True)
    model.save(str(folder), create_model_card=False)
    return folder


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "e5-small")


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@needs_extra
def test_vectors_are_those_of_a_plain_encode_with_the_prompt(tiny, capfd):
    texts = [*TEXTS, "", "日本語", "Good KETTLE"]
    plain = load_pretrained(tiny, "tiny")
    expected = unit(plain.encode(texts, prompt="query: "))
    capfd.readouterr()
    np.testing.assert_allclose(embed(Encoder(tiny, eight_bits=False), texts), expected, atol=1e-5)
    assert np.abs(unit(plain.encode(texts)) - expected).max() > 0.05
    error = np.abs(embed(tiny, texts) - expected).max()
    assert error < 0.01 and (error > 1e-5) == eight_bits.has_eight_bits()
    assert capfd.readouterr() == ("", "")


@needs_extra
def test_a_vector_depends_on_neither_its_batch_nor_the_threads(tiny):
    import torch

    encoder, n_threads = as_encoder(tiny), torch.get_num_threads()
    with ThreadPoolExecutor(4) as pool:
        alone = np.vstack(list(pool.map(lambda text: embed(encoder, [text]), TEXTS)))
    np.testing.assert_allclose(embed(encoder, TEXTS, n_jobs=3), alone, atol=1e-4)
    assert torch.get_num_threads() == n_threads


@needs_extra
def test_a_long_text_is_read_at_both_ends_in_chunks_that_fit(tiny):
    encoder = as_encoder(Encoder(tiny, max_tokens=40))
    text = "good " * 20 + "and " * (MAX_CHARACTERS // 4 - 100) + "bad " * 20
    chunks = [("good " * 19 + "good", 24), ("bad " * 19 + "bad", 24)]
    assert Reader(encoder).chunks(text) == chunks
    # This model's own vectors are nearly of one length, so the mean of unit vectors is close.
    ends = embed(encoder, [excerpt for excerpt, _ in chunks])
    np.testing.assert_allclose(embed(encoder, ["very", text])[1], unit(ends.sum(0)), atol=0.01)


@needs_extra
def test_an_interrupted_run_resumes_and_no_text_is_encoded_twice(tiny, tmp_path, monkeypatch):
    expected, seen, vectors = embed(tiny, TEXTS), [], Reader.vectors

    def failing_once(self, block, n_jobs):
        if len(seen) > 10 and None not in seen:
            seen.append(None)
            raise KeyboardInterrupt
        seen.extend(chunks[0][0] for chunks in block)
        return vectors(self, block, n_jobs)

    monkeypatch.setattr(Reader, "vectors", failing_once)
    monkeypatch.setattr(encoders, "BATCH_TOKENS", 8)
    with pytest.raises(KeyboardInterrupt):
        embed(tiny, TEXTS, cache=tmp_path)
    resumed = embed(tiny, TEXTS, cache=tmp_path)
    np.testing.assert_allclose(resumed, expected, atol=1e-4)
    np.testing.assert_array_equal(embed(tiny, TEXTS, cache=tmp_path), resumed)
    assert sorted(filter(None, seen)) == sorted(set(TEXTS))


@needs_extra
def test_a_record_stays_small_and_finds_its_folder_from_anywhere(copy, monkeypatch):
    monkeypatch.chdir(copy.parent)
    encoder = as_encoder(copy.name)
    monkeypatch.chdir(copy)
    assert embed(encoder, ["good"]).shape == (1, 32)
    assert len(pickle.dumps(encoder)) < 500 and pickle.loads(pickle.dumps(encoder)) == encoder


@needs_extra
@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "1_Pooling/config.json"])
def test_a_changed_folder_is_noticed(copy, file):
    encoder = as_encoder(copy)
    (copy / file).write_bytes((copy / file).read_bytes()[:-1] + b"?")
    with pytest.raises(InputError, match="has changed since"):
        embed(encoder, ["good"])


@needs_extra
@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"),
        lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"),
        lambda folder: (folder / "1_Pooling/pytorch_model.bin").touch(),
        lambda folder: (folder / "tokenizer.json").unlink(),
        lambda folder: (folder / "config.json").unlink(),
        lambda folder: (folder / "config_sentence_transformers.json").write_text("{"),
    ],
)
def test_a_damaged_or_pickled_model_is_refused_in_one_line(copy, damage):
    damage(copy)
    with pytest.raises(InputError, match=r"^[^\n]*e5-small[^\n]*$"):
        embed(copy, ["good"])


@needs_extra
@pytest.mark.parametrize("file", ["modules.json", "config.json"])
def test_a_model_s_own_code_is_never_run(copy, file):
    (copy / "own.py").write_text(f"open({str(copy / 'ran')!r}, 'w')")
    settings = json.loads((copy / file).read_text())
    if file == "modules.json":
        settings[1]["type"] = "own.Pooling"
    else:
        settings |= {"model_type": "own", "auto_map": {"AutoConfig": "own.A", "AutoModel": "own.B"}}
    (copy / file).write_text(json.dumps(settings))
    with pytest.raises(InputError, match="code of its own"):
        embed(copy, ["good"])
    assert not (copy / "ran").exists()


class EmptyHub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)


ASK = """
import sys
from jstdci.core.checks import InputError
from jstdci.text.encoders import Encoder, as_encoder
for encoder in ["someone/kept", "someone/other", Encoder("someone/kept", "b" * 40)]:
    try:
        print(as_encoder(encoder).revision)
    except InputError as error:
        print(error)
assert "torch" not in sys.modules
"""


@needs_extra
@pytest.mark.parametrize("hub", ["offline", "closed", "empty"])
def test_a_kept_model_needs_no_hub_and_any_other_gets_one_line(tiny, tmp_path, hub):
    kept = tmp_path / "models--someone--kept"
    shutil.copytree(tiny, kept / "snapshots" / ("a" * 40))
    (kept / "refs").mkdir()
    (kept / "refs/main").write_text("a" * 40)
    with socket.socket() as closed, HTTPServer(("127.0.0.1", 0), EmptyHub) as empty:
        closed.bind(("127.0.0.1", 0))
        Thread(target=empty.serve_forever, args=[0.01], daemon=True).start()
        port = empty.server_port if hub == "empty" else closed.getsockname()[1]
        done = python(
            ASK,
            HF_ENDPOINT=f"http://127.0.0.1:{port}",
            HF_HOME=str(tmp_path),
            HF_HUB_CACHE=str(tmp_path),
            HF_HUB_OFFLINE=str(int(hub == "offline")),
            no_proxy="127.0.0.1",
        )
        empty.shutdown()
    revision, other, older = done.stdout.splitlines()
    assert revision == "a" * 40 and "b" * 40 in older and not done.stderr
    assert ("check the spelling" if hub == "empty" else "Connect to the network") in other


@needs_extra
def test_a_real_model_carries_sentiment_from_books_to_kitchens():
    try:
        encoder = as_encoder(Encoder("intfloat/e5-small-v2", max_tokens=48))
    except InputError as error:
        if REQUIRED:
            raise
        pytest.skip(str(error))
    assert encoder.prompt == "query: " and locate(encoder.name, encoder.revision)[0].is_dir()
    source, target = (table.sample(50, random_state=0) for table in load_example())
    X, Z = (embed(encoder, table["text"]) for table in (source, target))
    model = LogisticRegression(class_weight="balanced")
    model.fit(X - X.mean(0), source["label"], sample_weight=np.full(len(X), 10))
    assert model.score(Z - Z.mean(0), target["label"]) >= 0.8

    floats = embed(replace(encoder, eight_bits=False), target["text"][:5])
    assert (unit(floats - Z.mean(0)) * unit(Z[:5] - Z.mean(0))).sum(axis=1).min() > 0.98
    np.testing.assert_allclose(embed(encoder, target["text"][:1]), Z[:1], atol=1e-4)
