"""A run in words, for the terminal and for reports. Names in it are the user's text, unescaped."""

from collections.abc import Iterator

from adaline_model.element import Element
from adaline_model.prediction import Kind
from adaline_model.separability.words import describe, listed
from adaline_model.tables.cells import counted
from adaline_model.tables.loading import Dataset
from adaline_sim.commands.run import Run
from adaline_sim.obstacles import Obstacle, saturated_weights, training_obstacle
from adaline_sim.recognition import Recognition
from adaline_sim.scoreboard import Scoreboard
from adaline_sim.training import Stop

_MISMATCHES_SHOWN = 5


def findings(run: Run) -> dict[str, list[str]]:
    """Paragraphs under their headings, in the order to read them."""
    plan, encoding = run.plan, run.plan.dataset.encoding
    negative, positive = encoding.class_names
    prediction = plan.sizing.prediction
    sections = {
        "Data": data_words(plan.dataset),
        "Test": describe(
            plan.terms,
            plan.verdict,
            encoding.input_names,
            class_names=(positive, negative),
            kind=run.element.geometry.term_kind,
        )
        + plan.dataset.beside_the_verdict(),
        "Core": [core_words(run.element), *plan.sizing.reasons],
        "Prediction": [f"{prediction.kind}. {prediction.reason}"],
        "Training": [_training(run), *filter(None, [run.advice])],
        "Result": [score_words(run.recognition), *_outcome(run), *_least_squares(run)],
        "Weights": [f"{listed(run.element.weights, ', ', 65)} (w0 first, read back)"],
    }
    if held_out := run.held_out:
        sections["Held out"] = [
            f"{held_out.data.name}: {score_words(held_out)}",
            *held_out.data.notes,
        ]
    sections["Checks"] = [*check_words(run.scoreboard), *_against_the_prediction(run)]
    if run.saved_as:
        sections["Saved"] = [str(run.saved_as)]
    return sections


def data_words(data: Dataset) -> list[str]:
    rows, inputs = data.x.shape
    size = f"{data.name}: {counted(rows, 'pattern')} of {counted(inputs, 'input')}."
    return [size, *data.encoding.describe(), *data.notes]


def core_words(element: Element) -> str:
    geometry, settings = element.geometry, element.settings
    shape = [
        f"{geometry.weight_count:,} weights of {geometry.weight_bits} bits",
        *["quadratic"] * geometry.quadratic,
        counted(geometry.lanes, "lane"),
        *[counted(geometry.stages, "stage")] * bool(geometry.stages),
    ]
    return (
        f"{', '.join(shape)}; rule {settings.rule}, dead zone {settings.dead_zone:,}, "
        f"target {settings.target:,}, shift {settings.shift}."
    )


def score_words(recognition: Recognition) -> str:
    if score := recognition.score:
        return f"{score.right:,} right, {score.wrong:,} wrong, {score.unidentified:,} unidentified."
    answers = recognition.answers
    classes = [f"{answers.count(name):,} {name}" for name in recognition.data.encoding.class_names]
    return f"no labels; answered {', '.join(classes)}, {answers.count(None):,} unidentified."


def check_words(scoreboard: Scoreboard) -> list[str]:
    if not scoreboard.mismatches:
        return [f"No mismatch with the model in {scoreboard.comparisons:,} comparisons."]
    count = f"{scoreboard.mismatches:,} mismatch{'es' * (scoreboard.mismatches > 1)}"
    earliest = map(str, scoreboard.earliest[:_MISMATCHES_SHOWN])
    return [f"DISAGREES: {count} with the model. The earliest:", *earliest]


def _training(run: Run) -> str:
    history = run.history
    why = {
        Stop.CONVERGED: "Stopped because the last epoch made no update.",
        Stop.EPOCH_LIMIT: "Stopped at the epoch limit." if history.epochs else "Recognition only.",
        Stop.TIME_LIMIT: f"Stopped at the time limit of {run.plan.seconds or 0:g} seconds.",
        Stop.MISMATCH: "Stopped at a mismatch.",
    }[history.stopped]
    return (
        f"{counted(history.epochs, 'epoch')}, {counted(history.updates, 'update')}, "
        f"{run.cycles:,} cycles in all (engine: {run.engine}). {why}"
    )


