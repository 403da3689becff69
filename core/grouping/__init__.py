"""E2LSH hashing and the groups made from its buckets."""
