"""Exports of pupillometers, one module for each device."""
