import subprocess
import sys

import numpy as np
import pytest

from retrieval import selection, shortlist
from retrieval.appearance import TRAITS
from retrieval.kernel_mix import Mix
from retrieval.learner import Round, similarity
from retrieval.machine import Machine
from retrieval.scan import ScanIndex
from retrieval.spaces import MODES, WINDOWS, Space
from retrieval.types import find_types

PARTS = {part.name: part.columns for part in WINDOWS.parts}
FIRST_TRAIT = WINDOWS.traits[0]


def planted(kinds, each, seed=0, noise=0.35):
    """Windows of several kinds, one kind after another."""
    rng = np.random.default_rng(seed)
    vectors = np.repeat(rng.normal(size=(kinds, WINDOWS.size)), each, 0)
    vectors[:, PARTS["shape"]] *= 3 / np.linalg.norm(
        vectors[:, PARTS["shape"]], axis=1, keepdims=True
    )  # or noise spins it
    vectors += rng.normal(0, noise, vectors.shape)
    vectors[:, slice(*WINDOWS.traits)] = 0.5 + np.tanh(vectors[:, slice(*WINDOWS.traits)]) / 4
    return on_spheres(vectors)


def on_spheres(vectors):
    for columns in PARTS.values():
        vectors[:, columns] /= np.linalg.norm(vectors[:, columns], axis=1, keepdims=True)
    return vectors.astype(np.float16).astype(np.float32)


@pytest.fixture
def indexed(tmp_path_factory):
    def build(vectors, space=WINDOWS):
        index = ScanIndex(tmp_path_factory.mktemp("scan"), space)
        index.update(np.arange(len(vectors)), vectors, [], 1)
        return index

    return build


def fit(index, labels, **options):
    return Round(index, index.vectors(list(labels)), list(labels.values()), **options)


def session(index, sought, rounds, wrong=()):
    labels = {int(sought.argmax()): True, int(sought.argmin()): False}
    for _ in range(rounds):
        for item in fit(index, labels).suggestions(4, labels)[0].tolist():
            labels[item] = bool(sought[item]) != (len(labels) in wrong)
    return labels


def precision(feedback, sought):
    return sought[feedback.ranking(int(sought.sum()))[0]].mean()


@pytest.mark.parametrize("mode", MODES)
def test_one_example_finds_its_kind_and_stops_there(indexed, mode):
    feedback = fit(indexed(planted(20, 8)), {19: True}, mode=mode)
    ids, scores = feedback.ranking(1000)
    assert ids[0] == 19
    assert sorted(ids) == list(range(160))
    assert (np.diff(scores) <= 0).all()
    assert set(ids[:8]) == set(feedback.matches()[0]) == set(range(16, 24))


def test_several_examples_from_outside_find_each_kind(indexed):
    vectors = planted(20, 8)
    index = indexed(vectors)
    index.update([], [], [0, 80], 2)
    feedback = Round(index, vectors[[0, 80]], [True, True])
    assert set(feedback.ranking(14)[0]) == set(feedback.matches()[0]) == {*range(1, 8), *range(81, 88)}


def test_a_near_miss_does_not_scatter_the_look_alikes(indexed):
    vectors = planted(30, 8)
    vectors[8:16] = on_spheres(0.55 * vectors[:8] + 0.45 * vectors[8:16])
    vectors[:, FIRST_TRAIT + TRAITS.index("balcony")] = np.arange(240) % 3 == 0
    assert set(fit(indexed(vectors), {0: True, 8: False}).ranking(12)[0]) >= set(range(8))


@pytest.mark.parametrize(
    ("mode", "ignored"), [("structure", np.s_[PARTS["twin"].start :]), ("appearance", PARTS["structure"])]
)
def test_a_single_mode_ignores_the_other(indexed, mode, ignored):
    vectors, labels = planted(10, 5), {0: True, 7: False, 22: True}
    changed = vectors.copy()
    changed[:, ignored] = planted(10, 5, seed=1)[:, ignored]
    first, second = (fit(indexed(rows), labels, mode=mode) for rows in (vectors, changed))
    assert np.array_equal(first.ranking()[0], second.ranking()[0])
    assert np.array_equal(first.suggestions(5, labels)[0], second.suggestions(5, labels)[0])
    assert first.shares[mode] == 1


