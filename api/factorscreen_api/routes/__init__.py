"""Thin routes, one module for each resource."""
