"""Every feature, by the name under which models store it. Detection and classification both choose from these."""

from functools import partial

from . import crops, patches, pyramids
from .batch import Feature
from .dinov2 import dinov2_centre, dinov2_grid, dinov2_vector
from .fisher import Encoding, Vocabulary, fisher_feature
from .words import Words

# What a feature may learn. Files tell these apart by their field names.
Learnt = Vocabulary | Words | pyramids.PasVocabulary

FEATURES = {
    "hog": Feature("HOG pyramid", pyramids.hog_pyramid),
    "gradients": fisher_feature("Gradient patches", patches.gradient_patches, Encoding(48, 0.4, 0.48)),
    "sift": fisher_feature("Dense SIFT", patches.sift_patches, Encoding(48, 0.4, 0.4)),
    "colour": fisher_feature("Colour", patches.colour_patches, Encoding(24, 0.5, 0.08)),
    "texture": fisher_feature("Texture", patches.texture_patches, Encoding(20, 0.8, 0.15)),
    "pas": Feature("PAS", pyramids.pas_pyramid, pyramids.fit_pas_vocabulary),
    "dinov2": Feature("DINOv2", lambda batch: list(map(dinov2_vector, batch.images)), pretrained=True),
    "dinov2 ninths": Feature("DINOv2 by ninths", partial(dinov2_grid, cells=3), pretrained=True),
    "dinov2 quarters": Feature("DINOv2 by quarters", partial(dinov2_grid, cells=2), pretrained=True),
    "dinov2 centre": Feature("DINOv2 at the centre", dinov2_centre, pretrained=True),
    "fine hog": Feature("Fine HOG", crops.fine_hog),
    "coarse hog": Feature("Coarse HOG", crops.coarse_hog),
    "colour hog": Feature("HOG of colour", crops.colour_hog),
    "laplacian hog": Feature("HOG of the Laplacian", crops.laplacian_hog),
    "foreground hog": Feature("HOG of the foreground", crops.foreground_hog),
    "foreground map": Feature("Foreground map", crops.foreground_map),
    "geodesic map": Feature("Geodesic map", crops.geodesic_map),
    "visual words": Feature("Visual words", crops.visual_words, crops.fit_words),
    "hog covariance": Feature("HOG covariance", crops.hog_covariance, crops.fit_words),
    "lbp": Feature("Local binary patterns", crops.lbp),
}
