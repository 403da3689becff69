"""The pretrained networks, which are optional: SAM 2.1 and DINOv2."""