def test_the_mix_follows_the_labels(indexed):
    shares, sought = {}, np.arange(300) < 100
    for name in ("structure", "general"):
        vectors = planted(300, 1)
        vectors[:, PARTS[name]] = planted(3, 100, noise=0.6)[:, PARTS[name]]
        index = indexed(vectors)
        feedback = fit(index, session(index, sought, 8))
        assert precision(feedback, sought) > 0.95
        shares[name] = feedback.shares["structure"]
    assert shares["structure"] > 2 * shares["general"]


def test_only_the_labels_prefer_true_windows(indexed):
    vectors, true = planted(200, 1), np.arange(200) % 2 == 0
    vectors[:, FIRST_TRAIT + TRAITS.index("window")] = true
    index = indexed(vectors)
    assert precision(fit(index, {0: True, 1: False}), true) > 0.95
    assert precision(fit(index, {1: True, 0: False}), ~true) > 0.95


def test_a_few_wrong_labels_do_little_harm(indexed):
    index, sought = indexed(planted(12, 25, noise=0.8)), np.arange(300) < 75
    assert precision(fit(index, session(index, sought, 10, wrong=(6, 15, 27, 33))), sought) > 0.9


def test_questions_are_new_and_run_out(indexed):
    index, labels = indexed(planted(4, 5)), {0: True}
    while len(asked := fit(index, labels).suggestions(3, labels)[0]):
        assert len(set(asked) - set(labels)) == min(3, 20 - len(labels))
        labels |= {item: item < 5 for item in asked.tolist()}
    assert len(labels) == 20


def test_a_batch_of_questions_avoids_copies():
    among = np.kron(np.eye(3), np.ones((2, 2)))
    assert selection.diversify(np.arange(6) / 10, np.zeros((6, 1)), among, 3).tolist() == [0, 2, 4]


def test_the_boundary_moves_towards_the_rarer_answer():
    mostly_no = np.arange(10) < 2
    assert selection.corrected_boundary(mostly_no) > 0 > selection.corrected_boundary(~mostly_no)


@pytest.mark.parametrize("count", [0, 1, 2])
@pytest.mark.parametrize("answers", [[True], [False], [True, False]])
def test_tiny_libraries_of_one_window_over_again(indexed, count, answers):
    same = planted(1, 2, noise=0)
    feedback = Round(indexed(same[:count]), same[: len(answers)], answers)
    ids, scores = feedback.ranking(5)
    assert len(ids) == len(feedback.suggestions(5)[0]) == count
    assert np.isfinite(scores).all()
    assert any(answers) or not len(feedback.matches()[0])


def test_bad_arguments_are_named(indexed):
    index = indexed(planted(2, 2))
    with pytest.raises(ValueError, match="mode"):
        fit(index, {0: True}, mode="colour")
    with pytest.raises(ValueError, match="at least one"):
        fit(index, {})


@pytest.mark.parametrize("step", [1, 2, 9])
def test_the_shortlist_agrees_with_exact_scoring(indexed, monkeypatch, step):
    index, sought = indexed(planted(300, 40, noise=0.7)), np.arange(12_000) < 1200
    allowed = np.arange(0, 13_000, step)  # the last are not in the index
    labels = session(index, sought, 3)
    scanned, exact = fit(index, labels, allowed=allowed), fit(index, labels, allowed=allowed)
    top, matches, everything = scanned.ranking(50)[0], scanned.matches()[0], scanned.ranking()[0]
    assert np.array_equal(np.sort(everything), allowed[allowed < 12_000])
    assert np.isin(scanned.suggestions(8, labels)[0], np.setdiff1d(everything, list(labels))).sum() == 8
    assert exact.shares == scanned.shares
    monkeypatch.setattr(shortlist.Pool, "is_scanned", False)
    assert np.isin(exact.ranking(50)[0], top).mean() >= 0.95
    assert set(exact.matches()[0]) == set(matches)


