"""Photos in, windows and façades out, and the library that keeps them."""
