"""HTTP routes, the web console and the command line."""
