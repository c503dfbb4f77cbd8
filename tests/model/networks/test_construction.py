import numpy as np
import pytest

from adaline_model.errors import InputError
from adaline_model.networks import construction, peeling
from adaline_model.networks.construction import construct
from adaline_model.patterns import PatternSet
from adaline_model.separability.verdict import decide
from adaline_model.tables.loading import load
from tests.support import case


def random_function(inputs, seed):
    table = int.from_bytes(np.random.default_rng(seed).bytes(2**inputs // 8))
    return PatternSet.of_function(inputs, table)


def exact_network(patterns):
    built = construct(patterns)
    assert built.overruled == ()
    assert (built.network.answer(patterns.x).verdicts[:, 0] == patterns.labels).all()
    return built.network


def test_every_function_of_three_inputs_and_one_element_exactly_if_separable():
    for table in range(256):
        patterns = PatternSet.of_function(3, table)
        if not patterns.labels[0] > 0:
            assert (exact_network(patterns).elements == 1) == decide(patterns).separable


@pytest.mark.parametrize("inputs", [2, 4, 5, 6])
def test_parity_takes_one_hidden_element_for_each_input(inputs):
    assert exact_network(load(f"parity{inputs}").patterns).elements <= inputs + 1


def test_an_ill_conditioned_separable_table_is_one_element():
    assert exact_network(case("ill-conditioned-31.csv")).elements == 1


def test_no_unseen_pattern_is_unidentified():
    whole = random_function(7, 1)
    network = exact_network(whole.take(np.arange(0, 128, 3)))
    assert network.answer(whole.x).verdicts.all()


def test_a_long_list_goes_through_layers_of_narrow_weights(monkeypatch):
    monkeypatch.setattr(construction, "_TESTED_PIECES", 2)
    monkeypatch.setattr(construction, "_GROUP", 3)
    monkeypatch.setattr(construction, "_ATTEMPTS", 1)
    whole = random_function(8, 2)
    network = exact_network(whole.take(np.arange(200)))
    assert len(network.layers) >= 4
    assert network.answer(whole.x).verdicts.all()


def test_a_search_that_misleads_costs_elements_and_no_row(monkeypatch):
    monkeypatch.setattr(peeling._Search, "grown", lambda search, direction, tests: search._own)
    exact_network(random_function(5, 3))


def test_equal_patterns_go_by_their_majority():
    x = [[1, 1], [1, 1], [1, 1], [-1, 1], [1, -1], [-1, -1]]
    built = construct(PatternSet(x, [1, -1, 1, -1, -1, 1], rows=[3, 4, 5, 6, 7, 8]))
    assert built.overruled == (4,)
    assert built.network.answer(x).verdicts[:, 0].tolist() == [1, 1, 1, -1, -1, 1]


def test_the_same_table_gives_the_same_network():
    assert construct(random_function(5, 4)) == construct(random_function(5, 4))


def test_a_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(peeling, "MAX_CONNECTIONS", 21)
    with pytest.raises(InputError, match="more than the limit of 3 elements"):
        construct(load("parity5").patterns)


def test_a_table_on_course_for_the_limit_is_refused_early(monkeypatch):
    patterns, said = random_function(11, 5), []
    monkeypatch.setattr(peeling, "_MOST_CELLS", 50 * patterns.z.size)
    with pytest.raises(InputError, match="on course for more than the limit of 50 elements"):
        construct(patterns, said.append)
    assert len(said) == 8


@pytest.mark.long
def test_a_random_table_of_eleven_inputs():
    assert len(exact_network(random_function(11, 5)).layers) == 3
