"""The default method: a small network finds the boxes, and the façade's regularity weighs them."""
