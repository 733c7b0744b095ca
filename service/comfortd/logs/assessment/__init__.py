"""How comfortable a log's zones were, and what the service would have told them."""
