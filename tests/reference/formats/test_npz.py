import io
import zipfile

import numpy as np
import pytest

import satmdp
from satmdp import MDP, InvalidInput

P = np.array([[[1 / 3, 2 / 3]], [[1, 0]]], dtype=np.float32)
R = np.array([[0.1], [2]])
SQUARE = np.array([[[1, 0], [1, 0]], [[0, 1], [0, 1]]])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.npz"


def test_names_and_layouts(path):
    expected = MDP([[["1/3", "2/3"]], [[1, 0]]], [["1/10"], [2]])
    np.savez(path, P, R)
    assert satmdp.load(path) == expected
    np.savez_compressed(path, transitions=P.transpose(1, 0, 2), R=R, gamma=0.9)
    assert satmdp.load(path) == expected
    assert satmdp.load(path).notes[0] == "arrays ignored: 'gamma'"


def test_a_square_archive_needs_its_layout(path):
    np.savez(path, P=SQUARE, R=[0, 1])
    with pytest.raises(InvalidInput, match=r"FILE\.npz:layout=sas"):
        satmdp.load(path)
    assert satmdp.diameter(satmdp.load(f"{path}:layout=ass")) == 1
    np.savez(path, P=SQUARE, R=[0, 1], layout="ass")
    assert satmdp.diameter(satmdp.load(path)) == 1
    with pytest.raises(InvalidInput, match="states the layout 'ass'"):
        satmdp.load(f"{path}:layout=sas")


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"P": P}, "expected one array R, but the archive holds 'P'"),
        ({"P": P, "T": P, "R": R}, "expected one array P"),
        ({"P": P.astype(object), "R": R}, "plain arrays"),
        ({"P": P / 2, "R": R}, "sum to"),
    ],
)
def test_bad_arrays(path, arrays, cause):
    np.savez(path, **arrays)
    with pytest.raises(InvalidInput, match=cause):
        satmdp.load(path)


def test_damaged_archives(path):
    np.savez_compressed(path, P=P, R=R)
    whole = path.read_bytes()
    for content in (b"", whole[:-30], whole[:70] + bytes(20) + whole[90:]):
        path.write_bytes(content)
        with pytest.raises(InvalidInput, match="not an archive"):
            satmdp.load(path)


def test_sizes_past_the_limit(path, monkeypatch):
    header = io.BytesIO()
    shape = {"descr": "<f8", "fortran_order": False, "shape": (10**6,) * 3}
    np.lib.format.write_array_header_1_0(header, shape)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("P.npy", header.getvalue())
    with pytest.raises(InvalidInput, match="not an archive"):
        satmdp.load(path)
    monkeypatch.setattr("satmdp.reference.formats.npz.MAX_FILE_BYTES", 2**20)
    np.savez_compressed(path, P=np.zeros((100, 20, 100)), R=R)
    with pytest.raises(InvalidInput, match="unpacked, it is larger than 1 MiB"):
        satmdp.load(path)


def test_a_chain_and_an_infeasible_action(path):
    np.savez(path, P[:, 0])
    assert satmdp.load(path) == MDP([[["1/3", "2/3"]], [[1, 0]]], [[0], [0]])
    np.savez(path, P[:, 0].T, R)
    with pytest.raises(InvalidInput, match="transpose"):
        satmdp.load(path)
    np.savez(path, Q=SQUARE, R=[[1, -np.inf], [2, 3]], layout="sas")
    assert satmdp.load(path).rewards == ((1,), (2, 3))
