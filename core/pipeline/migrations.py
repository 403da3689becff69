"""Stored detection models brought up to today's format."""

from typing import Any

import numpy as np

_FEATURE_NAMES = {
    "fine edges": "fine hog", "broad edges": "coarse hog", "colour edges": "colour hog",
    "texture edges": "laplacian hog", "figure edges": "foreground hog", "figure and ground": "foreground map",
    "visual words": "visual words", "pattern covariance": "hog covariance", "texture": "lbp",
}  # fmt: skip


def from_format_1(model: Any) -> Any:
    """Format 1 left many numbers to the code. They are written out here, so that today's defaults may change."""
    model["settings"]["verifier"].pop("shape_kernel", None)
    return model | {"classes": [_detector(old) for old in model["classes"]]}


def _detector(old: Any) -> Any:
    proposer, outliners = old["proposer"], [_outliner(one) for one in old["outliners"]]
    templates = [{"angle": one.pop("tilt")} | one for one in proposer["templates"]]
    return {
        "label": old["label"],
        "side": 1000 if proposer["smallest"] >= 0.05 else 2000,
        "proposer": {
            "smallest": proposer["smallest"], "count": proposer["count"],
            "templates": {"templates": templates, "size_bonus": 0.9} if templates else None,
            "votes": {"voters": proposer["voters"]} if proposer["voters"] else None,
            "promising": proposer["promising"] if templates else np.inf,
            "nms_iou": 0.55, "least_visible": 0.5, "minor_share": 0.3,
        },
        "verifier": old["verifier"] and _verifier(old["verifier"], outliners),
        "scoring": old["scoring"] | {
            "box_voting": {"same_iou": 0.35, "most_inside": 0.8, "sharpness": 4.0},
            "shape_allowance": 0.15, "shape_limits": [-0.4, 0.1],
        },
        "box_regressor": old["aligner"] | {"span": 1.4, "cell": 4, "rate": 0.6, "longest_step": 0.2},
        "outliners": outliners, "outline_weight": 0.5, "weak_margin": 0.15,
    }  # fmt: skip


def _verifier(old: Any, outliners: Any) -> Any:
    screen, crops, kernels = old["screen"], old["describer"], old["classifier"]["kernels"]
    learnt = dict.fromkeys(("visual words", "hog covariance"), crops["words"])
    return {
        "prefilter": {
            "weights": {"coarse hog": screen["weights"][:-2], "size and aspect": 4 * screen["weights"][-2:]},
            "proposal_weight": screen["strength_weight"], "bias": screen["bias"], "kept": 10, "threshold": -0.3,
        },
        "classifier": old["classifier"] | {"kernels": {_FEATURE_NAMES.get(key, key): kernels[key] for key in kernels}},
        "features": {
            "size": crops["size"], "covers": crops["covers"], "span": 1.25,
            "describer": {"names": list(_FEATURE_NAMES.values()), "size": 80, "learnt": learnt},
        },
        "outliners": outliners if "shape fit" in kernels else [],
    }  # fmt: skip


def _outliner(old: Any) -> Any:
    segmenter = {
        "frame": old.pop("frame") | {"span": 1.28}, "prior": old.pop("prior"), "silhouettes": old.pop("silhouettes"),
        "settings": old.pop("regions"), "slack": 0.25,
        "trials": [
            [0, 1, 1, 1], [-0.2, 0, 1.3, 1], [0.5, 0, 0.3, 0.25],
            [0.4, 0, 0.3, 1], [-0.6, 1, 1.3, 2], [-0.1, 2, 1, 0.35],
        ],
        "objectness_weights": [0.9, 0.5, 0.45, 0.12, 0.5], "temperature": 0.04, "quorum": 0.38,
    }  # fmt: skip
    return old | {"segmenter": segmenter, "objectness_weight": 0.8, "guided_prior": 0.5, "guided_bias": -0.3}
