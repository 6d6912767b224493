"""From texts to maps: vectors, the neighbor graph, UMAP and region names."""
