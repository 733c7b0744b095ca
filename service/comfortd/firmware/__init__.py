"""C99 for microcontrollers, generated from a bundle's graphs and the service's own equations."""
