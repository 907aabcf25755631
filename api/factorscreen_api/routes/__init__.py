"""One module of thin routes a resource."""
