"""The parts of `table` and `trends`: from a header and its cells to points in SI and UTC."""
