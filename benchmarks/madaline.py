"""MADALINE with its defaults: held-out accuracy in the RTL, MNIST, and what it takes on an FPGA.

    python benchmarks/madaline.py DATA_FOLDER [tables] [samples] [mnist] [fpga]

The folder holds the UCI sets in uci/, and mnist/train.npz and test.npz. `samples` also takes a
bank, and runs in the golden model. `mnist` takes many minutes.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from adaline_model import Choices, Selection, load
from adaline_sim import run, synth

# Each set with its hidden elements.
TABLES = {"kr.vs.kp": 64, "spambase": 64, "letter": 128}
# The default cuts look at the labels, and rows are held out only after they are encoded.
AT_OCTILES = Selection(cuts=7)
MOST_POINTS_BEHIND = 1
BUNDLED = {"iris": datasets.load_iris, "wine": datasets.load_wine}
BUNDLED["breast cancer"] = datasets.load_breast_cancer
# The defaults for samples were tuned on the bundled sets and on the first five of these.
OF_NUMBERS = ("letter.arff", "vowel.arff", "spambase.arff", "sonar.csv", "breast.w.arff")
OF_NUMBERS += ("optdigits.tra", "kr.vs.kp.arff", "tic-tac-toe.arff")
MOST_POINTS_BEHIND_ON_SAMPLES = 2
# Hidden elements, lanes, and the least share of test.npz that must be right.
IN_THE_RTL = (128, 64, 0.96)
# The same with a part before them, and the most logic cells behind.
ON_A_CHIP = (
    ("ecp5", 128, 64, 0.96, 9000),
    ("ecp5", 64, 16, 0.95, 6000),
    ("up5k", 64, 4, 0.95, 6000),
)


def share_right(result):
    return result.held_out.score.right / len(result.held_out.places)


def a_quarter_of(rows):
    return np.isin(np.arange(rows), np.random.default_rng(0).permutation(rows)[: rows // 4])


def tables(folder):
    """Both learners get the same ±1 inputs, with a quarter of the rows held out."""
    for name, hidden in TABLES.items():
        selection = Selection() if name == "kr.vs.kp" else AT_OCTILES
        data = load(folder / "uci" / f"{name}.arff", selection, multiclass=True)
        held = a_quarter_of(len(data.rows))
        training, test = data.take(~held), data.take(held)
        result = run(training, hidden=hidden, test=test)
        peer = MLPClassifier(64, max_iter=200, random_state=0).fit(training.x, training.classes)
        ours, theirs = 100 * share_right(result), 100 * peer.score(test.x, test.classes)
        print(
            f"{name}: {hidden} hidden, {result.history.epochs} epochs, {result.cycles:,} cycles, "
            f"{result.scoreboard.mismatches} mismatches; {ours:.1f}%, and the MLP {theirs:.1f}%"
        )
        yield result.agrees and ours >= theirs - MOST_POINTS_BEHIND


def tables_of_numbers(folder):
    for name, loader in BUNDLED.items():
        yield name, *loader(return_X_y=True)
    for name in OF_NUMBERS:
        data = load(folder / "uci" / name, Selection(), multiclass=True, real="mixed")
        yield name.rpartition(".")[0], data.x, data.classes


def samples(folder):
    """Ours take 8-bit samples, and scikit-learn's standardised values."""
    peers = (
        ({"multiclass": True}, LogisticRegression(max_iter=300)),
        ({"hidden": 64}, MLPClassifier(64, random_state=0)),
    )
    print("| Set | Bank | Logistic regression | MADALINE | MLP |")
    scores = []
    for name, x, y in tables_of_numbers(folder):
        held = a_quarter_of(len(x))
        training, test = (x[~held], y[~held]), (x[held], y[held])
        scores.append([])
        for kind, peer in peers:
            with warnings.catch_warnings(action="ignore"):
                ours = run(
                    training, choices=Choices(input_bits=8), test=test, engine="model", **kind
                )
                theirs = make_pipeline(StandardScaler(), peer).fit(*training)
            scores[-1] += [100 * share_right(ours), 100 * theirs.score(*test)]
        print(f"| {name} | {' | '.join(f'{score:.1f}' for score in scores[-1])} |", flush=True)
    means = np.mean(scores, axis=0)
    print(f"| Mean | {' | '.join(f'{mean:.1f}' for mean in means)} |")
    yield from means[::2] >= means[1::2] - MOST_POINTS_BEHIND_ON_SAMPLES


def on_mnist(folder, hidden, lanes, engine=None):
    files = folder / "mnist"
    choices = Choices(lanes=lanes)
    return run(
        files / "train.npz", hidden=hidden, choices=choices, test=files / "test.npz", engine=engine
    )


def mnist(folder):
    (hidden, lanes, least), started = IN_THE_RTL, (time.monotonic(), time.process_time())
    result = on_mnist(folder, hidden, lanes)
    print(
        f"MNIST: {hidden} hidden, {lanes} lanes, {result.history.epochs} epochs; "
        f"{share_right(result):.2%} right; {result.scoreboard.mismatches} mismatches in "
        f"{result.scoreboard.comparisons:,} comparisons; {result.cycles:,} cycles in "
        f"{time.monotonic() - started[0]:.0f} s, {time.process_time() - started[1]:.0f} s of CPU"
    )
    yield result.agrees and share_right(result) >= least


def fpga(folder):
    """The untrained learner is placed three times. The accuracy is the golden model's."""
    for device, hidden, lanes, least, most_cells in ON_A_CHIP:
        result = on_mnist(folder, hidden, lanes, "model")
        placed = synth(result.circuit, device=device, zero_weights=True, seeds=3).summary()
        print(
            f"{device}: {hidden} hidden, {lanes} lanes; {share_right(result):.2%} right in the "
            f"model; {placed['logic_cells']:,} logic cells, {placed['block_rams']} block RAMs, "
            f"{placed['multipliers']} multipliers, {placed['fmax_mhz']:.1f} MHz, "
            f"{placed['cycles_per_recognition']:,} cycles a pattern"
        )
        yield share_right(result) >= least and placed["logic_cells"] < most_cells


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    parts = {part.__name__: part for part in (tables, samples, mnist, fpga)}
    met = [each for name in sys.argv[2:] or parts for each in parts[name](Path(sys.argv[1]))]
    sys.exit(0 if all(met) else "A target was missed.")
