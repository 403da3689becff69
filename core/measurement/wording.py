"""A study in words: its finding, and a methods paragraph made from the settings that were used."""

from ..data.counts import counted
from ..statistics.anova import Anova
from .study import LEVEL, Comparison
from .table import Measurements

Table = tuple[list[str], list[list[str]]]  # headings and rows
_TEST_HEADINGS = ("R²", "F", "df", "Z", "p", "Corrected p")
_MOST_MEANS = 4
_ORIGINS = {
    "plain": "Specimens were separated from a plain background by colour, and traced at half of the local contrast",
    "detections": "Objects were found and outlined by a trained Shapewright model",
    "labels": "Objects were taken from the photos' annotations",
    "points": "Shapes were read from files of coordinates",
}


def title_of(column: str) -> str:
    return column.replace("_", " ").capitalize()


def titled(measured: Measurements, column: str) -> str:
    """With its unit."""
    unit = measured.unit_of(column)
    return title_of(column) + (f" ({unit})" if unit else "")


def number_text(value: float) -> str:
    return f"{value:.4g}" if abs(value) < 1000 else f"{value:,.0f}"


def p_text(p: float) -> str:
    return f"{p:.4f}" if p < 0.01 else f"{p:.3f}"


def anova_text(test: Anova) -> str:
    return f"R² = {test.r2:.3f}, F({test.df[0]}, {test.df[1]}) = {test.f:.2f}, Z = {test.z:.1f}, p = {p_text(test.p)}"


def finding(comparison: Comparison) -> str:
    design = comparison.design
    groups = " and ".join(design.names) if len(design.names) == 2 else f"{len(design.names)} groups"
    verdict = "differs" if comparison.anova.p <= LEVEL else "is not shown to differ"
    text = f"Shape {verdict} between {groups} ({anova_text(comparison.anova)})."
    if shape := comparison.shape:
        text += (
            f" Shape alone puts {shape.accuracy:.0%} of unseen objects in the right group; always naming the largest "
            f"would get {shape.chance:.0%}."
        )
    return text


def shape_table(comparison: Comparison) -> Table:
    """The Procrustes ANOVA, allometry, and each pair of groups."""
    names = comparison.design.names
    rows = [[f"Shape by {comparison.design.by}", *_cells(comparison.anova), ""]]
    if comparison.allometry:
        rows.append(["Shape by size (allometry)", *_cells(comparison.allometry), ""])
    for pair in comparison.pairs if len(names) > 2 else ():
        rows.append([f"{names[pair.first]} against {names[pair.second]}", *_cells(pair.test), p_text(pair.corrected_p)])
    return ["Test", *_TEST_HEADINGS], rows


def trait_table(measured: Measurements, comparison: Comparison) -> Table:
    """Each measure, strongest first, with the groups' means if they are few."""
    names = comparison.design.names if len(comparison.design.names) <= _MOST_MEANS else ()
    rows = [
        [
            titled(measured, name),
            *map(number_text, trait.means[: len(names)]),
            *_cells(trait.test),
            p_text(trait.corrected_p),
        ]
        for name, trait in sorted(comparison.traits.items(), key=lambda item: -item[1].test.r2)
    ]
    return ["Measure", *names, *_TEST_HEADINGS], rows


def _cells(test: Anova) -> list[str]:
    return [f"{test.r2:.3f}", f"{test.f:.2f}", f"{test.df[0]}, {test.df[1]}", f"{test.z:.1f}", p_text(test.p)]


def methods(measured: Measurements, comparison: Comparison | None = None) -> str:
    settings, space, scale = measured.settings, measured.space, measured.scale
    parts = [f"{_ORIGINS[measured.raw.specimens.origin]} ({measured.summary})."]
    if excluded := int(measured.objects["excluded"].sum()):
        parts.append(f"We excluded {counted(excluded, 'object')}.")
    parts.append(f"Sizes are in {scale.unit}, " + (f"from {scale.source}." if scale.source else "with no scale."))
    if any(item.rings for item in measured.raw.specimens.objects):
        parts.append(
            "Length and width follow the midline of a slender body, and otherwise the principal axis; bend is one "
            "minus the distance between the ends over the length."
        )
    if space:
        count, points = space.shapes.shape[:2]
        shapes = f"configurations of {points} landmarks"
        if space.outlines:
            mirrored = ", mirrored to face one way" if settings.mirror else ""
            shapes = f"outlines ({points} evenly spaced points with matched starts{mirrored})"
        if left := len(measured) - excluded - count:
            parts.append(f"Shapes that were cut off, repeated, incomplete or far outlying were left out ({left:,}).")
        parts.append(
            f"The {count:,} {shapes} were aligned by generalised Procrustes analysis, and summarised by PCA and by "
            f"kernel PCA ({space.kernel})."
        )
    return " ".join([*parts, *(_tests(measured, comparison) if comparison else [])])


def _tests(measured: Measurements, comparison: Comparison) -> list[str]:
    design, settings, unit = comparison.design, measured.settings, comparison.design.unit
    permuted = f"within each {unit} that held several groups" if design.blocked else f"of whole {unit}s"
    averaged = ", each represented by its mean" if design.nested and not design.blocked else ""
    parts = [
        f"Shape was compared between {len(design.names)} groups ({design.by}; {counted(len(design.groups), 'object')}) "
        f"by Procrustes ANOVA with up to {settings.permutations:,} permutations {permuted}{averaged}.",
        "Single measures were tested in the same way, with Westfall and Young's correction.",
    ]
    if len(design.names) > 2:
        parts.append("So were pairs of groups, with Holm's.")
    if comparison.allometry:
        where = "within photos" if design.nested and unit == "photo" else f"between {unit}s"
        parts.append(f"Allometry was tested by regressing shape on log centroid size {where}, over all groups.")
    if comparison.shape:
        features = "Procrustes coordinates"
        if not measured.raw.specimens.by_landmarks:
            features = "principal components of smoothed outlines, and on curvature, thickness and harmonic power"
        repeated = f", repeated {comparison.repeats} times," if comparison.repeats > 1 else ""
        parts.append(
            f"Accuracy is that of linear discriminant analysis with Ledoit-Wolf shrinkage on {features}, in "
            f"{settings.folds}-fold cross-validation{repeated} that held out whole {unit}s."
        )
    if appearance := comparison.appearance:
        parts.append(
            f"E2LSH-MKL combined Gaussian kernels of {', '.join(appearance.weights)} on "
            f"{counted(appearance.count, 'object')}, in one round of those folds."
        )
    return parts
