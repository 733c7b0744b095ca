"""The self-growing hybrid network of Li, Liu and Jin. It knows nothing of comfort."""
