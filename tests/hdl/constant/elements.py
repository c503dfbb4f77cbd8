from adaline_model.element import Element
from adaline_model.golden import GoldenModel, limiter
from adaline_model.parameters import Geometry, Settings
from adaline_model.separability.margins import bits_for
from adaline_sim.engines.transactions import Exchange


def element(weights, dead_zone=0, **geometry):
    geometry = {"inputs": len(weights) - 1, "weight_bits": bits_for(weights), **geometry}
    settings = Settings(rule="gated", dead_zone=dead_zone, target=dead_zone + 1, shift=0)
    return Element(geometry=Geometry(**geometry), settings=settings, weights=weights)


def answers(element, x):
    """The golden model's sums and verdicts."""
    sums = GoldenModel(element.geometry, element.settings, element.weights).sums(x)
    return sums, limiter(sums, element.settings.dead_zone)


def check(engine, built, x, **stalls):
    """Offer `x`, compare every result with the model's, and return the trace's streams."""
    offers = {"i": engine.ports["i"].pack(len(x), {"x": x > 0})}
    trace = engine.exchange(Exchange(offers=offers, expects={"o": len(x)}, stalls=stalls))
    assert trace.fault is None
    port, results = engine.ports["o"], trace.streams["o"].payloads
    sums, verdicts = answers(built, x)
    assert port.read(results, "verdict").tolist() == verdicts.tolist()
    if "sum" in port.fields:
        assert port.read(results, "sum").tolist() == sums.tolist()
    return trace.streams
