"""The settings, the order of the stages and the model file."""
