import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from support import write

from bioscripts.errors import InputError
from bioscripts.io.samples import read_samples
from bioscripts.svm.kernels import dense
from bioscripts.toolkit.schema import learn_schema

CSV = "size,weight,colour,kind\n1.5,10,red,cat\n2,,blue,dog\n0,30.25,red,cat\n"
ARFF = """% pets
@RELATION pets
@attribute size real
@attribute 'body weight' integer [1,40]
@attribute colour {red, 'blue'}
@attribute kind { cat, dog}
@DATA
"""


def read(path, label=None, ignore=()):
    samples = read_samples(path)
    schema = learn_schema(samples, label, ignore, None)
    return schema.matrix(samples), schema.labels(samples)[1]


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n\r\n"),
        CSV.replace(",", "\t"),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",,", ",NA,").replace(",", "   "),
        "My pets, 2020\n\n" + CSV.replace(",,", ",?,"),
        "My pets,,,,\n" + CSV.replace("\n", ",\n") + ",,,,\n",
        CSV.split("\n", 1)[1],
        CSV.replace("30.25,red,cat", '3.025E1, "red", cat').replace(",,", ",-,"),
        CSV.replace("size", "%GC"),
        CSV.replace("size,weight,colour,kind", "400,410,colour,class"),
        ARFF + "1.5 10 red cat % checked\n2\t?\t'blue'\tdog\n0,30.25,red,cat%\n",
        "Class,size,weight,colour,id\ncat,1.5,10,red,7\ndog,2,n/a,blue,8\ncat,0,30.25,red,9\n",
        ",size,weight,colour,kind\n0,1.5,10,red,cat\n1,2,,blue,dog\n2,0,30.25,red,cat\n",
        ARFF + "1.5,10,red,cat\n% a remark\n2, ?, 'blue', dog\n0,30.25,red,cat\n",
        ARFF + "{0 1.5, 1 10}\n{0 2, 1 ?, 2 'blue', 3 dog}\n{1 30.25}\n",
    ],
)
def test_tables_as_they_come(tmp_path, text):
    X, y = read(write(tmp_path / "pets.data", text))
    np.testing.assert_array_equal(X, [[1.5, 10, 0, 1], [2, np.nan, 1, 0], [0, 30.25, 0, 1]])
    assert y.tolist() == ["cat", "dog", "cat"]


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_files_of_scikit_learn(tmp_path, zero_based):
    X = sparse.random(40, 300, 0.05, "lil", random_state=0)
    X[0, [0, -1]] = 1
    y = np.arange(40) % 3 - 1
    dump_svmlight_file(X, y, str(tmp_path / "data"), zero_based=zero_based, comment="a remark")
    found, labels = read(tmp_path / "data")
    assert sparse.issparse(found)
    np.testing.assert_allclose(found.toarray(), X.toarray())
    np.testing.assert_array_equal(labels, y)


def test_a_test_file_keeps_the_training_files_columns(tmp_path, caplog):
    schema = learn_schema(read_samples(write(tmp_path / "a", "+1 0:1 3:2\n-1.0 1:5\n")), None, (), None)
    assert dense(schema.matrix(read_samples(write(tmp_path / "b", "1:7 9:1\n")))).tolist() == [[0, 7, 0, 0]]
    assert "left out" in caplog.text
    schema = learn_schema(read_samples(write(tmp_path / "c", CSV)), None, (), None)
    assert schema.matrix(read_samples(write(tmp_path / "d", "Colour,weight,size\nblue,4,5\n"))).tolist() == [
        [5, 4, 1, 0]
    ]
    schema = learn_schema(read_samples(write(tmp_path / "e", "1,5,6\n2,7,8\n")), "1", (), None)
    assert schema.matrix(read_samples(write(tmp_path / "f", "3,4\n"))).tolist() == [[3, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV.replace("2,,", "2o,,"), "line 3: column size has '2o', where a plain number belongs"),
        (CSV.replace("2,,blue,", "2,blue,"), "line 3: the row has 3 cells, and should have 4"),
        (CSV.replace("1.5", '"1,500"'), "line 2: column size has '1,500', whose ',' may mark"),
        (CSV.replace("1.5", "inf"), "line 2: column size has 'inf'"),
        (CSV.replace("weight", "size"), "two columns are named size"),
        ("1 1:2\n1 1:3\n-1 2:x 3\n", "line 3: after its label"),
        ("1 1:2 99999999999:1\n", "line 1: an index is repeated, or not within"),
        ("x,t\n" + "".join(f"{n / 7},{n}\n" for n in range(50)), "Pass --regression or --classification"),
        (CSV.replace("1.5", "1.5%"), "line 2: column size has '1.5%'"),
        (CSV.replace("10", "1 653"), "line 2: column weight has '1 653'"),
        ("a;b;c\n4,94;1.653;x\n2,5;80;y\n", "line 2: column b has '1.653', whose '.' may mark"),
        (CSV.replace("30.25,red", "30.25,Red"), "line 4: column colour has 'Red', and also 'red'. Pass --ignore-case"),
        ("400,410,kind\n" + "0.1,0.2,a\n0.3,0.4,b\n" * 9, "line 1: 'kind' occurs only here"),
        (ARFF + "1,2,green,cat\n", "line 8: 'green' is not a declared value of colour"),
        (ARFF, "no rows"),
        ("", "no columns"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path / "data", text))


@given(st.sampled_from(["", CSV, ARFF, "1 1:2\n"]), st.text("01.a,;:\t \n\n?\"'{}#@-e", max_size=40))
def test_any_text_gives_samples_or_our_own_error(tmp_path, start, text):
    try:
        X, y = read(write(tmp_path / "data", start + text))
    except InputError:
        return
    assert X.shape[0] >= len(y) > 0


@pytest.mark.parametrize(("match_case", "labels"), [(True, ["Aa", "aa", "aa", "b"]), (False, ["aa", "aa", "aa", "b"])])
def test_letter_case_is_the_users_choice(tmp_path, match_case, labels):
    samples = read_samples(write(tmp_path / "a", "gene,class\nXx,Aa\nxx,aa\nxx,aa\nxx,b\n"))
    schema = learn_schema(samples, None, (), None, match_case)
    assert schema.labels(samples)[1].tolist() == labels
    assert schema.matrix(samples).shape[1] == 1 + match_case


@pytest.mark.parametrize(
    ("training", "label", "new", "expected"),
    [("1,5,6\n2,7,8\n", "1", "1,3,\n", [[3, np.nan]]), ("a,class\n1,x\n2,y\n", None, "a\n0.5\n", [[0.5]])],
)
def test_narrow_files_to_predict_do_not_shift(tmp_path, training, label, new, expected):
    schema = learn_schema(read_samples(write(tmp_path / "a", training)), label, (), None)
    samples = read_samples(write(tmp_path / "b", new), schema.has_header, schema.width)
    np.testing.assert_array_equal(schema.matrix(samples), expected)