def test_the_gradient_is_that_of_the_score_along_the_spheres():
    vectors, rng = planted(10, 3), np.random.default_rng(0)
    mix = Mix.scaled_to(vectors, WINDOWS.parts, slice(*WINDOWS.traits))
    machine = Machine(mix, vectors[1:], rng.normal(size=(len(mix.parts), 29)), rng.normal(size=len(TRAITS)), 0)
    moved = on_spheres(vectors[:1] + rng.normal(0, 0.005, (50, WINDOWS.size)))
    change = machine(moved) - machine(vectors[:1])
    assert np.abs((moved - vectors[:1]) @ machine.gradient(vectors[:1]) - change).max() < 0.15 * change.std()


def test_plain_vectors_rank_by_distance_and_learn(indexed):
    points = np.random.default_rng(0).normal(0, 5, (300, 3))
    index, sought = indexed(points, Space.plain(3)), points[:, 0] > 2
    nearest = np.argsort(np.linalg.norm(points - points[4], axis=1))
    by_example = fit(index, {4: True})
    assert np.isin(by_example.ranking(5)[0], nearest[:15]).all()
    ranked, (asked, own_scores) = dict(zip(*by_example.ranking(), strict=True)), by_example.suggestions(20)
    assert [ranked[i] for i in asked] == pytest.approx(own_scores)  # no hit has taken another's place
    assert precision(fit(index, session(index, sought, 6)), sought) > 0.9


def test_alike_and_similarity(indexed):
    vectors = planted(2, 2, noise=0.2)
    assert np.array_equal(fit(indexed(vectors), {0: True}).alike([0, 1, 2, 3]), np.kron(np.eye(2), np.ones((2, 2))))
    hybrid = vectors[2].copy()
    hybrid[PARTS["structure"]] = vectors[0, PARTS["structure"]]
    parts = similarity(WINDOWS, vectors[0], hybrid)
    assert parts["structure"] == pytest.approx(1)
    assert parts["appearance"] < 0.5


def test_a_search_by_example_imports_nothing_slow(indexed):
    script = (
        "import sys; from retrieval.learner import Round; from retrieval.scan import ScanIndex;"
        "from retrieval.spaces import WINDOWS; index = ScanIndex(sys.argv[1], WINDOWS);"
        "feedback = Round(index, index.vectors([0]), [True]); feedback.ranking(5); feedback.suggestions(2);"
        "sys.exit(' '.join({'sklearn', 'numba', 'scipy', 'onnxruntime'} & set(sys.modules)) or None)"
    )
    subprocess.run([sys.executable, "-c", script, indexed(planted(3, 3)).folder], check=True)


@pytest.mark.parametrize("each", [10, 1000])
def test_types_are_the_planted_kinds(indexed, each):
    vectors = planted(6, each)
    vectors[3] = on_spheres(vectors[:each].mean(0, keepdims=True))
    types = find_types(indexed(vectors), count=6)
    assert sorted(sorted(kind.members) for kind in types) == np.arange(6 * each).reshape(6, -1).tolist()
    assert 3 in [kind.example for kind in types]


def test_a_facade_keeps_its_look_alikes_in_one_type(indexed):
    vectors = planted(2, 20, noise=0.1)
    vectors[:, PARTS["shape"]] = (1, 0)
    vectors[20:] = on_spheres((vectors[:20] + vectors[20:]) / 2)
    vectors[0] = on_spheres(0.3 * vectors[:1] + 0.7 * vectors[-1:])  # behind a blind, it looks more like the others
    index, ids = indexed(vectors), np.arange(40)
    for facades, company in ((None, 39), (ids // 20, 1)):
        assert any({0, company} <= set(kind.members) for kind in find_types(index, ids, 2, facades))


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_types_of_a_few_allowed_windows(indexed, count):
    types = find_types(indexed(planted(5, 1)), np.arange(count))
    assert sorted(item for kind in types for item in kind.members) == list(range(count))
