"""Windows as graphs and vectors, and the learner that ranks them. Arrays in, arrays out."""
