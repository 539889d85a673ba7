"""Finding and reading users' photos. Nothing here writes to them."""
