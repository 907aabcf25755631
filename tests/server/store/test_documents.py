import io
from dataclasses import dataclass
from datetime import timedelta
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays_of
from sqlalchemy import select

from factorscreen.errors import Conflict, NotFound
from factorscreen.server.store import documents
from factorscreen.server.store.tables import chunks

arrays = arrays_of.arrays(
    st.sampled_from(["float64", "float32", "int64", "bool", "U3"]),
    arrays_of.array_shapes(min_side=0, max_side=6),
).flatmap(lambda array: st.sampled_from([array, array.T, array[::-1]]))
leaves = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.text()
trees = st.recursive(
    leaves | st.floats(allow_nan=False, allow_infinity=False) | arrays,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


def small_chunks():
    return patch.object(documents, "CHUNK_BYTES", 200)


def exactly(tree):
    if isinstance(tree, np.ndarray):
        return tree.dtype, tree.shape, tree.tobytes()
    if isinstance(tree, dict):
        return {name: exactly(value) for name, value in tree.items()}
    return [exactly(item) for item in tree] if isinstance(tree, list) else repr(tree)


def stored(database):
    with database.read() as connection:
        return set(connection.scalars(select(chunks.c.document_id)))


@given(trees)
def test_a_tree_comes_back_exactly(database, tree):
    with small_chunks():
        assert exactly(documents.load(database, documents.save(database, tree))) == exactly(tree)


@given(arrays, st.none() | st.integers(-8, 8), st.none() | st.integers(-8, 8))
def test_any_range_of_rows_is_read_exactly(database, array, start, stop):
    with small_chunks():
        lazy = documents.load(database, documents.save(database, array), lazy=True)
        assert exactly(lazy.read(slice(start, stop))) == exactly(array[start:stop])


def test_a_dataclass_of_several_real_chunks_comes_back_as_a_dict(database):
    @dataclass
    class Box:
        count: np.int64
        values: np.ndarray

    box = Box(np.int64(3), np.random.default_rng(0).normal(size=(2000, 155)))
    loaded = documents.load(database, documents.save(database, box))
    assert exactly(loaded) == exactly({"count": 3, "values": box.values})


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "?", "i1", "<U3", "<M8[s]"])
@pytest.mark.parametrize("step", [1, -2])
def test_a_chunk_is_what_numpy_saves(database, dtype, step):
    array, npy = np.arange(9).astype(dtype)[::step], io.BytesIO()
    np.save(npy, array)
    query = select(chunks.c.npy).filter_by(document_id=documents.save(database, array), part=1)
    assert database.scalars(query) == [npy.getvalue()]


def test_a_reader_is_told_when_its_document_has_gone(database):
    id = documents.save(database, np.arange(5))
    lazy = documents.load(database, id, lazy=True)
    documents.purge(database, id)
    for read in (lazy.read, lambda: documents.load(database, id)):
        with pytest.raises(NotFound):
            read()


def test_a_write_that_fails_halfway_leaves_nothing(database):
    before, checks = stored(database), iter([True, True, False])

    def check(_connection):
        if not next(checks):
            raise Conflict("changed_meanwhile", "")

    with pytest.raises(Conflict):
        documents.save(database, np.zeros(documents.CHUNK_BYTES), check=check)
    assert stored(database) == before


def test_a_long_tree_that_is_being_purged_is_gone(database, monkeypatch):
    id, pauses = documents.save(database, "x" * 3 * documents.CHUNK_BYTES), []

    def read(_database):
        with pytest.raises(NotFound):
            documents.load(database, id)
        pauses.append(id)

    monkeypatch.setattr(type(database), "pause", read)
    documents.purge(database, id)
    assert len(pauses) == 3


def test_the_sweep_takes_only_old_documents_without_an_owner(database, monkeypatch):
    kept, released, abandoned = (documents.save(database, np.arange(5)) for _ in range(3))
    with database.write() as connection:
        documents.keep(connection, kept)
        documents.release(connection, documents.keep(connection, released))
    documents.sweep(database)
    assert stored(database) >= {kept, released, abandoned}

    monkeypatch.setattr(documents, "ABANDONED_AFTER", timedelta(0))
    documents.sweep(database)
    assert stored(database) == {kept}
