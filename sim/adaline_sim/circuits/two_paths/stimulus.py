"""Traffic for two paths: that of one path, and the comparisons that `TwoPathAims` constructs."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from random import Random

from adaline_model.combiner.combiner import Combiner
from adaline_model.combiner.two_paths import TwoPathModel
from adaline_sim.circuits.combiner.stimulus import CombinerStimulus
from adaline_sim.circuits.input_space import InputSpace
from adaline_sim.circuits.sequences import RANDOM_LENGTH, Directed, Operations
from adaline_sim.circuits.two_paths.aims import TwoPathAims
from adaline_sim.corners.notions import Bins
from adaline_sim.corners.two_paths import TwoPathCorners
from adaline_sim.traffic import Pattern


class TwoPathStimulus(CombinerStimulus):
    """The tests of one path steer the background. Writes between their samples keep it from
    falling back, and bring the foreground along to each corner of the output."""

    with_gaps = ("loud_edges",)

    def __init__(
        self,
        combiner: Combiner,
        rng: Random,
        lacks: frozenset[str],
        space: InputSpace | None = None,
        *,
        setting_ports: bool,
    ) -> None:
        super().__init__(combiner, rng, lacks, space, setting_ports=setting_ports)
        self._corners = TwoPathCorners(self._steering.corners)
        model = TwoPathModel(self._steering.geometry, combiner.settings, combiner.weights)
        self._paths = TwoPathAims(model, self._corners, lacks, ported=setting_ports)

    def directed(self, length: int = RANDOM_LENGTH) -> Directed:
        tests = super().directed(length)
        if "vectors" in tests:
            return tests
        comparisons = self._comparisons() | {"loud_edges": self._paths.loud_edges}
        return tests | {name: partial(self._sent_early, test) for name, test in comparisons.items()}

    def _comparisons(self) -> dict[str, Callable[[], Operations]]:
        paths = self._paths
        return {
            "falling_back": paths.falling_back,
            "probations": paths.probations,
            "choice_of_path": lambda: chain(
                paths.following() if self._settings.follows else (),
                paths.clearing() if self._settings.clearance else (),
            ),
        }

    def _every_corner(self, longest_filling: int | None) -> Operations:
        yield from super()._every_corner(longest_filling)
        for test in self._comparisons().values():
            yield from test()

    def _sent_early(self, test: Callable[[], Operations]) -> Operations:
        return super()._sent_early(partial(self._guarded, test))

    def _guarded(self, test: Callable[[], Operations]) -> Operations:
        """Those that `TwoPathAims` made have been through its model already."""
        paths, bins = self._paths, Bins(self._corners.of_the_output)
        reached: set[str] = set()
        for operation in test():
            if operation is paths.latest:
                yield operation
                continue
            if isinstance(operation, Pattern):
                hit = bins.hit(self._corners.in_the_background(paths.model, operation))
                if hit - reached:
                    yield from paths.joined(operation)
                elif operation.label and paths.lag > 0:
                    yield from paths.restart()
                reached |= hit
            yield paths.taken(operation)
