# These tests need an image, and so run only when they are named, as `.ci/image` does.
collect_ignore = ["test_image.py"]
