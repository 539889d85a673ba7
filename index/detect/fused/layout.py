"""What the detector network takes and gives. Training and detection both read it from here."""

STRIDE = 4  # input pixels to an output cell
PADDING = 114  # the grey beyond a photo's edge
# A centre map and four side distances for each. Covered windows mean something only where `cover` is high.
KINDS = ("window", "door", "balcony", "shop", "covered")
# seam: a façade's side; cover: what stands in front of the wall; eaves: a façade's top
MAPS = ("glazing", "wall", "seam", "cover", "eaves")
SIDE_UNIT = 16  # side distances are the logarithm of pixels over this
