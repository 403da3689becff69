"""PCA and kernel PCA models of how a shape varies."""
