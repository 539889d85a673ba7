"""Scripts that make the shipped weights. Run each as `python -m training.NAME`."""
