"""General optimisers. None of them knows anything of comfort."""
