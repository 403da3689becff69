"""The pieces of the Kernels page. The Clusters page shares its photos."""
