"""The script of the tour: for each step one sentence, one picture, one thing to try, and its formula."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from streamlit.delta_generator import DeltaGenerator

from . import bending, claims, shape, weighing, worms

FIRST = "Following *Modelling objects using kernel principal component analysis* (Devi, Laishram and Singh, 2015)."
SECOND = "Following *E2LSH based multiple kernel approach for object detection* (Neurocomputing, 2014)."
WORMS = "The worms are *C. elegans* from BBBC010, by Ausubel's lab and the Broad Institute."


class More(NamedTuple):
    """The page that has more on a step, and the link values that open it on the same subject."""

    page: str
    values: Mapping[str, str]  # "{class}" and "{shapes}" stand for the class and the shapes that the tour shows.


def _stage(name: str) -> More:
    return More("Stages", {"stages.stage": name})


def _modes(view: str, shapes: str = "learnt:{class}") -> More:
    return More("Modes", {"shapes.view": view, "shapes.source": shapes, "shapes.way": ""})


def _worms(page: str, values: Mapping[str, str]) -> More:
    return More(page, {"data": worms.SAMPLE, **values})


class Step(NamedTuple):
    title: str
    sentence: str
    task: str
    draw: Callable[[DeltaGenerator], None]  # It draws the picture, and puts its control in the given place.
    formula: str
    meaning: str
    more: More
    source: str = FIRST
    wide: bool = False


STEPS = {
    "boxes": Step(
        "It starts from boxes",
        "All that the method is given is a box round each object, which it stretches to one size and turns one way.",
        "Switch mirroring off, and watch the average lose its shape.", shape.boxes,
        r"a = \Big(\prod_{i=1}^{n} w_i / h_i\Big)^{1/n}",
        "Every window has height 1 and width *a*, the geometric mean of the boxes' aspects.", _stage("windows"),
    ),
    "edges": Step(
        "Edges hold the shape",
        "Where the colour changes sharply there is an edge, and the outline is hidden among them.",
        "Raise the weakest edge until little but the object is left.", shape.edges,
        r"s = \frac{\lVert \nabla I \rVert}{\lVert \nabla I \rVert + c}",
        "An edge's strength grows from 0 to 1 with the gradient of the colour *I*.", _stage("edges"),
    ),
    "parts": Step(
        "What recurs is the object",
        "Small pieces of edge vote for their place, and those that turn up there in box after box become parts.",
        "Keep more parts, then fewer. Which are the surest?", shape.parts,
        r"\text{vote} = s \, (1 - D / \gamma)",
        "A pair of segments of strength *s* votes for each type from which it differs by *D* < γ.", _stage("parts"),
    ),
    "assembly": Step(
        "Parts make a first outline",
        "Each part borrows real edges from one photo, a colour each, and pieces that join up are preferred.",
        "Raise the price of a photo, and see the colours thin out.", shape.assembly,
        r"\begin{aligned} &\textstyle\sum_M \text{conf}(M) - \beta k \\ &+ \alpha \textstyle\sum_{M,N} "
        r"\text{conn}(M,N)\, l(M,N) \end{aligned}",
        "Equations 1 and 2: *l* is 1 for parts taken from one photo, and *k* counts the photos used.",
        _stage("assembly"),
    ),
    "matching": Step(
        "The outline is bent to fit",
        "Like a wire that softens, the outline settles onto each object, and the mean of these fits is a better one.",
        "Press Play, then try another box.", shape.matching,
        r"\begin{aligned} \min_f \; &\textstyle\sum_{i,j} m_{ij} \lVert y_j - f(x_i) \rVert^2 \\ "
        r"&+ \lambda T \lVert Lf \rVert^2 \end{aligned}",
        "TPS-RPM: soft matches *m* and a smooth warp *f* are found in turn, as the temperature *T* falls.",
        _stage("matches"),
    ),
    "figure-2": Step(
        "From boxes to a shape",
        "That is the whole of learning a shape: the paper's figure 2, rebuilt from the photos chosen here.",
        "Choose another class, or learn from fewer boxes.", shape.figure_2,
        r"S \leftarrow \frac{1}{n} \sum_{i=1}^{n} \text{align}\big(\text{match}(S, w_i)\big)",
        "Each round matches the shape *S* to every window, aligns the matches and averages them.",
        _stage("refinement"),
    ),
    "points": Step(
        "A shape is a point",
        "Put like shapes close together and these swimming koi form a curve, but PCA can only draw a straight line.",
        "Let the line bend.", bending.points,
        r"x \approx \bar x + \sum_i b_i \, v_i",
        "PCA writes a shape's coordinates *x* as the mean plus some amount *b* of each fixed direction, or mode.",
        _modes("space", bending.KOI),
    ),
    "figure-3": Step(
        "PCA adds straight modes",
        "Each row walks along one straight line, and what it misses is left to the next: the paper's figure 3.",
        "Show more modes. Each changes less than the one before.", bending.figure_3,
        r"C \, v_i = \lambda_i v_i", "The modes are the eigenvectors of the shapes' covariance *C*.",
        _modes("strips"),
    ),
    "kernel": Step(
        "A kernel is a likeness",
        "A kernel only says how alike two things are, from 1 for the same to 0 for unrelated: here, to the middle koi.",
        "Make it narrow, so that only twins are alike, then so wide that all are.", bending.kernel,
        r"k(x, y) = \exp\!\Big(\!-\frac{\lVert x - y \rVert^2}{2\sigma^2}\Big)",
        "The Gaussian kernel. The paper misprints it, with 2σ² outside the exponential.",
        _modes("spectra", bending.KOI),
    ),
    "kernel-pca": Step(
        "Kernel PCA follows the curve",
        "Working from likenesses in place of coordinates lets one mode bend, so the koi curls without stretching.",
        "Press Play, and watch the length of each fish.", bending.race,
        r"\begin{aligned} \tilde K a_i &= \lambda_i N a_i \\ b_i &= \textstyle\sum_n a_{in} \tilde k(x, x_n) "
        r"\end{aligned}",
        "Equations 13 to 15: PCA on the table *K* of likenesses. A second kernel, which the paper leaves out, turns "
        "scores back into a shape, and with a wide σ the gain comes from that step.", _modes("play", bending.KOI),
    ),
    "figure-4": Step(
        "One kernel mode",
        "The same for the learnt shape, with kernel PCA's first mode alone: the paper's figure 4.",
        "Slide right to widen the kernel: a wide one, like the paper's, scores shapes as PCA does. Then narrow it.",
        bending.figure_4,
        r"k(x, y) \approx 1 - \frac{\lVert x - y \rVert^2}{2\sigma^2}",
        "When σ dwarfs every distance, the centred kernel is a multiple of the plain dot product.", _modes("strips"),
    ),
    "figure-5": Step(
        "The final model",
        "With every mode at rest, PCA and kernel PCA share one mean shape: the paper's figure 5.",
        "Learn from six boxes, as the paper does.", bending.figure_5,
        r"\bar x = \frac{1}{n} \sum_{i=1}^{n} x_i", "The mean of the aligned matches, drawn faintly behind it.",
        _modes("mix"),
    ),
    "detect": Step(
        "Finding it again",
        "Likely places in a new photo are scored, and at the best the shape is fitted, bending as it has learnt to.",
        "Lower the threshold until it sees things that are not there.", shape.detect,
        r"\text{score} = \frac{1}{1 + e^{-(t_1 + t_2 + \dots)}}",
        "Each term *t* is one piece of evidence, such as the template's or the verifier's.",
        More("Detect", {"detect.view": "photo"}),
    ),
    "worm-pixels": Step(
        "Real worms, from boxes",
        "Worms bend and cross, so a template fits them badly. Instead, the boxes teach which pixels are worm.",
        "Slide through the pictures. When do the specks go?", worms.pixels,
        r"p(\text{worm} \mid x) = f\big(\phi(x)\big)",
        "A small network *f* reads the colours and filter responses φ round each pixel *x*. It is not pretrained.",
        _worms("Stages", {"stages.stage": "pixels"}), WORMS,
    ),
    "worm-shape": Step(
        "One shape at every angle",
        "As they lie, the outlines average to nothing. Once each is turned, points of one colour fall together.",
        "Turn them one way. What still differs?", worms.shape,
        r"\theta = \arg \textstyle\sum_i z_i \, \bar m_i",
        "With points as complex numbers, this angle lays a centred outline *z* on the mean *m*.",
        _worms("Stages", {"stages.stage": "poses"}), WORMS,
    ),
    "worm-bend": Step(
        "How a worm bends", "What is left after turning is the bend, and the first few modes describe most of it.",
        "Press Play, then try the second mode. Which letter does each make?", worms.bend,
        r"x \approx \bar x + \sum_i b_i \, v_i", "The same two models as for the koi, now of real outlines.",
        _worms("Modes", {"shapes.view": "play", "shapes.source": f"learnt:{worms.LABEL}", "shapes.way": ""}), WORMS,
    ),
    "worm-tangle": Step(
        "Untangling a clump",
        "Pixels alone can only cut a clump into pieces. Fitted shapes run through the crossings.",
        "Try the others. What do pixels alone lose?", worms.tangle,
        r"\max_S \sum_{i \in S} g_i - \sum_{i < j \in S} o_{ij}",
        "Each fit gains *g* for the pixels that it explains, and each pair pays *o* for those that they share. "
        "An outline is right if its IoU with a label's is over 0.5.",
        _worms("Stages", {"stages.stage": "tangle"}), WORMS, wide=True,
    ),
    "live-dead": Step(
        "Live against dead", "A dead worm lies straight and a live one curls, so the outlines tell the wells apart.",
        "Switch to the true outlines. Does the answer change?", worms.live_and_dead,
        r"\text{bend} = 1 - \frac{\text{chord}}{\text{length}}",
        "Bend is 0 for a straight body and 0.36 for a half circle.",
        More("Measure", {"measure.source": "example", "measure.view": ""}), WORMS,
    ),
    "claims-1": Step(
        "Is the first paper right?", "It measures none of its claims, so here each is measured now.",
        "Choose other shapes, and see which verdicts change.", claims.first,
        r"e = \frac{1}{n} \sum_i d\big(x_i, \hat x_i\big)",
        "Error is the Procrustes distance between a held-out shape and its reconstruction.",
        _modes("scoreboard", "{shapes}"), wide=True,
    ),
    "hashes": Step(
        "Random lines find neighbours",
        "Things of one class can look very different, so the second paper first sorts them, by cutting at random.",
        "Narrow the buckets. Points that still share one must be close.", weighing.hashes,
        r"h(v) = \Big\lfloor \frac{a \cdot v + b}{w} \Big\rfloor",
        "Equation 4, E2LSH: a random direction *a* and offset *b* cut space into strips *w* wide.",
        More("Clusters", {"clusters.view": "toy"}), SECOND,
    ),
    "groups": Step(
        "Buckets become groups", "Photos that keep landing in one bucket are of a kind, and nobody had to name it.",
        "Allow only two groups. Which kinds merge?", weighing.groups,
        r"g(v) = \big(h_1(v), \dots, h_k(v)\big)",
        "Equation 5: *k* hashes name a bucket. Merging buckets over many tables is our reconstruction.",
        More("Clusters", {"clusters.view": "groups", "examples": "kinds"}), SECOND,
    ),
    "weights": Step(
        "Each group trusts its own kernels",
        "Photos can be alike in colour, outline or markings, a kernel each, and every group learns which to trust.",
        "Make all the groups share one set of weights.", weighing.weights,
        r"\begin{aligned} S_{xy} &= \textstyle\sum_m \beta_m^{c(x)} \beta_m^{c(y)} K^m_{xy} \\ "
        r"K &= S + \lambda \, S \circ S \end{aligned}",
        "Equation 2, with weights β for each group *c*. The Hadamard term is our reconstruction.",
        More("Kernels", {"kernels.view": "weights", "examples": "kinds"}), SECOND,
    ),
    "claims-2": Step(
        "Is the second paper right?",
        "Its claims, measured now. The sample was drawn to suit groups, so try real photos too.",
        "Measure them on the boxes of the data in the sidebar, or on your own class folders.", claims.second,
        r"|\,\text{gain}\,| > 2 \sqrt{d} \,/\, n",
        "A gain in accuracy counts if it is twice its standard error, where two methods differ on *d* of *n* photos. "
        "The paper's own data, TRECVID 2005 and Caltech-256, are not bundled.",
        More("Kernels", {"kernels.view": "methods"}), SECOND, wide=True,
    ),
}  # fmt: skip
