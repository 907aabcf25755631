"""The HTTP client, which the command line uses too."""
