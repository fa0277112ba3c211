"""The island paper: its operators, its clustering methods and its test function."""