def _against_the_prediction(run: Run) -> Iterator[str]:
    yield from (f"DISAGREES: {how}." for how in run.contradictions)
    if run.agrees and run.plan.sizing.prediction.kind is not Kind.OPEN:
        yield "The outcome agrees with the prediction."


def _outcome(run: Run) -> Iterator[str]:
    prediction, best = run.plan.sizing.prediction, run.least_squares
    if run.scoreboard.mismatches:
        yield "The hardware differs from the model, so these figures cannot be trusted."
    elif run.obstacle is None:
        yield "Learned: every row is right, and the weights lie in the test's solution set."
    elif run.obstacle is Obstacle.NOT_SEPARABLE:
        yield "Not learned, because the set is not separable."
        if run.short_of_least_squares:
            yield f"Nor has lms come near least squares: {_shortfall(run)}"
    elif run.obstacle is Obstacle.TOO_FEW_BITS:
        yield (
            "Not learned, because there are too few bits for this dead zone: raise --weight-bits"
            f"{' or lower --dead-zone' * bool(run.element.settings.dead_zone)}."
        )
    elif run.obstacle is Obstacle.LEAST_SQUARES and best and best.wrong_rows:
        yield (
            "Not learned, though the set is separable: lms approaches the least-squares weights, "
            f"and they miss row{'s' * (len(best.wrong_rows) > 1)} {listed(best.wrong_rows)}. "
            "They pull every sum towards the target, even those that are already right, at the "
            "cost of the rows nearest the boundary. --rule gated separates the set."
        )
    elif run.obstacle is Obstacle.LEAST_SQUARES:
        yield (
            "Not learned, though the set is separable: lms only hovers near the least-squares "
            "weights. --rule gated separates the set."
        )
    elif prediction.kind is Kind.LEARNS:
        yield (
            "Not learned yet: out of budget. Convergence is still promised, but may take up to "
            f"{prediction.update_bound or 0:,} updates. {_how_to_go_on(run)}"
        )
    else:
        yield f"Not learned: {_shortfall(run)}"


def _shortfall(run: Run) -> str:
    element = run.trained
    match training_obstacle(run.plan, run.history, element, run.least_squares):
        case Obstacle.UNSTABLE_STEP:
            return "the step is unstable. Raise --shift."
        case Obstacle.VANISHING_STEP:
            return (
                f"with shift {element.settings.shift}, every error rounds to a step of 0. "
                "Raise --target and --weight-bits, or lower --shift."
            )
        case Obstacle.SATURATION:
            return (
                f"{counted(saturated_weights(element), 'weight')} ended at a limit of the width. "
                "Raise --weight-bits."
            )
        case Obstacle.COARSE_STEP:
            return (
                "the steps are too coarse to settle. Raise --shift, --target and --weight-bits "
                "together, or leave them unset."
            )
    return f"out of budget, and nothing promises that more would do. {_how_to_go_on(run)}"


def _how_to_go_on(run: Run) -> str:
    limits = "--seconds or --epochs" if run.history.stopped is Stop.TIME_LIMIT else "--epochs"
    resume = (
        f"--from {run.saved_as.parent}" if run.saved_as else "--out DIR now and --from DIR next"
    )
    shortcut = " `adaline run --init test` loads weights that need no training."
    return (
        f"To go on, raise {limits}, or resume with {resume}."
        + shortcut * run.plan.verdict.separable
    )


def _least_squares(run: Run) -> Iterator[str]:
    if best := run.least_squares:
        yield (
            f"Mean-square error {run.mean_square_error / best.target**2:.4f} T². The least "
            f"possible is {best.relative_error:.4f} T², by least squares, which leaves "
            f"{counted(len(best.wrong_rows), 'row')} not right."
        )
